// With p for the softmax of the reference's row and q for that of the model's:
//
//   divergence = sum of p * (log p - log q)
//
// Where the reference's rows are probabilities already, their logarithms are the logits.
#include "Measure/Logits.h"

#include <math.h>
#include <stdlib.h>

// Probabilities that were rounded to bf16 sum to one within this.
static const double SUM_SLACK = 0x1p-7;

// The rows of a tensor along one axis.
typedef struct Rows {
  int64_t count, length;
  int64_t stride; // between the elements of a row
} Rows;

static void loadRow(const Tensor *tensor, const Rows *rows, int64_t row, double *values) {
  int64_t start = row / rows->stride * rows->stride * rows->length + row % rows->stride;
  for (int64_t i = 0; i < rows->length; ++i)
    values[i] = tensorGetReal(tensor, start + i * rows->stride);
}

static bool isDistribution(const double *values, int64_t length) {
  double sum = 0;
  for (int64_t i = 0; i < length; ++i) {
    if (values[i] < 0)
      return false;
    sum += values[i];
  }
  return fabs(sum - 1) <= SUM_SLACK;
}

// A probability that is too small for f16 may become zero, which is no infinite divergence.
static void takeLogarithms(double *model, double *reference, int64_t length) {
  double smallest = dtypeMinSubnormal(DTYPE_F16);
  for (int64_t i = 0; i < length; ++i) {
    double least = fmin(reference[i], smallest);
    model[i] = log(model[i] < least ? least : model[i]);
    reference[i] = log(reference[i]);
  }
}

// The first of the largest.
static int64_t topClass(const double *logits, int64_t length) {
  int64_t top = 0;
  for (int64_t i = 1; i < length; ++i)
    if (logits[i] > logits[top])
      top = i;
  return top;
}

// In place. False if the row has no softmax: it holds a NaN or +inf, or nothing but -inf.
static bool takeLogSoftmax(double *logits, int64_t length) {
  double largest = logits[topClass(logits, length)];
  double sum = 0;
  for (int64_t i = 0; i < length; ++i)
    sum += exp(logits[i] - largest);
  double logSum = log(sum);
  for (int64_t i = 0; i < length; ++i)
    logits[i] = (logits[i] - largest) - logSum;
  return !isnan(sum);
}

static double divergenceOf(const double *logQ, const double *logP, int64_t length) {
  double sum = 0;
  for (int64_t i = 0; i < length; ++i) {
    double p = exp(logP[i]);
    if (p > 0)
      sum += p * (logP[i] - logQ[i]);
  }
  // Rounding can take it just below zero.
  return fmax(0, sum);
}

// Overwrites both rows.
static void compareRow(LogitDifference *total, double *model, double *reference, int64_t length) {
  bool isSameTop = reference[topClass(model, length)] == reference[topClass(reference, length)];
  if (isDistribution(reference, length)) {
    ++total->probabilityRows;
    takeLogarithms(model, reference, length);
  }
  if (!takeLogSoftmax(reference, length))
    return;
  ++total->rows;
  double divergence = INFINITY;
  if (takeLogSoftmax(model, length)) {
    divergence = divergenceOf(model, reference, length);
    if (isSameTop)
      ++total->sameTop;
  }
  total->totalDivergence += divergence;
  total->worstDivergence = fmax(total->worstDivergence, divergence);
}

bool compareLogits(LogitDifference *total, const Tensor *model, const Tensor *reference, int axis) {
  const Shape *shape = &reference->shape;
  if (!tensorCount(reference))
    return true;
  Rows rows = {
      .count = tensorCount(reference) / shape->dims[axis],
      .length = shape->dims[axis],
      .stride = shapeProduct(shape, axis + 1, shape->rank),
  };
  double *ours = calloc((size_t)rows.length, sizeof *ours);
  double *theirs = calloc((size_t)rows.length, sizeof *theirs);
  bool allocated = ours && theirs;
  for (int64_t row = 0; allocated && row < rows.count; ++row) {
    loadRow(model, &rows, row, ours);
    loadRow(reference, &rows, row, theirs);
    compareRow(total, ours, theirs, rows.length);
  }
  free(ours);
  free(theirs);
  return allocated;
}
