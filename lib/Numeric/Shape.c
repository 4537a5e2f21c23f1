#include "Numeric/Shape.h"

#include "Support/Checked.h"

#include <inttypes.h>
#include <stdio.h>

int64_t shapeProduct(const Shape *shape, int begin, int end) {
  int64_t product = 1;
  for (int axis = begin; axis < end; ++axis)
    if (shape->dims[axis] < 0 || !checkedMultiply(product, shape->dims[axis], &product))
      return -1;
  return product;
}

bool shapeEqual(const Shape *a, const Shape *b) {
  bool equal = a->rank == b->rank;
  for (int axis = 0; equal && axis < a->rank; ++axis)
    equal = a->dims[axis] == b->dims[axis];
  return equal;
}

bool shapeCompatible(const Shape *a, const Shape *b) {
  bool compatible = a->rank == b->rank;
  for (int axis = 0; compatible && axis < a->rank; ++axis)
    compatible = dimsCompatible(a->dims[axis], b->dims[axis]);
  return compatible;
}

int shapeDynamicCount(const Shape *shape) {
  int count = 0;
  for (int axis = 0; axis < shape->rank; ++axis)
    count += shape->dims[axis] == DYNAMIC;
  return count;
}

Shape shapeFilled(int rank, int64_t value) {
  Shape shape = {.rank = rank};
  for (int axis = 0; axis < rank; ++axis)
    shape.dims[axis] = value;
  return shape;
}

Shape shapeAlong(int rank, int axis, int64_t size) {
  Shape shape = shapeFilled(rank, 1);
  if (axis >= 0 && axis < rank)
    shape.dims[axis] = size;
  return shape;
}

Shape shapeInsert(const Shape *shape, int axis, int64_t size) {
  Shape result = {.rank = shape->rank + 1};
  for (int i = 0; i < shape->rank; ++i)
    result.dims[i + (i >= axis)] = shape->dims[i];
  result.dims[axis] = size;
  return result;
}

Shape shapeWithRank(const Shape *shape, int rank) {
  Shape result = *shape;
  while (result.rank < rank)
    result = shapeInsert(&result, 0, 1);
  return result;
}

bool shapeBroadcast(const Shape *a, const Shape *b, Shape *result) {
  Shape left = shapeWithRank(a, b->rank);
  Shape right = shapeWithRank(b, a->rank);
  for (int axis = 0; axis < left.rank; ++axis) {
    int64_t x = left.dims[axis];
    int64_t y = right.dims[axis];
    if (x != 1 && y != 1 && !dimsCompatible(x, y))
      return false;
    left.dims[axis] = x == 1 || (x == DYNAMIC && y != 1) ? y : x;
  }
  *result = left;
  return true;
}

Shape shapeWithInferredDims(const Shape *shape) {
  Shape result = *shape;
  for (int axis = 0; axis < shape->rank; ++axis)
    result.dims[axis] = maxInt(shape->dims[axis], -1);
  return result;
}

Shape shapeStrides(const Shape *shape) {
  Shape strides = {.rank = shape->rank};
  for (int axis = 0; axis < shape->rank; ++axis)
    strides.dims[axis] = shapeProduct(shape, axis + 1, shape->rank);
  return strides;
}

int normalizeAxis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank)
    return -1;
  return (int)(axis < 0 ? axis + rank : axis);
}

bool isPermutation(const Shape *permutation) {
  uint32_t seen = 0;
  for (int axis = 0; axis < permutation->rank; ++axis)
    if (permutation->dims[axis] >= 0 && permutation->dims[axis] < permutation->rank)
      seen |= 1U << permutation->dims[axis];
  return seen == (1U << permutation->rank) - 1;
}

bool isIdentityPermutation(const Shape *permutation) {
  for (int axis = 0; axis < permutation->rank; ++axis)
    if (permutation->dims[axis] != axis)
      return false;
  return true;
}

bool permutationKeepsOrder(const Shape *shape, const Shape *permutation) {
  int64_t previous = -1;
  for (int axis = 0; axis < permutation->rank; ++axis) {
    int64_t source = permutation->dims[axis];
    if (shape->dims[source] == 1)
      continue;
    if (source < previous)
      return false;
    previous = source;
  }
  return true;
}

Shape invertPermutation(const Shape *permutation) {
  Shape inverse = {.rank = permutation->rank};
  for (int axis = 0; axis < permutation->rank; ++axis)
    inverse.dims[permutation->dims[axis]] = axis;
  return inverse;
}

Shape shapePermute(const Shape *shape, const Shape *permutation) {
  Shape result = {.rank = permutation->rank};
  for (int axis = 0; axis < permutation->rank; ++axis)
    result.dims[axis] = shape->dims[permutation->dims[axis]];
  return result;
}

ShapeText shapeText(const Shape *shape) {
  ShapeText result = {"["};
  int length = 1;
  for (int axis = 0; axis < shape->rank; ++axis) {
    const char *comma = axis ? ", " : "";
    size_t room = sizeof result.text - (size_t)length;
    length += shape->dims[axis] == DYNAMIC
                  ? snprintf(result.text + length, room, "%s?", comma)
                  : snprintf(result.text + length, room, "%s%" PRId64, comma, shape->dims[axis]);
  }
  result.text[length] = ']';
  return result;
}
