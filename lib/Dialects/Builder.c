#include "Dialects/Builder.h"

#include "Numeric/Elements.h"

Builder builderBefore(Graph *graph, MlirOperation op) {
  return (Builder){graph, kindOf(graph, op).dialect,    mlirOperationGetBlock(op),
                   op,    mlirOperationGetLocation(op), hasAttr(op, KEEP_ATTR)};
}

Builder builderAfter(Graph *graph, MlirOperation op) {
  Builder b = builderBefore(graph, op);
  b.before = mlirOperationGetNextInBlock(op);
  return b;
}

Builder builderAfterValue(Graph *graph, MlirValue value, const Dialect *dialect) {
  MlirOperation op = definingOp(value);
  MlirBlock block = op.ptr ? mlirOperationGetBlock(op) : mlirBlockArgumentGetOwner(value);
  MlirOperation next = op.ptr ? mlirOperationGetNextInBlock(op) : mlirBlockGetFirstOperation(block);
  return (Builder){graph, dialect, block, next, mlirValueGetLocation(value)};
}

MlirValue buildOp(Builder *b, const char *name, MlirType type, const MlirValue *operands, int count,
                  const NamedAttr *attributes) {
  MlirOperation op = createOp(name, b->location, operands, count, &type, 1, attributes);
  if (b->keep && count)
    setAttr(op, KEEP_ATTR, mlirUnitAttrGet(b->graph->context));
  mlirBlockInsertOwnedOperationBefore(b->block, b->before, op);
  return resultOf(op);
}

MlirValue buildConstantOfType(Builder *b, MlirType type, const Tensor *tensor, Storage sources) {
  Graph *graph = b->graph;
  const OpInfo *info = findRole(b->dialect, ROLE_CONSTANT, OPERATOR_NONE);
  if (!info)
    info = findRole(&ARITH_DIALECT, ROLE_CONSTANT, OPERATOR_NONE);
  MlirValue value = buildOp(b, info->name, type, NULL, 0, NULL);
  MlirOperation op = definingOp(value);
  if (!storeSet(&graph->constants, op, info->attr, type, tensor, sources, &graph->compute.error))
    reportError(graph, op);
  return value;
}

MlirValue buildConstant(Builder *b, const Tensor *tensor, Storage sources) {
  return buildConstantOfType(b, tensorType(b->graph->context, tensor->dtype, &tensor->shape),
                             tensor, sources);
}

static MlirValue mergeable(Builder *b, MlirValue constant) {
  allocated(b->graph, VECTOR_PUSH(&b->graph->smallConstants, definingOp(constant)));
  return constant;
}

MlirValue buildSplat(Builder *b, DType dtype, const Shape *shape, double value) {
  int64_t element = 0;
  if (dtypeIsFloat(dtype))
    storeReals(dtype, &element, &value, 1);
  else
    storeIntegers(dtype, &element, &(int64_t){(int64_t)value}, 1);
  return mergeable(b, buildConstant(b, &(Tensor){dtype, *shape, true, &element}, STORAGE_INLINE));
}

MlirValue buildList(Builder *b, const Shape *list) {
  Tensor tensor = {DTYPE_I64, SHAPE(list->rank), false, (void *)list->dims};
  MlirType type = tensorType(b->graph->context, DTYPE_I64, &tensor.shape);
  const OpInfo *info = findRole(b->dialect, ROLE_CONSTANT, OPERATOR_NONE);
  MlirAttribute attr =
      makeConstantAttr(type, &tensor, STORAGE_INLINE, "", &b->graph->compute.error);
  return mergeable(b, buildOp(b, info->name, type, NULL, 0, ATTRS({info->attr, attr})));
}

// The shape in which a vector of `length` elements lies along `axis` of the data.
static Shape shapeForAxis(const Builder *b, MlirValue data, int axis, int64_t length) {
  Shape shape;
  valueShape(data, &shape);
  if (b->dialect->broadcasting == BROADCAST_SAME_RANK)
    return shapeAlong(shape.rank, axis, length);
  if (b->dialect->broadcasting == BROADCAST_EXPLICIT)
    return length == 1 ? shape : SHAPE(length);
  return length == 1 ? (Shape){0} : shapeAlong(shape.rank - axis, 0, length);
}

MlirValue buildScalarLike(Builder *b, MlirValue like, double value) {
  Shape shape = shapeForAxis(b, like, -1, 1);
  return buildSplat(b, valueDType(like), &shape, value);
}

bool canBuild(const Dialect *dialect, Operator op, MlirValue data) {
  return findRole(dialect, ROLE_ELEMENTWISE, op) && valueRank(data) >= 0 &&
         (dialect->broadcasting != BROADCAST_EXPLICIT || valueCount(data) >= 0);
}

MlirValue buildElementwise(Builder *b, Operator op, const MlirValue *operands, int count) {
  Shape shape = {0};
  Shape shapes[3];
  MlirValue inputs[3];
  for (int i = 0; i < count; ++i) {
    valueShape(operands[i], &shapes[i]);
    shapeBroadcast(&shape, &shapes[i], &shape);
  }
  for (int i = 0; i < count; ++i) {
    Shape ranked = shapeWithRank(&shapes[i], shape.rank);
    bool sameRank = b->dialect->broadcasting == BROADCAST_SAME_RANK;
    inputs[i] = sameRank ? buildReshape(b, operands[i], &ranked) : operands[i];
  }
  DType dtype = operatorCompares(op) ? DTYPE_I1 : valueDType(operands[count - 1]);
  MlirType type = tensorType(b->graph->context, dtype, &shape);
  MlirValue special =
      b->dialect->buildElementwise ? b->dialect->buildElementwise(b, op, type, inputs) : NO_VALUE;
  if (special.ptr)
    return special;
  return buildOp(b, findRole(b->dialect, ROLE_ELEMENTWISE, op)->name, type, inputs, count, NULL);
}

MlirValue buildCast(Builder *b, MlirValue value, DType to) {
  return valueDType(value) == to ? value : b->dialect->buildCast(b, value, to);
}

MlirValue buildReshape(Builder *b, MlirValue value, const Shape *shape) {
  Shape old;
  if (valueShape(value, &old) && shapeEqual(&old, shape))
    return value;
  return b->dialect->buildReshape(b, value, shape);
}

MlirValue buildTranspose(Builder *b, MlirValue value, const Shape *permutation) {
  Shape old;
  valueShape(value, &old);
  Shape shape = shapePermute(&old, permutation);
  if (isIdentityPermutation(permutation))
    return value;
  if (permutationKeepsOrder(&old, permutation) && shapeCount(&old) > 0)
    return buildReshape(b, value, &shape);
  const OpInfo *info = findRole(b->dialect, ROLE_TRANSPOSE, OPERATOR_NONE);
  MlirContext context = b->graph->context;
  MlirAttribute attr = b->dialect->narrowPermutations ? listAttr32(context, permutation)
                                                      : listAttr(context, permutation);
  return buildOp(b, info->name, typeWithShape(mlirValueGetType(value), &shape), VALUES(value),
                 ATTRS({info->attr, attr}));
}

static MlirValue buildBroadcast(Builder *b, MlirValue vector, MlirValue data, int axis) {
  const OpInfo *info = findRole(b->dialect, ROLE_BROADCAST, OPERATOR_NONE);
  return buildOp(b, info->name, mlirValueGetType(data), VALUES(vector),
                 ATTRS({info->attr, listAttr(b->graph->context, &SHAPE(axis))}));
}

MlirValue buildAlong(Builder *b, MlirValue vector, MlirValue data, int axis) {
  if (b->dialect->broadcasting == BROADCAST_EXPLICIT)
    return buildBroadcast(b, vector, data, axis);
  Shape shape;
  valueShape(vector, &shape);
  if (shape.dims[0] == 1 && b->dialect->broadcasting == BROADCAST_NUMPY)
    return vector;
  shape = shapeForAxis(b, data, axis, shape.dims[0]);
  return buildReshape(b, vector, &shape);
}

MlirValue buildConstantAlong(Builder *b, const Tensor *vector, Storage sources, MlirValue data,
                             int axis) {
  int64_t length = tensorCount(vector);
  Tensor laid = *vector;
  laid.shape = shapeForAxis(b, data, axis, length);
  laid.splat |= length == 1;
  MlirValue constant = buildConstant(b, &laid, sources);
  bool needsOp = b->dialect->broadcasting == BROADCAST_EXPLICIT && length != 1;
  return needsOp ? buildBroadcast(b, constant, data, axis) : constant;
}
