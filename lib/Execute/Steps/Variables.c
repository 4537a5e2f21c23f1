// They are stored by their names, beside the frames.
#include "Execute/Steps/Variables.h"

static const void *variableKey(MlirOperation op) { return symbolKey(targetNameAttr(op)); }

bool writeVariable(Interpreter *in, MlirOperation op, const Tensor *tensor) {
  // Reads are not counted, so one use keeps it for good.
  return tensorStorePut(&in->variables, variableKey(op), tensor, 1, errorOf(in));
}

bool initializeVariable(Interpreter *in, MlirOperation op) {
  MlirAttribute initial = variableInitialValue(op);
  if (!initial.ptr || tensorStoreFind(&in->variables, variableKey(op)))
    return true;
  Tensor tensor;
  if (!readConstantAs(initial, variableElementType(op), &tensor, errorOf(in)))
    return false;
  bool ok = writeVariable(in, op, &tensor);
  tensorRelease(&tensor);
  return ok;
}

bool readVariable(Interpreter *in, MlirOperation op, TensorList *results) {
  const char *name = variableKey(op);
  const StoredTensor *stored = tensorStoreFind(&in->variables, name);
  if (!stored)
    return FAIL(errorOf(in), "variable '%s' has no initial value, and has not been written",
                name ? name : "");
  return tensorListShare(results, &stored->tensor, 1, errorOf(in));
}
