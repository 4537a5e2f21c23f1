// Gives back the pages of mapped files, so that a model need not stay in memory once it is read.
#ifndef PRECAST_SUPPORT_EVICTION_H
#define PRECAST_SUPPORT_EVICTION_H

#include "Support/Vector.h"

typedef struct Range {
  const char *start;
  size_t size;
} Range;

// The ranges that were read last. It starts zeroed.
typedef struct ReadWindow {
  VECTOR(Range) ranges;
  size_t bytes;
} ReadWindow;

// Any memory may be given: its contents always stay, even while another thread reads it.
void evictRanges(const Range *ranges, size_t count);

// Call this before reading the range. Once the window is full, it evicts the earlier ones. False
// if the range is too small to count, or was noted just now.
bool windowNoteRead(ReadWindow *window, const void *data, size_t size);
// The same after reading a few bytes.
void windowNoteTouch(ReadWindow *window, const void *data);
// Evicts what is left, and leaves an empty window.
void windowClose(ReadWindow *window);

#endif
