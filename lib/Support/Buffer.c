#include "Support/Buffer.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, SMALLEST_EVICTION = 16 << 20 };

static size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static Buffer *wrap(void *data, size_t size, size_t mappedSize, Error *error) {
  Buffer *buffer = data ? malloc(sizeof *buffer) : NULL;
  if (buffer) {
    *buffer = (Buffer){.data = data, .size = size, .mappedSize = mappedSize, .references = 1};
    return buffer;
  }
  if (data && mappedSize)
    munmap(data, mappedSize);
  else
    free(data);
  (void)FAIL_FATALLY(error, "out of memory for %zu bytes", size);
  return NULL;
}

// Page faults cost more than converting the data does, so large buffers ask for huge pages.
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
  if (size > SIZE_MAX / 2)
    return wrap(NULL, size, 0, error);
  if (size < HUGE_PAGE)
    return wrap(aligned_alloc(BUFFER_ALIGNMENT, roundUp(size + 1, BUFFER_ALIGNMENT)), size, 0,
                error);
  size_t mappedSize = roundUp(size, (size_t)sysconf(_SC_PAGESIZE));
  return wrap(mapHugePages(mappedSize), size, mappedSize, error);
}

Buffer *bufferMap(int descriptor, size_t size, Error *error) {
  if (!size)
    return bufferAllocate(0, error);
  void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data != MAP_FAILED)
    return wrap(data, size, size, error);
  errorSet(error, "%s", strerror(errno));
  return NULL;
}

Buffer *bufferRetain(Buffer *buffer) {
  if (buffer)
    atomic_fetch_add(&buffer->references, 1);
  return buffer;
}

void bufferRelease(Buffer *buffer) {
  if (!buffer || atomic_fetch_sub(&buffer->references, 1) != 1)
    return;
  if (buffer->mappedSize)
    munmap(buffer->data, buffer->mappedSize);
  else
    free(buffer->data);
  free(buffer);
}

// Lines of /proc/self/maps read "start-end permissions offset device inode path".
static bool isReadOnlyFileMapping(uintptr_t start, uintptr_t end) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps)
    return false;
  bool found = false;
  char *line = NULL;
  size_t capacity = 0;
  while (!found && getline(&line, &capacity, maps) > 0) {
    char *rest;
    uintptr_t low = strtoull(line, &rest, 16);
    uintptr_t high = strtoull(rest + 1, &rest, 16);
    found = low <= start && end <= high && strncmp(rest, " r--", 4) == 0 && strchr(rest, '/');
  }
  free(line);
  fclose(maps);
  return found;
}

void memoryEvictMapped(const void *data, size_t size) {
  uintptr_t start = (uintptr_t)data;
  if (size < SMALLEST_EVICTION || !isReadOnlyFileMapping(start, start + size))
    return;
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t head = roundUp(start, page) - start;
  madvise((char *)data + head, (size - head) / page * page, MADV_DONTNEED);
}
