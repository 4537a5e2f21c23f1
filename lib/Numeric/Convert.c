#include "Numeric/Convert.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <math.h>

typedef struct Conversion {
  const Tensor *source;
  Tensor *result;
  ConvertMode mode;
  atomic_llong overflowed, flushed;
  atomic_bool undefined;
} Conversion;

// Keeps 53 bits and sets the last if any were lost, so that the rounding to a narrower float that
// follows is the only one.
static double roundToOddDouble(uint64_t magnitude) {
  if (magnitude >> 53)
    magnitude = (magnitude & ~(uint64_t)0x7FF) | (magnitude & 0x7FF ? 0x800 : 0);
  return (double)magnitude;
}

static void integersToFloats(const Conversion *job, const int64_t *values, void *result,
                             int64_t count, Losses *losses) {
  DType to = job->result->dtype;
  double reals[BLOCK];
  for (int64_t i = 0; i < count; ++i) {
    bool negative = values[i] < 0 && job->source->dtype != DTYPE_U64;
    uint64_t magnitude = negative ? 0 - (uint64_t)values[i] : (uint64_t)values[i];
    double real = to == DTYPE_F64 ? (double)magnitude : roundToOddDouble(magnitude);
    reals[i] = negative ? -real : real;
  }
  convertFloats(DTYPE_F64, reals, to, result, count, job->mode == CONVERT_SATURATE, losses);
}

static void fitIntegers(const Conversion *job, int64_t *values, int64_t count, Losses *losses) {
  int64_t least = dtypeMinInteger(job->result->dtype);
  uint64_t most = dtypeMaxInteger(job->result->dtype);
  for (int64_t i = 0; i < count; ++i) {
    bool negative = values[i] < 0 && job->source->dtype != DTYPE_U64;
    if (job->result->dtype == DTYPE_I1) {
      values[i] = values[i] != 0;
    } else if (negative ? values[i] < least : (uint64_t)values[i] > most) {
      ++losses->overflowed;
      if (job->mode == CONVERT_SATURATE)
        values[i] = negative ? least : (int64_t)most;
    }
  }
}

static void floatsToIntegers(Conversion *job, const void *source, int64_t *values, int64_t count,
                             Losses *losses) {
  DType to = job->result->dtype;
  double least = (double)dtypeMinInteger(to);
  double pastMost = ldexp(1, dtypeBits(to) - dtypeIsSigned(to));
  double reals[BLOCK];
  loadReals(job->source->dtype, source, reals, count);
  for (int64_t i = 0; i < count; ++i) {
    double whole = job->mode == CONVERT_TRUNCATE ? trunc(reals[i]) : nearbyint(reals[i]);
    if (to == DTYPE_I1) {
      values[i] = reals[i] != 0;
    } else if (whole >= least && whole < pastMost) {
      values[i] = whole < 0 ? (int64_t)whole : (int64_t)(uint64_t)whole;
    } else {
      ++losses->overflowed;
      values[i] = whole < 0 ? dtypeMinInteger(to) : (int64_t)dtypeMaxInteger(to);
      if (isnan(whole) || job->mode == CONVERT_TRUNCATE)
        job->undefined = true;
    }
  }
}

static void convertBlock(Conversion *job, int64_t start, int64_t count, Losses *losses) {
  const void *source = tensorAt(job->source, start);
  void *result = tensorAt(job->result, start);
  int64_t values[BLOCK];
  if (dtypeIsFloat(job->source->dtype)) {
    floatsToIntegers(job, source, values, count, losses);
  } else {
    loadIntegers(job->source->dtype, source, values, count);
    if (dtypeIsFloat(job->result->dtype)) {
      integersToFloats(job, values, result, count, losses);
      return;
    }
    fitIntegers(job, values, count, losses);
  }
  storeIntegers(job->result->dtype, result, values, count);
}

static void convertRange(void *opaque, int64_t begin, int64_t end) {
  Conversion *job = opaque;
  DType from = job->source->dtype;
  DType to = job->result->dtype;
  const void *source = tensorAt(job->source, begin);
  void *result = tensorAt(job->result, begin);
  bool saturate = job->mode == CONVERT_SATURATE;
  Losses losses = {0};
  if (dtypeIsFloat(from) && dtypeIsFloat(to))
    convertFloats(from, source, to, result, end - begin, saturate, &losses);
  else if (from == DTYPE_I64 && to == DTYPE_I32)
    bestKernels()->i64ToI32(source, result, end - begin, saturate, &losses);
  else
    for (int64_t start = begin; start < end; start += BLOCK)
      convertBlock(job, start, minInt(BLOCK, end - start), &losses);
  job->overflowed += losses.overflowed;
  job->flushed += losses.flushed;
}

bool tensorConvert(Compute *compute, const Tensor *source, DType to, ConvertMode mode,
                   Tensor *result, Losses *losses) {
  Conversion job = {.source = source, .result = result, .mode = mode};
  if (source->dtype == to)
    *result = tensorShare(source);
  else if (tensorAllocate(result, to, &source->shape, source->splat, &compute->error))
    parallelFor(compute->pool, tensorStoredCount(source), GRAIN, convertRange, &job);
  else
    return false;
  if (job.undefined) {
    tensorRelease(result);
    return FAIL(&compute->error, "a value has no defined conversion to %s", dtypeName(to));
  }
  int64_t weight = source->splat ? tensorCount(source) : 1;
  if (losses)
    *losses = (Losses){job.overflowed * weight, job.flushed * weight};
  return true;
}
