// Reading borrows the file's bytes where they already have a tensor's form, and otherwise copies
// them. Writing sends a tensor's bytes straight to the stream; only a splat and i4 go through a
// small buffer, so no constant is ever held twice.
#include "Formats/Tosa/TosaData.h"

#include "Support/Checked.h"
#include "Support/Eviction.h"

#include <assert.h>
#include <inttypes.h>
#include <limits.h>

enum { NIBBLE_BITS = 4, NIBBLE_MASK = 0x0F, CHUNK_ELEMENTS = 4096, WIDEST_ELEMENT = 8 };
static_assert(CHUNK_ELEMENTS % 2 == 0, "a chunk of i4 ends at a whole byte");

int64_t tosaPackedSize(const Tensor *tensor) {
  int64_t count = tensorCount(tensor);
  if (count < 0)
    return -1;
  if (tensor->dtype == DTYPE_I4)
    return divideUp(count, 2);
  int64_t size;
  if (!checkedMultiply(count, dtypeSize(tensor->dtype), &size))
    return -1;
  return size;
}

static bool isUsableInPlace(ByteSpan bytes, DType dtype) {
  size_t alignment = dtype == DTYPE_I48 ? sizeof(int64_t) : (size_t)dtypeSize(dtype);
  return dtypeBits(dtype) >= CHAR_BIT && bytes.size && (uintptr_t)bytes.data % alignment == 0;
}

static void copyElements(const uint8_t *source, Tensor *tensor) {
  uint8_t *result = tensor->data;
  int64_t count = tensorCount(tensor);
  switch (tensor->dtype) {
  case DTYPE_I1:
    for (int64_t i = 0; i < count; ++i)
      result[i] = source[i] ? 1 : 0;
    break;
  case DTYPE_I4:
    for (int64_t i = 0; i < count; ++i)
      result[i] = i % 2 == 0 ? source[i / 2] & NIBBLE_MASK : source[i / 2] >> NIBBLE_BITS;
    break;
  default:
    if (count)
      memcpy(result, source, (size_t)tensorBytes(tensor));
  }
}

bool tosaUnpack(Buffer *file, ByteSpan bytes, Tensor *tensor, Error *error) {
  assert(!tensor->data && !tensor->splat);
  DType dtype = tensor->dtype;
  Shape shape = tensor->shape;
  int64_t size = tosaPackedSize(tensor);
  if (size < 0)
    return FAIL(error, "the shape %s is dynamic, or its size overflows", shapeText(&shape).text);
  if ((uint64_t)size > bytes.size)
    return FAIL(error, "%s of shape %s takes %" PRId64 " bytes, but the data has %zu",
                dtypeName(dtype), shapeText(&shape).text, size, bytes.size);
  if (isUsableInPlace(bytes, dtype)) {
    tensor->data = (void *)bytes.data;
    tensor->owner = bufferRetain(file);
    return true;
  }
  if (!tensorAllocate(tensor, dtype, &shape, false, error))
    return false;
  copyElements((const uint8_t *)bytes.data, tensor);
  return true;
}

// Both pack `count` elements from `start` on, and return the number of bytes.

static size_t packNibbles(const Tensor *tensor, int64_t start, size_t count, uint8_t *chunk) {
  for (size_t i = 0; i < count; ++i) {
    const uint8_t *element = tensorAt(tensor, start + (int64_t)i);
    uint8_t nibble = *element & NIBBLE_MASK;
    if (i % 2 == 0)
      chunk[i / 2] = nibble;
    else
      chunk[i / 2] |= nibble << NIBBLE_BITS;
  }
  return (count + 1) / 2;
}

static size_t packChunk(const Tensor *tensor, int64_t start, size_t count, uint8_t *chunk) {
  if (tensor->dtype == DTYPE_I4)
    return packNibbles(tensor, start, count, chunk);
  size_t size = (size_t)dtypeSize(tensor->dtype);
  for (size_t i = 0; i < count; ++i)
    memcpy(chunk + i * size, tensorAt(tensor, start + (int64_t)i), size);
  return count * size;
}

void tosaPack(FILE *stream, const Tensor *tensor) {
  enum { SMALLEST_EVICTION = 16 << 20 };
  int64_t count = tensorCount(tensor);
  if (count && !tensor->splat && tensor->dtype != DTYPE_I4) {
    fwrite(tensor->data, 1, (size_t)tensorBytes(tensor), stream);
    Range written = {.start = tensor->data, .size = (size_t)tensorBytes(tensor)};
    if (written.size >= SMALLEST_EVICTION)
      evictRanges(&written, 1);
    return;
  }
  uint8_t chunk[CHUNK_ELEMENTS * WIDEST_ELEMENT];
  size_t size = 0;
  for (int64_t start = 0; start < count && !ferror(stream); start += CHUNK_ELEMENTS) {
    int64_t length = minInt(CHUNK_ELEMENTS, count - start);
    bool sameAsLastChunk = tensor->splat && start > 0 && length == CHUNK_ELEMENTS;
    if (!sameAsLastChunk)
      size = packChunk(tensor, start, (size_t)length, chunk);
    fwrite(chunk, 1, size, stream);
  }
}
