// Each builder finds its op in the dialect's table by role, or calls the dialect's hook. The rest
// is broadcasting, in which dialects differ. To add a vector of 8 channels along axis 1 of
// [N, 8, H, W]:
//
//   as in NumPy   the vector becomes [8, 1, 1]
//   same rank     it becomes [1, 8, 1, 1]
//   explicit      it stays [8], and a broadcast op gives it the data's shape
#include "Rewrite/Builder.h"

#include "IR/Marks.h"
#include "IR/Regions.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"

#include <assert.h>

enum { MOST_ELEMENTWISE_OPERANDS = 3 };

static Builder builderAt(Graph *graph, const Dialect *dialect, MlirBlock block,
                         MlirOperation before, MlirLocation location) {
  return (Builder){.graph = graph,
                   .dialect = dialect,
                   .emitter = {.context = graph->context,
                               .block = block,
                               .before = before,
                               .location = location,
                               .smallConstants = &graph->smallConstants}};
}

Builder builderBefore(Graph *graph, MlirOperation op) {
  assert(!isErased(op));
  Builder b = builderAt(graph, dialectOf(graph, op), mlirOperationGetBlock(op), op,
                        mlirOperationGetLocation(op));
  // A mark on an op that holds this one covers the new ops already.
  b.emitter.keep = hasAttr(op, KEEP_ATTR);
  b.keepsConstants = isKeptConstant(graph, op);
  return b;
}

Builder builderAfter(Graph *graph, MlirOperation op) {
  Builder b = builderBefore(graph, op);
  b.emitter.before = mlirOperationGetNextInBlock(op);
  return b;
}

Builder builderAfterValue(Graph *graph, MlirValue value, const Dialect *dialect) {
  MlirOperation op = definingOp(value);
  MlirBlock block = definingBlock(value);
  MlirOperation next = op.ptr ? mlirOperationGetNextInBlock(op) : mlirBlockGetFirstOperation(block);
  return builderAt(graph, dialect, block, next, mlirValueGetLocation(value));
}

// The caller has made sure that the dialect has such an op.
static const OpInfo *rowFor(const Builder *b, Role role, Operator op) {
  const OpInfo *info = findRole(b->dialect, role, op);
  assert(info);
  return info;
}

static const OpInfo *constantRow(const Builder *b) {
  const OpInfo *own = findRole(b->dialect, ROLE_CONSTANT, OPERATOR_NONE);
  return own ? own : findRole(fallbackDialect(), ROLE_CONSTANT, OPERATOR_NONE);
}

MlirValue buildConstantOfType(Builder *b, MlirType type, const Tensor *tensor, Storage sources) {
  Graph *graph = b->graph;
  const OpInfo *info = constantRow(b);
  MlirValue value = emitOp(&b->emitter, info->name, type, NULL, 0, NULL);
  MlirOperation op = definingOp(value);
  if (b->keepsConstants)
    addMark(op, KEEP_ATTR);
  if (!storeSet(&graph->constants, op, info->attr, type, tensor, sources, graphError(graph)))
    reportError(graph, op);
  return value;
}

MlirValue buildConstant(Builder *b, const Tensor *tensor, Storage sources) {
  MlirType type = tensorType(b->graph->context, tensor->dtype, &tensor->shape);
  return buildConstantOfType(b, type, tensor, sources);
}

static MlirValue buildSmallConstant(Builder *b, MlirType type, MlirAttribute elements) {
  const OpInfo *info = constantRow(b);
  return emitSmallConstant(&b->emitter, info->name, type, (NamedAttr){info->attr, elements});
}

MlirValue buildSplat(Builder *b, DType dtype, const Shape *shape, double value) {
  MlirType type = tensorType(b->graph->context, dtype, shape);
  return buildSmallConstant(b, type, splatElements(type, value));
}

// The shape in which a vector of `length` elements lies along `axis` of the data.
static Shape shapeForAxis(const Builder *b, MlirValue data, int axis, int64_t length) {
  Shape shape;
  valueShape(data, &shape);
  if (b->dialect->broadcasting == BROADCAST_SAME_RANK)
    return shapeAlong(shape.rank, axis, length);
  if (b->dialect->broadcasting == BROADCAST_EXPLICIT && length != 1)
    return SHAPE(length);
  if (b->dialect->broadcasting == BROADCAST_EXPLICIT && shapeCount(&shape) >= 0)
    return shape;
  return length == 1 ? (Shape){0} : shapeAlong(shape.rank - axis, 0, length);
}

// Gives a vector or a single value the data's shape, if the dialect needs that.
static MlirValue buildRepeated(Builder *b, MlirValue value, MlirValue data, int axis) {
  Shape own;
  Shape wanted;
  valueShape(value, &own);
  valueShape(data, &wanted);
  if (b->dialect->broadcasting != BROADCAST_EXPLICIT || shapeEqual(&own, &wanted))
    return value;
  AxisSet axes = own.rank && axis != NO_AXIS ? onlyAxis(axis) : 0;
  return b->dialect->emitBroadcast(&b->emitter, value, axes, data);
}

MlirValue buildScalarLike(Builder *b, MlirValue like, double value) {
  Shape shape = shapeForAxis(b, like, NO_AXIS, 1);
  return buildRepeated(b, buildSplat(b, valueDType(like), &shape, value), like, NO_AXIS);
}

bool canBuild(const Dialect *dialect, Operator op, MlirValue data) {
  bool hasOperator = findRole(dialect, ROLE_ELEMENTWISE, op) ||
                     (dialect->emitsOperator && dialect->emitsOperator(op));
  bool canRepeat = dialect->broadcasting != BROADCAST_EXPLICIT || dialect->emitBroadcast;
  return hasOperator && canRepeat && valueRank(data) >= 0;
}

bool canBuildReshape(const Dialect *dialect) {
  return findRole(dialect, ROLE_RESHAPE, OPERATOR_NONE) != NULL;
}

MlirValue buildElementwise(Builder *b, Operator op, const MlirValue *operands, int count) {
  assert(count > 0 && count <= MOST_ELEMENTWISE_OPERANDS);
  Shape shape = {0};
  Shape shapes[MOST_ELEMENTWISE_OPERANDS];
  for (int i = 0; i < count; ++i) {
    valueShape(operands[i], &shapes[i]);
    shapeBroadcast(&shape, &shapes[i], &shape);
  }
  MlirValue inputs[MOST_ELEMENTWISE_OPERANDS];
  for (int i = 0; i < count; ++i) {
    Shape ranked = shapeWithRank(&shapes[i], shape.rank);
    bool needsRank = b->dialect->broadcasting == BROADCAST_SAME_RANK;
    inputs[i] = needsRank ? buildReshape(b, operands[i], &ranked) : operands[i];
  }
  // The last operand is data even in a selection.
  DType dtype = operatorCompares(op) ? DTYPE_I1 : valueDType(operands[count - 1]);
  MlirType type = tensorType(b->graph->context, dtype, &shape);
  if (b->dialect->emitElementwise) {
    MlirValue special = b->dialect->emitElementwise(&b->emitter, op, type, inputs);
    if (special.ptr)
      return special;
  }
  return emitOp(&b->emitter, rowFor(b, ROLE_ELEMENTWISE, op)->name, type, inputs, count, NULL);
}

MlirValue buildSum(Builder *b, MlirValue value, AxisSet axes) {
  return b->dialect->emitReduction(&b->emitter, rowFor(b, ROLE_REDUCE, OPERATOR_ADD), value, axes);
}

MlirValue buildMean(Builder *b, MlirValue value, AxisSet axes) {
  return b->dialect->emitReduction(&b->emitter, rowFor(b, ROLE_MEAN, OPERATOR_ADD), value, axes);
}

static MlirValue buildCastOfHost(Builder *b, MlirValue value, DType to) {
  MlirType type = typeWithDType(mlirValueGetType(value), to);
  MlirOperation cast = b->dialect->createCast(b->emitter.location, value, type);
  if (cast.ptr && resultCount(cast) == 1 && mlirTypeEqual(mlirValueGetType(resultOf(cast)), type) &&
      !mlirOperationGetBlock(cast).ptr) {
    insertEmitted(&b->emitter, cast);
    return resultOf(cast);
  }
  if (cast.ptr)
    failPass(b->graph, cast, "the host's cast is in a block already, or does not give one %s",
             typeText(type).text);
  if (cast.ptr && !mlirOperationGetBlock(cast).ptr)
    mlirOperationDestroy(cast);
  return fallbackDialect()->emitCast(&b->emitter, value, to);
}

MlirValue buildCast(Builder *b, MlirValue value, DType to) {
  if (valueDType(value) == to)
    return value;
  return b->dialect->createCast ? buildCastOfHost(b, value, to)
                                : b->dialect->emitCast(&b->emitter, value, to);
}

// The sizes as a reshape takes them: -1 stands for the one that it must work out.
static Shape reshapeList(const Dialect *dialect, const Shape *shape) {
  Shape list = shapeWithInferredDims(shape);
  // With several such sizes only the type can be changing, so each is copied from the operand.
  if (dialect->zeroCopiesSize && shapeDynamicCount(shape) > 1)
    for (int axis = 0; axis < list.rank; ++axis)
      list.dims[axis] = maxInt(list.dims[axis], 0);
  return list;
}

static MlirValue buildShapeOperand(Builder *b, const Shape *list) {
  if (b->dialect->emitShape)
    return b->dialect->emitShape(&b->emitter, list);
  MlirAttribute elements = listElements(scalarType(b->graph->context, DTYPE_I64), list);
  return buildSmallConstant(b, mlirAttributeGetType(elements), elements);
}

MlirValue buildReshapeOp(Builder *b, MlirValue value, const Shape *shape) {
  if (b->dialect->emitReshape)
    return b->dialect->emitReshape(&b->emitter, value, shape);
  const OpInfo *info = rowFor(b, ROLE_RESHAPE, OPERATOR_NONE);
  MlirType type = typeWithShape(mlirValueGetType(value), shape);
  if (b->dialect->reshapesByType)
    return emitOp(&b->emitter, info->name, type, VALUES(value), NULL);
  Shape list = reshapeList(b->dialect, shape);
  if (info->attr)
    return emitOp(&b->emitter, info->name, type, VALUES(value),
                  ATTRS({info->attr, listAttr(b->graph->context, &list)}));
  MlirValue sizes = buildShapeOperand(b, &list);
  return emitOp(&b->emitter, info->name, type, VALUES(value, sizes), NULL);
}

MlirValue buildReshape(Builder *b, MlirValue value, const Shape *shape) {
  Shape old;
  if (valueShape(value, &old) && shapeEqual(&old, shape))
    return value;
  return buildReshapeOp(b, value, shape);
}

static MlirAttribute axisAttr(const Builder *b, int axis) {
  return integerAttr(b->graph->context, b->dialect->wideAxes ? 64 : 32, axis);
}

MlirValue buildJoined(Builder *b, MlirValue first, MlirValue second, int axis) {
  Shape shape;
  Shape added;
  valueShape(first, &shape);
  valueShape(second, &added);
  shape.dims[axis] += added.dims[axis];
  MlirType type = typeWithShape(mlirValueGetType(first), &shape);
  if (b->dialect->emitConcat)
    return b->dialect->emitConcat(&b->emitter, type, first, second, axis);
  const OpInfo *info = rowFor(b, ROLE_CONCAT, OPERATOR_NONE);
  return emitOp(&b->emitter, info->name, type, VALUES(first, second),
                ATTRS({info->attr, axisAttr(b, axis)}));
}

MlirValue buildBroadcastTo(Builder *b, MlirValue value, const Shape *shape) {
  Shape own;
  valueShape(value, &own);
  if (b->dialect->broadcasting != BROADCAST_EXPLICIT || shapeEqual(&own, shape))
    return value;
  // It only lends its shape, and goes when the graph closes.
  MlirValue like = buildSplat(b, valueDType(value), shape, 0);
  return b->dialect->emitBroadcast(&b->emitter, value, allAxes(shape->rank), like);
}

bool transposeMovesElements(const Shape *shape, const Shape *permutation) {
  bool isReshape = permutationKeepsOrder(shape, permutation) && shapeCount(shape) > 0;
  return !isIdentityPermutation(permutation) && !isReshape;
}

MlirValue buildTranspose(Builder *b, MlirValue value, const Shape *permutation) {
  Shape old;
  valueShape(value, &old);
  Shape shape = shapePermute(&old, permutation);
  if (!transposeMovesElements(&old, permutation))
    return buildReshape(b, value, &shape);
  const OpInfo *info = rowFor(b, ROLE_TRANSPOSE, OPERATOR_NONE);
  MlirContext context = b->graph->context;
  MlirAttribute attr = b->dialect->narrowPermutations ? listAttr32(context, permutation)
                                                      : listAttr(context, permutation);
  return emitOp(&b->emitter, info->name, typeWithShape(mlirValueGetType(value), &shape),
                VALUES(value), ATTRS({info->attr, attr}));
}

MlirValue buildAlong(Builder *b, MlirValue vector, MlirValue data, int axis) {
  if (b->dialect->broadcasting == BROADCAST_EXPLICIT)
    return b->dialect->emitBroadcast(&b->emitter, vector, onlyAxis(axis), data);
  Shape own;
  valueShape(vector, &own);
  if (own.dims[0] == 1 && b->dialect->broadcasting == BROADCAST_NUMPY)
    return vector;
  Shape laid = shapeForAxis(b, data, axis, own.dims[0]);
  return buildReshape(b, vector, &laid);
}

MlirValue buildConstantAlong(Builder *b, const Tensor *vector, Storage sources, MlirValue data,
                             int axis) {
  int64_t length = tensorCount(vector);
  Tensor laid = *vector;
  laid.shape = shapeForAxis(b, data, axis, length);
  laid.splat |= length == 1;
  return buildRepeated(b, buildConstant(b, &laid, sources), data, axis);
}

MlirValue buildConstantView(Builder *b, const Tensor *compact, Storage sources, MlirValue like) {
  AxisSet axes = longAxesOf(&compact->shape);
  Tensor stored = *compact;
  if (valueCount(like) > 0 && tensorIsUniform(compact)) {
    stored.splat = true;
    valueShape(like, &stored.shape);
    return buildConstantOfType(b, mlirValueGetType(like), &stored, sources);
  }
  stored.shape = shapeOfAxes(&compact->shape, axes);
  MlirType type = typeWithShape(mlirValueGetType(like), &stored.shape);
  MlirValue constant = buildConstantOfType(b, type, &stored, sources);
  if (stored.shape.rank == compact->shape.rank && mlirTypeEqual(type, mlirValueGetType(like)))
    return constant;
  return b->dialect->emitBroadcast(&b->emitter, constant, axes, like);
}

void rewriteAxis(Builder *b, MlirOperation op, int axis) {
  setAttr(op, infoOf(b->graph, op)->attr, axisAttr(b, axis));
}

static OpList listSources(Graph *graph, MlirOperation op) {
  OpList sources = {0};
  for (int i = 0; i < operandCount(op); ++i)
    checkMemory(graph, VECTOR_PUSH(&sources, definingOp(operandOf(op, i))));
  return sources;
}

// A hook may have replaced the operands that held the old lists.
static void eraseDeadSources(Graph *graph, OpList *sources) {
  FOR_EACH (MlirOperation, source, sources)
    eraseIfDead(graph, *source);
  VECTOR_FREE(sources);
}

void rewriteSlice(Builder *b, MlirOperation op, const Slice *slice) {
  OpList sources = listSources(b->graph, op);
  b->dialect->writeSlice(&b->emitter, op, slice);
  eraseDeadSources(b->graph, &sources);
}

void rewritePadding(Builder *b, MlirOperation op, const Padding *padding) {
  OpList sources = listSources(b->graph, op);
  b->dialect->writePadding(&b->emitter, op, padding);
  eraseDeadSources(b->graph, &sources);
}
