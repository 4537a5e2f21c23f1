// A shape is small enough to copy, so these functions return new shapes and allocate nothing.
#include "Numeric/Shape.h"

#include "Support/Checked.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

int64_t shapeProduct(const Shape *shape, int begin, int end) {
  int64_t product = 1;
  for (int axis = begin; axis < end; ++axis) {
    if (shape->dims[axis] < 0)
      return -1;
    if (!checkedMultiply(product, shape->dims[axis], &product))
      return -1;
  }
  return product;
}

bool shapeEqual(const Shape *a, const Shape *b) {
  if (a->rank != b->rank)
    return false;
  for (int axis = 0; axis < a->rank; ++axis)
    if (a->dims[axis] != b->dims[axis])
      return false;
  return true;
}

bool shapeCompatible(const Shape *a, const Shape *b) {
  if (a->rank != b->rank)
    return false;
  for (int axis = 0; axis < a->rank; ++axis)
    if (!dimsCompatible(a->dims[axis], b->dims[axis]))
      return false;
  return true;
}

int shapeDynamicCount(const Shape *shape) {
  int count = 0;
  for (int axis = 0; axis < shape->rank; ++axis)
    if (shape->dims[axis] == DYNAMIC)
      ++count;
  return count;
}

Shape shapeFilled(int rank, int64_t value) {
  assert(rank <= MAX_RANK);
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
  assert(shape->rank < MAX_RANK);
  assert(axis >= 0 && axis <= shape->rank);
  Shape result = {.rank = shape->rank + 1};
  for (int i = 0; i < axis; ++i)
    result.dims[i] = shape->dims[i];
  result.dims[axis] = size;
  for (int i = axis; i < shape->rank; ++i)
    result.dims[i + 1] = shape->dims[i];
  return result;
}

Shape shapeWithRank(const Shape *shape, int rank) {
  Shape result = *shape;
  while (result.rank < rank)
    result = shapeInsert(&result, 0, 1);
  return result;
}

// A size of one gives way to any other, and a dynamic size to any but one.
static bool broadcastDims(int64_t a, int64_t b, int64_t *result) {
  if (a == 1)
    *result = b;
  else if (b == 1)
    *result = a;
  else if (dimsCompatible(a, b))
    *result = a == DYNAMIC ? b : a;
  else
    return false;
  return true;
}

bool shapeBroadcast(const Shape *a, const Shape *b, Shape *result) {
  Shape left = shapeWithRank(a, b->rank);
  Shape right = shapeWithRank(b, a->rank);
  for (int axis = 0; axis < left.rank; ++axis)
    if (!broadcastDims(left.dims[axis], right.dims[axis], &left.dims[axis]))
      return false;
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
  bool seen[MAX_RANK] = {false};
  for (int axis = 0; axis < permutation->rank; ++axis) {
    int64_t source = permutation->dims[axis];
    if (source < 0 || source >= permutation->rank || seen[source])
      return false;
    seen[source] = true;
  }
  return true;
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
  assert(isPermutation(permutation));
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
  ShapeText result = {.text = "["};
  int length = 1;
  for (int axis = 0; axis < shape->rank; ++axis) {
    const char *comma = axis ? ", " : "";
    size_t room = sizeof result.text - (size_t)length;
    if (shape->dims[axis] == DYNAMIC)
      length += snprintf(result.text + length, room, "%s?", comma);
    else
      length += snprintf(result.text + length, room, "%s%" PRId64, comma, shape->dims[axis]);
  }
  result.text[length] = ']';
  return result;
}
