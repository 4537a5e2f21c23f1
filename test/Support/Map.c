// test-map: random insertions and removals on a map, and on an array that must agree with it.
#include "Support/Map.h"

#include <stdio.h>
#include <stdlib.h>

enum { KEYS = 1 << 15, STEPS = 1 << 20, ABSENT = 0 };

int main(void) {
  // Adjacent bytes collide, and so make the long runs that a removal has to close up.
  static char keys[4 * KEYS];
  static int64_t expected[KEYS];
  Map map = {0};
  size_t count = 0;
  uint64_t state = 1;
  bool agrees = true;
  for (int64_t step = 1; agrees && step < STEPS; ++step) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    size_t index = (state >> 40) % KEYS;
    const void *key = &keys[4 * index];
    agrees = mapGet(&map, key, ABSENT) == expected[index] && map.count == count;
    count -= expected[index] != ABSENT;
    expected[index] = (state >> 32) % 3 ? ABSENT : step;
    count += expected[index] != ABSENT;
    if (expected[index] == ABSENT)
      mapRemove(&map, key);
    else
      agrees &= mapSet(&map, key, step);
  }
  mapFree(&map);
  puts(agrees ? "the map agrees" : "the map differs");
  return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
