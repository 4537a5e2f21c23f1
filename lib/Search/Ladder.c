// Only 4 bits are probed. Each further bit halves a weight's error, and so quarters its harm.
#include "Search/Ladder.h"

// A 16-bit float is about as exact as 12-bit levels.
static double harmAt(const Candidate *candidate, int bits) {
  if (bits == candidate->ownBits)
    return 0;
  return ldexp(candidate->harm, -2 * ((bits == 16 ? 12 : bits) - 4));
}

static double bytesAt(const Variants *variants, const Candidate *candidate, int bits) {
  int64_t group = variants->judge->request->group;
  double scaleBits = bits < 16 && group != WHOLE_CHANNEL ? 16 / (double)group : 0;
  return (double)candidate->values * (bits + scaleBits) / 8;
}

// Of one weight's rungs, the one with more bits comes first even where both do no harm.
static int compareRungs(const void *left, const void *right) {
  const Rung *a = left;
  const Rung *b = right;
  if (a->harmPerByte != b->harmPerByte)
    return a->harmPerByte < b->harmPerByte ? -1 : 1;
  if (a->bits != b->bits)
    return b->bits - a->bits;
  return a->candidate < b->candidate ? -1 : 1;
}

bool buildLadder(const Variants *variants, Ladder *ladder) {
  for (size_t i = 0; i < variants->candidates.count; ++i) {
    const Candidate *candidate = &variants->candidates.items[i];
    int before = candidate->ownBits;
    for (int bits = 16; bits >= (candidate->takesLevels ? 4 : 16); bits /= 2) {
      if (bits >= before)
        continue;
      Rung rung = {.candidate = i,
                   .bits = bits,
                   .harm = harmAt(candidate, bits) - harmAt(candidate, before)};
      rung.harmPerByte =
          rung.harm / (bytesAt(variants, candidate, before) - bytesAt(variants, candidate, bits));
      if (!VECTOR_PUSH(ladder, rung))
        return false;
      before = bits;
    }
  }
  if (ladder->count)
    qsort(ladder->items, ladder->count, sizeof(Rung), compareRungs);
  for (size_t i = 1; i < ladder->count; ++i)
    ladder->items[i].harm += ladder->items[i - 1].harm;
  return true;
}

void climbLadder(Variants *variants, const Ladder *ladder, size_t height) {
  FOR_EACH (Candidate, candidate, &variants->candidates)
    candidate->bits = candidate->ownBits;
  for (size_t i = 0; i < height; ++i)
    variants->candidates.items[ladder->items[i].candidate].bits = ladder->items[i].bits;
}
