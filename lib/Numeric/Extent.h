// The least and greatest value of a tensor.
#ifndef PRECAST_NUMERIC_EXTENT_H
#define PRECAST_NUMERIC_EXTENT_H

#include "Numeric/Kernels/Kernels.h"
#include "Numeric/Tensor.h"

#include <math.h>

#define EMPTY_EXTENT ((Extent){.low = INFINITY, .high = -INFINITY})

// Takes a tensor of any type.
Extent tensorExtent(ThreadPool pool, const Tensor *tensor);

// The finite values of a tensor, and which others it holds.
typedef struct Span {
  Extent finite;
  bool hasNan, hasMinusInfinity, hasPlusInfinity;
} Span;

Span tensorSpan(ThreadPool pool, const Tensor *tensor);

static inline bool extentIsEmpty(Extent extent) { return extent.low > extent.high; }

// The largest absolute value; zero for an empty extent.
static inline double extentMagnitude(Extent extent) {
  return fmax(0, fmax(-extent.low, extent.high));
}

// The least extent that holds both.
static inline Extent joinExtents(Extent a, Extent b) {
  return (Extent){.low = fmin(a.low, b.low), .high = fmax(a.high, b.high)};
}
// The least magnitude but zero. Infinite if there is none.
double tensorLeastMagnitude(const Tensor *tensor);

#endif
