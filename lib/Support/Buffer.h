// Reference-counted memory for tensor data.
#ifndef PRECAST_SUPPORT_BUFFER_H
#define PRECAST_SUPPORT_BUFFER_H

#include "Support/Error.h"

#include <stdatomic.h>
#include <stddef.h>

enum { BUFFER_ALIGNMENT = 64 };

typedef struct Buffer {
  void *data; // aligned to BUFFER_ALIGNMENT, and never null
  size_t size;
  size_t mappedSize; // 0 for heap memory
  atomic_size_t references;
} Buffer;

// The contents are undefined. Null on failure.
Buffer *bufferAllocate(size_t size, Error *error);
// Maps an open file that is not empty, read-only. Null on failure.
Buffer *bufferMap(int descriptor, size_t size, Error *error);
// Both accept null.
Buffer *bufferRetain(Buffer *buffer);
void bufferRelease(Buffer *buffer);

// Gives back the pages of a large range that will not be read soon, as far as that keeps its
// contents.
void memoryEvictMapped(const void *data, size_t size);

#endif
