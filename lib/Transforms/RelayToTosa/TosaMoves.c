// MLIR's validation at level 8K allows a concatenation 64 inputs, so a longer one becomes a tree of
// them. It also rejects a tosa.pad of four axes, so static shapes are padded by a concatenation
// with zeros.
#include "Transforms/RelayToTosa/TosaMoves.h"

#include "Dialects/Tosa/Tosa.h"
#include "Support/Checked.h"

#include <assert.h>

enum { MOST_CONCAT_INPUTS = 64 };

Shape rankedShapeOf(MlirValue value) {
  assert(valueRank(value) >= 0);
  Shape shape;
  valueShape(value, &shape);
  return shape;
}

// Along the other axes, a known size wins over DYNAMIC, which is negative.
static Shape joinShapes(const Shape *first, const Shape *second, int axis) {
  Shape joined = *first;
  for (int other = 0; other < joined.rank; ++other)
    joined.dims[other] = maxInt(first->dims[other], second->dims[other]);
  bool isDynamic = first->dims[axis] == DYNAMIC || second->dims[axis] == DYNAMIC;
  joined.dims[axis] = isDynamic ? DYNAMIC : first->dims[axis] + second->dims[axis];
  return joined;
}

static MlirValue buildOneConcat(Builder *b, const MlirValue *values, int count, int axis) {
  if (count == 1)
    return values[0];
  Shape shape = rankedShapeOf(values[0]);
  for (int i = 1; i < count; ++i) {
    Shape next = rankedShapeOf(values[i]);
    shape = joinShapes(&shape, &next, axis);
  }
  return emitOp(&b->emitter, "tosa.concat", typeWithShape(mlirValueGetType(values[0]), &shape),
                values, count, ATTRS({"axis", integerAttr(b->graph->context, 32, axis)}));
}

MlirValue buildConcat(Builder *b, MlirValue *values, int count, int axis) {
  assert(count > 0);
  while (count > 1) {
    int parts = (int)divideUp(count, MOST_CONCAT_INPUTS);
    for (int part = 0; part < parts; ++part) {
      int first = part * MOST_CONCAT_INPUTS;
      int length = (int)minInt(MOST_CONCAT_INPUTS, count - first);
      values[part] = buildOneConcat(b, values + first, length, axis);
    }
    count = parts;
  }
  return values[0];
}

MlirValue buildSlice(Builder *b, MlirValue x, int axis, int64_t start, int64_t size) {
  Shape shape = rankedShapeOf(x);
  if (start == 0 && size == shape.dims[axis])
    return x;
  Shape starts = shapeFilled(shape.rank, 0);
  starts.dims[axis] = start;
  shape.dims[axis] = size;
  Shape sizes = shapeWithInferredDims(&shape);
  MlirValue startOperand = emitTosaShape(&b->emitter, &starts);
  MlirValue sizeOperand = emitTosaShape(&b->emitter, &sizes);
  return emitOp(&b->emitter, "tosa.slice", typeWithShape(mlirValueGetType(x), &shape),
                VALUES(x, startOperand, sizeOperand), NULL);
}

static MlirValue buildPadOp(Builder *b, MlirValue x, int axis, int64_t before, int64_t after) {
  Shape shape = rankedShapeOf(x);
  Shape pairs = shapeFilled(2 * shape.rank, 0);
  int64_t *pair = &pairs.dims[(int64_t)2 * axis];
  pair[0] = before;
  pair[1] = after;
  if (shape.dims[axis] != DYNAMIC)
    shape.dims[axis] += before + after;
  MlirValue padding = emitTosaShape(&b->emitter, &pairs);
  MlirValue zero = emitTosaZeroPoint(&b->emitter, valueDType(x));
  return emitOp(&b->emitter, "tosa.pad", typeWithShape(mlirValueGetType(x), &shape),
                VALUES(x, padding, zero), NULL);
}

// Zeros in the shape of `x`, but for their length along one axis.
static MlirValue buildZerosBeside(Builder *b, MlirValue x, int axis, int64_t length) {
  Shape shape = rankedShapeOf(x);
  shape.dims[axis] = length;
  return buildSplat(b, valueDType(x), &shape, 0);
}

MlirValue buildZeroPad(Builder *b, MlirValue x, int axis, int64_t before, int64_t after) {
  if (before == 0 && after == 0)
    return x;
  if (valueCount(x) < 0)
    return buildPadOp(b, x, axis, before, after);
  MlirValue leading = before ? buildZerosBeside(b, x, axis, before) : NO_VALUE;
  MlirValue trailing = after ? buildZerosBeside(b, x, axis, after) : NO_VALUE;
  if (!trailing.ptr)
    return buildOneConcat(b, VALUES(leading, x), axis);
  if (!leading.ptr)
    return buildOneConcat(b, VALUES(x, trailing), axis);
  return buildOneConcat(b, VALUES(leading, x, trailing), axis);
}
