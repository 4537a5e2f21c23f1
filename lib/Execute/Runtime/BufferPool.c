// A model asks for a few sizes again and again, so only an equal size fits. The latest such buffer
// is the likeliest to be in the cache.
#include "Execute/Runtime/BufferPool.h"

#include <string.h>

// The heap is quick enough below the first. The second bounds what the pool keeps from the system.
enum { LEAST_BYTES = 16 << 10, MOST_BYTES = 64 << 20 };

static Buffer *removeAt(BufferPool *pool, size_t index) {
  Buffer *buffer = pool->buffers[index];
  --pool->count;
  pool->bytes -= buffer->size;
  memmove(&pool->buffers[index], &pool->buffers[index + 1],
          (pool->count - index) * sizeof(Buffer *));
  return buffer;
}

static void putFirst(BufferPool *pool, Buffer *buffer) {
  while (pool->count == POOLED_BUFFERS || pool->bytes + buffer->size > MOST_BYTES)
    bufferRelease(removeAt(pool, pool->count - 1));
  memmove(&pool->buffers[1], &pool->buffers[0], pool->count * sizeof(Buffer *));
  pool->buffers[0] = buffer;
  ++pool->count;
  pool->bytes += buffer->size;
}

// Null if there is none.
static Buffer *removeIdle(BufferPool *pool, size_t size) {
  for (size_t i = 0; i < pool->count; ++i)
    if (pool->buffers[i]->size == size && pool->buffers[i]->references == 1)
      return removeAt(pool, i);
  return NULL;
}

Buffer *bufferPoolTake(BufferPool *pool, size_t size, Error *error) {
  if (size < LEAST_BYTES || size > MOST_BYTES / 2)
    return bufferAllocate(size, error);
  Buffer *buffer = removeIdle(pool, size);
  if (!buffer)
    buffer = bufferAllocate(size, error);
  if (buffer)
    putFirst(pool, buffer);
  return bufferRetain(buffer);
}

void bufferPoolFree(BufferPool *pool) {
  while (pool->count)
    bufferRelease(removeAt(pool, pool->count - 1));
}
