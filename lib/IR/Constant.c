#include "IR/Constant.h"

#include "Bridge/Bridge.h"
#include "Support/Checked.h"

#include <inttypes.h>

bool isElided(MlirAttribute attr) {
  return storageOf(attr) == STORAGE_RESOURCE && bridgeBlobOf(attr).elided;
}

static bool isScalar(MlirAttribute attr) {
  return mlirAttributeIsAFloat(attr) || mlirAttributeIsAInteger(attr);
}

int64_t constantBytes(MlirAttribute attr) {
  if (!isScalar(attr) && !mlirAttributeIsADenseElements(attr) && storageOf(attr) == STORAGE_INLINE)
    return 0;
  MlirType type = mlirAttributeGetType(attr);
  bool shaped = mlirTypeIsAShaped(type);
  int64_t bytes = dtypeSize(carrierDTypeOf(shaped ? mlirShapedTypeGetElementType(type) : type));
  if (!shaped || (mlirAttributeIsADenseElements(attr) && mlirDenseElementsAttrIsSplat(attr)))
    return bytes;
  for (intptr_t axis = 0; axis < mlirShapedTypeGetRank(type); ++axis)
    if (!checkedMultiply(bytes, mlirShapedTypeGetDimSize(type, axis), &bytes))
      return INT64_MAX;
  return bytes;
}

bool checkBlob(MlirAttribute attr, Error *error) {
  if (storageOf(attr) != STORAGE_RESOURCE)
    return true;
  Blob blob = bridgeBlobOf(attr);
  if (blob.elided || (int64_t)blob.size >= constantBytes(attr))
    return true;
  return FAIL_FATALLY(error, "resource '%.*s' holds %zu bytes, but %s needs %" PRId64,
                      (int)blob.key.length, blob.key.data, blob.size,
                      typeText(mlirAttributeGetType(attr)).text, constantBytes(attr));
}

// Gives a tensor of borrowed data a buffer of its own, with undefined contents.
static bool takeBuffer(Tensor *tensor, Error *error) {
  Tensor like = *tensor;
  return tensorAllocate(tensor, like.dtype, &like.shape, like.splat, error);
}

// An inline i1 is a bit, lowest first; a splat of it is a whole byte.
static bool unpackBits(Tensor *tensor, Error *error) {
  const uint8_t *bits = tensor->data;
  if (!takeBuffer(tensor, error))
    return false;
  for (int64_t i = 0, count = tensorStoredCount(tensor); i < count; ++i)
    ((uint8_t *)tensor->data)[i] = (bits[i / 8] >> (i % 8)) & 1;
  return true;
}

static bool readResource(MlirAttribute attr, Tensor *tensor, Error *error) {
  Blob blob = bridgeBlobOf(attr);
  if (blob.elided)
    return FAIL(error, "a constant is elided, so its values are unknown");
  if (!checkBlob(attr, error))
    return false;
  tensor->data = (void *)blob.data;
  bool isBool = tensor->dtype == DTYPE_I1;
  if (blob.data && !isBool && (uintptr_t)blob.data % (uintptr_t)dtypeSize(tensor->dtype) == 0)
    return true;
  if (!takeBuffer(tensor, error))
    return false;
  // Writers differ in the byte that they use for true.
  for (int64_t i = 0, bytes = tensorBytes(tensor); blob.data && i < bytes; ++i) {
    uint8_t byte = ((const uint8_t *)blob.data)[i];
    ((uint8_t *)tensor->data)[i] = isBool ? byte != 0 : byte;
  }
  return true;
}

bool readConstantAttr(MlirAttribute attr, Tensor *tensor, Error *error) {
  *tensor = (Tensor){0};
  if (isScalar(attr))
    attr =
        mlirDenseElementsAttrSplatGet(typeWithShape(mlirAttributeGetType(attr), &(Shape){0}), attr);
  if (!mlirAttributeIsADenseElements(attr) && storageOf(attr) != STORAGE_RESOURCE)
    return FAIL(error, "a constant is neither dense nor a resource");
  MlirType type = mlirAttributeGetType(attr);
  tensor->dtype = carrierDTypeOf(type);
  if (!tensor->dtype || !shapeOf(type, &tensor->shape) || tensorCount(tensor) < 0)
    return FAIL(error, "constants of type %s are not supported", typeText(type).text);
  if (storageOf(attr) == STORAGE_RESOURCE)
    return readResource(attr, tensor, error);
  if (tensorCount(tensor) == 0)
    return takeBuffer(tensor, error);
  tensor->splat = mlirDenseElementsAttrIsSplat(attr);
  tensor->data = (void *)mlirDenseElementsAttrGetRawData(attr);
  return tensor->dtype != DTYPE_I1 || unpackBits(tensor, error);
}

static MlirAttribute makeInlineBools(MlirType type, const Tensor *tensor, Error *error) {
  const uint8_t *bools = tensor->data;
  if (tensorIsUniform(tensor))
    return mlirDenseElementsAttrRawBufferGet(type, 1, &(uint8_t){bools[0] ? 0xFF : 0});
  int64_t count = tensorCount(tensor);
  size_t size = (size_t)divideUp(count, 8);
  uint8_t *bits = calloc(size + 1, 1);
  if (!bits) {
    outOfMemory(error);
    return NO_ATTR;
  }
  for (int64_t i = 0; i < count; ++i)
    bits[i / 8] |= (uint8_t)(bools[i] << (i % 8));
  MlirAttribute attr = mlirDenseElementsAttrRawBufferGet(type, size, bits);
  free(bits);
  return attr;
}

static MlirAttribute makeInline(MlirType type, const Tensor *tensor, Error *error) {
  if (tensor->dtype == DTYPE_I1)
    return makeInlineBools(type, tensor, error);
  size_t size = tensorCount(tensor) ? (size_t)tensorBytes(tensor) : 0;
  // MLIR copies the data, and aborts if it cannot: better to find out here.
  Buffer *room = size > GRAIN ? bufferAllocate(size, error) : NULL;
  if (size > GRAIN && !room)
    return NO_ATTR;
  bufferRelease(room);
  MlirAttribute attr = mlirDenseElementsAttrRawBufferGet(type, size, tensor->data);
  if (!attr.ptr)
    (void)FAIL_FATALLY(error, "cannot make a constant of type %s", typeText(type).text);
  return attr;
}

static void releaseOwner(void *owner, const void *data, size_t size, size_t alignment) {
  (void)data, (void)size, (void)alignment;
  bufferRelease(owner);
}

MlirAttribute makeConstantAttr(MlirType type, const Tensor *tensor, Storage storage,
                               const char *key, Error *error) {
  if (!mlirTypeIsAShaped(type)) {
    MlirAttribute dense = makeInline(typeWithShape(type, &(Shape){0}), tensor, error);
    return dense.ptr ? mlirDenseElementsAttrGetSplatValue(dense) : NO_ATTR;
  }
  if (storage == STORAGE_INLINE || tensorStoredCount(tensor) <= 1)
    return makeInline(type, tensor, error);
  // The alignment is printed, so it must not depend on where the data happens to lie.
  size_t size = (size_t)dtypeSize(tensor->dtype);
  return mlirUnmanagedDenseResourceElementsAttrGet(
      type, stringRef(key), tensor->data, (size_t)tensorBytes(tensor), size & (0 - size), false,
      releaseOwner, bufferRetain(tensor->owner));
}
