#include "Runner/Direct.h"

#include "Numeric/Convert.h"
#include "Support/Checked.h"

#include <inttypes.h>

static MlirType resultType(MlirOperation op) { return mlirValueGetType(resultOf(op)); }

static bool runConstant(Compute *compute, MlirOperation op, const Tensor *operands,
                        Tensor *result) {
  (void)operands;
  return readConstantOp(op, result, &compute->error);
}

static bool runIdentity(Compute *compute, MlirOperation op, const Tensor *operands,
                        Tensor *result) {
  (void)compute, (void)op;
  *result = tensorShare(operands);
  return true;
}

// MLIR's lowering treats unsigned integers as signed, and has no casts to or from fp8.
static bool runCast(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  return tensorConvert(compute, operands, runtimeDType(resultType(op)), CONVERT_ROUND, result,
                       NULL);
}

static bool runBitcast(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  DType to = runtimeDType(resultType(op));
  if (dtypeBits(to) != dtypeBits(operands->dtype))
    return FAIL(&compute->error, "it changes the width of a type");
  *result = tensorShare(operands);
  result->dtype = to;
  return true;
}

// Front ends bridge signed and signless integers with an unrealized cast.
static bool runRelabel(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  if (operandCount(op) != 1 || dtypeIsFloat(operands->dtype) ||
      dtypeIsFloat(runtimeDType(resultType(op))))
    return FAIL(&compute->error, "it is not between integer types");
  return runBitcast(compute, op, operands, result);
}

static bool runReshape(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  (void)op;
  if (tensorCount(&operands[1]) > MAX_RANK)
    return FAIL(&compute->error, "it has more than %d axes", MAX_RANK);
  Shape shape = {.rank = (int)tensorCount(&operands[1])};
  int inferred = -1;
  for (int axis = 0; axis < shape.rank; ++axis) {
    shape.dims[axis] = tensorGetInteger(&operands[1], axis);
    if (shape.dims[axis] == -1 && inferred < 0) {
      inferred = axis;
      shape.dims[axis] = 1;
    }
  }
  if (inferred >= 0 && shapeCount(&shape) > 0)
    shape.dims[inferred] = tensorCount(operands) / shapeCount(&shape);
  if (shapeCount(&shape) != tensorCount(operands))
    return FAIL(&compute->error, "%s does not have as many elements as %s",
                shapeText(&operands->shape).text, shapeText(&shape).text);
  *result = tensorReshape(operands, &shape);
  return true;
}

static bool runDim(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  (void)op;
  int64_t axis = tensorGetInteger(&operands[1], 0);
  if (axis < 0 || axis >= operands->shape.rank)
    return FAIL(&compute->error, "%s has no axis %" PRId64, shapeText(&operands->shape).text, axis);
  return tensorSplat(result, DTYPE_I64, &(Shape){0}, (double)operands->shape.dims[axis],
                     &compute->error);
}

// Zeros, so that a program that reads them still gives one answer.
static bool runEmpty(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result) {
  Shape shape;
  shapeOf(resultType(op), &shape);
  for (int axis = 0; axis < shape.rank; ++axis)
    if (shape.dims[axis] == DYNAMIC)
      shape.dims[axis] = tensorGetInteger(operands++, 0);
  if (shapeCount(&shape) < 0)
    return FAIL(&compute->error, "no tensor can have the shape %s", shapeText(&shape).text);
  return tensorSplat(result, runtimeDType(resultType(op)), &shape, 0, &compute->error);
}

DirectOp *findDirectOp(MlirOperation op) {
  static const struct {
    const char *name;
    DirectOp *run;
  } OPS[] = {{"tosa.cast", runCast},       {"tosa.identity", runIdentity},
             {"tosa.reshape", runReshape}, {"tensor.bitcast", runBitcast},
             {"tensor.cast", runIdentity}, {"tensor.dim", runDim},
             {"tensor.empty", runEmpty},   {"builtin.unrealized_conversion_cast", runRelabel}};
  if (resultCount(op) != 1 || !runtimeDType(resultType(op)))
    return NULL;
  for (size_t i = 0; i < COUNT_OF(OPS); ++i)
    if (opIs(op, OPS[i].name))
      return OPS[i].run;
  return isConstantOp(op) ? runConstant : NULL;
}
