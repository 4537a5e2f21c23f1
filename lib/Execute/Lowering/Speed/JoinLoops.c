// Neighbouring loops become one if they go through every operand as one loop would. Each operand is
// then seen through a view with an axis for each loop that moves in it:
//
//   for c < 512, h < 7, w < 7:  y[c, h, w] = x[c, h, w] - mean[c, 0, 0]
//   for c < 512, i < 49:        y[c, i]    = x[c, i]    - mean[c]
#include "Execute/Lowering/Speed/JoinLoops.h"

#include "Execute/Lowering/Speed/LoopOrder.h"
#include "Numeric/Walk.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>

// False unless the operand is a scalar or a whole static buffer, and is read from its start.
static bool findStrides(const Nest *nest, int operand, Shape *strides) {
  MlirValue value = operandOf(nest->op, operand);
  MlirType type = mlirValueGetType(value);
  *strides = shapeFilled(nest->sizes.rank, 0);
  if (!isBuffer(value))
    return true;
  Shape shape = shapeOfBuffer(value);
  if (shapeCount(&shape) <= 0 || !mlirAffineMapIsIdentity(mlirMemRefTypeGetAffineMap(type)))
    return false;
  Shape axisStrides = shapeStrides(&shape);
  for (int axis = 0; axis < shape.rank; ++axis) {
    LinearIndex index;
    if (!readLinearIndex(nest, (OperandAxis){.operand = operand, .axis = axis}, &index) ||
        index.start)
      return false;
    for (int loop = 0; loop < strides->rank; ++loop)
      if (nest->sizes.dims[loop] > 1)
        strides->dims[loop] += index.factors.dims[loop] * axisStrides.dims[axis];
  }
  return true;
}

static MlirValue emitView(Emitter *emitter, MlirValue buffer, const Shape *sizes,
                          const Shape *strides) {
  MlirContext context = emitter->context;
  MlirType whole = mlirValueGetType(buffer);
  MlirType type = mlirMemRefTypeGet(
      mlirShapedTypeGetElementType(whole), sizes->rank, sizes->dims,
      mlirStridedLayoutAttrGet(context, /*offset=*/0, strides->rank, strides->dims),
      mlirMemRefTypeGetMemorySpace(whole));
  return emitOp(emitter, "memref.reinterpret_cast", type, VALUES(buffer),
                ATTRS({"operandSegmentSizes", listAttr32(context, &SHAPE(1, 0, 0, 0))},
                      {"static_offsets", listAttr(context, &SHAPE(0))},
                      {"static_sizes", listAttr(context, sizes)},
                      {"static_strides", listAttr(context, strides)}));
}

// Returns the operand's new map.
static MlirAttribute replaceByView(MlirOperation op, int operand, const Walk *walk) {
  Emitter emitter = emitterBefore(op);
  MlirAffineExpr indices[MAX_RANK];
  AxisSet moving = 0;
  int rank = 0;
  for (int loop = 0; loop < walk->shape.rank; ++loop) {
    if (!walk->strides[operand].dims[loop])
      continue;
    moving |= onlyAxis(loop);
    indices[rank++] = mlirAffineDimExprGet(emitter.context, loop);
  }
  if (isBuffer(operandOf(op, operand))) {
    Shape sizes = shapeOfAxes(&walk->shape, moving);
    Shape strides = shapeOfAxes(&walk->strides[operand], moving);
    mlirOperationSetOperand(op, operand,
                            emitView(&emitter, operandOf(op, operand), &sizes, &strides));
  }
  return mlirAffineMapAttrGet(
      mlirAffineMapGet(emitter.context, walk->shape.rank, 0, rank, indices));
}

void joinLoops(Nest *nest) {
  MlirOperation op = nest->op;
  int operands = operandCount(op);
  if (operands > WALK_TENSORS || nest->firstOutput != operands - 1 ||
      shapeCount(&nest->sizes) <= 1 || readsLoopIndices(op))
    return;
  Walk walk = {.shape = nest->sizes};
  for (int i = 0; i < operands; ++i)
    if (!findStrides(nest, i, &walk.strides[i]))
      return;
  walkSimplify(&walk);
  if (walk.shape.rank == nest->sizes.rank)
    return;

  MlirContext context = mlirOperationGetContext(op);
  MlirAttribute maps[WALK_TENSORS];
  for (int i = 0; i < operands; ++i)
    maps[i] = replaceByView(op, i, &walk);
  MlirAttribute kinds[MAX_RANK];
  for (int loop = 0; loop < walk.shape.rank; ++loop) {
    bool isParallel = walk.strides[nest->firstOutput].dims[loop] != 0;
    kinds[loop] =
        mlirAttributeParseGet(context, stringRef(isParallel ? "#linalg.iterator_type<parallel>"
                                                            : "#linalg.iterator_type<reduction>"));
  }
  setAttr(op, "indexing_maps", mlirArrayAttrGet(context, operands, maps));
  setAttr(op, "iterator_types", mlirArrayAttrGet(context, walk.shape.rank, kinds));
  readNest(op, nest);
}
