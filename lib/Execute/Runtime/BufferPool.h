// Memory for kernels' results, used again once nobody else holds it. Fresh pages cost more than
// most ops do.
#ifndef PRECAST_EXECUTE_RUNTIME_BUFFERPOOL_H
#define PRECAST_EXECUTE_RUNTIME_BUFFERPOOL_H

#include "Support/Buffer.h"

enum { POOLED_BUFFERS = 64 };

// It starts zeroed, and holds a reference to each of the buffers that it gave last.
typedef struct BufferPool {
  Buffer *buffers[POOLED_BUFFERS]; // the latest first
  size_t count, bytes;
} BufferPool;

// As `bufferAllocate`.
Buffer *bufferPoolTake(BufferPool *pool, size_t size, Error *error);
void bufferPoolFree(BufferPool *pool);

#endif
