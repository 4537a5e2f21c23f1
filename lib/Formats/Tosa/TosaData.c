#include "Formats/Tosa/TosaData.h"

#include "Support/Checked.h"

#include <inttypes.h>

enum { NIBBLE = 0x0F, CHUNK_ELEMENTS = 4096, WIDEST_ELEMENT = 8 };

int64_t tosaPackedSize(const Tensor *tensor) {
  int64_t count = tensorCount(tensor);
  int64_t size;
  if (count < 0 || !checkedMultiply(count, dtypeSize(tensor->dtype), &size))
    return -1;
  return tensor->dtype == DTYPE_I4 ? divideUp(count, 2) : size;
}

static bool isUsableInPlace(Span bytes, DType dtype) {
  int64_t alignment = dtypeSize(dtype) == 6 ? WIDEST_ELEMENT : dtypeSize(dtype);
  return dtypeBits(dtype) >= 8 && bytes.size && (uintptr_t)bytes.data % (size_t)alignment == 0;
}

bool tosaUnpack(Buffer *file, Span bytes, Tensor *tensor, Error *error) {
  DType dtype = tensor->dtype;
  Shape shape = tensor->shape;
  int64_t size = tosaPackedSize(tensor);
  if (size < 0)
    return FAIL(error, "the shape %s is dynamic, or its size overflows", shapeText(&shape).text);
  if ((uint64_t)size > bytes.size)
    return FAIL(error, "%s of shape %s takes %" PRId64 " bytes, but the data has %zu",
                dtypeName(dtype), shapeText(&shape).text, size, bytes.size);
  if (isUsableInPlace(bytes, dtype)) {
    *tensor = (Tensor){dtype, shape, false, (void *)bytes.data, bufferRetain(file)};
    return true;
  }
  if (!tensorAllocate(tensor, dtype, &shape, false, error))
    return false;
  const uint8_t *source = (const uint8_t *)bytes.data;
  uint8_t *result = tensor->data;
  if (dtypeBits(dtype) < 8)
    for (int64_t i = 0, count = tensorCount(tensor); i < count; ++i)
      result[i] = dtype == DTYPE_I1 ? source[i] != 0 : source[i / 2] >> (i % 2 * 4) & NIBBLE;
  else if (size)
    memcpy(result, source, (size_t)size);
  return true;
}

// Returns the number of bytes.
static size_t packChunk(const Tensor *tensor, int64_t start, size_t count, uint8_t *chunk) {
  size_t size = (size_t)dtypeSize(tensor->dtype);
  for (size_t i = 0; i < count; ++i) {
    const uint8_t *element = tensorAt(tensor, start + (int64_t)i);
    if (tensor->dtype != DTYPE_I4)
      memcpy(chunk + i * size, element, size);
    else
      chunk[i / 2] = i % 2 ? chunk[i / 2] | (*element & NIBBLE) << 4 : *element & NIBBLE;
  }
  return tensor->dtype == DTYPE_I4 ? (count + 1) / 2 : count * size;
}

void tosaPack(FILE *stream, const Tensor *tensor) {
  int64_t count = tensorCount(tensor);
  if (count && !tensor->splat && tensor->dtype != DTYPE_I4) {
    fwrite(tensor->data, 1, (size_t)tensorBytes(tensor), stream);
    memoryEvictMapped(tensor->data, (size_t)tensorBytes(tensor));
    return;
  }
  uint8_t chunk[CHUNK_ELEMENTS * WIDEST_ELEMENT];
  size_t size = 0;
  for (int64_t start = 0; start < count && !ferror(stream); start += CHUNK_ELEMENTS) {
    int64_t length = minInt(CHUNK_ELEMENTS, count - start);
    // A splat's full chunks are all the same.
    if (!tensor->splat || !start || length < CHUNK_ELEMENTS)
      size = packChunk(tensor, start, (size_t)length, chunk);
    fwrite(chunk, 1, size, stream);
  }
}
