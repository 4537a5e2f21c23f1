#include "Runner/Compare.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <inttypes.h>
#include <math.h>

// The squares of an f64 can overflow it.
typedef struct Sums {
  long double product, modelSquares, referenceSquares;
  double largest;
} Sums;

static void countNonFinite(Counts *counts, double value) {
  counts->nans += isnan(value) != 0;
  counts->infinities += isinf(value) != 0;
}

static void comparePair(double model, double reference, Difference *difference, Sums *sums) {
  countNonFinite(&difference->model, model);
  countNonFinite(&difference->reference, reference);
  if (isfinite(reference))
    sums->largest = fmax(sums->largest, fabs(reference));
  if (!isfinite(model) || !isfinite(reference)) {
    difference->unmatched += model != reference && !(isnan(model) && isnan(reference));
    return;
  }
  difference->absolute = fmax(difference->absolute, fabs(model - reference));
  sums->product += (long double)model * reference;
  sums->modelSquares += (long double)model * model;
  sums->referenceSquares += (long double)reference * reference;
}

// Large integers that differ can be the same f64.
static double largestHiddenGap(const Tensor *model, const Tensor *reference) {
  double largest = 0;
  for (int64_t i = 0, count = tensorCount(model); i < count; ++i) {
    uint64_t gap = (uint64_t)tensorGetInteger(model, i) - (uint64_t)tensorGetInteger(reference, i);
    largest = fmax(largest, fabs((double)(int64_t)gap));
  }
  return largest;
}

Difference compareTensors(const Tensor *model, const Tensor *reference) {
  Difference difference = {.integers =
                               !dtypeIsFloat(model->dtype) && !dtypeIsFloat(reference->dtype)};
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
  if (difference.integers && sums.largest >= 0x1p53)
    difference.absolute = fmax(difference.absolute, largestHiddenGap(model, reference));
  difference.relative = relativeTo(difference.absolute, sums.largest);
  long double lengths = sqrtl(sums.modelSquares) * sqrtl(sums.referenceSquares);
  difference.cosine = lengths > 0 ? (double)(sums.product / lengths) : difference.absolute == 0;
  return difference;
}

void mergeDifference(Difference *total, const Difference *next) {
  total->absolute = fmax(total->absolute, next->absolute);
  total->relative = fmax(total->relative, next->relative);
  total->cosine = fmin(total->cosine, next->cosine);
  total->model.nans += next->model.nans;
  total->model.infinities += next->model.infinities;
  total->reference.nans += next->reference.nans;
  total->reference.infinities += next->reference.infinities;
  total->unmatched += next->unmatched;
  total->integers = next->integers;
}

void printDifference(FILE *stream, const Difference *difference) {
  fprintf(stream,
          "  absolute error: %.3g\n"
          "  relative error: %.3g\n"
          "  cosine: %.8f\n"
          "  NaN: %" PRId64 " (reference: %" PRId64 ")\n"
          "  inf: %" PRId64 " (reference: %" PRId64 ")\n",
          difference->absolute, difference->relative, difference->cosine, difference->model.nans,
          difference->reference.nans, difference->model.infinities,
          difference->reference.infinities);
}
