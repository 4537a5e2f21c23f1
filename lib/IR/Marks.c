#include "IR/Marks.h"

#include "Support/Checked.h"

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

MlirAttribute markOfArgument(MlirAttribute all, intptr_t argument, const char *name) {
  if (!all.ptr || argument >= mlirArrayAttrGetNumElements(all))
    return NO_ATTR;
  return mlirDictionaryAttrGetElementByName(mlirArrayAttrGetElement(all, argument),
                                            stringRef(name));
}

bool isRange(MlirAttribute attr) {
  return attr.ptr && mlirAttributeIsADenseF64Array(attr) && mlirDenseArrayGetNumElements(attr) == 2;
}

Extent extentOfRange(MlirAttribute attr) {
  if (!isRange(attr))
    return EMPTY_EXTENT;
  return (Extent){.low = mlirDenseF64ArrayGetElement(attr, 0),
                  .high = mlirDenseF64ArrayGetElement(attr, 1)};
}

MlirAttribute rangeAttr(MlirContext context, Extent extent) {
  double ends[] = {extent.low, extent.high};
  return mlirDenseF64ArrayGet(context, COUNT_OF(ends), ends);
}
