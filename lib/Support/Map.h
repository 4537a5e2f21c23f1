// A hash map from non-null pointers to indices or counts. It starts zeroed.
#ifndef PRECAST_SUPPORT_MAP_H
#define PRECAST_SUPPORT_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct MapEntry {
  const void *key; // null in an empty slot
  int64_t value;
} MapEntry;

typedef struct Map {
  MapEntry *entries;
  size_t count, capacity;
} Map;

// The key's value, or `absent` if it has none.
int64_t mapGet(const Map *map, const void *key, int64_t absent);
// False if memory ran out.
bool mapSet(Map *map, const void *key, int64_t value);
void mapRemove(Map *map, const void *key);
void mapFree(Map *map);

#endif
