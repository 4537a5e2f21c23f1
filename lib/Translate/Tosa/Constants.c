// Neither direction copies large weights: a resource points into the file that was read, and an
// exported tensor borrows its attribute's bytes.
#include "Translate/Tosa/Constants.h"

#include "IR/Constant.h"
#include "Translate/Tosa/TensorTypes.h"

#include <assert.h>
#include <ctype.h>

// MLIR's verifiers and lowerings read zero points, tables and multipliers only if they are inline.
enum { LARGEST_INLINE_CONSTANT = 16 << 10 };

typedef struct ResourceKey {
  char text[64];
} ResourceKey;

// "layer/0.weight" gives "tosa_layer_0_weight". A long name is cut short.
static ResourceKey resourceKeyOf(ByteSpan name) {
  ResourceKey key = {.text = "tosa_"};
  size_t start = strlen(key.text);
  for (size_t i = 0; i < name.size && start + i + 1 < sizeof key.text; ++i)
    key.text[start + i] = (char)(isalnum((unsigned char)name.data[i]) ? name.data[i] : '_');
  return key;
}

MlirAttribute importIndexList(MlirContext context, const Tensor *list, Error *error) {
  assert(list->dtype == DTYPE_I64);
  MlirType type = typeWithShape(mlirIndexTypeGet(context), &list->shape);
  return makeConstantAttr(type, list, STORAGE_INLINE, NULL, error);
}

MlirAttribute importValues(MlirContext context, const TosaTensor *tensor, Error *error) {
  assert(tensor->value.data);
  if (tensor->isShape)
    return importIndexList(context, &tensor->value, error);
  bool large = tensorBytes(&tensor->value) > LARGEST_INLINE_CONSTANT;
  return makeConstantAttr(importType(context, tensor), &tensor->value,
                          large ? STORAGE_RESOURCE : STORAGE_INLINE,
                          resourceKeyOf(tensor->name).text, error);
}

bool exportValues(MlirAttribute attr, TosaTensor *tensor, Error *error) {
  Tensor values;
  if (!readConstantAttr(attr, &values, error))
    return false;
  // The file has no unsigned types, and MLIR's index is read as one.
  if (dtypeIsUnsigned(values.dtype))
    values.dtype = dtypeOfInteger(CLASS_SIGNED, dtypeBits(values.dtype));
  // MLIR lets the attribute of an empty shape have one element.
  if (tensor->isShape && tensorCount(&tensor->value) == 0)
    values.shape = tensor->value.shape;
  bool shapeSuits = tensor->unranked || shapeCompatible(&values.shape, &tensor->value.shape);
  if (values.dtype != tensor->value.dtype || !shapeSuits) {
    tensorRelease(&values);
    return FAIL(error, "its values have another type, %s",
                typeText(mlirAttributeGetType(attr)).text);
  }
  tensor->value = values;
  return true;
}
