#include "Numeric/Weights.h"

#include "Numeric/Elements.h"
#include "Numeric/Walk.h"
#include "Support/Checked.h"

#include <string.h>

// The most parts that a scan is cut into, each with a result of its own.
enum { PARTS = 32 };

typedef struct Scan {
  const Tensor *tensor;
  int64_t grain;
  Extent parts[PARTS];
} Scan;

static void scanPart(void *opaque, int64_t begin, int64_t end) {
  Scan *scan = opaque;
  Extent extent = EMPTY_EXTENT;
  if (scan->tensor->dtype == DTYPE_F32) {
    bestKernels()->extentF32(tensorAt(scan->tensor, begin), end - begin, &extent);
  } else {
    double values[BLOCK];
    for (int64_t start = begin; start < end; start += BLOCK) {
      int64_t count = minInt(BLOCK, end - start);
      loadReals(scan->tensor->dtype, tensorAt(scan->tensor, start), values, count);
      for (int64_t i = 0; i < count; ++i) {
        extent.low = values[i] < extent.low ? values[i] : extent.low;
        extent.high = values[i] > extent.high ? values[i] : extent.high;
      }
    }
  }
  scan->parts[begin / scan->grain] = extent;
}

Extent tensorExtent(ThreadPool pool, const Tensor *tensor) {
  int64_t count = tensorStoredCount(tensor);
  Scan scan = {.tensor = tensor, .grain = maxInt(GRAIN, divideUp(count, PARTS))};
  parallelFor(pool, count, scan.grain, scanPart, &scan);
  Extent extent = EMPTY_EXTENT;
  for (int64_t part = 0; part < divideUp(count, scan.grain); ++part)
    extent =
        (Extent){fmin(extent.low, scan.parts[part].low), fmax(extent.high, scan.parts[part].high)};
  return extent;
}

enum { WEIGHTS, FACTORS, RESULT };

typedef struct Job {
  const Tensor *weights, *factors;
  Tensor *result;
  Walk walk;
  WeightReduction reduction;
  atomic_bool overflowed;
  atomic_llong flushed;
} Job;

static void startWalk(Job *job, const Shape *shape) {
  job->walk.shape = *shape;
  job->walk.strides[WEIGHTS] = broadcastStrides(job->weights, shape->rank);
  job->walk.strides[RESULT] = broadcastStrides(job->result, shape->rank);
  if (job->factors)
    job->walk.strides[FACTORS] = broadcastStrides(job->factors, shape->rank);
  walkSimplify(&job->walk);
}

static void loadWeights(const Job *job, int64_t offset, double *values, int64_t count) {
  const Tensor *weights = job->weights;
  loadReals(weights->dtype, tensorAt(weights, offset), values, weights->splat ? 1 : count);
  for (int64_t i = 1; weights->splat && i < count; ++i)
    values[i] = values[0];
}

static void scaleRun(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  Job *job = opaque;
  const double *factors = tensorAt(job->factors, offsets[FACTORS]);
  int64_t step = walkStep(&job->walk, FACTORS);
  void *result = tensorAt(job->result, offsets[RESULT]);
  DType to = job->result->dtype;
  bool singles = job->weights->dtype == DTYPE_F32 && !job->weights->splat;
  Losses losses = {0};
  if (singles && (to == DTYPE_F32 || dtypeIn(to, FP8_DTYPES))) {
    // fp8 is scaled by powers of two, so that the product is exact in f32 wherever it matters.
    float products[BLOCK];
    losses.overflowed = !bestKernels()->scaleF32(tensorAt(job->weights, offsets[WEIGHTS]), factors,
                                                 step, to == DTYPE_F32 ? result : products, length);
    if (to != DTYPE_F32)
      bestKernels()->f32ToSmall(products, result, length, to, false, &losses);
  } else {
    double values[BLOCK];
    loadWeights(job, offsets[WEIGHTS], values, length);
    for (int64_t i = 0; i < length; ++i) {
      double product = values[i] * factors[i * step];
      losses.overflowed += isinf(product) && isfinite(values[i]);
      values[i] = product;
    }
    convertFloats(DTYPE_F64, values, to, result, length, false, &losses);
  }
  if (losses.overflowed)
    job->overflowed = true;
  if (losses.flushed)
    job->flushed += losses.flushed;
}

bool tensorScale(Compute *compute, const Tensor *weights, const Tensor *factors, DType dtype,
                 Tensor *result, int64_t *flushed) {
  bool splat = weights->splat && tensorIsUniform(factors);
  if (!tensorAllocate(result, dtype, &weights->shape, splat, &compute->error))
    return false;
  Job job = {.weights = weights, .factors = factors, .result = result};
  startWalk(&job, &weights->shape);
  if (splat)
    job.walk = (Walk){.shape = SHAPE(1)};
  walkRuns(compute->pool, &job.walk, BLOCK, scaleRun, &job);
  if (flushed)
    *flushed = job.flushed;
  if (!job.overflowed)
    return true;
  tensorRelease(result);
  return FAIL(&compute->error, "the scaled weights would overflow %s", dtypeName(dtype));
}

// A part of the walk that has its totals to itself.
typedef struct Slab {
  const Job *job;
  int64_t offsets[WALK_TENSORS];
} Slab;

// Independent lanes let the compiler vectorise, and fix the order of the sum on every processor.
static double sumOf(const double *values, int64_t count) {
  enum { LANES = 8 };
  double lanes[LANES] = {0};
  int64_t i = 0;
  for (; i + LANES <= count; i += LANES)
    for (int lane = 0; lane < LANES; ++lane)
      lanes[lane] += values[i + lane];
  double sum = 0;
  for (int lane = 0; lane < LANES; ++lane)
    sum += lanes[lane];
  for (; i < count; ++i)
    sum += values[i];
  return sum;
}

// The terms of a reduction: products with the factors, or else magnitudes.
static void loadTerms(const Job *job, int64_t weightAt, int64_t factorAt, double *terms,
                      int64_t count) {
  loadWeights(job, weightAt, terms, count);
  if (job->reduction != REDUCE_WEIGHTED_SUM) {
    for (int64_t i = 0; i < count; ++i)
      terms[i] = fabs(terms[i]);
    return;
  }
  const double *factors = tensorAt(job->factors, factorAt);
  int64_t step = walkStep(&job->walk, FACTORS);
  for (int64_t i = 0; i < count; ++i)
    terms[i] *= factors[i * step];
}

static void addTerms(WeightReduction reduction, const double *terms, int64_t count, double *totals,
                     bool oneTotal) {
  if (reduction == REDUCE_MAX_MAGNITUDE && oneTotal)
    for (int64_t i = 0; i < count; ++i)
      *totals = terms[i] > *totals ? terms[i] : *totals;
  else if (reduction == REDUCE_MAX_MAGNITUDE)
    for (int64_t i = 0; i < count; ++i)
      totals[i] = terms[i] > totals[i] ? terms[i] : totals[i];
  else if (oneTotal)
    *totals += sumOf(terms, count);
  else
    for (int64_t i = 0; i < count; ++i)
      totals[i] += terms[i];
}

static void reduceRun(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  const Slab *slab = opaque;
  const Job *job = slab->job;
  int64_t weightAt = slab->offsets[WEIGHTS] + offsets[WEIGHTS];
  int64_t factorAt = slab->offsets[FACTORS] + offsets[FACTORS];
  double *totals = tensorAt(job->result, slab->offsets[RESULT] + offsets[RESULT]);
  int64_t step = walkStep(&job->walk, RESULT);
  if (job->reduction == REDUCE_MAX_MAGNITUDE && !step && job->weights->dtype == DTYPE_F32 &&
      !job->weights->splat) {
    Extent extent = EMPTY_EXTENT;
    bestKernels()->extentF32(tensorAt(job->weights, weightAt), length, &extent);
    *totals = fmax(*totals, extentMagnitude(extent));
    return;
  }
  for (int64_t done = 0; done < length; done += BLOCK) {
    double terms[BLOCK];
    int64_t count = minInt(BLOCK, length - done);
    loadTerms(job, weightAt + done, factorAt + done * walkStep(&job->walk, FACTORS), terms, count);
    addTerms(job->reduction, terms, count, totals + done * step, !step);
  }
}

// The outermost axis along which the totals differ. With one total, the last.
static int slabAxisOf(const Walk *walk) {
  int axis = 0;
  while (axis < walk->shape.rank - 1 && !walk->strides[RESULT].dims[axis])
    ++axis;
  return axis;
}

static void reduceSlab(void *opaque, int64_t begin, int64_t end) {
  Slab slab = {opaque};
  Walk walk = slab.job->walk;
  int axis = slabAxisOf(&walk);
  walk.shape.dims[axis] = end - begin;
  for (int t = 0; t < WALK_TENSORS; ++t)
    slab.offsets[t] = begin * walk.strides[t].dims[axis];
  walkRuns((ThreadPool){0}, &walk, GRAIN, reduceRun, &slab);
}

bool tensorReduceWeights(Compute *compute, WeightReduction reduction, const Tensor *weights,
                         const Tensor *factors, const Shape *shape, Tensor *result) {
  if (!tensorAllocate(result, DTYPE_F64, shape, false, &compute->error))
    return false;
  memset(result->data, 0, (size_t)tensorBytes(result));
  if (!tensorCount(weights))
    return true;
  Job job = {.weights = weights, .factors = factors, .result = result, .reduction = reduction};
  startWalk(&job, &weights->shape);
  int axis = slabAxisOf(&job.walk);
  int64_t size = job.walk.shape.dims[axis];
  // A slab is wide enough to be read in long runs.
  int64_t narrowest =
      divideUp(2 * (int64_t)BLOCK, shapeProduct(&job.walk.shape, axis + 1, job.walk.shape.rank));
  int64_t grain = maxInt(narrowest, GRAIN / (tensorCount(weights) / size));
  parallelFor(compute->pool, size, tensorCount(result) > 1 ? grain : size, reduceSlab, &job);
  return true;
}
