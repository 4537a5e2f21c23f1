// test-reduce-weights: every reduction over every set of axes of one tensor, against a plain loop.
#include "Numeric/Weights.h"
#include "Support/Checked.h"

#include <stdio.h>
#include <stdlib.h>

// The weights' shape. Each axis is cut into several slabs when it is the first that is kept.
enum { A = 3, B = 401, C = 1201, COUNT = A * B * C };

// Small integers, whose sums are exact in any order.
static float weightAt(int64_t index) { return (float)(index * index % 2003 - 1200); }
static double factorAt(int64_t index) { return (double)(index % C); }

// The index of the total that a weight adds to. Each of the shape's sizes is the weights' or one.
static int64_t totalOf(int64_t index, const Shape *shape) {
  int64_t a = index / C / B % shape->dims[0];
  int64_t b = index / C % B % shape->dims[1];
  int64_t c = index % C % shape->dims[2];
  return (a * shape->dims[1] + b) * shape->dims[2] + c;
}

static void reducePlainly(WeightReduction reduction, const Shape *shape, double *totals) {
  for (int64_t i = 0; i < COUNT; ++i) {
    double *total = &totals[totalOf(i, shape)];
    double weight = weightAt(i);
    switch (reduction) {
    case REDUCE_WEIGHTED_SUM: *total += weight * factorAt(i); break;
    case REDUCE_SUM_OF_SQUARES: *total += weight * weight; break;
    case REDUCE_MAX_MAGNITUDE: *total = fmax(*total, fabs(weight)); break;
    }
  }
}

static bool isReduction(const Tensor *result, WeightReduction reduction, const Shape *shape) {
  double *expected = calloc((size_t)shapeCount(shape), sizeof *expected);
  if (!expected)
    return false;
  reducePlainly(reduction, shape, expected);
  const double *actual = result->data;
  bool same = true;
  for (int64_t i = 0; same && i < shapeCount(shape); ++i)
    same = actual[i] == expected[i];
  free(expected);
  return same;
}

static bool agrees(WeightReduction reduction, const Tensor *weights, const Tensor *factors,
                   const Shape *shape) {
  Compute compute = {0};
  Tensor result;
  if (!tensorReduceWeights(&compute, reduction, weights, factors, shape, &result))
    return false;
  bool same = isReduction(&result, reduction, shape);
  tensorRelease(&result);
  return same;
}

int main(void) {
  static float weightData[COUNT];
  static double factorData[C];
  for (int i = 0; i < COUNT; ++i)
    weightData[i] = weightAt(i);
  for (int i = 0; i < C; ++i)
    factorData[i] = factorAt(i);
  Tensor weights = {.dtype = DTYPE_F32, .shape = SHAPE(A, B, C), .data = weightData};
  Tensor factors = {.dtype = DTYPE_F64, .shape = SHAPE(C), .data = factorData};

  const WeightReduction reductions[] = {REDUCE_WEIGHTED_SUM, REDUCE_SUM_OF_SQUARES,
                                        REDUCE_MAX_MAGNITUDE};
  const Shape shapes[] = {SHAPE(1, 1, 1), SHAPE(A, 1, 1), SHAPE(1, B, 1), SHAPE(A, B, 1),
                          SHAPE(1, 1, C), SHAPE(A, 1, C), SHAPE(1, B, C), SHAPE(A, B, C)};
  int status = EXIT_SUCCESS;
  for (size_t r = 0; r < COUNT_OF(reductions); ++r) {
    const Tensor *ownFactors = reductions[r] == REDUCE_WEIGHTED_SUM ? &factors : NULL;
    for (size_t s = 0; s < COUNT_OF(shapes); ++s) {
      bool same = agrees(reductions[r], &weights, ownFactors, &shapes[s]);
      printf("reduction %d to %s %s\n", reductions[r], shapeText(&shapes[s]).text,
             same ? "agrees" : "differs");
      if (!same)
        status = EXIT_FAILURE;
    }
  }
  return status;
}
