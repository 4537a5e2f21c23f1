#include "IR/Marks.h"

bool isMarkedKeep(MlirOperation op) {
  for (; op.ptr; op = mlirOperationGetParentOperation(op))
    if (mlirOperationGetDiscardableAttributeByName(op, stringRef(KEEP_ATTR)).ptr)
      return true;
  return false;
}

void addMark(MlirOperation op, const char *name) {
  setAttr(op, name, mlirUnitAttrGet(mlirOperationGetContext(op)));
}

void copyMark(MlirOperation to, MlirOperation from, const char *name) {
  setAttr(to, name, getAttr(from, name));
}
