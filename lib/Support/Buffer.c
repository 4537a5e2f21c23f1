// A buffer's memory comes from one of three places: the heap if it is small, an anonymous mapping
// if it is large, or a mapped file. Page faults cost more than converting the data does, so the
// anonymous mappings ask for huge pages.
#include "Support/Buffer.h"

#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static size_t pageSize(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static Buffer *failToAllocate(size_t size, Error *error) {
  errorSetFatal(error, "out of memory for %zu bytes", size);
  return NULL;
}

// Makes the buffer that owns a mapping, which is null if it could not be made.
static Buffer *adopt(void *data, size_t size, BufferHome home, Error *error) {
  if (!data)
    return failToAllocate(size, error);
  Buffer *buffer = malloc(sizeof *buffer);
  if (!buffer) {
    munmap(data, size);
    return failToAllocate(size, error);
  }
  *buffer = (Buffer){.data = data, .size = size, .home = home, .references = 1};
  return buffer;
}

// A value that grows a little with each fold would never fit the hole that the last one left, and
// the heap would grow with the square of their number. So there are only eight sizes to an octave.
static size_t sizeClassOf(size_t size) {
  enum { LARGEST_EXACT = 4 << 10, OCTAVE_BITS = 3 };
  if (size <= LARGEST_EXACT)
    return size;
  int highestBit = 63 - __builtin_clzll(size);
  return roundUp(size, (size_t)1 << (highestBit - OCTAVE_BITS));
}

// The data follows its Buffer, in one block.
static Buffer *allocateOnHeap(size_t size, Error *error) {
  Buffer *buffer = malloc(sizeof *buffer + BUFFER_ALIGNMENT + sizeClassOf(size));
  if (!buffer)
    return failToAllocate(size, error);
  char *end = (char *)(buffer + 1);
  char *data = end + (roundUp((uintptr_t)end, BUFFER_ALIGNMENT) - (uintptr_t)end);
  *buffer = (Buffer){.data = data, .size = size, .home = HOME_HEAP, .references = 1};
  return buffer;
}

// A huge page must be aligned, so this maps one too many and trims both ends.
static void *mapHugePages(size_t bytes) {
  size_t size = roundUp(bytes, pageSize());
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
  if (size < HUGE_PAGE)
    return allocateOnHeap(size, error);
  return adopt(mapHugePages(size), size, HOME_PAGES, error);
}

static void *mapPlainPages(size_t size, int protection) {
  void *data = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return data == MAP_FAILED ? NULL : data;
}

// The kernel joins neighbours into one mapping, so there may be any number of these.
Buffer *bufferReserve(size_t size, Error *error) {
  return adopt(mapPlainPages(size, PROT_NONE), size, HOME_NOWHERE, error);
}

Buffer *bufferAllocateSparse(size_t size, Error *error) {
  void *data = mapPlainPages(size, PROT_READ | PROT_WRITE);
  if (data)
    madvise(data, size, MADV_NOHUGEPAGE);
  return adopt(data, size, HOME_PAGES, error);
}

// With an old size of zero, the file's own mapping stays.
bool bufferMirror(Buffer *buffer, const Buffer *file, Error *error) {
  assert(buffer->home == HOME_PAGES && file->home == HOME_FILE && buffer->size == file->size);
  if (mremap(file->data, 0, file->size, MREMAP_MAYMOVE | MREMAP_FIXED, buffer->data) == MAP_FAILED)
    return FAIL(error, "cannot map the input: %s", strerror(errno));
  buffer->home = HOME_FILE;
  return true;
}

bool bufferCommit(Buffer *buffer, Error *error) {
  assert(buffer->home == HOME_NOWHERE);
  if (mprotect(buffer->data, buffer->size, PROT_READ | PROT_WRITE) != 0)
    return failToAllocate(buffer->size, error) != NULL;
  if (buffer->size >= HUGE_PAGE)
    madvise(buffer->data, buffer->size, MADV_HUGEPAGE);
  buffer->home = HOME_PAGES;
  return true;
}

bool bufferMoveToFile(Buffer *buffer, int descriptor, Error *error) {
  assert(buffer->home == HOME_PAGES);
  if (mmap(buffer->data, buffer->size, PROT_READ, MAP_SHARED | MAP_FIXED, descriptor, 0) ==
      MAP_FAILED)
    return FAIL(error, "%s", strerror(errno));
  buffer->home = HOME_FILE;
  return true;
}

Buffer *bufferMap(int descriptor, size_t size, Error *error) {
  void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, descriptor, 0);
  if (data == MAP_FAILED) {
    errorSet(error, "%s", strerror(errno));
    return NULL;
  }
  return adopt(data, size, HOME_FILE, error);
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
  if (buffer->home != HOME_HEAP)
    munmap(buffer->data, buffer->size);
  free(buffer);
}
