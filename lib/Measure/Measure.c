// Both programs are compiled, and then for each sample:
//
//   1. the model runs and is traced, and its trace widens the ranges;
//   2. the reference runs and is traced, and the differences of the results join the totals;
//   3. if no sample so far had a larger error, both traces are kept.
//
// Without a reference, the model's trace is searched for a NaN or an inf in place of steps 2 and 3.
//
// Matching values costs far more than tracing them, so it is done once, on the traces that are kept
// at the end.
#include "Measure/Measure.h"

#include "Bridge/Bridge.h"
#include "Measure/NonFinite.h"

#include <assert.h>
#include <math.h>

typedef struct Measurer {
  const MeasureRequest *request;
  Measurement *measurement;
  MlirContext context;
  Compute compute;
  MeasureProgress progress;
  double worstError;
} Measurer;

// What one sample takes and gives, but for the model's results.
typedef struct SampleRun {
  size_t index;
  TensorList arguments;
  TensorList referenceResults;
  Trace modelTrace, referenceTrace;
} SampleRun;

// False, like FAIL.
static bool reportError(const Measurer *m) {
  emitError(mlirLocationUnknownGet(m->context), "%s", m->compute.error.message);
  return false;
}

static bool reportOutOfMemory(Measurer *m) {
  outOfMemory(&m->compute.error);
  return reportError(m);
}

static void announceProgress(const Measurer *m) {
  ProgressListener listener = m->request->listener;
  if (listener.update)
    listener.update(listener.argument, &m->progress);
}

// Running one program.

typedef enum Side { SIDE_MODEL, SIDE_REFERENCE } Side;

static Program *programOf(const Measurer *m, Side side) {
  return side == SIDE_MODEL ? m->request->programs.model : m->request->programs.reference;
}

static bool compileSide(Measurer *m, Side side) {
  m->progress = (MeasureProgress){.stage = STAGE_COMPILING, .ofReference = side == SIDE_REFERENCE};
  announceProgress(m);
  return programCompile(programOf(m, side));
}

typedef struct Watch {
  Measurer *measurer;
  Trace *trace;
} Watch;

static void sawValue(void *opaque, MlirValue value, const Tensor *tensor) {
  const Watch *watch = opaque;
  traceValue(watch->trace, value, tensor);
}

static void sawPassing(void *opaque, MlirValue operand, MlirValue parameter) {
  const Watch *watch = opaque;
  tracePassing(watch->trace, operand, parameter);
}

static void madeStep(void *opaque) {
  const Watch *watch = opaque;
  ++watch->measurer->progress.steps;
  announceProgress(watch->measurer);
}

// Appends to `results`.
static bool runSide(Measurer *m, Side side, const SampleRun *run, Trace *trace,
                    TensorList *results) {
  Program *program = programOf(m, side);
  m->progress = (MeasureProgress){
      .stage = STAGE_RUNNING,
      .ofReference = side == SIDE_REFERENCE,
      .sample = run->index,
      .sampleCount = m->request->samples.count,
      .expectedSteps = programStepCount(program),
  };
  announceProgress(m);

  Watch watch = {.measurer = m, .trace = trace};
  Watcher watcher = {
      .sawValue = sawValue, .sawPassing = sawPassing, .madeStep = madeStep, .argument = &watch};
  trace->pool = m->compute.pool;
  trace->takesSketches = m->request->programs.reference != NULL;
  if (!programRun(program, run->arguments.items, watcher, results))
    return false;
  traceEndRun(trace);
  if (trace->failed)
    return reportOutOfMemory(m);
  return true;
}

// One sample.

static bool runModel(Measurer *m, SampleRun *run) {
  Measurement *measurement = m->measurement;
  if (!m->request->keepsAllResults)
    tensorListFree(&measurement->results);
  if (!runSide(m, SIDE_MODEL, run, &run->modelTrace, &measurement->results))
    return false;
  traceMerge(&measurement->ranges, &run->modelTrace);
  if (measurement->ranges.failed)
    return reportOutOfMemory(m);
  return true;
}

static void seeArguments(Measurer *m, const SampleRun *run) {
  for (size_t i = 0; i < run->arguments.count; ++i)
    seeArgument(&m->measurement->arguments.items[i], promiseOf(m->request->programs.model, i),
                run->index, m->compute.pool, &run->arguments.items[i]);
}

static bool isFiniteTensor(const Tensor *tensor) {
  NonFiniteCounts counts = countNonFinite(tensor);
  return !counts.nans && !counts.infinities;
}

static bool searchForAccident(Measurer *m, const SampleRun *run) {
  Accident *accident = &m->measurement->accident;
  if (accident->record.value.ptr)
    return true;
  const Record *first;
  if (!findFirstAccident(&run->modelTrace, m->request->programs.model->function, &first))
    return reportOutOfMemory(m);
  if (!first)
    return true;
  *accident = (Accident){.record = *first, .sample = run->index};
  for (size_t i = 0; i < m->measurement->resultCount; ++i)
    if (!isFiniteTensor(lastResult(m->measurement, i)))
      accident->spoilsResults = true;
  return true;
}

// Adds to the comparisons, and gives the largest relative error among the results.
static bool compareResults(Measurer *m, const SampleRun *run, double *largestError) {
  Measurement *measurement = m->measurement;
  *largestError = 0;
  for (size_t i = 0; i < run->referenceResults.count; ++i) {
    const Tensor *ours = lastResult(measurement, i);
    const Tensor *theirs = &run->referenceResults.items[i];
    if (!shapeEqual(&ours->shape, &theirs->shape)) {
      errorSet(&m->compute.error,
               "result %zu has the shape %s in the model, but %s in the reference", i,
               shapeText(&ours->shape).text, shapeText(&theirs->shape).text);
      return reportError(m);
    }
    double error;
    if (!compareSample(&measurement->comparisons.items[i], ours, theirs, m->request->channelAxis,
                       m->request->channelLimit, &error))
      return reportOutOfMemory(m);
    *largestError = fmax(*largestError, error);
  }
  return true;
}

static void moveTrace(Trace *from, Trace *to) {
  traceFree(to);
  *to = *from;
  *from = (Trace){0};
}

static bool runReference(Measurer *m, SampleRun *run) {
  if (!runSide(m, SIDE_REFERENCE, run, &run->referenceTrace, &run->referenceResults))
    return false;
  double error;
  if (!compareResults(m, run, &error))
    return false;
  if (run->index == 0 || error > m->worstError) {
    m->worstError = error;
    m->measurement->worstSample = run->index;
    moveTrace(&run->modelTrace, &m->measurement->worstModelTrace);
    moveTrace(&run->referenceTrace, &m->measurement->worstReferenceTrace);
  }
  return true;
}

static bool measureSample(Measurer *m, SampleRun *run) {
  const MeasureRequest *request = m->request;
  SampleSource samples = request->samples;
  if (!samples.load(samples.argument, run->index, &m->compute, &run->arguments))
    return reportError(m);
  assert(run->arguments.count == programArgumentCount(request->programs.model));
  seeArguments(m, run);
  if (!runModel(m, run))
    return false;
  if (!request->programs.reference)
    return searchForAccident(m, run);
  return runReference(m, run);
}

static bool runSample(Measurer *m, size_t index) {
  SampleRun run = {.index = index};
  bool ok = measureSample(m, &run);
  tensorListFree(&run.arguments);
  tensorListFree(&run.referenceResults);
  traceFree(&run.modelTrace);
  traceFree(&run.referenceTrace);
  return ok;
}

// All samples.

static bool beginComparison(Measurer *m) {
  if (!checkProgramsAgree(m->request->programs, &m->compute.error))
    return reportError(m);
  for (size_t i = 0; i < m->measurement->resultCount; ++i)
    if (!VECTOR_PUSH(&m->measurement->comparisons, EMPTY_COMPARISON))
      return reportOutOfMemory(m);
  return compileSide(m, SIDE_REFERENCE);
}

static bool endComparison(Measurer *m) {
  Measurement *measurement = m->measurement;
  Tolerance tolerance = m->request->tolerance;
  if (!m->request->alwaysMatches && !firstFailure(measurement, tolerance))
    return true;
  const Trace *model = &measurement->worstModelTrace;
  const Trace *reference = &measurement->worstReferenceTrace;
  if (!matchTraces(model, reference, tolerance.floats, &measurement->matches))
    return reportOutOfMemory(m);
  if (!followFaults(model, tolerance.floats, &measurement->matches))
    return reportOutOfMemory(m);
  return true;
}

bool measure(const MeasureRequest *request, Measurement *measurement) {
  assert(request->samples.count > 0);
  const Program *model = request->programs.model;
  bool compares = request->programs.reference != NULL;
  *measurement = (Measurement){
      .sampleCount = request->samples.count,
      .resultCount = programResultCount(model),
  };
  MlirContext context = mlirModuleGetContext(model->module);
  Measurer m = {
      .request = request,
      .measurement = measurement,
      .context = context,
      .compute = {.pool = bridgeThreadPool(context)},
  };

  for (size_t i = 0; i < programArgumentCount(model); ++i)
    if (!VECTOR_PUSH(&measurement->arguments, UNSEEN_ARGUMENT))
      return reportOutOfMemory(&m);
  if (!compileSide(&m, SIDE_MODEL))
    return false;
  if (compares && !beginComparison(&m))
    return false;
  for (size_t i = 0; i < request->samples.count; ++i)
    if (!runSample(&m, i))
      return false;
  if (!compares)
    return true;
  return endComparison(&m);
}

void measurementFree(Measurement *measurement) {
  tensorListFree(&measurement->results);
  traceFree(&measurement->ranges);
  VECTOR_FREE(&measurement->arguments);
  FOR_EACH (Comparison, comparison, &measurement->comparisons)
    comparisonFree(comparison);
  VECTOR_FREE(&measurement->comparisons);
  traceFree(&measurement->worstModelTrace);
  traceFree(&measurement->worstReferenceTrace);
  VECTOR_FREE(&measurement->matches);
}

const Tensor *lastResult(const Measurement *measurement, size_t index) {
  const TensorList *results = &measurement->results;
  assert(index < measurement->resultCount && measurement->resultCount <= results->count);
  return &results->items[results->count - measurement->resultCount + index];
}

const Comparison *firstFailure(const Measurement *measurement, Tolerance tolerance) {
  FOR_EACH (const Comparison, comparison, &measurement->comparisons)
    if (judgeComparison(comparison, tolerance) != JUDGED_RIGHT)
      return comparison;
  return NULL;
}
