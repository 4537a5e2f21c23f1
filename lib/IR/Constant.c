// MLIR keeps a constant's elements in one of four forms, all laid out as a Tensor's are, i1 aside:
//
//   1.0 : f32                             a scalar, which is read and made as a splat of rank 0
//   dense<1.0> : tensor<2xf32>            a splat: one element, interned in the context
//   dense<[1.0, 2.0]> : tensor<2xf32>     inline: every element, interned in the context
//   dense_resource<w> : tensor<2xf32>     a resource: a named blob, which may be elided
//
// So reading just borrows the bytes. It copies them only for i1, which is a bit when it is inline
// and any byte in a blob, and for a blob that is not aligned.
#include "IR/Constant.h"

#include "Bridge/Bridge.h"
#include "Support/Checked.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

static bool isResource(MlirAttribute attr) { return storageOf(attr) == STORAGE_RESOURCE; }

static bool isScalar(MlirAttribute attr) {
  return mlirAttributeIsAFloat(attr) || mlirAttributeIsAInteger(attr);
}

static bool isSplat(MlirAttribute attr) {
  return mlirAttributeIsADenseElements(attr) && mlirDenseElementsAttrIsSplat(attr);
}

static bool hasElements(MlirAttribute attr) {
  return mlirAttributeIsADenseElements(attr) || isResource(attr);
}

static MlirType rankZeroTensorOf(MlirType scalar) { return typeWithShape(scalar, &(Shape){0}); }

bool isElided(MlirAttribute attr) { return isResource(attr) && bridgeBlobOf(attr).elided; }

const void *blobIdOf(MlirAttribute attr) {
  return storageOf(attr) == STORAGE_RESOURCE && !isElided(attr) ? bridgeBlobOf(attr).id : NULL;
}

int64_t constantBytes(MlirAttribute attr) {
  if (isScalar(attr))
    return dtypeSize(carrierDTypeOf(mlirAttributeGetType(attr)));
  if (!hasElements(attr))
    return 0;
  MlirType type = mlirAttributeGetType(attr);
  int64_t bytes = dtypeSize(carrierDTypeOf(mlirShapedTypeGetElementType(type)));
  if (isSplat(attr))
    return bytes;
  for (intptr_t axis = 0; axis < mlirShapedTypeGetRank(type); ++axis)
    if (!checkedMultiply(bytes, mlirShapedTypeGetDimSize(type, axis), &bytes))
      return INT64_MAX;
  return bytes;
}

bool checkBlob(MlirAttribute attr, Error *error) {
  if (!isResource(attr))
    return true;
  Blob blob = bridgeBlobOf(attr);
  if (blob.elided || (int64_t)blob.size >= constantBytes(attr))
    return true;
  return FAIL_FATALLY(error, "resource '%.*s' holds %zu bytes, but %s needs %" PRId64,
                      (int)blob.key.length, blob.key.data, blob.size,
                      typeText(mlirAttributeGetType(attr)).text, constantBytes(attr));
}

// Reading.

// Gives a tensor that has its type and shape a buffer, with undefined contents.
static bool giveBuffer(Tensor *tensor, Error *error) {
  Tensor like = *tensor;
  return tensorAllocate(tensor, like.dtype, &like.shape, like.splat, error);
}

// An inline i1 is a bit, lowest first; a splat of it is a whole byte.
static bool unpackBits(const uint8_t *bits, Tensor *tensor, Error *error) {
  if (!giveBuffer(tensor, error))
    return false;
  uint8_t *bools = tensor->data;
  int64_t count = tensorStoredCount(tensor);
  for (int64_t i = 0; i < count; ++i)
    bools[i] = (bits[i / CHAR_BIT] >> (i % CHAR_BIT)) & 1;
  return true;
}

static bool readInline(MlirAttribute attr, Tensor *tensor, Error *error) {
  if (tensorCount(tensor) == 0)
    return giveBuffer(tensor, error);
  tensor->splat = isSplat(attr);
  const void *data = mlirDenseElementsAttrGetRawData(attr);
  if (tensor->dtype == DTYPE_I1)
    return unpackBits(data, tensor, error);
  tensor->data = (void *)data;
  return true;
}

// Writers differ in the byte that they use for true.
static void normalizeBools(Tensor *tensor) {
  uint8_t *bools = tensor->data;
  int64_t count = tensorStoredCount(tensor);
  for (int64_t i = 0; i < count; ++i)
    bools[i] = bools[i] != 0;
}

static bool readResource(MlirAttribute attr, Tensor *tensor, Error *error) {
  Blob blob = bridgeBlobOf(attr);
  if (blob.elided)
    return FAIL(error, "a constant is elided, so its values are unknown");
  if (!checkBlob(attr, error))
    return false;
  // An empty blob may have no address, but a tensor always has one.
  if (!blob.data)
    return giveBuffer(tensor, error);
  bool isAligned = (uintptr_t)blob.data % (uintptr_t)dtypeSize(tensor->dtype) == 0;
  if (isAligned && tensor->dtype != DTYPE_I1) {
    tensor->data = (void *)blob.data;
    return true;
  }
  if (!giveBuffer(tensor, error))
    return false;
  memcpy(tensor->data, blob.data, (size_t)tensorBytes(tensor));
  if (tensor->dtype == DTYPE_I1)
    normalizeBools(tensor);
  return true;
}

// Sets the tensor's dtype and shape. False for a type that no tensor has.
static bool takeType(MlirType type, Tensor *tensor) {
  tensor->dtype = carrierDTypeOf(type);
  if (tensor->dtype == DTYPE_NONE)
    return false;
  if (!shapeOf(type, &tensor->shape))
    return false;
  return tensorCount(tensor) >= 0;
}

bool readConstantAttr(MlirAttribute attr, Tensor *tensor, Error *error) {
  *tensor = (Tensor){0};
  if (isScalar(attr))
    attr = mlirDenseElementsAttrSplatGet(rankZeroTensorOf(mlirAttributeGetType(attr)), attr);
  if (!hasElements(attr))
    return FAIL(error, "a constant is neither dense nor a resource");
  MlirType type = mlirAttributeGetType(attr);
  if (!takeType(type, tensor))
    return FAIL(error, "constants of type %s are not supported", typeText(type).text);
  if (isResource(attr))
    return readResource(attr, tensor, error);
  return readInline(attr, tensor, error);
}

// Making.

static MlirAttribute makeInlineBools(MlirType type, const Tensor *tensor, Error *error) {
  const uint8_t *bools = tensor->data;
  if (tensorIsUniform(tensor)) {
    uint8_t splat = bools[0] ? UINT8_MAX : 0;
    return mlirDenseElementsAttrRawBufferGet(type, sizeof splat, &splat);
  }
  int64_t count = tensorCount(tensor);
  size_t size = (size_t)divideUp(count, CHAR_BIT);
  // One byte more, since calloc may give null for none.
  uint8_t *bits = calloc(size + 1, 1);
  if (!bits) {
    outOfMemory(error);
    return NO_ATTR;
  }
  for (int64_t i = 0; i < count; ++i)
    bits[i / CHAR_BIT] |= (uint8_t)(bools[i] << (i % CHAR_BIT));
  MlirAttribute attr = mlirDenseElementsAttrRawBufferGet(type, size, bits);
  free(bits);
  return attr;
}

// MLIR copies inline data, and aborts if it cannot: better to find out first, if there is much.
static bool checkRoomForCopy(size_t size, Error *error) {
  enum { LARGEST_UNCHECKED = 1 << 20 };
  if (size <= LARGEST_UNCHECKED)
    return true;
  Buffer *room = bufferAllocate(size, error);
  if (!room)
    return false;
  bufferRelease(room);
  return true;
}

static MlirAttribute makeInline(MlirType type, const Tensor *tensor, Error *error) {
  if (tensor->dtype == DTYPE_I1)
    return makeInlineBools(type, tensor, error);
  // A splat stores an element even if it stands for none.
  size_t size = tensorCount(tensor) ? (size_t)tensorBytes(tensor) : 0;
  if (!checkRoomForCopy(size, error))
    return NO_ATTR;
  MlirAttribute attr = mlirDenseElementsAttrRawBufferGet(type, size, tensor->data);
  if (!attr.ptr)
    errorSetFatal(error, "cannot make a constant of type %s", typeText(type).text);
  return attr;
}

static MlirAttribute makeScalar(MlirType type, const Tensor *tensor, Error *error) {
  MlirAttribute splat = makeInline(rankZeroTensorOf(type), tensor, error);
  if (!splat.ptr)
    return NO_ATTR;
  return mlirDenseElementsAttrGetSplatValue(splat);
}

// MLIR calls this when it drops the blob.
static void releaseOwner(void *owner, const void *data, size_t size, size_t alignment) {
  (void)data;
  (void)size;
  (void)alignment;
  bufferRelease(owner);
}

static MlirAttribute makeResource(MlirType type, const Tensor *tensor, const char *key) {
  // The alignment is printed, so it must not depend on where the data happens to lie. It is the
  // greatest power of two that divides the element's size: 4 for f32, and 2 for i48.
  size_t alignment = (size_t)1 << __builtin_ctzll((uint64_t)dtypeSize(tensor->dtype));
  Buffer *owner = bufferRetain(tensor->owner);
  return mlirUnmanagedDenseResourceElementsAttrGet(type, stringRef(key), tensor->data,
                                                   (size_t)tensorBytes(tensor), alignment,
                                                   /*dataIsMutable=*/false, releaseOwner, owner);
}

MlirAttribute makeConstantAttr(MlirType type, const Tensor *tensor, Storage storage,
                               const char *key, Error *error) {
  if (!mlirTypeIsAShaped(type))
    return makeScalar(type, tensor, error);
  if (storage == STORAGE_INLINE || tensorStoredCount(tensor) <= 1)
    return makeInline(type, tensor, error);
  return makeResource(type, tensor, key);
}
