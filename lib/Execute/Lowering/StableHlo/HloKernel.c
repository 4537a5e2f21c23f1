// IREE writes many an op as several, and each of those would round. So an op on narrow floats is
// computed in f32, and its result is rounded once, as in XLA.
//
// A product's operands take the type of its sum. That is the result's, but for bf16 and fp8, in
// which no processor adds.
#include "Execute/Lowering/StableHlo/HloKernel.h"

#include "Dialects/Dialect.h"
#include "Execute/Lowering/Runnable.h"

bool isHloOp(MlirOperation op) { return inDialect(op, "stablehlo") || inDialect(op, "chlo"); }

static MlirWalkResult noteHloOp(MlirOperation op, void *opaque) {
  bool *found = opaque;
  *found = isHloOp(op);
  return *found ? MlirWalkResultInterrupt : MlirWalkResultAdvance;
}

bool holdsHloOp(MlirOperation function) {
  bool found = false;
  mlirOperationWalk(function, noteHloOp, &found, MlirWalkPreOrder);
  return found;
}

static DType widened(DType dtype) {
  return dtypeIn(dtype, HALF_DTYPES | FP8_DTYPES) ? DTYPE_F32 : dtype;
}

static DType sumDType(MlirOperation product) {
  enum { FACTORS = 2 };
  DType result = valueDType(resultOf(product));
  for (int i = 0; i < FACTORS && i < operandCount(product); ++i) {
    DType operand = valueDType(operandOf(product, i));
    if (operand && result && !dtypeHolds(result, operand) && dtypeHolds(operand, result))
      result = operand;
  }
  bool asksForF32 = attrMentions(product, "algorithm", "accumulation_type = f32");
  return result == DTYPE_F16 && !asksForF32 ? result : widened(result);
}

// A region or a function has types of its own, and the next float depends on the type.
static bool keepsTypes(MlirOperation op) {
  return mlirOperationGetNumRegions(op) || resultCount(op) != 1 ||
         opIs(op, "stablehlo.custom_call") || opIs(op, "chlo.next_after");
}

MlirType hloKernelType(MlirOperation op, MlirValue value) {
  MlirType type = mlirValueGetType(value);
  if (keepsTypes(op) || !dtypeOf(type))
    return type;
  bool isProduct = roleContracts(rowByName(op)->role) || opIs(op, "stablehlo.dynamic_conv");
  DType dtype = isProduct ? sumDType(op) : widened(dtypeOf(type));
  return dtype && dtype != dtypeOf(type) ? typeWithDType(type, dtype) : type;
}
