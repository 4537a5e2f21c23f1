// Open addressing with linear probing: an entry lies in its key's home slot, or in a later one with
// no empty slot between. The capacity is a power of two, and at most half of the slots are in use.
#include "Support/Map.h"

#include <assert.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 64, PAGE_BYTES = 4096, BYTES_PER_SLOT = 32 };

// 2^64 divided by the golden ratio, as in Fibonacci hashing.
static const uint64_t SCATTER = 0x9E3779B97F4A7C15U;

static size_t wrapAround(const Map *map, size_t slot) { return slot & (map->capacity - 1); }
static size_t slotAfter(const Map *map, size_t slot) { return wrapAround(map, slot + 1); }
static size_t distance(const Map *map, size_t from, size_t to) {
  return wrapAround(map, to - from);
}

// Only the page is hashed. Keys from one page of memory stay together, which keeps a walk over the
// IR in cache. Ops and values are seldom closer than BYTES_PER_SLOT.
static size_t homeOf(const Map *map, const void *key) {
  uint64_t address = (uintptr_t)key;
  uint64_t firstOfPage = (address / PAGE_BYTES * SCATTER) >> 32;
  uint64_t withinPage = address % PAGE_BYTES / BYTES_PER_SLOT;
  return wrapAround(map, (size_t)(firstOfPage + withinPage));
}

// The slot that holds the key, or else the empty one where it would go.
static size_t findSlot(const Map *map, const void *key) {
  size_t slot = homeOf(map, key);
  while (map->entries[slot].key && map->entries[slot].key != key)
    slot = slotAfter(map, slot);
  return slot;
}

static bool makeRoomForOne(Map *map) {
  if (map->count * 2 < map->capacity)
    return true;
  Map larger = {.count = map->count,
                .capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY};
  larger.entries = calloc(larger.capacity, sizeof(MapEntry));
  if (!larger.entries)
    return false;
  for (size_t slot = 0; slot < map->capacity; ++slot) {
    MapEntry entry = map->entries[slot];
    if (entry.key)
      larger.entries[findSlot(&larger, entry.key)] = entry;
  }
  free(map->entries);
  *map = larger;
  return true;
}

int64_t mapGet(const Map *map, const void *key, int64_t absent) {
  if (!map->count)
    return absent;
  const MapEntry *entry = &map->entries[findSlot(map, key)];
  return entry->key ? entry->value : absent;
}

bool mapSet(Map *map, const void *key, int64_t value) {
  assert(key);
  if (!makeRoomForOne(map))
    return false;
  MapEntry *entry = &map->entries[findSlot(map, key)];
  if (!entry->key)
    ++map->count;
  *entry = (MapEntry){.key = key, .value = value};
  return true;
}

void mapRemove(Map *map, const void *key) {
  if (!map->count)
    return;
  size_t hole = findSlot(map, key);
  if (!map->entries[hole].key)
    return;
  // A later entry whose search would stop at the hole moves into it, and leaves a new hole.
  for (size_t slot = slotAfter(map, hole); map->entries[slot].key; slot = slotAfter(map, slot)) {
    size_t home = homeOf(map, map->entries[slot].key);
    if (distance(map, home, slot) >= distance(map, hole, slot)) {
      map->entries[hole] = map->entries[slot];
      hole = slot;
    }
  }
  map->entries[hole].key = NULL;
  --map->count;
}

void mapFree(Map *map) {
  free(map->entries);
  *map = (Map){0};
}
