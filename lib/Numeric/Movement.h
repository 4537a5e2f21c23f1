// Operations that move elements without reading them. Each checks its arguments, and a splat stays
// a splat wherever all of the result's elements are the same.
#ifndef PRECAST_NUMERIC_MOVEMENT_H
#define PRECAST_NUMERIC_MOVEMENT_H

#include "Numeric/Tensor.h"

bool tensorTranspose(Compute *compute, const Tensor *source, const Shape *permutation,
                     Tensor *result);
bool tensorSlice(Compute *compute, const Tensor *source, const Shape *start, const Shape *size,
                 Tensor *result);
bool tensorReverse(Compute *compute, const Tensor *source, int axis, Tensor *result);
// Repeats the source up to `shape`, whose dimensions are multiples of its own.
bool tensorTile(Compute *compute, const Tensor *source, const Shape *shape, Tensor *result);
// Puts the source at `before` in a tensor of `shape`, filled with the one element of `fill`.
bool tensorPad(Compute *compute, const Tensor *source, const Shape *before, const Shape *shape,
               const Tensor *fill, Tensor *result);
bool tensorConcat(Compute *compute, const Tensor *sources, size_t count, int axis, Tensor *result);
// The same elements, all of them stored.
bool tensorExpandSplat(Compute *compute, const Tensor *source, Tensor *result);

// Whether the tensors' elements are all one value, seen without reading a large tensor.
bool tensorsAreOneSplat(const Tensor *tensors, size_t count);

#endif
