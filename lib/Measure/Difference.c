// One pass reads both tensors as f64, a block at a time. With m for the model's elements and r for
// the reference's:
//
//   absolute = max |m - r|     relative = absolute / max |r|     cosine = m . r / (|m| |r|)
#include "Measure/Difference.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <assert.h>
#include <math.h>

// From here on, two integers can be the same f64.
static const double INEXACT_INTEGERS = 0x1p53;

typedef struct Sums {
  // The squares of an f64 can overflow it.
  long double product, modelSquares, referenceSquares;
  double largestReference;
} Sums;

static void addIfNonFinite(NonFiniteCounts *counts, double value) {
  if (isnan(value))
    ++counts->nans;
  else if (isinf(value))
    ++counts->infinities;
}

NonFiniteCounts countNonFinite(const Tensor *tensor) {
  assert(!tensor->splat);
  NonFiniteCounts counts = {0};
  for (int64_t start = 0, count = tensorCount(tensor); start < count; start += BLOCK) {
    int64_t length = minInt(BLOCK, count - start);
    double values[BLOCK];
    loadReals(tensor->dtype, tensorAt(tensor, start), values, length);
    for (int64_t i = 0; i < length; ++i)
      addIfNonFinite(&counts, values[i]);
  }
  return counts;
}

static void comparePair(double model, double reference, Difference *difference, Sums *sums) {
  if (isfinite(reference))
    sums->largestReference = fmax(sums->largestReference, fabs(reference));
  double error = errorBetween(model, reference);
  difference->absolute = fmax(difference->absolute, error);
  if (!isfinite(model) || !isfinite(reference)) {
    addIfNonFinite(&difference->model, model);
    addIfNonFinite(&difference->reference, reference);
    if (error > 0)
      ++difference->unmatched;
    return;
  }
  sums->product += (long double)model * reference;
  sums->modelSquares += (long double)model * model;
  sums->referenceSquares += (long double)reference * reference;
}

// Subtracts as integers, so that no gap is rounded away.
static double largestIntegerGap(const Tensor *model, const Tensor *reference) {
  double largest = 0;
  for (int64_t i = 0, count = tensorCount(model); i < count; ++i) {
    uint64_t gap = (uint64_t)tensorGetInteger(model, i) - (uint64_t)tensorGetInteger(reference, i);
    largest = fmax(largest, fabs((double)(int64_t)gap));
  }
  return largest;
}

static double cosineOf(const Sums *sums, const Difference *difference) {
  if (difference->unmatched || difference->model.nans)
    return NAN;
  long double lengths = sqrtl(sums->modelSquares) * sqrtl(sums->referenceSquares);
  if (lengths > 0)
    return (double)(sums->product / lengths);
  // Zeros have no direction, and agree only with zeros.
  return difference->absolute == 0 ? 1 : 0;
}

Difference compareTensors(const Tensor *model, const Tensor *reference) {
  assert(shapeEqual(&model->shape, &reference->shape));
  assert(!model->splat && !reference->splat);
  bool integers = !dtypeIsFloat(model->dtype) && !dtypeIsFloat(reference->dtype);
  Difference difference = {.integers = integers};
  Sums sums = {0};
  for (int64_t start = 0, count = tensorCount(model); start < count; start += BLOCK) {
    int64_t length = minInt(BLOCK, count - start);
    double ours[BLOCK];
    double theirs[BLOCK];
    loadReals(model->dtype, tensorAt(model, start), ours, length);
    loadReals(reference->dtype, tensorAt(reference, start), theirs, length);
    for (int64_t i = 0; i < length; ++i)
      comparePair(ours[i], theirs[i], &difference, &sums);
  }
  if (integers && sums.largestReference >= INEXACT_INTEGERS)
    difference.absolute = fmax(difference.absolute, largestIntegerGap(model, reference));
  difference.relative = relativeTo(difference.absolute, sums.largestReference);
  difference.cosine = cosineOf(&sums, &difference);
  return difference;
}

static void addCounts(NonFiniteCounts *total, NonFiniteCounts next) {
  total->nans += next.nans;
  total->infinities += next.infinities;
}

void mergeDifference(Difference *total, const Difference *next) {
  total->absolute = fmax(total->absolute, next->absolute);
  total->relative = fmax(total->relative, next->relative);
  if (isnan(next->cosine) || next->cosine < total->cosine)
    total->cosine = next->cosine;
  addCounts(&total->model, next->model);
  addCounts(&total->reference, next->reference);
  total->unmatched += next->unmatched;
  total->integers = next->integers;
}
