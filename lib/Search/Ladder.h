// The order in which weights are narrowed: least harm for each byte saved first.
#ifndef PRECAST_SEARCH_LADDER_H
#define PRECAST_SEARCH_LADDER_H

#include "Search/Variants.h"

// Takes one weight to the next fewer bits.
typedef struct Rung {
  size_t candidate;
  int bits;
  double harmPerByte;
  double harm; // predicted for this rung and all before it
} Rung;

typedef VECTOR(Rung) Ladder;

// False if memory ran out.
bool buildLadder(const Variants *variants, Ladder *ladder);
// Gives each candidate the bits that it has after this many rungs.
void climbLadder(Variants *variants, const Ladder *ladder, size_t height);

static inline double harmAtHeight(const Ladder *ladder, size_t height) {
  return height ? ladder->items[height - 1].harm : 0;
}

#endif
