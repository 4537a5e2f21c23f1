// Operations that move elements without reading them. Each checks its arguments, and a splat stays
// a splat wherever all of the result's elements are the same.
#ifndef PRECAST_NUMERIC_MOVEMENT_H
#define PRECAST_NUMERIC_MOVEMENT_H

#include "Numeric/Tensor.h"

bool tensorTranspose(Compute *compute, const Tensor *source, const Shape *permutation,
                     Tensor *result);
// Takes `size` elements along each axis, `steps` apart.
bool tensorSlice(Compute *compute, const Tensor *source, const Shape *start, const Shape *size,
                 const Shape *steps, Tensor *result);
// Along the axes in the bit set.
bool tensorReverse(Compute *compute, const Tensor *source, uint32_t axes, Tensor *result);
// Repeats the source up to `shape`, whose dimensions are multiples of its own.
bool tensorTile(Compute *compute, const Tensor *source, const Shape *shape, Tensor *result);
// Puts the source at `before` in a tensor of `shape`, filled with the one element of `fill`.
bool tensorPad(Compute *compute, const Tensor *source, const Shape *before, const Shape *shape,
               const Tensor *fill, Tensor *result);
// Puts `gaps` copies of the one element of `fill` between neighbours along each axis.
bool tensorDilate(Compute *compute, const Tensor *source, const Shape *gaps, const Tensor *fill,
                  Tensor *result);
// Axis i of the source becomes axis targets[i] of a result with `rank` axes, whose others have size
// one. An axis of size one may have a negative target, and then goes.
bool tensorSpread(Compute *compute, const Tensor *source, const Shape *targets, int rank,
                  Tensor *result);
// As in NumPy.
bool tensorBroadcast(Compute *compute, const Tensor *source, const Shape *shape, Tensor *result);
// Looks elements up. `indices` has a tensor of i64 for each axis of the source, and those broadcast
// to the result's shape.
bool tensorLookUp(Compute *compute, const Tensor *source, const Tensor *indices, Tensor *result);
bool tensorConcat(Compute *compute, const Tensor *sources, size_t count, int axis, Tensor *result);
// The same elements, all of them stored.
bool tensorExpandSplat(Compute *compute, const Tensor *source, Tensor *result);

// Whether the tensors' elements are all one value, seen without reading a large tensor.
bool tensorsAreOneSplat(const Tensor *tensors, size_t count);

#endif
