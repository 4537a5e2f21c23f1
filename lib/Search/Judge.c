// Every fourth sample is kept aside. Rounding and ranking never see those, so a score on them is
// one on new inputs. A sample that repeats another is left out.
#include "Search/Judge.h"

#include "Bridge/Bridge.h"
#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <string.h>

enum { ASIDE_EVERY = 4, MOST_PROBING_SAMPLES = 2 };

void tellProgress(const TuneRequest *request, const char *stage, size_t done, size_t total) {
  if (request->listener.update)
    request->listener.update(request->listener.argument, stage, done, total);
}

bool reportFailure(Judge *judge) {
  emitError(mlirOperationGetLocation(judge->request->model->function), "%s",
            judge->compute.error.message);
  return false;
}

bool reportOutOfMemory(Judge *judge) {
  outOfMemory(&judge->compute.error);
  return reportFailure(judge);
}

static bool areSameArguments(const TensorList *a, const TensorList *b) {
  for (size_t i = 0; i < a->count; ++i) {
    const Tensor *x = &a->items[i];
    const Tensor *y = &b->items[i];
    if (!shapeEqual(&x->shape, &y->shape) || tensorBytes(x) != tensorBytes(y) ||
        (tensorBytes(x) && memcmp(x->data, y->data, (size_t)tensorBytes(x)) != 0))
      return false;
  }
  return true;
}

static bool listDistinctSamples(Judge *judge, SampleList *distinct) {
  const SampleSource *source = &judge->request->samples;
  TensorList *all = calloc(source->count, sizeof(TensorList));
  if (!all)
    return outOfMemory(&judge->compute.error);
  bool success = true;
  for (size_t i = 0; success && i < source->count; ++i) {
    success = source->load(source->argument, i, &judge->compute, &all[i]);
    size_t first = 0;
    while (success && first < i && !areSameArguments(&all[first], &all[i]))
      ++first;
    success =
        success && (first < i || VECTOR_PUSH(distinct, i) || outOfMemory(&judge->compute.error));
  }
  for (size_t i = 0; i < source->count; ++i)
    tensorListFree(&all[i]);
  free(all);
  return success;
}

static bool splitSamples(Judge *judge, const SampleList *samples) {
  size_t count = samples->count;
  for (size_t i = 0; i < count; ++i) {
    bool isAside =
        i % ASIDE_EVERY == ASIDE_EVERY - 1 || (i > 0 && i + 1 == count && count < ASIDE_EVERY);
    if (!VECTOR_PUSH(isAside ? &judge->aside : &judge->tuning, samples->items[i]))
      return false;
  }
  size_t probing = (size_t)minInt(MOST_PROBING_SAMPLES, (int64_t)judge->tuning.count);
  for (size_t i = 0; i < probing; ++i)
    if (!VECTOR_PUSH(&judge->probing, judge->tuning.items[i * judge->tuning.count / probing]))
      return false;
  return true;
}

bool judgeOpen(Judge *judge, const TuneRequest *request) {
  *judge = (Judge){.request = request,
                   .compute.pool = bridgeThreadPool(mlirModuleGetContext(request->model->module)),
                   .references = calloc(request->samples.count, sizeof(TensorList))};
  SampleList distinct = {0};
  bool isSplit =
      listDistinctSamples(judge, &distinct) &&
      ((judge->references && splitSamples(judge, &distinct)) || outOfMemory(&judge->compute.error));
  VECTOR_FREE(&distinct);
  if (!isSplit)
    return reportFailure(judge);
  tellProgress(request, "compiling the model", 0, 0);
  return programCompile(request->model);
}

void judgeClose(Judge *judge) {
  for (size_t i = 0; judge->references && i < judge->request->samples.count; ++i)
    tensorListFree(&judge->references[i]);
  free(judge->references);
  VECTOR_FREE(&judge->tuning);
  VECTOR_FREE(&judge->probing);
  VECTOR_FREE(&judge->aside);
}

bool openVariant(Judge *judge, MlirModule variant, Program *program) {
  const Program *model = judge->request->model;
  return programOpen(program, model->kernels, variant, findEntry(variant, programName(model))) &&
         programCompile(program);
}

bool runSample(Judge *judge, Program *program, size_t sample, Watcher watcher,
               TensorList *results) {
  const SampleSource *source = &judge->request->samples;
  TensorList arguments = {0};
  bool success =
      source->load(source->argument, sample, &judge->compute, &arguments) || reportFailure(judge);
  success = success && programRun(program, arguments.items, watcher, results);
  tensorListFree(&arguments);
  return success;
}

// Null after a diagnostic.
static const TensorList *referenceOf(Judge *judge, size_t sample) {
  TensorList *results = &judge->references[sample];
  if (results->count)
    return results;
  if (!runSample(judge, judge->request->model, sample, (Watcher){0}, results))
    return NULL;
  FOR_EACH (Tensor, result, results) {
    NonFiniteCounts counts = countNonFinite(result);
    if (counts.nans) {
      errorSet(&judge->compute.error, "the model itself gives a NaN for sample %zu", sample + 1);
      reportFailure(judge);
      return NULL;
    }
  }
  return results;
}

// The sums behind a score.
typedef struct ScoreSums {
  Difference difference;
  LogitDifference logits;
  double squaredErrors; // each result's, over its own squared length
  int64_t results;
} ScoreSums;

// Where either is not finite, the difference has the verdict.
static double relativeSquaredError(const Tensor *variant, const Tensor *reference) {
  double errors = 0;
  double squares = 0;
  for (int64_t start = 0, total = tensorCount(reference); start < total; start += BLOCK) {
    double own[BLOCK];
    double wanted[BLOCK];
    int64_t count = minInt(BLOCK, total - start);
    loadReals(variant->dtype, tensorAt(variant, start), own, count);
    loadReals(reference->dtype, tensorAt(reference, start), wanted, count);
    for (int64_t i = 0; i < count; ++i) {
      double error = errorBetween(own[i], wanted[i]);
      errors += error * error;
      squares += isfinite(wanted[i]) ? wanted[i] * wanted[i] : 0;
    }
  }
  return relativeTo(errors, squares);
}

static bool tallyResult(Judge *judge, const Tensor *variant, const Tensor *reference,
                        ScoreSums *sums) {
  ++sums->results;
  // A shape that depends on the values may differ.
  if (!shapeEqual(&variant->shape, &reference->shape)) {
    sums->difference.relative = sums->squaredErrors = sums->logits.totalDivergence = INFINITY;
    return true;
  }
  Difference difference = compareTensors(variant, reference);
  mergeDifference(&sums->difference, &difference);
  int axis =
      difference.integers ? NO_RESULT_AXIS : findClassAxis((NamedAxis){0}, &reference->shape);
  judge->hasOtherResults |= !difference.integers && axis == NO_RESULT_AXIS;
  if (!judge->hasLogits)
    sums->squaredErrors += relativeSquaredError(variant, reference);
  else if (axis != NO_RESULT_AXIS && !compareLogits(&sums->logits, variant, reference, axis))
    return reportOutOfMemory(judge);
  return true;
}

static bool tallySample(Judge *judge, Program *program, size_t sample, ScoreSums *sums) {
  const TensorList *references = referenceOf(judge, sample);
  TensorList results = {0};
  bool success = references && runSample(judge, program, sample, (Watcher){0}, &results);
  for (size_t i = 0; success && i < results.count; ++i)
    success = tallyResult(judge, &results.items[i], &references->items[i], sums);
  tensorListFree(&results);
  return success;
}

static Score scoreOf(const Judge *judge, const ScoreSums *sums) {
  const LogitDifference *logits = &sums->logits;
  bool isBroken = sums->difference.unmatched > 0;
  Score score = {.error = isBroken ? INFINITY : sums->difference.relative,
                 .divergence = isBroken ? INFINITY : meanDivergence(logits),
                 .sameTop = logits->rows ? (double)logits->sameTop / (double)logits->rows : 0};
  score.harm =
      judge->hasLogits ? score.divergence : sums->squaredErrors / (double)maxInt(sums->results, 1);
  return score;
}

bool scoreVariant(Judge *judge, MlirModule variant, const SampleList *samples, const char *stage,
                  Score *score) {
  Program program = {0};
  ScoreSums sums = {.difference = NO_DIFFERENCE};
  bool success = openVariant(judge, variant, &program);
  for (size_t i = 0; success && i < samples->count; ++i) {
    if (stage)
      tellProgress(judge->request, stage, i, samples->count);
    success = tallySample(judge, &program, samples->items[i], &sums);
    // These are seldom needed again, and logits are large.
    if (samples == &judge->tuning && judge->aside.count)
      tensorListFree(&judge->references[samples->items[i]]);
  }
  programClose(&program);
  *score = scoreOf(judge, &sums);
  if (success && judge->hasLogits && sums.logits.rows == 0 && isfinite(score->error)) {
    errorSet(&judge->compute.error,
             "no result counts as logits, so there is no divergence to bound");
    return reportFailure(judge);
  }
  return success;
}
