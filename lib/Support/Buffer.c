// A buffer's memory comes from one of three places: the heap if it is small, an anonymous mapping
// if it is large, or a mapped file. Page faults cost more than converting the data does, so the
// anonymous mappings ask for huge pages.
#include "Support/Buffer.h"

#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  HUGE_PAGE = 2 << 20,
  // A smaller range is not worth a search of /proc/self/maps.
  SMALLEST_EVICTION = 16 << 20,
};

static size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static size_t pageSize(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static void freeData(void *data, size_t mappedSize) {
  if (mappedSize)
    munmap(data, mappedSize);
  else
    free(data);
}

static Buffer *failToAllocate(size_t size, Error *error) {
  errorSetFatal(error, "out of memory for %zu bytes", size);
  return NULL;
}

// Makes the buffer that owns `data`, which is null if it could not be allocated.
static Buffer *adopt(void *data, size_t size, size_t mappedSize, Error *error) {
  if (!data)
    return failToAllocate(size, error);
  Buffer *buffer = malloc(sizeof *buffer);
  if (!buffer) {
    freeData(data, mappedSize);
    return failToAllocate(size, error);
  }
  *buffer = (Buffer){.data = data, .size = size, .mappedSize = mappedSize, .references = 1};
  return buffer;
}

// A huge page must be aligned, so this maps one too many and trims both ends.
static void *mapHugePages(size_t size) {
  char *start =
      mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return NULL;
  size_t head = roundUp((uintptr_t)start, HUGE_PAGE) - (uintptr_t)start;
  if (head)
    munmap(start, head);
  munmap(start + head + size, HUGE_PAGE - head);
#ifdef MADV_HUGEPAGE
  madvise(start + head, size, MADV_HUGEPAGE);
#endif
  return start + head;
}

Buffer *bufferAllocate(size_t size, Error *error) {
  // No such allocation can succeed, and rounding its size up might overflow.
  if (size > SIZE_MAX / 2)
    return failToAllocate(size, error);
  if (size < HUGE_PAGE) {
    // The extra byte gives an empty buffer an address too.
    void *data = aligned_alloc(BUFFER_ALIGNMENT, roundUp(size + 1, BUFFER_ALIGNMENT));
    return adopt(data, size, /*mappedSize=*/0, error);
  }
  size_t mappedSize = roundUp(size, pageSize());
  void *data = mapHugePages(mappedSize);
  return adopt(data, size, mappedSize, error);
}

Buffer *bufferMap(int descriptor, size_t size, Error *error) {
  void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, descriptor, 0);
  if (data == MAP_FAILED) {
    errorSet(error, "%s", strerror(errno));
    return NULL;
  }
  return adopt(data, size, /*mappedSize=*/size, error);
}

Buffer *bufferRetain(Buffer *buffer) {
  if (buffer)
    atomic_fetch_add(&buffer->references, 1);
  return buffer;
}

void bufferRelease(Buffer *buffer) {
  if (!buffer)
    return;
  size_t referencesBefore = atomic_fetch_sub(&buffer->references, 1);
  assert(referencesBefore > 0);
  if (referencesBefore > 1)
    return;
  freeData(buffer->data, buffer->mappedSize);
  free(buffer);
}

// A line of /proc/self/maps reads "low-high permissions offset device inode path".
static bool lineIsSharedMapping(const char *line, uintptr_t start, uintptr_t end) {
  static const char READ_ONLY_AND_SHARED[] = " r--s";
  char *rest;
  uintptr_t low = strtoull(line, &rest, 16);
  uintptr_t high = strtoull(rest + 1, &rest, 16);
  return start >= low && end <= high &&
         strncmp(rest, READ_ONLY_AND_SHARED, strlen(READ_ONLY_AND_SHARED)) == 0;
}

static bool isSharedMapping(uintptr_t start, uintptr_t end) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps)
    return false;
  bool found = false;
  char *line = NULL;
  size_t capacity = 0;
  while (!found && getline(&line, &capacity, maps) > 0)
    found = lineIsSharedMapping(line, start, end);
  free(line);
  fclose(maps);
  return found;
}

// A shared mapping's pages belong to its file, and come back when they are touched. A private one
// may hold a host's edits, which dropping would undo, so it is only marked as the first to page
// out.
void memoryEvictMapped(const void *data, size_t size) {
  if (size < SMALLEST_EVICTION)
    return;
  uintptr_t start = (uintptr_t)data;
  size_t page = pageSize();
  size_t head = roundUp(start, page) - start;
  size_t wholePages = (size - head) / page;
  madvise((char *)data + head, wholePages * page,
          isSharedMapping(start, start + size) ? MADV_DONTNEED : MADV_COLD);
}
