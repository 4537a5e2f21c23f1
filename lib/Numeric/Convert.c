// The threads share the tensor in ranges. Float to float, and i64 to i32, are the conversions that
// whole models go through, and go straight to the kernels. Every other pair of types is converted a
// block at a time, through doubles or 64-bit integers.
#include "Numeric/Convert.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <float.h>
#include <math.h>

typedef struct Conversion {
  const Tensor *source;
  Tensor *result;
  ConvertMode mode;
  atomic_llong overflowed, flushed;
  atomic_bool undefined;
} Conversion;

// A ui64 is loaded as the bits of an int64_t, so a large one only looks negative.
static bool isNegative(int64_t value, DType dtype) { return value < 0 && dtype != DTYPE_U64; }

// For a magnitude that a double may not hold: drops its low bits, and sets the last kept bit if any
// were lost, so that the rounding to a narrower float that follows is the only one.
static uint64_t roundToOdd(uint64_t magnitude) {
  uint64_t lastKeptBit = (uint64_t)1 << (64 - DBL_MANT_DIG);
  uint64_t lost = magnitude % lastKeptBit;
  return lost ? (magnitude - lost) | lastKeptBit : magnitude;
}

static double integerToReal(int64_t value, DType from, DType to) {
  int64_t exactLimit = (int64_t)1 << DBL_MANT_DIG;
  if (from != DTYPE_U64 && value > -exactLimit && value < exactLimit)
    return (double)value;
  bool negative = isNegative(value, from);
  uint64_t magnitude = negative ? 0 - (uint64_t)value : (uint64_t)value;
  if (to != DTYPE_F64 && magnitude >= (uint64_t)exactLimit)
    magnitude = roundToOdd(magnitude);
  return negative ? -(double)magnitude : (double)magnitude;
}

static void integersToFloats(const Conversion *job, const void *source, void *result, int64_t count,
                             Losses *losses) {
  DType from = job->source->dtype;
  DType to = job->result->dtype;
  int64_t integers[BLOCK];
  double reals[BLOCK];
  loadIntegers(from, source, integers, count);
  for (int64_t i = 0; i < count; ++i)
    reals[i] = integerToReal(integers[i], from, to);
  convertFloats(DTYPE_F64, reals, to, result, count, job->mode == CONVERT_SATURATE, losses);
}

// A value that is out of range and not saturated wraps when it is stored.
static void integersToIntegers(const Conversion *job, const void *source, void *result,
                               int64_t count, Losses *losses) {
  DType from = job->source->dtype;
  DType to = job->result->dtype;
  int64_t least = dtypeMinInteger(to);
  uint64_t most = dtypeMaxInteger(to);
  int64_t integers[BLOCK];
  loadIntegers(from, source, integers, count);
  for (int64_t i = 0; i < count; ++i) {
    bool negative = isNegative(integers[i], from);
    if (to == DTYPE_I1) {
      integers[i] = integers[i] != 0;
    } else if (negative ? integers[i] < least : (uint64_t)integers[i] > most) {
      ++losses->overflowed;
      if (job->mode == CONVERT_SATURATE)
        integers[i] = negative ? least : (int64_t)most;
    }
  }
  storeIntegers(to, result, integers, count);
}

static void floatsToIntegers(Conversion *job, const void *source, void *result, int64_t count,
                             Losses *losses) {
  DType to = job->result->dtype;
  // These two are exact in a double, which the type's greatest value may not be.
  double least = (double)dtypeMinInteger(to);
  double pastMost = ldexp(1, dtypeValueBits(to));
  double reals[BLOCK];
  int64_t integers[BLOCK];
  loadReals(job->source->dtype, source, reals, count);
  for (int64_t i = 0; i < count; ++i) {
    double whole = job->mode == CONVERT_TRUNCATE ? trunc(reals[i]) : nearbyint(reals[i]);
    if (to == DTYPE_I1) {
      integers[i] = reals[i] != 0;
    } else if (whole >= least && whole < pastMost) {
      integers[i] = whole < 0 ? (int64_t)whole : (int64_t)(uint64_t)whole;
    } else {
      ++losses->overflowed;
      integers[i] = whole < 0 ? dtypeMinInteger(to) : (int64_t)dtypeMaxInteger(to);
      if (isnan(whole) || job->mode == CONVERT_TRUNCATE)
        job->undefined = true;
    }
  }
  storeIntegers(to, result, integers, count);
}

// At least one of the two types is an integer.
static void convertBlock(Conversion *job, int64_t start, int64_t count, Losses *losses) {
  const void *source = tensorAt(job->source, start);
  void *result = tensorAt(job->result, start);
  if (dtypeIsFloat(job->source->dtype))
    floatsToIntegers(job, source, result, count, losses);
  else if (dtypeIsFloat(job->result->dtype))
    integersToFloats(job, source, result, count, losses);
  else
    integersToIntegers(job, source, result, count, losses);
}

static void convertRange(void *opaque, int64_t begin, int64_t end) {
  Conversion *job = opaque;
  DType from = job->source->dtype;
  DType to = job->result->dtype;
  const void *source = tensorAt(job->source, begin);
  void *result = tensorAt(job->result, begin);
  bool saturate = job->mode == CONVERT_SATURATE;
  Losses losses = {0};
  if (dtypeIsFloat(from) && dtypeIsFloat(to)) {
    convertFloats(from, source, to, result, end - begin, saturate, &losses);
  } else if (from == DTYPE_I64 && to == DTYPE_I32) {
    bestKernels()->i64ToI32(source, result, end - begin, saturate, &losses);
  } else {
    for (int64_t start = begin; start < end; start += BLOCK)
      convertBlock(job, start, minInt(BLOCK, end - start), &losses);
  }
  job->overflowed += losses.overflowed;
  job->flushed += losses.flushed;
}

bool tensorConvertInto(Compute *compute, const Tensor *source, ConvertMode mode, Tensor *result,
                       Losses *losses) {
  Conversion job = {.source = source, .result = result, .mode = mode};
  parallelFor(compute->pool, tensorStoredCount(source), GRAIN, convertRange, &job);
  if (job.undefined)
    return FAIL(&compute->error, "a value has no defined conversion to %s",
                dtypeName(result->dtype));
  int64_t repeats = source->splat ? tensorCount(source) : 1;
  if (losses)
    *losses = (Losses){.overflowed = job.overflowed * repeats, .flushed = job.flushed * repeats};
  return true;
}

bool tensorConvert(Compute *compute, const Tensor *source, DType to, ConvertMode mode,
                   Tensor *result, Losses *losses) {
  if (source->dtype == to) {
    *result = tensorShare(source);
    if (losses)
      *losses = (Losses){0};
    return true;
  }
  if (!tensorAllocate(result, to, &source->shape, source->splat, &compute->error))
    return false;
  if (tensorConvertInto(compute, source, mode, result, losses))
    return true;
  tensorRelease(result);
  return false;
}
