// Measures and scalings of large float tensors, in one pass over them.
#ifndef PRECAST_NUMERIC_WEIGHTS_H
#define PRECAST_NUMERIC_WEIGHTS_H

#include "Numeric/Kernels/Kernels.h"
#include "Numeric/Tensor.h"

#include <math.h>

#define EMPTY_EXTENT ((Extent){INFINITY, -INFINITY})

// Takes a tensor of any type.
Extent tensorExtent(ThreadPool pool, const Tensor *tensor);

// The largest absolute value; zero for an empty extent.
static inline double extentMagnitude(Extent extent) {
  return fmax(0, fmax(-extent.low, extent.high));
}

// Multiplies by f64 `factors`, which broadcast to the weights, and rounds once to `dtype`. Fails if
// a finite value overflows. `flushed`, which may be null, counts what fp8 and f16 round to zero.
bool tensorScale(Compute *compute, const Tensor *weights, const Tensor *factors, DType dtype,
                 Tensor *result, int64_t *flushed);

typedef enum WeightReduction {
  REDUCE_WEIGHTED_SUM,      // of weight * factor
  REDUCE_SUM_OF_MAGNITUDES, // of their absolute values
  REDUCE_MAX_MAGNITUDE,
} WeightReduction;

// Reduces the weights to an f64 tensor of `shape`, which broadcasts to them. So do the f64
// `factors`, which only REDUCE_WEIGHTED_SUM takes.
bool tensorReduceWeights(Compute *compute, WeightReduction reduction, const Tensor *weights,
                         const Tensor *factors, const Shape *shape, Tensor *result);

#endif
