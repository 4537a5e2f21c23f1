// Carries a demand backward, from the op that makes it to the ops that feed it.
#ifndef PRECAST_ANALYSIS_DEMANDS_SEARCH_H
#define PRECAST_ANALYSIS_DEMANDS_SEARCH_H

#include "Analysis/Demands/Demands.h"

// What a search asks of the values that it passes, and how far it goes. Unless it says otherwise,
// each stops at the nearest layers.
typedef enum Reach {
  REACH_NONE,
  // No more than that they are not rounded just before a wide op takes them.
  REACH_PATH,
  REACH_SUM, // and through a matrix product that stands for a norm's sum
  // Their small values, as far as the exponential or sigmoid that makes them.
  REACH_SMALL,
  REACH_SMALL_PAST_LAYER, // and through one layer
  // Their last digits.
  REACH_DIGITS,            // and through a layer that adds a large offset
  REACH_WHOLE_NUMBERS,     // and through a layer that a large factor follows, or that has one
  REACH_DIGITS_PAST_LAYER, // and through one layer
  REACH_ALL,               // and through all layers
} Reach;

typedef struct Search {
  int place;
  Reach reach;
  Guess guess;
} Search;

typedef VECTOR(Search) SearchList;

// Whether the narrow type has less range than f32 near zero.
static inline bool losesSmallValues(const Demands *demands) {
  return dtypeMinNormal(demands->narrow) > dtypeMinNormal(DTYPE_F32);
}

// The demands' own bounds skip large constants, and this reads one.
Bound boundWithWeightsRead(Demands *demands, MlirValue value);
// The first guess for an op stands. It also holds for the structured op round it.
void keepWide(Demands *demands, MlirOperation op, Guess guess);
// Adds a search from the value, or from each of the op's float operands.
void searchFromValue(Demands *demands, SearchList *searches, MlirValue value, Reach reach,
                     Guess guess);
void searchFromOperands(Demands *demands, SearchList *searches, MlirOperation op, Reach reach,
                        Guess guess);
void runSearches(Demands *demands, SearchList *searches);

#endif
