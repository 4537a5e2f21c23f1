#include "Analysis/Bounds/ChannelStore.h"

enum { BLOCK_BYTES = 4 << 20 };

Channel *channelStoreTake(ChannelStore *store, int64_t count) {
  if ((uint64_t)count > SIZE_MAX / 2 / sizeof(Channel))
    return NULL;
  size_t bytes = (size_t)count * sizeof(Channel);
  Buffer *block = store->blocks.count ? store->blocks.items[store->blocks.count - 1] : NULL;
  if (!block || bytes > block->size - store->used) {
    Error ignored;
    block = bufferAllocateSparse(bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES, &ignored);
    if (!block || !VECTOR_PUSH(&store->blocks, block)) {
      bufferRelease(block);
      return NULL;
    }
    store->used = 0;
  }
  Channel *channels = (Channel *)((char *)block->data + store->used);
  store->used += bytes;
  return channels;
}

// The last block still has room.
bool channelStoreSeal(ChannelStore *store, Spill *spill, Error *error) {
  while (store->sealed + 1 < store->blocks.count)
    if (!spillHold(spill, &store->blocks.items[store->sealed++], error))
      return false;
  return true;
}

void channelStoreRelease(ChannelStore *store) {
  FOR_EACH (Buffer *, block, &store->blocks)
    bufferRelease(*block);
  VECTOR_FREE(&store->blocks);
  *store = (ChannelStore){0};
}
