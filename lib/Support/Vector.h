// A growable array of any element type. It starts zeroed: `VECTOR(int) numbers = {0};`.
#ifndef PRECAST_SUPPORT_VECTOR_H
#define PRECAST_SUPPORT_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define VECTOR(Element)                                                                            \
  struct {                                                                                         \
    Element *items;                                                                                \
    size_t count, capacity;                                                                        \
  }

// Returns `items` with room for `needed` elements, or unchanged if memory ran out.
void *vectorGrow(void *items, size_t *capacity, size_t needed, size_t elementSize);

// Both are false if memory ran out.
#define VECTOR_RESERVE(vector, needed)                                                             \
  ((vector)->items =                                                                               \
       vectorGrow((vector)->items, &(vector)->capacity, needed, sizeof *(vector)->items),          \
   (vector)->items && (vector)->capacity >= (needed))
#define VECTOR_PUSH(vector, ...)                                                                   \
  (VECTOR_RESERVE(vector, (vector)->count + 1) &&                                                  \
   ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count))

#define VECTOR_FREE(vector)                                                                        \
  (free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

// The loop's body must not push to the vector.
#define FOR_EACH(Element, item, vector)                                                            \
  for (Element *item = (vector)->items; item && item < (vector)->items + (vector)->count; ++item)

#endif
