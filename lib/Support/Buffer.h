// Reference-counted memory for tensor data.
#ifndef PRECAST_SUPPORT_BUFFER_H
#define PRECAST_SUPPORT_BUFFER_H

#include "Support/Error.h"

#include <stdatomic.h>
#include <stddef.h>

enum { BUFFER_ALIGNMENT = 64 };

typedef enum BufferHome { HOME_HEAP, HOME_PAGES, HOME_FILE, HOME_NOWHERE } BufferHome;

typedef struct Buffer {
  void *data; // aligned to BUFFER_ALIGNMENT, and never null
  size_t size;
  BufferHome home;
  atomic_size_t references;
} Buffer;

// The contents are undefined. Null on failure.
Buffer *bufferAllocate(size_t size, Error *error);
// Maps an open file that is not empty, read-only. Null on failure.
Buffer *bufferMap(int descriptor, size_t size, Error *error);
// Addresses without memory, which must not be touched until they are committed. Null on failure.
Buffer *bufferReserve(size_t size, Error *error);
bool bufferCommit(Buffer *buffer, Error *error);
// Maps a file that has the same contents in place of the buffer's pages, so its address stays.
bool bufferMoveToFile(Buffer *buffer, int descriptor, Error *error);
// Zeros, which take memory only where they are overwritten. Null on failure.
Buffer *bufferAllocateSparse(size_t size, Error *error);
// Maps the same file as `file` does in place of the buffer's pages.
bool bufferMirror(Buffer *buffer, const Buffer *file, Error *error);
// Both accept null.
Buffer *bufferRetain(Buffer *buffer);
void bufferRelease(Buffer *buffer);

#endif
