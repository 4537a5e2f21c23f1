// MLIR has several kinds of attribute for one meaning, and exporters use them all: an axis may be
// an i32, an si64 or an index, and a list an array or a dense tensor. Each reader takes every kind.
#include "IR/Attributes.h"

#include "IR/Ir.h"

#include <string.h>

void setAttr(MlirOperation op, const char *name, MlirAttribute value) {
  if (value.ptr)
    mlirOperationSetAttributeByName(op, stringRef(name), value);
  else
    mlirOperationRemoveDiscardableAttributeByName(op, stringRef(name));
}

bool integerOfAttr(MlirAttribute attr, int64_t *value) {
  if (!mlirAttributeIsAInteger(attr))
    return false;
  MlirType type = mlirAttributeGetType(attr);
  if (mlirTypeIsAIndex(type)) {
    *value = mlirIntegerAttrGetValueInt(attr);
    return true;
  }
  unsigned bits = mlirIntegerTypeGetWidth(type);
  if (bits > 64)
    return false;
  if (mlirAttributeIsABool(attr))
    *value = mlirBoolAttrGetValue(attr);
  else if (mlirIntegerTypeIsUnsigned(type))
    *value = (int64_t)mlirIntegerAttrGetValueUInt(attr);
  else if (mlirIntegerTypeIsSigned(type))
    *value = mlirIntegerAttrGetValueSInt(attr);
  else
    *value = mlirIntegerAttrGetValueInt(attr);
  return true;
}

bool readInteger(MlirOperation op, const char *name, int64_t *value) {
  MlirAttribute attr = getAttr(op, name);
  if (!attr.ptr)
    return true;
  return integerOfAttr(attr, value);
}

bool readReal(MlirOperation op, const char *name, double *value) {
  MlirAttribute attr = getAttr(op, name);
  int64_t integer;
  if (!attr.ptr)
    return true;
  if (mlirAttributeIsAFloat(attr))
    *value = mlirFloatAttrGetValueDouble(attr);
  else if (integerOfAttr(attr, &integer))
    *value = (double)integer;
  else
    return false;
  return true;
}

bool readFlag(MlirOperation op, const char *name, bool *value) {
  int64_t integer = *value ? 1 : 0;
  if (!readInteger(op, name, &integer))
    return false;
  if (integer != 0 && integer != 1)
    return false;
  *value = integer == 1;
  return true;
}

bool readString(MlirOperation op, const char *name, const char **value) {
  MlirAttribute attr = getAttr(op, name);
  if (!attr.ptr)
    return true;
  if (!mlirAttributeIsAString(attr))
    return false;
  // MLIR ends a string with a zero, unless it is empty.
  MlirStringRef text = mlirStringAttrGetValue(attr);
  *value = text.length ? text.data : "";
  return true;
}

// Negative if the attribute is no list.
static int64_t listLength(MlirAttribute list) {
  if (mlirAttributeIsADenseI64Array(list) || mlirAttributeIsADenseI32Array(list))
    return mlirDenseArrayGetNumElements(list);
  if (mlirAttributeIsAArray(list))
    return mlirArrayAttrGetNumElements(list);
  return mlirAttributeIsADenseIntElements(list) ? mlirElementsAttrGetNumElements(list) : -1;
}

static bool denseItem(MlirAttribute elements, int index, int64_t *value) {
  int64_t size = dtypeSize(carrierDTypeOf(mlirAttributeGetType(elements)));
  const void *data = mlirDenseElementsAttrGetRawData(elements);
  int stored = mlirDenseElementsAttrIsSplat(elements) ? 0 : index;
  if (size == sizeof(int32_t))
    *value = ((const int32_t *)data)[stored];
  else if (size == sizeof(int64_t))
    *value = ((const int64_t *)data)[stored];
  else
    return false;
  return true;
}

static bool listItem(MlirAttribute list, int index, int64_t *value) {
  if (mlirAttributeIsAArray(list))
    return integerOfAttr(mlirArrayAttrGetElement(list, index), value);
  if (mlirAttributeIsADenseI64Array(list))
    *value = mlirDenseI64ArrayGetElement(list, index);
  else if (mlirAttributeIsADenseI32Array(list))
    *value = mlirDenseI32ArrayGetElement(list, index);
  else
    return denseItem(list, index, value);
  return true;
}

bool readList(MlirOperation op, const char *name, Shape *list) {
  MlirAttribute attr = getAttr(op, name);
  if (!attr.ptr)
    return true;
  int64_t length = listLength(attr);
  if (length < 0 || length > MAX_RANK)
    return false;
  Shape items = {.rank = (int)length};
  for (int i = 0; i < items.rank; ++i)
    if (!listItem(attr, i, &items.dims[i]))
      return false;
  *list = items;
  return true;
}

bool listIsAll(MlirOperation op, const char *name, int64_t value) {
  Shape list = {0};
  if (!readList(op, name, &list))
    return false;
  Shape expected = shapeFilled(list.rank, value);
  return shapeEqual(&list, &expected);
}

int64_t integerOr(MlirOperation op, const char *name, int64_t fallback) {
  readInteger(op, name, &fallback);
  return fallback;
}

bool flagOr(MlirOperation op, const char *name, bool fallback) {
  readFlag(op, name, &fallback);
  return fallback;
}

const char *stringOr(MlirOperation op, const char *name, const char *fallback) {
  readString(op, name, &fallback);
  return fallback;
}

Shape listOr(MlirOperation op, const char *name, Shape fallback) {
  readList(op, name, &fallback);
  return fallback;
}

Text attrText(MlirOperation op, const char *name) {
  MlirAttribute attr = getAttr(op, name);
  Text text = {0};
  if (attr.ptr)
    mlirAttributePrint(attr, appendToText, &text);
  return text;
}

bool attrMentions(MlirOperation op, const char *name, const char *word) {
  Text text = attrText(op, name);
  bool found = strstr(textString(&text), word) != NULL;
  textFree(&text);
  return found;
}

const void *symbolKey(MlirAttribute name) {
  if (name.ptr && mlirAttributeIsASymbolRef(name))
    return mlirSymbolRefAttrGetLeafReference(name).data;
  return name.ptr && mlirAttributeIsAString(name) ? mlirStringAttrGetValue(name).data : NULL;
}

MlirAttribute integerAttr(MlirContext context, unsigned bits, int64_t value) {
  return mlirIntegerAttrGet(mlirIntegerTypeGet(context, bits), value);
}

MlirAttribute stringAttr(MlirContext context, const char *value) {
  return mlirStringAttrGet(context, stringRef(value));
}

MlirAttribute listAttr(MlirContext context, const Shape *list) {
  return mlirDenseI64ArrayGet(context, list->rank, list->dims);
}

MlirAttribute listAttr32(MlirContext context, const Shape *list) {
  int32_t items[MAX_RANK];
  for (int i = 0; i < list->rank; ++i)
    items[i] = (int32_t)list->dims[i];
  return mlirDenseI32ArrayGet(context, list->rank, items);
}
