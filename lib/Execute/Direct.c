// One small function for each action. Only a cast touches the elements: the others share their
// operand's or their attribute's data, or make a splat.
#include "Execute/Direct.h"

#include "Numeric/Convert.h"

#include <inttypes.h>

// In a reshape's new shape: the size that makes the element counts equal.
enum { INFERRED_SIZE = -1, NO_AXIS = -1 };

static MlirType resultType(MlirOperation op) { return mlirValueGetType(resultOf(op)); }

static DType resultDType(MlirOperation op) { return runtimeDType(resultType(op)); }

static bool runConstant(Compute *compute, MlirOperation op, const Tensor *operands,
                        Tensor *result) {
  (void)operands;
  return readConstantOp(op, result, &compute->error);
}

// The operands are the dynamic sizes. The elements are zeros, so that a program that reads them
// still gives one answer.
static bool runEmpty(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  Shape shape;
  shapeOf(resultType(op), &shape);
  int nextOperand = 0;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape.dims[axis] == DYNAMIC) {
      shape.dims[axis] = tensorGetInteger(&operands[nextOperand], 0);
      ++nextOperand;
    }
  }
  if (shapeCount(&shape) < 0)
    return FAIL(&compute->error, "no tensor can have the shape %s", shapeText(&shape).text);
  return tensorSplat(result, resultDType(op), &shape, 0, &compute->error);
}

static bool runIdentity(Compute *compute, MlirOperation op, const Tensor *operands,
                        Tensor *result) {
  (void)compute;
  (void)op;
  *result = tensorShare(&operands[0]);
  return true;
}

static bool runReshape(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  (void)op;
  const Tensor *input = &operands[0];
  const Tensor *sizes = &operands[1];
  if (tensorCount(sizes) > MAX_RANK)
    return FAIL(&compute->error, "it has more than %d axes", MAX_RANK);

  Shape shape = {.rank = (int)tensorCount(sizes)};
  int inferredAxis = NO_AXIS;
  for (int axis = 0; axis < shape.rank; ++axis) {
    shape.dims[axis] = tensorGetInteger(sizes, axis);
    if (shape.dims[axis] == INFERRED_SIZE && inferredAxis == NO_AXIS) {
      inferredAxis = axis;
      shape.dims[axis] = 1;
    }
  }
  if (inferredAxis != NO_AXIS && shapeCount(&shape) > 0)
    shape.dims[inferredAxis] = tensorCount(input) / shapeCount(&shape);

  if (shapeCount(&shape) != tensorCount(input))
    return FAIL(&compute->error, "%s does not have as many elements as %s",
                shapeText(&input->shape).text, shapeText(&shape).text);
  *result = tensorReshape(input, &shape);
  return true;
}

// MLIR's lowering treats unsigned integers as signed, and has no casts to or from fp8.
static bool runCast(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  return tensorConvert(compute, &operands[0], resultDType(op), CONVERT_ROUND, result, NULL);
}

static bool runBitcast(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  DType to = resultDType(op);
  if (dtypeBits(to) != dtypeBits(operands[0].dtype))
    return FAIL(&compute->error, "it changes the width of a type");
  *result = tensorShare(&operands[0]);
  result->dtype = to;
  return true;
}

// Front ends bridge signed and signless integers with an unrealized cast.
static bool runRelabelInteger(Compute *compute, MlirOperation op, const Tensor *operands,
                              Tensor *result) {
  if (operandCount(op) != 1 || dtypeIsFloat(operands[0].dtype) || dtypeIsFloat(resultDType(op)))
    return FAIL(&compute->error, "it is not between integer types");
  return runBitcast(compute, op, operands, result);
}

static bool runAxisSize(Compute *compute, MlirOperation op, const Tensor *operands,
                        Tensor *result) {
  (void)op;
  const Shape *shape = &operands[0].shape;
  int64_t axis = tensorGetInteger(&operands[1], 0);
  if (axis < 0 || axis >= shape->rank)
    return FAIL(&compute->error, "%s has no axis %" PRId64, shapeText(shape).text, axis);
  return tensorSplat(result, DTYPE_I64, &(Shape){0}, (double)shape->dims[axis], &compute->error);
}

DirectOp *findDirectOp(Action action) {
  switch (action) {
  case ACTION_CONSTANT: return runConstant;
  case ACTION_EMPTY: return runEmpty;
  case ACTION_IDENTITY: return runIdentity;
  case ACTION_RESHAPE: return runReshape;
  case ACTION_CAST: return runCast;
  case ACTION_BITCAST: return runBitcast;
  case ACTION_RELABEL_INTEGER: return runRelabelInteger;
  case ACTION_AXIS_SIZE: return runAxisSize;
  default: return NULL;
  }
}

bool hasDirectResult(MlirOperation op) { return resultCount(op) == 1 && resultDType(op); }
