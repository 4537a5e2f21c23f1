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

// Both are false, and leave the vector as it was, if memory ran out.
#define VECTOR_RESERVE(vector, needed)                                                             \
  vectorReserve(&(vector)->items, &(vector)->capacity, needed, sizeof *(vector)->items)
// The item goes through an array of the vector's element type, so the compiler checks its type.
#define VECTOR_PUSH(vector, ...)                                                                   \
  vectorPush(&(vector)->items, &(vector)->count, &(vector)->capacity,                              \
             (__typeof__ (*(vector)->items)[]){__VA_ARGS__}, sizeof *(vector)->items)

// Leaves an empty vector.
#define VECTOR_FREE(vector)                                                                        \
  do {                                                                                             \
    free((vector)->items);                                                                         \
    (vector)->items = NULL;                                                                        \
    (vector)->count = 0;                                                                           \
    (vector)->capacity = 0;                                                                        \
  } while (false)

// The loop's body must not push to the vector.
#define FOR_EACH(Element, item, vector)                                                            \
  for (Element *item = (vector)->items; item && item < (vector)->items + (vector)->count; ++item)

// What the macros call. `itemsField` is the address of a vector's `items`.
bool vectorReserve(void *itemsField, size_t *capacity, size_t needed, size_t itemSize);
bool vectorPush(void *itemsField, size_t *count, size_t *capacity, const void *item,
                size_t itemSize);

#endif
