// Sorts and searches a VECTOR of structs whose first member is a ByteSpan, their name.
#ifndef PRECAST_FORMATS_TOSA_BYNAME_H
#define PRECAST_FORMATS_TOSA_BYNAME_H

#include "Formats/ByteSpan.h"

#include <stdlib.h>

#define SORT_BY_NAME(vector) sortByName((vector)->items, (vector)->count, sizeof *(vector)->items)
// In a sorted vector, any one entry of that name, or null.
#define FIND_BY_NAME(vector, name)                                                                 \
  findByName((vector)->items, (vector)->count, sizeof *(vector)->items, name)

static inline int compareNames(const void *a, const void *b) {
  return spanCompare(*(const ByteSpan *)a, *(const ByteSpan *)b);
}

// An empty vector's items are null, which qsort and bsearch must not get.

static inline void sortByName(void *items, size_t count, size_t itemSize) {
  if (count)
    qsort(items, count, itemSize, compareNames);
}

static inline void *findByName(void *items, size_t count, size_t itemSize, ByteSpan name) {
  return count ? bsearch(&name, items, count, itemSize, compareNames) : NULL;
}

#endif
