// Both operations walk over the weights, with the factors and the result broadcast to them.
#include "Numeric/Weights.h"

#include "Numeric/Elements.h"
#include "Numeric/Walk.h"
#include "Support/Checked.h"

#include <assert.h>
#include <string.h>

// The walk's tensors.
enum { WEIGHTS, FACTORS, RESULT };

// `factors` may be null. Along a run, each tensor's step is 1, or 0 where it is broadcast.
static Walk walkOver(const Tensor *weights, const Tensor *factors, const Tensor *result) {
  assert(!factors || factors->dtype == DTYPE_F64);
  int rank = weights->shape.rank;
  Walk walk = {.shape = weights->shape};
  walk.strides[WEIGHTS] = broadcastStrides(weights, rank);
  walk.strides[RESULT] = broadcastStrides(result, rank);
  if (factors)
    walk.strides[FACTORS] = broadcastStrides(factors, rank);
  walkSimplify(&walk);
  return walk;
}

// Whether the kernels can read the weights where they lie.
static bool storesEveryF32(const Tensor *weights) {
  return weights->dtype == DTYPE_F32 && !weights->splat;
}

static void loadWeights(const Tensor *weights, int64_t offset, double *values, int64_t count) {
  if (!weights->splat) {
    loadReals(weights->dtype, tensorAt(weights, offset), values, count);
    return;
  }
  double value = tensorGetReal(weights, 0);
  for (int64_t i = 0; i < count; ++i)
    values[i] = value;
}

// Scaling.

typedef struct Scaling {
  const Tensor *weights, *factors;
  Tensor *result;
  Walk walk;
  atomic_bool overflowed;
  atomic_llong flushed;
} Scaling;

static void scaleF32(const float *weights, const double *factors, int64_t step, float *products,
                     int64_t count, Losses *losses) {
  if (!bestKernels()->scaleF32(weights, factors, step, products, count))
    ++losses->overflowed;
}

static void scaleReals(double *values, const double *factors, int64_t step, int64_t count,
                       Losses *losses) {
  for (int64_t i = 0; i < count; ++i) {
    double product = values[i] * factors[i * step];
    if (isinf(product) && isfinite(values[i]))
      ++losses->overflowed;
    values[i] = product;
  }
}

static void scaleRun(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  Scaling *job = opaque;
  const void *weights = tensorAt(job->weights, offsets[WEIGHTS]);
  const double *factors = tensorAt(job->factors, offsets[FACTORS]);
  int64_t step = walkStep(&job->walk, FACTORS);
  void *result = tensorAt(job->result, offsets[RESULT]);
  DType to = job->result->dtype;
  Losses losses = {0};
  if (storesEveryF32(job->weights) && to == DTYPE_F32) {
    scaleF32(weights, factors, step, result, length, &losses);
  } else if (storesEveryF32(job->weights) && dtypeIn(to, FP8_DTYPES)) {
    // fp8 is scaled by powers of two, so that the product is exact in f32 wherever it matters.
    float products[BLOCK];
    scaleF32(weights, factors, step, products, length, &losses);
    bestKernels()->f32ToSmall(products, result, length, to, /*saturate=*/false, &losses);
  } else {
    double values[BLOCK];
    loadWeights(job->weights, offsets[WEIGHTS], values, length);
    scaleReals(values, factors, step, length, &losses);
    convertFloats(DTYPE_F64, values, to, result, length, /*saturate=*/false, &losses);
  }
  // The threads share these two, so a run that lost nothing does not write to them.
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
  Scaling job = {.weights = weights, .factors = factors, .result = result};
  if (splat)
    job.walk.shape = SHAPE(1);
  else
    job.walk = walkOver(weights, factors, result);
  walkRuns(compute->pool, &job.walk, BLOCK, scaleRun, &job);
  if (flushed)
    *flushed = job.flushed;
  if (job.overflowed) {
    tensorRelease(result);
    return FAIL(&compute->error, "the scaled weights would overflow %s", dtypeName(dtype));
  }
  return true;
}

// Reduction.

typedef struct Reduction {
  WeightReduction kind;
  const Tensor *weights, *factors;
  Tensor *result;
  Walk walk;
} Reduction;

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

// Unlike fmax, this is one instruction. A term that is a NaN is skipped.
static double greaterOf(double term, double total) { return term > total ? term : total; }

// The terms are the weights' products with the factors, their squares or their magnitudes.
static void loadTerms(const Reduction *job, int64_t weightOffset, int64_t factorOffset,
                      double *terms, int64_t count) {
  loadWeights(job->weights, weightOffset, terms, count);
  if (job->kind == REDUCE_WEIGHTED_SUM) {
    const double *factors = tensorAt(job->factors, factorOffset);
    int64_t step = walkStep(&job->walk, FACTORS);
    for (int64_t i = 0; i < count; ++i)
      terms[i] *= factors[i * step];
  } else if (job->kind == REDUCE_SUM_OF_SQUARES) {
    for (int64_t i = 0; i < count; ++i)
      terms[i] *= terms[i];
  } else {
    for (int64_t i = 0; i < count; ++i)
      terms[i] = fabs(terms[i]);
  }
}

static void reduceIntoOne(WeightReduction kind, const double *terms, int64_t count, double *total) {
  if (kind == REDUCE_MAX_MAGNITUDE) {
    for (int64_t i = 0; i < count; ++i)
      *total = greaterOf(terms[i], *total);
  } else {
    *total += sumOf(terms, count);
  }
}

static void reduceIntoEach(WeightReduction kind, const double *terms, int64_t count,
                           double *totals) {
  if (kind == REDUCE_MAX_MAGNITUDE) {
    for (int64_t i = 0; i < count; ++i)
      totals[i] = greaterOf(terms[i], totals[i]);
  } else {
    for (int64_t i = 0; i < count; ++i)
      totals[i] += terms[i];
  }
}

static void reduceRun(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  const Reduction *job = opaque;
  int64_t weightOffset = offsets[WEIGHTS];
  int64_t factorOffset = offsets[FACTORS];
  int64_t factorStep = walkStep(&job->walk, FACTORS);
  double *totals = tensorAt(job->result, offsets[RESULT]);
  bool hasOneTotal = walkStep(&job->walk, RESULT) == 0;
  if (job->kind == REDUCE_MAX_MAGNITUDE && hasOneTotal && storesEveryF32(job->weights)) {
    Extent extent = EMPTY_EXTENT;
    bestKernels()->extentF32(tensorAt(job->weights, weightOffset), length, &extent);
    *totals = fmax(*totals, extentMagnitude(extent));
    return;
  }
  for (int64_t done = 0; done < length; done += BLOCK) {
    double terms[BLOCK];
    int64_t count = minInt(BLOCK, length - done);
    loadTerms(job, weightOffset + done, factorOffset + done * factorStep, terms, count);
    if (hasOneTotal)
      reduceIntoOne(job->kind, terms, count, totals);
    else
      reduceIntoEach(job->kind, terms, count, totals + done);
  }
}

bool tensorReduceWeights(Compute *compute, WeightReduction reduction, const Tensor *weights,
                         const Tensor *factors, const Shape *shape, Tensor *result) {
  assert(factors || reduction != REDUCE_WEIGHTED_SUM);
  if (!tensorAllocate(result, DTYPE_F64, shape, /*splat=*/false, &compute->error))
    return false;
  memset(result->data, 0, (size_t)tensorBytes(result));
  if (tensorCount(weights) == 0)
    return true;
  Reduction job = {.kind = reduction,
                   .weights = weights,
                   .factors = factors,
                   .result = result,
                   .walk = walkOver(weights, factors, result)};
  walkReduction(compute->pool, &job.walk, RESULT, reduceRun, &job);
  return true;
}
