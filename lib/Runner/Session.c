#include "Runner/Session.h"

#include "Bridge/Bridge.h"
#include "Formats/Npy/Npy.h"
#include "Runner/Compare.h"
#include "Runner/Drift.h"
#include "Runner/Print.h"
#include "Runner/Progress.h"
#include "Runner/Report.h"
#include "Runner/Samples.h"
#include "Translate/LoadModel.h"
#include "Translate/ModuleFile.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

// The model, or the reference.
typedef struct Side {
  const char *role;
  MlirModule module;
  Program program;
  TensorList results; // of the last sample
  Trace trace;        // of the last sample
  Trace worstTrace;
} Side;

typedef struct Session {
  MlirContext context;
  const RunOptions *options;
  Compute compute;
  Progress progress;
  Side model, reference;
  Side *running;
  size_t sampleCount;
  TensorList kept; // the results of all samples, if they are to be written or printed
  Trace ranges;
  VECTOR(Difference) differences;
  double worstError;
  size_t worstSample;
  MatchList matches;
} Session;

static bool reportError(const Session *s) {
  emitError(mlirLocationUnknownGet(s->context), "%s", s->compute.error.message);
  return false;
}

// False, like FAIL.
#define REFUSE(s, ...) (errorSet(&(s)->compute.error, __VA_ARGS__), reportError(s))

static Programs programsOf(const Session *s) {
  return (Programs){&s->model.program, s->options->reference ? &s->reference.program : NULL};
}

static bool isRandom(const Session *s) {
  return !s->options->inputs.count && programArgumentCount(&s->model.program);
}

static bool printsResults(const RunOptions *options) {
  return !options->outputs.count && !options->reference && !options->rangesPath &&
         !options->reportPath;
}

static double toleranceOf(const RunOptions *options, bool integers) {
  if (options->hasTolerance)
    return options->tolerance;
  return integers ? 0 : DEFAULT_TOLERANCE;
}

static bool isSameFile(const char *first, const char *second) {
  struct stat a;
  struct stat b;
  return first && second && stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
         a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// Only the ranges may be written over the model, which they leave whole.
static bool checkNotRead(Session *s, const char *path, bool mayBeModel) {
  bool isRead = isSameFile(path, s->options->reference) ||
                (!mayBeModel && isSameFile(path, s->options->model));
  FOR_EACH (const char *, input, &s->options->inputs)
    isRead = isRead || isSameFile(path, *input);
  return !isRead || REFUSE(s, "%s is read by this run, so it will not be overwritten", path);
}

static bool checkDestinations(Session *s) {
  FOR_EACH (const char *, output, &s->options->outputs)
    if (!checkNotRead(s, *output, false))
      return false;
  return checkNotRead(s, s->options->reportPath, false) &&
         checkNotRead(s, s->options->rangesPath, true);
}

static bool openSide(Session *s, Side *side, const char *path) {
  side->module = loadModel(s->context, path);
  return side->module.ptr && programOpen(&side->program, side->module, s->options->function);
}

static void closeSide(Side *side) {
  tensorListFree(&side->results);
  traceFree(&side->trace);
  traceFree(&side->worstTrace);
  programClose(&side->program);
  if (side->module.ptr)
    mlirModuleDestroy(side->module);
}

static bool checkCounts(Session *s) {
  size_t results = programResultCount(&s->model.program);
  size_t outputs = s->options->outputs.count;
  s->sampleCount = countSamples(&s->model.program, s->options->inputs.count, &s->compute.error);
  if (!s->sampleCount)
    return reportError(s);
  if (outputs && outputs != results * s->sampleCount)
    return REFUSE(s, "%zu --output given, but %zu needed: one for each result of each sample",
                  outputs, results * s->sampleCount);
  if (!s->options->reference)
    return true;
  if (results != programResultCount(&s->reference.program))
    return REFUSE(s, "the model has %zu results, but the reference has %zu", results,
                  programResultCount(&s->reference.program));
  return checkArgumentsAgree(programsOf(s), &s->compute.error) || reportError(s);
}

static bool makeSample(Session *s, size_t index, TensorList *sample, Text *notes) {
  const PathList *inputs = &s->options->inputs;
  size_t first = index * programArgumentCount(&s->model.program);
  return (inputs->count
              ? readSample(&s->compute, programsOf(s), inputs->items + first, sample, notes)
              : drawSample(&s->compute, programsOf(s), s->options->seed, sample)) ||
         reportError(s);
}

// A bad last sample should not cost the time of all those before it.
static bool checkSamples(Session *s) {
  bool ok = true;
  for (size_t i = 0; ok && s->options->inputs.count && i < s->sampleCount; ++i) {
    TensorList sample = {0};
    Text notes = {0};
    ok = makeSample(s, i, &sample, &notes);
    fputs(textString(&notes), stderr);
    textFree(&notes);
    tensorListFree(&sample);
  }
  return ok;
}

static bool compileSide(Session *s, Side *side) {
  progressBegin(&s->progress, 0, "compiling the %s", side->role);
  return programCompile(&side->program);
}

static void sawValue(void *opaque, MlirValue value, const Tensor *tensor) {
  Session *s = opaque;
  if (s->options->reference || s->options->rangesPath || s->options->reportPath)
    traceValue(&s->running->trace, value, tensor);
}

static void madeStep(void *opaque) { progressStep(&((Session *)opaque)->progress); }

static bool runSide(Session *s, Side *side, size_t index, const TensorList *sample) {
  progressBegin(&s->progress, interpreterOpCount(side->program.interpreter),
                "running the %s, sample %zu of %zu", side->role, index + 1, s->sampleCount);
  tensorListFree(&side->results);
  traceFree(&side->trace);
  s->running = side;
  return programRun(&side->program, sample->items, (Watcher){sawValue, madeStep, s},
                    &side->results) &&
         (!side->trace.failed || REFUSE(s, "out of memory"));
}

static void keepAsWorst(Side *side) {
  traceFree(&side->worstTrace);
  side->worstTrace = side->trace;
  side->trace = (Trace){0};
}

static bool isAcceptable(const RunOptions *options, const Difference *difference) {
  return !difference->unmatched &&
         difference->relative <= toleranceOf(options, difference->integers);
}

static bool compareSample(Session *s, size_t index) {
  double error = 0;
  for (size_t i = 0; i < s->model.results.count; ++i) {
    const Tensor *ours = &s->model.results.items[i];
    const Tensor *theirs = &s->reference.results.items[i];
    if (!shapeEqual(&ours->shape, &theirs->shape))
      return REFUSE(s, "result %zu has the shape %s in the model, but %s in the reference", i,
                    shapeText(&ours->shape).text, shapeText(&theirs->shape).text);
    if (index == 0 && !VECTOR_PUSH(&s->differences, NO_DIFFERENCE))
      return REFUSE(s, "out of memory");
    Difference difference = compareTensors(ours, theirs);
    mergeDifference(&s->differences.items[i], &difference);
    error = fmax(error, difference.unmatched ? INFINITY : difference.relative);
  }
  if (index == 0 || error > s->worstError) {
    s->worstError = error;
    s->worstSample = index;
    keepAsWorst(&s->model);
    keepAsWorst(&s->reference);
  }
  return true;
}

static bool keepResults(Session *s) {
  const TensorList *results = &s->model.results;
  traceMerge(&s->ranges, &s->model.trace);
  if (s->ranges.failed)
    return REFUSE(s, "out of memory");
  return !(s->options->outputs.count || printsResults(s->options)) ||
         tensorListShare(&s->kept, results->items, results->count, &s->compute.error) ||
         reportError(s);
}

static bool runSample(Session *s, size_t index) {
  TensorList sample = {0};
  Text notes = {0};
  bool ok = makeSample(s, index, &sample, &notes) && runSide(s, &s->model, index, &sample) &&
            keepResults(s);
  if (ok && s->options->reference)
    ok = runSide(s, &s->reference, index, &sample) && compareSample(s, index);
  textFree(&notes);
  tensorListFree(&sample);
  return ok;
}

static MlirLogicalResult makeWayForDiagnostic(MlirDiagnostic diagnostic, void *progress) {
  (void)diagnostic;
  progressClear(progress);
  return mlirLogicalResultFailure();
}

static bool runSamples(Session *s) {
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(s->context, makeWayForDiagnostic, &s->progress, NULL);
  bool ok = compileSide(s, &s->model) && (!s->options->reference || compileSide(s, &s->reference));
  for (size_t i = 0; ok && i < s->sampleCount; ++i)
    ok = runSample(s, i);
  progressClear(&s->progress);
  mlirContextDetachDiagnosticHandler(s->context, handler);
  return ok;
}

static void printHeading(FILE *stream, size_t index, const Tensor *tensor) {
  fprintf(stream, "result %zu: ", index);
  printTensorType(stream, tensor);
  fputc('\n', stream);
}

static void printResults(const Session *s) {
  size_t perSample = s->kept.count / s->sampleCount;
  for (size_t i = 0; i < s->kept.count; ++i) {
    if (s->sampleCount > 1)
      printf("sample %zu, ", i / perSample + 1);
    printHeading(stdout, i % perSample, &s->kept.items[i]);
    printTensor(stdout, &s->kept.items[i]);
  }
}

static bool writeOutputs(Session *s) {
  for (size_t i = 0; i < s->options->outputs.count; ++i)
    if (!npyWrite(s->options->outputs.items[i], &s->kept.items[i], &s->compute.error))
      return reportError(s);
  return true;
}

static bool writeRanges(Session *s) {
  const char *path = s->options->rangesPath;
  const char *extension = strrchr(path, '.');
  if (isRandom(s))
    emitWarning(mlirLocationUnknownGet(s->context),
                "these ranges come from random inputs; give real samples with --input");
  FOR_EACH (const Record, record, &s->ranges.records) {
    if (record->nans) {
      emitWarning(mlirValueGetLocation(record->value),
                  "this is the first value with a NaN, which no range describes");
      break;
    }
  }
  annotateRanges(&s->ranges);
  return writeModule(s->model.module, path, extension && strcmp(extension, ".mlirbc") == 0);
}

static void explainFailure(const Session *s, size_t index, Text *text) {
  const Difference *difference = &s->differences.items[index];
  if (difference->unmatched)
    textFormat(text, "result %zu differs from the reference in NaN or inf, at %" PRId64 " place%s",
               index, difference->unmatched, difference->unmatched == 1 ? "" : "s");
  else
    textFormat(text, "result %zu has a relative error of %.3g, past the tolerance of %g", index,
               difference->relative, toleranceOf(s->options, difference->integers));
}

// Lines that say why the comparison fails. None if it passes.
static void explainVerdict(const Session *s, Text *text) {
  for (size_t i = 0; i < s->differences.count && !text->length; ++i)
    if (!isAcceptable(s->options, &s->differences.items[i]))
      explainFailure(s, i, text);
  if (!text->length)
    return;
  const Match *drifted = firstDrifted(&s->matches);
  const Match *nonFinite = firstNonFinite(&s->matches);
  if (s->sampleCount > 1)
    textFormat(text, "\nnote: the worst sample is number %zu", s->worstSample + 1);
  if (drifted && (!nonFinite || drifted < nonFinite)) {
    textFormat(text, "\nnote: the first value to drift is ");
    describeValue(drifted->model->value, text);
    textFormat(text, ", by about %.2g of its largest magnitude", drifted->error);
  }
  if (nonFinite) {
    textFormat(text, "\nnote: the first value to go non-finite is ");
    describeValue(nonFinite->model->value, text);
    textFormat(text, ", with %" PRId64 " NaN and %" PRId64 " inf in %s", nonFinite->model->nans,
               nonFinite->model->infinities,
               typeText(mlirValueGetType(nonFinite->model->value)).text);
  }
}

static bool writesToStandardOutput(const RunOptions *options) {
  bool writes = (options->rangesPath && strcmp(options->rangesPath, "-") == 0) ||
                (options->reportPath && strcmp(options->reportPath, "-") == 0);
  FOR_EACH (const char *, output, &options->outputs)
    writes = writes || strcmp(*output, "-") == 0;
  return writes;
}

static void printComparison(const Session *s) {
  FILE *stream = writesToStandardOutput(s->options) ? stderr : stdout;
  for (size_t i = 0; i < s->differences.count; ++i) {
    printHeading(stream, i, &s->model.results.items[i]);
    printDifference(stream, &s->differences.items[i]);
  }
}

static bool matchValues(Session *s) {
  bool wanted = s->options->reportPath != NULL;
  FOR_EACH (const Difference, difference, &s->differences)
    wanted = wanted || !isAcceptable(s->options, difference);
  return !wanted || !s->options->reference ||
         matchTraces(&s->model.worstTrace, &s->reference.worstTrace, toleranceOf(s->options, false),
                     &s->matches) ||
         REFUSE(s, "out of memory");
}

static bool writePage(Session *s, const char *failure) {
  Report report = {
      .modelName = s->options->model,
      .model = s->model.module,
      .sampleCount = s->sampleCount,
      .randomInputs = isRandom(s),
      .ranges = &s->ranges,
      .referenceName = s->options->reference,
      .reference = s->reference.module,
      .differences = s->differences.items,
      .resultCount = s->differences.count,
      .tolerance = toleranceOf(s->options, false),
      .failure = failure,
      .matches = &s->matches,
  };
  return writeReport(&report, s->options->reportPath, &s->compute.error) || reportError(s);
}

static bool conclude(Session *s) {
  if (printsResults(s->options))
    printResults(s);
  printComparison(s);
  if (fflush(stdout) != 0 || ferror(stdout))
    return REFUSE(s, "cannot write to the standard output: %s", strerror(errno));
  Text verdict = {0};
  bool ok = matchValues(s);
  explainVerdict(s, &verdict);
  ok = ok && writeOutputs(s) && (!s->options->rangesPath || writeRanges(s)) &&
       (!s->options->reportPath || writePage(s, textString(&verdict)));
  if (verdict.length)
    emitError(mlirLocationUnknownGet(s->context), "%s", verdict.data);
  ok = ok && !verdict.length && !verdict.failed;
  textFree(&verdict);
  return ok;
}

bool runSession(MlirContext context, const RunOptions *options) {
  Session s = {context,
               options,
               {bridgeThreadPool(context)},
               progressCreate(),
               .model.role = "model",
               .reference.role = "reference"};
  bool ok = checkDestinations(&s) && openSide(&s, &s.model, options->model) &&
            (!options->reference || openSide(&s, &s.reference, options->reference)) &&
            checkCounts(&s) && checkSamples(&s) && runSamples(&s) && conclude(&s);
  VECTOR_FREE(&s.matches);
  VECTOR_FREE(&s.differences);
  traceFree(&s.ranges);
  tensorListFree(&s.kept);
  closeSide(&s.model);
  closeSide(&s.reference);
  return ok;
}
