// A value is inside an op if that op lies on the way from the value's block up to the module.
#include "IR/Regions.h"

#include "Support/Map.h"

MlirBlock definingBlock(MlirValue value) {
  MlirOperation op = definingOp(value);
  return op.ptr ? mlirOperationGetBlock(op) : mlirBlockArgumentGetOwner(value);
}

static bool isDefinedInside(MlirValue value, MlirOperation op) {
  MlirOperation owner = mlirBlockGetParentOperation(definingBlock(value));
  while (owner.ptr && owner.ptr != op.ptr)
    owner = mlirOperationGetParentOperation(owner);
  return owner.ptr != NULL;
}

static bool captureOperands(MlirOperation op, MlirOperation user, Map *seen, ValueList *captures) {
  for (int i = 0; i < operandCount(user); ++i) {
    MlirValue value = operandOf(user, i);
    if (mapGet(seen, value.ptr, false) || isDefinedInside(value, op))
      continue;
    if (!mapSet(seen, value.ptr, true))
      return false;
    if (!VECTOR_PUSH(captures, value))
      return false;
  }
  return true;
}

bool collectCaptures(MlirOperation op, ValueList *captures) {
  OpList nested = {0};
  Map seen = {0};
  bool success = collectOps(op, &nested);
  for (size_t i = 0; success && i < nested.count; ++i)
    success = captureOperands(op, nested.items[i], &seen, captures);
  VECTOR_FREE(&nested);
  mapFree(&seen);
  return success;
}
