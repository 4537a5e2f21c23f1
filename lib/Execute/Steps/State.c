// Each call has a frame, which maps the function's values to tensors. It counts down each value's
// uses, and lets go of its tensor at the last one.
#include "Execute/Steps/State.h"

#include "Execute/Direct.h"
#include "IR/Regions.h"

Action chooseAction(Interpreter *in, MlirOperation op) {
  enum { NOT_CACHED = -1 };
  const char *name = opName(op);
  int64_t cached = mapGet(&in->actionOfName, name, NOT_CACHED);
  if (cached == NOT_CACHED) {
    cached = actionOf(op);
    // Without memory, it is looked up again next time.
    (void)mapSet(&in->actionOfName, name, cached);
  }
  Action action = (Action)cached;
  // The JIT will say what is wrong with such an op.
  if (findDirectOp(action) && !hasDirectResult(op))
    return ACTION_COMPILE;
  return action;
}

// Kernels trust their operands' types, so this is where a wrong shape must stop.
bool defineValue(Interpreter *in, MlirValue value, const Tensor *tensor) {
  MlirType type = mlirValueGetType(value);
  if (tensor->dtype != runtimeDType(type) || !shapeFitsType(&tensor->shape, type))
    return FAIL(errorOf(in), "a value of %s and shape %s does not fit %s", dtypeName(tensor->dtype),
                shapeText(&tensor->shape).text, typeText(type).text);
  int64_t uses = 0;
  FOR_EACH_USE (use, value)
    ++uses;
  return tensorStorePut(in->frame, value.ptr, tensor, uses, errorOf(in));
}

// A use in another block may come again, so only those in the value's own block count down.
bool fetchValue(Interpreter *in, MlirValue value, MlirOperation user, TensorList *tensors) {
  StoredTensor *stored = tensorStoreFind(in->frame, value.ptr);
  if (!stored || !stored->tensor.dtype)
    return FAIL(errorOf(in), "an operand has no value yet");
  if (!tensorListShare(tensors, &stored->tensor, 1, errorOf(in)))
    return false;
  if (definingBlock(value).ptr == mlirOperationGetBlock(user).ptr)
    storedTensorCountUse(stored);
  return true;
}

bool fetchOperands(Interpreter *in, MlirOperation op, TensorList *operands) {
  for (int i = 0; i < operandCount(op); ++i)
    if (!fetchValue(in, operandOf(op, i), op, operands))
      return false;
  return true;
}
