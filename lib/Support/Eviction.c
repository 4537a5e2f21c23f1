// A shared mapping's pages belong to its file, and come back when they are touched. A private one
// may hold a host's edits, which dropping would undo, so it is left to the kernel.
#include "Support/Eviction.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
  // Each eviction costs a reading of /proc/self/maps.
  WINDOW_BYTES = 32 << 20,
  SMALLEST_READ = 32 << 10,
  // A fault maps its neighbours too, up to a huge page.
  MAPPED_AT_ONCE = 2 << 20,
};

static void evictWithin(uintptr_t low, uintptr_t high, Range range) {
  uintptr_t start = (uintptr_t)range.start;
  uintptr_t end = start + range.size;
  if (start < low || end > high)
    return;
  uintptr_t first = start - start % MAPPED_AT_ONCE;
  uintptr_t last = end + (MAPPED_AT_ONCE - end % MAPPED_AT_ONCE) % MAPPED_AT_ONCE;
  first = first < low ? low : first;
  last = last > high ? high : last;
  madvise((char *)range.start - (start - first), last - first, MADV_DONTNEED);
}

// A line of /proc/self/maps reads "low-high permissions offset device inode path".
void evictRanges(const Range *ranges, size_t count) {
  static const char READ_ONLY_AND_SHARED[] = " r--s";
  FILE *maps = count ? fopen("/proc/self/maps", "re") : NULL;
  if (!maps)
    return;
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, maps) > 0) {
    char *rest;
    uintptr_t low = strtoull(line, &rest, 16);
    uintptr_t high = strtoull(rest + 1, &rest, 16);
    if (strncmp(rest, READ_ONLY_AND_SHARED, strlen(READ_ONLY_AND_SHARED)) == 0)
      for (size_t i = 0; i < count; ++i)
        evictWithin(low, high, ranges[i]);
  }
  free(line);
  fclose(maps);
}

static void emptyWindow(ReadWindow *window) {
  evictRanges(window->ranges.items, window->ranges.count);
  window->ranges.count = 0;
  window->bytes = 0;
}

// If the list cannot grow, the pages just stay.
bool windowNoteRead(ReadWindow *window, const void *data, size_t size) {
  if (size < SMALLEST_READ)
    return false;
  FOR_EACH (Range, range, &window->ranges)
    if (range->start == data && range->size >= size)
      return false;
  if (window->bytes + size > WINDOW_BYTES)
    emptyWindow(window);
  if (VECTOR_PUSH(&window->ranges, (Range){.start = data, .size = size}))
    window->bytes += size;
  return true;
}

void windowClose(ReadWindow *window) {
  emptyWindow(window);
  VECTOR_FREE(&window->ranges);
}
