// Bytes that someone else owns: a name, or a part of a file.
#ifndef PRECAST_FORMATS_TOSA_SPAN_H
#define PRECAST_FORMATS_TOSA_SPAN_H

#include <string.h>

typedef struct Span {
  const char *data;
  size_t size;
} Span;

static inline Span spanOf(const char *string) { return (Span){string, strlen(string)}; }

static inline int spanCompare(Span a, Span b) {
  if (a.size != b.size)
    return a.size < b.size ? -1 : 1;
  return a.size ? memcmp(a.data, b.data, a.size) : 0;
}

typedef struct Quoted {
  char text[128];
} Quoted;

// A name for a message: in quotes, on one line, and cut short if it is long.
Quoted quoted(Span name);

#endif
