// Random numbers for the test programs, the same on every machine.
#ifndef PRECAST_TEST_SUPPORT_RANDOM_H
#define PRECAST_TEST_SUPPORT_RANDOM_H

#include <stdint.h>

typedef struct Random {
  uint64_t state;
} Random;

// A linear congruential generator, whose high bits are the good ones.
static inline uint32_t randomBits(Random *random) {
  random->state = random->state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(random->state >> 32);
}

static inline uint32_t randomBelow(Random *random, uint32_t limit) {
  return randomBits(random) % limit;
}

#endif
