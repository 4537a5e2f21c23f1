// test-reduce-weights: every reduction over every set of axes of one tensor, against a plain loop.
#include "Numeric/Weights.h"

#include <stdio.h>
#include <stdlib.h>

// Each axis is cut into several slabs when it is the first that is kept.
enum { A = 3, B = 401, C = 1201 };

// Small integers, whose sums are exact in any order.
static float weightAt(int64_t index) { return (float)(index * index % 2003 - 1200); }

static int64_t totalOf(int64_t index, const Shape *shape) {
  const int64_t *dims = shape->dims;
  return (index / C / B % dims[0] * dims[1] + index / C % B % dims[1]) * dims[2] +
         index % C % dims[2];
}

static bool agrees(WeightReduction reduction, const Tensor *weights, const Tensor *factors,
                   Shape shape) {
  Compute compute = {0};
  Tensor result = {0};
  double *expected = calloc((size_t)shapeCount(&shape), sizeof *expected);
  bool same = expected && tensorReduceWeights(&compute, reduction, weights,
                                              reduction == REDUCE_WEIGHTED_SUM ? factors : NULL,
                                              &shape, &result);
  for (int64_t i = 0; same && i < (int64_t)A * B * C; ++i) {
    double *total = &expected[totalOf(i, &shape)];
    double weight = weightAt(i);
    if (reduction == REDUCE_MAX_MAGNITUDE)
      *total = fmax(*total, fabs(weight));
    else
      *total += reduction == REDUCE_WEIGHTED_SUM ? weight * (double)(i % C) : fabs(weight);
  }
  for (int64_t i = 0; same && i < shapeCount(&shape); ++i)
    same = ((const double *)result.data)[i] == expected[i];
  printf("reduction %d to %s %s\n", reduction, shapeText(&shape).text, same ? "agrees" : "differs");
  free(expected);
  tensorRelease(&result);
  return same;
}

int main(void) {
  static float weightData[A * B * C];
  static double factorData[C];
  for (int i = 0; i < A * B * C; ++i)
    weightData[i] = weightAt(i);
  for (int i = 0; i < C; ++i)
    factorData[i] = i;
  Tensor weights = {DTYPE_F32, SHAPE(A, B, C), .data = weightData};
  Tensor factors = {DTYPE_F64, SHAPE(C), .data = factorData};
  bool same = true;
  for (WeightReduction reduction = REDUCE_WEIGHTED_SUM; reduction <= REDUCE_MAX_MAGNITUDE;
       ++reduction)
    for (int kept = 0; kept < 8; ++kept)
      same &= agrees(reduction, &weights, &factors,
                     SHAPE(kept & 1 ? A : 1, kept & 2 ? B : 1, kept & 4 ? C : 1));
  return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
