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
  SMALLEST_READ = 4 << 10,
  RANGES_RECALLED = 16,
  // A fault maps its neighbours too, up to a huge page.
  MAPPED_AT_ONCE = 2 << 20,
};

// Neighbours mostly share their huge pages, which are then given back once.
static void evictWithin(uintptr_t low, uintptr_t high, const Range *ranges, size_t count) {
  uintptr_t doneFrom = 0;
  uintptr_t doneTo = 0;
  for (const Range *range = ranges; range < ranges + count; ++range) {
    uintptr_t start = (uintptr_t)range->start;
    uintptr_t end = start + range->size;
    if (start < low || end > high || (start >= doneFrom && end <= doneTo))
      continue;
    doneFrom = start - start % MAPPED_AT_ONCE;
    doneFrom = doneFrom < low ? low : doneFrom;
    doneTo = end + (MAPPED_AT_ONCE - end % MAPPED_AT_ONCE) % MAPPED_AT_ONCE;
    doneTo = doneTo > high ? high : doneTo;
    madvise((char *)range->start - (start - doneFrom), doneTo - doneFrom, MADV_DONTNEED);
  }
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
      evictWithin(low, high, ranges, count);
  }
  free(line);
  fclose(maps);
}

static void emptyWindow(ReadWindow *window) {
  evictRanges(window->ranges.items, window->ranges.count);
  window->ranges.count = 0;
  window->bytes = 0;
}

// A small range that lies apart from the last may still bring in a huge page.
static size_t costOf(const ReadWindow *window, Range range) {
  const Range *last = window->ranges.count ? &window->ranges.items[window->ranges.count - 1] : NULL;
  uintptr_t page = (uintptr_t)range.start / MAPPED_AT_ONCE;
  bool isNearLast = last && page == (uintptr_t)(last->start + last->size) / MAPPED_AT_ONCE;
  return range.size < MAPPED_AT_ONCE / 2 && !isNearLast ? MAPPED_AT_ONCE / 2 : range.size;
}

// If the list cannot grow, the pages just stay.
static void note(ReadWindow *window, Range range) {
  size_t cost = costOf(window, range);
  if (window->bytes + cost > WINDOW_BYTES)
    emptyWindow(window);
  if (VECTOR_PUSH(&window->ranges, range))
    window->bytes += cost;
}

bool windowNoteRead(ReadWindow *window, const void *data, size_t size) {
  if (size < SMALLEST_READ)
    return false;
  size_t count = window->ranges.count;
  for (size_t i = count > RANGES_RECALLED ? count - RANGES_RECALLED : 0; i < count; ++i)
    if (window->ranges.items[i].start == data && window->ranges.items[i].size >= size)
      return false;
  note(window, (Range){.start = data, .size = size});
  return true;
}

void windowNoteTouch(ReadWindow *window, const void *data) {
  note(window, (Range){.start = data, .size = 1});
}

void windowClose(ReadWindow *window) {
  emptyWindow(window);
  VECTOR_FREE(&window->ranges);
}
