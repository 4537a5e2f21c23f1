// test-map: random insertions and removals on a map, and on an array that must agree with it.
#include "Support/Map.h"

#include "Random.h"

#include <stdio.h>
#include <stdlib.h>

enum { KEYS = 1 << 15, STEPS = 1 << 20, ABSENT = 0 };

// Keys this close collide, and so make the long runs that a removal has to close up.
enum { KEY_SPACING = 4 };

static bool agreesAtEveryStep(Map *map) {
  static char keys[KEY_SPACING * KEYS];
  static int64_t expected[KEYS];
  size_t expectedCount = 0;
  Random random = {.state = 1};
  for (int64_t step = 1; step < STEPS; ++step) {
    size_t index = randomBelow(&random, KEYS);
    const void *key = &keys[KEY_SPACING * index];
    if (mapGet(map, key, ABSENT) != expected[index] || map->count != expectedCount)
      return false;
    if (expected[index] != ABSENT)
      --expectedCount;
    // One step in three sets its key, and the others remove it.
    if (randomBelow(&random, 3) == 0) {
      if (!mapSet(map, key, step))
        return false;
      expected[index] = step;
      ++expectedCount;
    } else {
      mapRemove(map, key);
      expected[index] = ABSENT;
    }
  }
  return true;
}

int main(void) {
  Map map = {0};
  bool agrees = agreesAtEveryStep(&map);
  mapFree(&map);
  puts(agrees ? "the map agrees" : "the map differs");
  return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
