// StableHLO's ops that only move elements. Each verifier works out the result's shape from the
// operands and attributes, and holds the declared one against it.
#include "Dialects/StableHlo/StableHlo.h"

#include "Dialects/Ports.h"
#include "Support/Checked.h"

#include <stdio.h>

// All that is trusted of an op with indices is that its result holds elements of its data.
bool verifyHloMove(const Query *query) {
  MlirOperation op = query->op;
  if (!checkCounts(query, ONE_OR_MORE, 1, 0))
    return false;
  for (int i = 0; i < operandCount(op); ++i) {
    if (operandLetter(query->info, i) != PORT_DATA) {
      if (dtypeIsFloat(valueDType(operandOf(op, i))))
        return FAIL(query->error, "an index is not an integer");
    } else if (!checkSameElements(query, operandOf(op, i), resultOf(op))) {
      return false;
    }
  }
  return true;
}

static bool checkMove(const Query *query, int operands) {
  return checkCounts(query, operands, 1, 0) && verifyHloMove(query);
}

bool verifyHloGather(const Query *query) {
  Shape sizes;
  if (!checkMove(query, 2) ||
      !requireList(query, "slice_sizes", valueRank(operandOf(query->op, 0)), &sizes))
    return false;
  if (!attrMentions(query->op, "dimension_numbers", "gather<"))
    return FAIL(query->error, "its dimension_numbers are missing or malformed");
  return true;
}

bool verifyHloReshape(const Query *query) {
  bool takesShape = query->info->role != ROLE_RESHAPE;
  if (!checkMove(query, takesShape ? 2 : 1))
    return false;
  if (takesShape && valueCount(operandOf(query->op, 1)) != valueRank(resultOf(query->op)))
    return FAIL(query->error, "its shape does not have one size for each axis of its result");
  int64_t before = valueCount(operandOf(query->op, 0));
  int64_t after = valueCount(resultOf(query->op));
  if (before >= 0 && after >= 0 && before != after)
    return FAIL(query->error, "it changes the number of elements");
  return true;
}

bool verifyHloTranspose(const Query *query) {
  Shape permutation;
  if (!checkMove(query, 1))
    return false;
  Shape shape = shapeOfOperand(query->op, 0);
  if (!requireList(query, query->info->attr, shape.rank, &permutation))
    return false;
  if (!isPermutation(&permutation))
    return FAIL(query->error, "attribute 'permutation' must hold each axis once");
  shape = shapePermute(&shape, &permutation);
  return checkResultShape(query, &shape);
}

bool verifyHloBroadcast(const Query *query) {
  MlirOperation op = query->op;
  if (!checkMove(query, opIs(op, "stablehlo.broadcast_in_dim") ? 1 : 2))
    return false;
  Shape source = shapeOfOperand(op, 0);
  Shape shape = shapeFilled(valueRank(resultOf(op)), DYNAMIC);
  Shape targets;
  AxisSet axes;
  if (!requireList(query, query->info->attr, source.rank, &targets))
    return false;
  if (!axesOfList(&targets, shape.rank, &axes))
    return FAIL(query->error, "its broadcast_dimensions are not distinct axes of its result");
  for (int axis = 0; axis < source.rank; ++axis)
    if (source.dims[axis] != 1)
      shape.dims[targets.dims[axis]] = source.dims[axis];
  return checkResultShape(query, &shape);
}

// DYNAMIC if either is, or if the sum overflows.
static int64_t addSizes(int64_t a, int64_t b) {
  int64_t sum;
  return a != DYNAMIC && b != DYNAMIC && checkedAdd(a, b, &sum) ? sum : DYNAMIC;
}

bool verifyHloConcatenation(const Query *query) {
  MlirOperation op = query->op;
  if (!verifyHloMove(query))
    return false;
  Shape shape = shapeOfOperand(op, 0);
  if (!checkAxis(query, query->info->attr, shape.rank))
    return false;
  int64_t axis = integerOr(op, query->info->attr, 0);
  int64_t total = 0;
  shape.dims[axis] = DYNAMIC;
  for (int i = 0; i < operandCount(op); ++i) {
    Shape own = shapeOfOperand(op, i);
    if (!shapeCompatible(&own, &shape))
      return FAIL(query->error, "its operands do not fit together along its axis");
    total = addSizes(total, own.dims[axis]);
  }
  shape.dims[axis] = total;
  return checkResultShape(query, &shape);
}

bool verifyHloReversal(const Query *query) {
  AxisSet axes;
  if (!checkMove(query, 1) || !describeHloListedAxes(query, &axes))
    return false;
  Shape shape = shapeOfOperand(query->op, 0);
  return checkResultShape(query, &shape);
}

bool describeHloSlice(const Query *query, Slice *slice) {
  Shape shape = shapeOfOperand(query->op, 0);
  Shape limits;
  *slice = (Slice){.size = shape, .hasConstantSize = true};
  if (!requireList(query, "start_indices", shape.rank, &slice->start) ||
      !requireList(query, "limit_indices", shape.rank, &limits) ||
      !requireList(query, "strides", shape.rank, &slice->steps))
    return false;
  for (int axis = 0; axis < shape.rank; ++axis) {
    int64_t start = slice->start.dims[axis];
    int64_t limit = limits.dims[axis];
    bool isInside = shape.dims[axis] == DYNAMIC || limit <= shape.dims[axis];
    if (start < 0 || limit < start || !isInside || slice->steps.dims[axis] < 1)
      return FAIL(query->error, "it does not lie within its operand");
    slice->size.dims[axis] = divideUp(limit - start, slice->steps.dims[axis]);
  }
  if (listIsAll(query->op, "strides", 1))
    slice->steps.rank = 0;
  return true;
}

bool verifyHloSlice(const Query *query) {
  Slice slice;
  return checkMove(query, 1) && describeHloSlice(query, &slice) &&
         checkResultShape(query, &slice.size);
}

bool describeHloPadding(const Query *query, Padding *padding) {
  int rank = valueRank(operandOf(query->op, 0));
  *padding = (Padding){.fill = operandOf(query->op, 1)};
  if (!requireList(query, "edge_padding_low", rank, &padding->before) ||
      !requireList(query, "edge_padding_high", rank, &padding->after) ||
      !requireList(query, "interior_padding", rank, &padding->between))
    return false;
  if (listIsAll(query->op, "interior_padding", 0))
    padding->between.rank = 0;
  return true;
}

// Negative if there is none.
static int64_t paddedSize(const Padding *padding, int axis, int64_t size) {
  int64_t gap = padding->between.rank ? padding->between.dims[axis] : 0;
  int64_t gaps;
  if (gap < 0 || !checkedMultiply(maxInt(size - 1, 0), gap, &gaps))
    return -1;
  return addSizes(addSizes(size, gaps),
                  addSizes(padding->before.dims[axis], padding->after.dims[axis]));
}

bool verifyHloPad(const Query *query) {
  Padding padding;
  if (!checkMove(query, 2) || !describeHloPadding(query, &padding))
    return false;
  if (valueRank(padding.fill) != 0)
    return FAIL(query->error, "its padding value is not one element");
  Shape shape = shapeOfOperand(query->op, 0);
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape.dims[axis] == DYNAMIC)
      continue;
    shape.dims[axis] = paddedSize(&padding, axis, shape.dims[axis]);
    if (shape.dims[axis] < 0)
      return FAIL(query->error, "its padding gives no size along axis %d", axis);
  }
  return checkResultShape(query, &shape);
}

// The value's sizes at run time, as a vector of i32.
static MlirValue emitSizes(Emitter *emitter, MlirValue value, const Shape *shape) {
  MlirContext context = emitter->context;
  MlirValue sizes[MAX_RANK];
  for (int axis = 0; axis < shape->rank; ++axis) {
    MlirValue size =
        emitOp(emitter, "stablehlo.get_dimension_size", tensorType(context, DTYPE_I32, &(Shape){0}),
               VALUES(value), ATTRS({"dimension", integerAttr(context, 64, axis)}));
    sizes[axis] = emitOp(emitter, "stablehlo.reshape", tensorType(context, DTYPE_I32, &SHAPE(1)),
                         VALUES(size), NULL);
  }
  return emitOp(emitter, "stablehlo.concatenate",
                tensorType(context, DTYPE_I32, &SHAPE(shape->rank)), sizes, shape->rank,
                ATTRS({"dimension", integerAttr(context, 64, 0)}));
}

MlirValue emitHloBroadcast(Emitter *emitter, MlirValue value, AxisSet axes, MlirValue like) {
  Shape shape;
  valueShape(like, &shape);
  Shape list = listOfAxes(axes);
  MlirType type = typeWithShape(mlirValueGetType(value), &shape);
  const NamedAttr *attributes = ATTRS({"broadcast_dimensions", listAttr(emitter->context, &list)});
  if (shapeDynamicCount(&shape) == 0)
    return emitOp(emitter, "stablehlo.broadcast_in_dim", type, VALUES(value), attributes);
  MlirValue sizes = emitSizes(emitter, like, &shape);
  return emitOp(emitter, "stablehlo.dynamic_broadcast_in_dim", type, VALUES(value, sizes),
                attributes);
}

// As jnp.take writes it for a matrix.
bool hloGathersRows(MlirOperation gather) {
  Shape table = shapeOfOperand(gather, 0);
  Shape sizes = listOr(gather, "slice_sizes", (Shape){0});
  char offsets
      [sizeof "offset_dims = [-2147483648], collapsed_slice_dims = [0], start_index_map = [0]"];
  snprintf(offsets, sizeof offsets,
           "offset_dims = [%d], collapsed_slice_dims = [0], start_index_map = [0]",
           valueRank(resultOf(gather)) - 1);
  return table.rank == 2 && shapeEqual(&sizes, &SHAPE(1, table.dims[1])) &&
         attrMentions(gather, "dimension_numbers", offsets);
}

MlirValue emitHloGatherLike(Emitter *emitter, MlirOperation gather, MlirValue table) {
  Shape whole;
  valueShape(table, &whole);
  return emitOp(emitter, "stablehlo.gather", typeOfRows(gather, table),
                VALUES(table, operandOf(gather, 1)),
                ATTRS({"dimension_numbers", getAttr(gather, "dimension_numbers")},
                      {"indices_are_sorted", getAttr(gather, "indices_are_sorted")},
                      {"slice_sizes", listAttr(emitter->context, &SHAPE(1, whole.dims[1]))}));
}
