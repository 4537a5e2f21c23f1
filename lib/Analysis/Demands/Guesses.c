#include "Analysis/Demands/Guesses.h"

#include "Analysis/Bounds/Bounds.h"
#include "Support/Checked.h"

const char *guessReason(Guess guess) {
  static const char *const REASONS[GUESS_COUNT] = {
#define X(name, reason) [GUESS_##name] = (reason),
      FOR_EACH_GUESS(X)
#undef X
  };
  return REASONS[guess];
}

// An 8-bit float is coarse at any size, so it goes by bf16.
double largeOffsetIn(DType narrow) {
  return ldexp(1, (int)maxInt(DTYPES[narrow].mantissaBits, DTYPES[DTYPE_BF16].mantissaBits) - 3);
}

bool isOutOfRange(DType narrow, double magnitude) {
  return magnitude * HEADROOM > dtypeMax(narrow) ||
         (magnitude > 0 && magnitude < dtypeMinNormal(narrow));
}
