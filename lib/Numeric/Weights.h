// Scalings and reductions of large float tensors, each in one pass and without a copy in f64.
#ifndef PRECAST_NUMERIC_WEIGHTS_H
#define PRECAST_NUMERIC_WEIGHTS_H

#include "Numeric/Extent.h"
#include "Numeric/Tensor.h"

// Multiplies by f64 `factors`, which broadcast to the weights, and rounds once to `dtype`. Fails if
// a finite value overflows. `flushed`, which may be null, counts what fp8 and f16 round to zero.
bool tensorScale(Compute *compute, const Tensor *weights, const Tensor *factors, DType dtype,
                 Tensor *result, int64_t *flushed);

typedef enum WeightReduction {
  REDUCE_WEIGHTED_SUM,   // the sum of weight * factor
  REDUCE_SUM_OF_SQUARES, // the sum of weight * weight
  REDUCE_MAX_MAGNITUDE,  // the greatest |weight|
} WeightReduction;

// Reduces the weights to an f64 tensor of `shape`, which broadcasts to them. So do the f64
// `factors`, which only REDUCE_WEIGHTED_SUM takes. For example, weights of [64, 3, 3, 16] and a
// shape of [64, 1, 1, 1] give one total for each of 64 channels.
bool tensorReduceWeights(Compute *compute, WeightReduction reduction, const Tensor *weights,
                         const Tensor *factors, const Shape *shape, Tensor *result);

#endif
