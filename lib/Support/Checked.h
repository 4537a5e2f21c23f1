// Arithmetic on sizes and counts. The checked functions are false if the result overflows.
#ifndef PRECAST_SUPPORT_CHECKED_H
#define PRECAST_SUPPORT_CHECKED_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline bool checkedAdd(int64_t a, int64_t b, int64_t *sum) {
  return !__builtin_add_overflow(a, b, sum);
}

static inline bool checkedMultiply(int64_t a, int64_t b, int64_t *product) {
  return !__builtin_mul_overflow(a, b, product);
}

static inline int64_t minInt(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t maxInt(int64_t a, int64_t b) { return a > b ? a : b; }

// The quotient rounded toward positive infinity, for a positive `b`.
static inline int64_t divideUp(int64_t a, int64_t b) { return a % b > 0 ? a / b + 1 : a / b; }

#endif
