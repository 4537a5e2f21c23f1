// Bytes that someone else owns: a name, or a part of a file.
#ifndef PRECAST_FORMATS_BYTESPAN_H
#define PRECAST_FORMATS_BYTESPAN_H

#include <stdbool.h>
#include <string.h>

typedef struct ByteSpan {
  const char *data; // may be null if the size is zero
  size_t size;
} ByteSpan;

static inline ByteSpan spanOfBytes(const void *data, size_t size) {
  return (ByteSpan){.data = data, .size = size};
}
static inline ByteSpan spanOf(const char *string) { return spanOfBytes(string, strlen(string)); }

// An order for sorting and searching: by size, and then by bytes.
static inline int spanCompare(ByteSpan a, ByteSpan b) {
  if (a.size != b.size)
    return a.size < b.size ? -1 : 1;
  return a.size ? memcmp(a.data, b.data, a.size) : 0;
}
static inline bool spanEqual(ByteSpan a, ByteSpan b) { return spanCompare(a, b) == 0; }

typedef struct Quoted {
  char text[128];
} Quoted;

// A name for a message: in quotes, with '?' for each control character, and cut short if it is
// long.
Quoted quoted(ByteSpan name);

#endif
