// Before the lowering, two ops are written out in linalg (TransposeConv.h, MaxPool.h), and two
// attributes are changed to what MLIR can lower. After it, one constant is corrected.
#include "Execute/Lowering/Tosa/TosaKernel.h"

#include "Execute/Lowering/Tosa/MaxPool.h"
#include "Execute/Lowering/Tosa/TosaOps.h"
#include "Execute/Lowering/Tosa/TransposeConv.h"
#include "Execute/Ops.h"

#include <math.h>

// The op that was outlined, if it is one of TOSA's. Only constants come before such an op.
static MlirOperation outlinedTosaOp(MlirOperation kernel) {
  MlirOperation op = mlirBlockGetFirstOperation(entryBlock(kernel, 0));
  while (isConstantOp(op))
    op = mlirOperationGetNextInBlock(op);
  return isTosaOp(op) ? op : NO_OP;
}

static bool hasStaticOperands(MlirOperation op) {
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue operand = operandOf(op, i);
    if (mlirTypeIsATensor(mlirValueGetType(operand)) && valueCount(operand) < 0)
      return false;
  }
  return true;
}

static void adjustAttributes(MlirOperation op) {
  MlirContext context = mlirOperationGetContext(op);
  DType sum = hasAttr(op, "acc_type") ? tosaSumDType(op) : DTYPE_NONE;
  if (sum)
    setAttr(op, "acc_type", mlirTypeAttrGet(scalarType(context, sum)));
  // MLIR does not lower inexact rounding, but the exact kind is one way to do it.
  if (attrMentions(op, "rounding_mode", "INEXACT_ROUND"))
    setAttr(op, "rounding_mode",
            mlirAttributeParseGet(context, stringRef("#tosa.rounding_mode<SINGLE_ROUND>")));
}

MlirOperation restateTosaKernel(MlirOperation kernel, Error *error) {
  MlirOperation op = outlinedTosaOp(kernel);
  if (opIs(op, "tosa.transpose_conv2d"))
    return lowerTransposeConv(op, error);
  if (opIs(op, "tosa.max_pool2d") && hasStaticOperands(op) &&
      dtypeIsFloat(valueDType(resultOf(op))))
    return lowerMaxPool(op, error);
  MlirOperation copy = mlirOperationClone(kernel);
  if (op.ptr)
    adjustAttributes(outlinedTosaOp(copy));
  return copy;
}

// Where shapes are static, the verifier has checked all but a table's indices.
bool tosaKernelStaysInBounds(MlirOperation kernel) {
  MlirOperation op = outlinedTosaOp(kernel);
  return op.ptr && !opIs(op, "tosa.table") && hasStaticOperands(op);
}

bool tosaKernelAddsInF32(MlirOperation kernel) {
  MlirOperation op = outlinedTosaOp(kernel);
  return op.ptr && hasAttr(op, "acc_type") && tosaSumDType(op) == DTYPE_F32;
}

// MLIR starts a search for the largest value from the lowest finite one, which then wins over -inf.
// A search for the smallest has the same fault.
static MlirWalkResult startSearchAtInfinity(MlirOperation op, void *unused) {
  (void)unused;
  if (!opIs(op, "arith.constant"))
    return MlirWalkResultAdvance;
  MlirAttribute start = getAttr(op, "value");
  if (!mlirAttributeIsAFloat(start))
    return MlirWalkResultAdvance;
  MlirType type = mlirAttributeGetType(start);
  double value = mlirFloatAttrGetValueDouble(start);
  if (fabs(value) == dtypeMax(dtypeOf(type)))
    setAttr(op, "value",
            mlirFloatAttrDoubleGet(mlirTypeGetContext(type), type, copysign(INFINITY, value)));
  return MlirWalkResultAdvance;
}

void mendLoweredTosaKernel(MlirOperation kernel, MlirOperation lowered) {
  MlirOperation op = outlinedTosaOp(kernel);
  if (opIs(op, "tosa.reduce_max") || opIs(op, "tosa.reduce_min") || opIs(op, "tosa.argmax"))
    mlirOperationWalk(lowered, startSearchAtInfinity, NULL, MlirWalkPreOrder);
}

static MlirWalkResult noteTosaOp(MlirOperation op, void *opaque) {
  MlirOperation *last = opaque;
  if (isTosaOp(op))
    *last = op;
  return MlirWalkResultAdvance;
}

MlirOperation findLastTosaOp(MlirOperation function) {
  MlirOperation last = NO_OP;
  mlirOperationWalk(function, noteTosaOp, &last, MlirWalkPreOrder);
  return last;
}
