// The op has been verified, so each of its loops runs along a whole axis of some operand.
#include "Execute/Lowering/Speed/Nest.h"

#include "Dialects/Upstream/Linalg.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>

enum { GUESSED_SIZE = 64 };
// Far beyond any real stride or dilation, and small enough that no offset overflows.
static const int64_t GREATEST_FACTOR = INT32_MAX;

bool isBuffer(MlirValue value) { return mlirTypeIsAMemRef(mlirValueGetType(value)); }

Shape shapeOfBuffer(MlirValue value) {
  MlirType type = mlirValueGetType(value);
  Shape shape = {.rank = isBuffer(value) ? (int)mlirShapedTypeGetRank(type) : 0};
  for (int axis = 0; axis < shape.rank; ++axis)
    shape.dims[axis] = mlirShapedTypeGetDimSize(type, axis);
  return shape;
}

DType dtypeOfBuffer(MlirValue value) {
  if (!isBuffer(value))
    return DTYPE_NONE;
  return dtypeOf(mlirShapedTypeGetElementType(mlirValueGetType(value)));
}

static bool readMap(MlirOperation op, int operand, Shape *map) {
  Error ignored;
  return describeLinalgMap(&(Query){.op = op, .error = &ignored}, operand, map);
}

Shape mapOfOperand(const Nest *nest, int operand) {
  Shape map = {0};
  readMap(nest->op, operand, &map);
  return map;
}

// Adds the loops that run along the operand to `bounded`.
static bool readOperand(Nest *nest, int operand, AxisSet *bounded) {
  Shape map;
  if (!readMap(nest->op, operand, &map))
    return false;
  Shape shape = shapeOfBuffer(operandOf(nest->op, operand));
  bool isOutput = operand >= nest->firstOutput;
  if (shape.rank != map.rank)
    return false;
  AxisSet used = 0;
  for (int axis = 0; axis < map.rank; ++axis) {
    int loop = (int)map.dims[axis];
    if (loop == INDEX_COMPUTED && isOutput)
      return false;
    if (loop < 0)
      continue;
    // The first such axis decides, as it does in MLIR's lowering.
    if (!axisIn(loop, *bounded | used)) {
      nest->sizes.dims[loop] = shape.dims[axis];
      nest->bounds[loop] = (OperandAxis){.operand = operand, .axis = axis};
    }
    used |= onlyAxis(loop);
  }
  *bounded |= used;
  if (isOutput)
    nest->reduced |= allAxes(nest->sizes.rank) & ~used;
  return true;
}

bool readNest(MlirOperation op, Nest *nest) {
  if (!opIs(op, "linalg.generic") || resultCount(op))
    return false;
  intptr_t loops = mlirArrayAttrGetNumElements(getAttr(op, "iterator_types"));
  if (loops == 0 || loops > MAX_RANK)
    return false;
  *nest = (Nest){
      .op = op,
      .firstOutput = (int)listOr(op, "operandSegmentSizes", SHAPE(0)).dims[0],
      .sizes = {.rank = (int)loops},
  };
  AxisSet bounded = 0;
  for (int i = 0; i < operandCount(op); ++i)
    if (!readOperand(nest, i, &bounded))
      return false;
  return bounded == allAxes(nest->sizes.rank) && nest->firstOutput < operandCount(op);
}

static bool addScaled(int64_t *sum, int64_t factor, int64_t value) {
  if (value < 0 || value > GREATEST_FACTOR)
    return false;
  *sum += factor * value;
  return *sum <= GREATEST_FACTOR;
}

// Adds `factor` times the expression.
static bool addTerms(MlirAffineExpr expression, int64_t factor, LinearIndex *index) {
  if (mlirAffineExprIsADim(expression))
    return addScaled(&index->factors.dims[mlirAffineDimExprGetPosition(expression)], factor, 1);
  if (mlirAffineExprIsAConstant(expression))
    return addScaled(&index->start, factor, mlirAffineConstantExprGetValue(expression));
  if (!mlirAffineExprIsABinary(expression))
    return false;
  MlirAffineExpr left = mlirAffineBinaryOpExprGetLHS(expression);
  MlirAffineExpr right = mlirAffineBinaryOpExprGetRHS(expression);
  if (mlirAffineExprIsAAdd(expression))
    return addTerms(left, factor, index) && addTerms(right, factor, index);
  // MLIR keeps a product's constant on the right.
  if (!mlirAffineExprIsAMul(expression) || !mlirAffineExprIsAConstant(right))
    return false;
  int64_t scaled = 0;
  if (!addScaled(&scaled, factor, mlirAffineConstantExprGetValue(right)))
    return false;
  return addTerms(left, scaled, index);
}

bool readLinearIndex(const Nest *nest, OperandAxis place, LinearIndex *index) {
  MlirAttribute map = mlirArrayAttrGetElement(getAttr(nest->op, "indexing_maps"), place.operand);
  *index = (LinearIndex){.factors = shapeFilled(nest->sizes.rank, 0)};
  return addTerms(mlirAffineMapGetResult(mlirAffineMapAttrGetValue(map), place.axis), 1, index);
}

bool isLinear(const Nest *nest) {
  for (int operand = 0; operand < operandCount(nest->op); ++operand) {
    int rank = shapeOfBuffer(operandOf(nest->op, operand)).rank;
    LinearIndex index;
    for (int axis = 0; axis < rank; ++axis)
      if (!readLinearIndex(nest, (OperandAxis){.operand = operand, .axis = axis}, &index))
        return false;
  }
  return true;
}

double estimateSteps(const Nest *nest, AxisSet loops) {
  double steps = 1;
  for (int loop = 0; loop < nest->sizes.rank; ++loop) {
    int64_t size = nest->sizes.dims[loop];
    if (axisIn(loop, loops))
      steps *= (double)(size == DYNAMIC ? GUESSED_SIZE : size);
  }
  return steps;
}
