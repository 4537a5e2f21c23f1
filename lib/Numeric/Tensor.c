// A Tensor is a view that is passed by value. Its data belongs to a counted Buffer, which several
// tensors may share, or to someone else, such as an attribute.
#include "Numeric/Tensor.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <assert.h>
#include <math.h>
#include <string.h>

// Negative if the shape is dynamic or too large.
static int64_t bytesToStore(DType dtype, const Shape *shape, bool splat) {
  int64_t count = shapeCount(shape);
  if (count < 0)
    return -1;
  int64_t bytes;
  if (!checkedMultiply(splat ? 1 : count, dtypeSize(dtype), &bytes))
    return -1;
  return bytes;
}

bool tensorAllocate(Tensor *tensor, DType dtype, const Shape *shape, bool splat, Error *error) {
  int64_t bytes = bytesToStore(dtype, shape, splat);
  if (bytes < 0)
    return FAIL(error, "the shape %s is dynamic or too large", shapeText(shape).text);
  Buffer *buffer = bufferAllocate((size_t)bytes, error);
  if (!buffer)
    return false;
  *tensor = (Tensor){
      .dtype = dtype, .shape = *shape, .splat = splat, .data = buffer->data, .owner = buffer};
  return true;
}

bool tensorSplat(Tensor *tensor, DType dtype, const Shape *shape, double value, Error *error) {
  if (!tensorAllocate(tensor, dtype, shape, /*splat=*/true, error))
    return false;
  if (dtypeIsFloat(dtype)) {
    storeReals(dtype, tensor->data, &value, 1);
  } else {
    int64_t integer = (int64_t)value;
    storeIntegers(dtype, tensor->data, &integer, 1);
  }
  return true;
}

Tensor tensorShare(const Tensor *tensor) {
  bufferRetain(tensor->owner);
  return *tensor;
}

Tensor tensorReshape(const Tensor *tensor, const Shape *shape) {
  Tensor result = tensorShare(tensor);
  result.shape = *shape;
  return result;
}

void tensorRelease(Tensor *tensor) {
  bufferRelease(tensor->owner);
  *tensor = (Tensor){0};
}

double tensorGetReal(const Tensor *tensor, int64_t index) {
  assert(index >= 0 && (tensor->splat || index < tensorCount(tensor)));
  double value;
  loadReals(tensor->dtype, tensorAt(tensor, index), &value, 1);
  return value;
}

int64_t tensorGetInteger(const Tensor *tensor, int64_t index) {
  assert(index >= 0 && (tensor->splat || index < tensorCount(tensor)));
  int64_t value;
  loadIntegers(tensor->dtype, tensorAt(tensor, index), &value, 1);
  return value;
}

bool tensorAsList(const Tensor *tensor, Shape *list) {
  *list = (Shape){0};
  if (dtypeIsFloat(tensor->dtype) || tensorCount(tensor) > MAX_RANK)
    return false;
  list->rank = (int)tensorCount(tensor);
  for (int i = 0; i < list->rank; ++i)
    list->dims[i] = tensorGetInteger(tensor, i);
  return true;
}

bool tensorIsUniform(const Tensor *tensor) {
  if (tensorCount(tensor) <= 0)
    return false;
  // Compares each element with the next.
  size_t size = (size_t)dtypeSize(tensor->dtype);
  const char *data = tensor->data;
  return memcmp(data, data + size, (size_t)tensorBytes(tensor) - size) == 0;
}

bool tensorIsAll(const Tensor *tensor, double value) {
  int64_t count = tensorStoredCount(tensor);
  for (int64_t i = 0; i < count; ++i)
    if (tensorGetReal(tensor, i) != value)
      return false;
  return true;
}

bool tensorHoldsPowersOfTwo(const Tensor *tensor) {
  int exponent;
  for (int64_t i = 0, count = tensorStoredCount(tensor); i < count; ++i)
    if (fabs(frexp(tensorGetReal(tensor, i), &exponent)) != 0.5)
      return false;
  return true;
}
