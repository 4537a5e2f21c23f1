#include "Support/Vector.h"

void *vectorGrow(void *items, size_t *capacity, size_t needed, size_t elementSize) {
  if (items && needed <= *capacity)
    return items;
  size_t larger = needed + needed / 2 + 8;
  size_t bytes;
  if (larger < needed || __builtin_mul_overflow(larger, elementSize, &bytes))
    return items;
  void *grown = realloc(items, bytes);
  if (!grown)
    return items;
  *capacity = larger;
  return grown;
}
