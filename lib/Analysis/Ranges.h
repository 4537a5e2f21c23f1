// Intervals that hold every element of a value, NaN aside, in exact arithmetic.
#ifndef PRECAST_ANALYSIS_RANGES_H
#define PRECAST_ANALYSIS_RANGES_H

#include "Analysis/Bounds/Interval.h"
#include "Analysis/Evidence.h"
#include "Rewrite/Graph.h"

// Samples do not show every input, so a recorded range must fit this many times over.
enum { HEADROOM = 2 };

enum { FAR_FROM_STATED = -1 };

typedef struct Range {
  Extent proved;   // from constants, bounded functions and the ranges of arguments
  Extent observed; // from those, and from the ranges recorded on ops
  // How many layers or sums lie between the value and a range that was written down, or
  // FAR_FROM_STATED. Past the first, an interval is far wider than the values are.
  int layersFromStated;
} Range;

// A good bound for a layer takes a pass over its weights.
typedef enum RangeEffort {
  SUM_WEIGHTS_NEAR_STATED, // only where a range that was written down reaches the layer
  SUM_ALL_WEIGHTS,
} RangeEffort;

typedef struct Ranges {
  Graph *graph;
  RangeEffort effort;
  VECTOR(Range) all;
  Map indexOfValue;
} Ranges;

// Reports a malformed range at its op. Release the ranges even if this fails.
bool analyzeRanges(Ranges *ranges, Graph *graph, RangeEffort effort);
void rangesRelease(Ranges *ranges);

Range rangeOf(Ranges *ranges, MlirValue value);
// Whether the value may really come near the ends of its observed interval.
static inline bool isTight(const Range *range) {
  return range->layersFromStated == 0 || range->layersFromStated == 1;
}

// The weakest evidence that the op's operands and results of type `own` are within the range of
// `narrow`.
Evidence evidenceOfFit(Ranges *ranges, MlirOperation op, DType own, DType narrow);

#endif
