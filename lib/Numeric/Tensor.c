#include "Numeric/Tensor.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <string.h>

bool tensorAllocate(Tensor *tensor, DType dtype, const Shape *shape, bool splat, Error *error) {
  int64_t count = shapeCount(shape);
  int64_t bytes;
  if (count < 0 || !checkedMultiply(splat ? 1 : count, dtypeSize(dtype), &bytes))
    return FAIL(error, "the shape %s is dynamic or too large", shapeText(shape).text);
  Buffer *buffer = bufferAllocate((size_t)bytes, error);
  if (!buffer)
    return false;
  *tensor = (Tensor){dtype, *shape, splat, buffer->data, buffer};
  return true;
}

bool tensorSplat(Tensor *tensor, DType dtype, const Shape *shape, double value, Error *error) {
  if (!tensorAllocate(tensor, dtype, shape, true, error))
    return false;
  if (dtypeIsFloat(dtype))
    storeReals(dtype, tensor->data, &value, 1);
  else
    storeIntegers(dtype, tensor->data, &(int64_t){(int64_t)value}, 1);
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
  double value;
  loadReals(tensor->dtype, tensorAt(tensor, index), &value, 1);
  return value;
}

int64_t tensorGetInteger(const Tensor *tensor, int64_t index) {
  int64_t value;
  loadIntegers(tensor->dtype, tensorAt(tensor, index), &value, 1);
  return value;
}

bool tensorIsUniform(const Tensor *tensor) {
  size_t size = (size_t)dtypeSize(tensor->dtype);
  const char *data = tensor->data;
  return tensorCount(tensor) > 0 &&
         memcmp(data, data + size, (size_t)tensorBytes(tensor) - size) == 0;
}

bool tensorIsAll(const Tensor *tensor, double value) {
  for (int64_t i = 0, count = tensorStoredCount(tensor); i < count; ++i)
    if (tensorGetReal(tensor, i) != value)
      return false;
  return true;
}
