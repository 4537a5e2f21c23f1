// Open addressing with linear probing.
#include "Support/Map.h"

#include <stdlib.h>

// Keys from one page of memory stay together, which keeps a walk over the IR in cache. A slot
// for each 32 bytes suits ops and values, which are seldom closer than that.
static size_t homeOf(const Map *map, const void *key) {
  uint64_t address = (uintptr_t)key;
  uint64_t page = ((address >> 12) * 0x9E3779B97F4A7C15U) >> 32;
  return (size_t)(page + ((address & 0xFFF) >> 5)) & (map->capacity - 1);
}

static MapEntry *probe(const Map *map, const void *key) {
  size_t index = homeOf(map, key);
  while (map->entries[index].key && map->entries[index].key != key)
    index = (index + 1) & (map->capacity - 1);
  return &map->entries[index];
}

static bool grow(Map *map) {
  Map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 64};
  larger.entries = calloc(larger.capacity, sizeof(MapEntry));
  if (!larger.entries)
    return false;
  for (size_t i = 0; i < map->capacity; ++i)
    if (map->entries[i].key)
      *probe(&larger, map->entries[i].key) = map->entries[i];
  free(map->entries);
  *map = larger;
  return true;
}

int64_t mapGet(const Map *map, const void *key, int64_t absent) {
  if (!map->count)
    return absent;
  const MapEntry *entry = probe(map, key);
  return entry->key ? entry->value : absent;
}

bool mapSet(Map *map, const void *key, int64_t value) {
  if (map->count * 2 >= map->capacity && !grow(map))
    return false;
  MapEntry *entry = probe(map, key);
  map->count += !entry->key;
  *entry = (MapEntry){key, value};
  return true;
}

void mapRemove(Map *map, const void *key) {
  if (!map->count)
    return;
  size_t mask = map->capacity - 1;
  size_t hole = (size_t)(probe(map, key) - map->entries);
  if (!map->entries[hole].key)
    return;
  // Later entries of the run move back, so that no probe stops early at the hole.
  for (size_t next = (hole + 1) & mask; map->entries[next].key; next = (next + 1) & mask) {
    if (((next - homeOf(map, map->entries[next].key)) & mask) >= ((next - hole) & mask)) {
      map->entries[hole] = map->entries[next];
      hole = next;
    }
  }
  map->entries[hole].key = NULL;
  --map->count;
}

void mapFree(Map *map) {
  free(map->entries);
  *map = (Map){0};
}
