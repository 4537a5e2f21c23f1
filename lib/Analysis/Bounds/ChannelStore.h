// The memory of the bounds' channels. A deep, wide model has hundreds of megabytes of them, so
// those that are finished go the way of new weights, into temporary files.
#ifndef PRECAST_ANALYSIS_BOUNDS_CHANNELSTORE_H
#define PRECAST_ANALYSIS_BOUNDS_CHANNELSTORE_H

#include "Analysis/Bounds/Bound.h"
#include "Support/Buffer.h"
#include "Support/Spill.h"

// It starts zeroed.
typedef struct ChannelStore {
  VECTOR(Buffer *) blocks;
  size_t used;   // bytes of the last block
  size_t sealed; // blocks that have been handed to the spill
} ChannelStore;

// Zeros, or null if memory ran out.
Channel *channelStoreTake(ChannelStore *store, int64_t count);
// No channel that has been taken may be written after this. All keep their addresses.
bool channelStoreSeal(ChannelStore *store, Spill *spill, Error *error);
void channelStoreRelease(ChannelStore *store);

#endif
