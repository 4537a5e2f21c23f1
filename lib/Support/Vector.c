// One pair of functions serves every element type: the macros pass them the vector's fields.
#include "Support/Vector.h"

#include <string.h>

// A vector grows by half and by this many items, so that a push takes constant time on average.
enum { SPARE_ITEMS = 8 };

// The field points to the vector's own element type, so it is copied, not read as a `void *`.
static char *loadItems(const void *itemsField) {
  char *items;
  memcpy(&items, itemsField, sizeof items);
  return items;
}

bool vectorReserve(void *itemsField, size_t *capacity, size_t needed, size_t itemSize) {
  char *items = loadItems(itemsField);
  if (items && needed <= *capacity)
    return true;
  size_t larger = needed + needed / 2 + SPARE_ITEMS;
  if (larger < needed)
    return false;
  size_t bytes;
  if (__builtin_mul_overflow(larger, itemSize, &bytes))
    return false;
  char *grown = realloc(items, bytes);
  if (!grown)
    return false;
  memcpy(itemsField, &grown, sizeof grown);
  *capacity = larger;
  return true;
}

bool vectorPush(void *itemsField, size_t *count, size_t *capacity, const void *item,
                size_t itemSize) {
  if (!vectorReserve(itemsField, capacity, *count + 1, itemSize))
    return false;
  memcpy(loadItems(itemsField) + *count * itemSize, item, itemSize);
  ++*count;
  return true;
}
