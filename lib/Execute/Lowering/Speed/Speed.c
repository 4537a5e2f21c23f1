// A nest in a large kernel goes to the runtime whole, if it can (Delegate.h). Any other gets longer
// loops (JoinLoops.h), and is shared among threads (Parts.h).
//
// Every choice follows from the kernel alone, so neither the number of threads nor the other
// kernels of its batch can change a result.
#include "Execute/Lowering/Speed/Speed.h"

#include "Execute/Lowering/Speed/Delegate.h"
#include "Execute/Lowering/Speed/JoinLoops.h"
#include "Execute/Lowering/Speed/Parts.h"
#include "Execute/Lowering/Speed/VectorMath.h"
#include "Execute/Ops.h"

enum { SMALL_TENSOR = 4096 };
// A shorter sum gains nothing from vectors.
enum { LONG_SUM = 32 };

static bool isLarge(MlirType type) {
  if (!mlirTypeIsAShaped(type))
    return false;
  if (!mlirShapedTypeHasStaticShape(type))
    return true;
  double count = 1;
  for (intptr_t axis = 0; axis < mlirShapedTypeGetRank(type); ++axis)
    count *= (double)mlirShapedTypeGetDimSize(type, axis);
  return count > SMALL_TENSOR;
}

static bool isLargeFunction(MlirOperation function) {
  if (!isFunctionOp(function) || !entryBlock(function, 0).ptr)
    return false;
  MlirType type = functionTypeOf(function);
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumInputs(type); ++i)
    if (isLarge(mlirFunctionTypeGetInput(type, i)))
      return true;
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumResults(type); ++i)
    if (isLarge(mlirFunctionTypeGetResult(type, i)))
      return true;
  return false;
}

bool holdsLargeKernel(MlirModule module) {
  FOR_EACH_OP_IN (function, mlirModuleGetBody(module))
    if (isLargeFunction(function))
      return true;
  return false;
}

// Lets LLVM keep a sum for each lane of a vector, and add those at the end. A narrow sum keeps its
// order, since where it stalls or overflows is what the user wants to see.
static void allowPartialSums(const Nest *nest) {
  int innermost = nest->sizes.rank - 1;
  if (!axisIn(innermost, nest->reduced) || estimateSteps(nest, onlyAxis(innermost)) < LONG_SUM)
    return;
  MlirBlock body = entryBlock(nest->op, 0);
  for (int output = nest->firstOutput; output < operandCount(nest->op); ++output) {
    MlirValue next = operandOf(terminatorOf(body), output - nest->firstOutput);
    MlirOperation sum = definingOp(next);
    MlirOpOperand use = onlyUse(mlirBlockGetArgument(body, output));
    if (opIs(sum, "arith.addf") && use.ptr && mlirOpOperandGetOwner(use).ptr == sum.ptr &&
        dtypeIn(valueDType(next), ONLY(F32) | ONLY(F64)))
      setAttr(sum, "fastmath",
              mlirAttributeParseGet(mlirOperationGetContext(sum),
                                    stringRef("#arith.fastmath<reassoc>")));
  }
}

// Appends the ops at the top of each large function.
static bool collectOuterOps(MlirModule module, OpList *ops) {
  FOR_EACH_OP_IN (function, mlirModuleGetBody(module)) {
    if (!isLargeFunction(function))
      continue;
    FOR_EACH_OP_IN (op, entryBlock(function, 0))
      if (!VECTOR_PUSH(ops, op))
        return false;
  }
  return true;
}

bool speedUpNests(MlirModule module, Error *error) {
  OpList ops = {0};
  bool ok = collectOuterOps(module, &ops) || outOfMemory(error);
  for (size_t i = 0; ok && i < ops.count; ++i) {
    Nest nest;
    if (!readNest(ops.items[i], &nest) || delegateNest(&nest))
      continue;
    joinLoops(&nest);
    allowPartialSums(&nest);
    ok = splitNest(&nest, (int)i, error);
  }
  VECTOR_FREE(&ops);
  return ok;
}

static MlirWalkResult vectorizeOp(MlirOperation op, void *unused) {
  (void)unused;
  vectorizeFunction(op);
  return MlirWalkResultAdvance;
}

bool speedUpLoops(MlirModule module, Error *error) {
  FOR_EACH_OP_IN (function, mlirModuleGetBody(module)) {
    if (!boundPart(function, error))
      return false;
    if (isLargeFunction(function))
      mlirOperationWalk(function, vectorizeOp, NULL, MlirWalkPostOrder);
  }
  return true;
}

void speedUpFunctions(MlirModule module) {
  FOR_EACH_OP_IN (function, mlirModuleGetBody(module))
    separatePartOutputs(function);
}
