// Intervals that hold every element of a value, NaN aside, in exact arithmetic.
#ifndef PRECAST_ANALYSIS_RANGES_H
#define PRECAST_ANALYSIS_RANGES_H

#include "Dialects/Graph.h"
#include "Numeric/Weights.h"

// Samples do not show every input, so a recorded range must fit this many times over.
enum { HEADROOM = 2 };

typedef struct Range {
  Extent proved;   // from constants, bounded functions and the ranges of arguments
  Extent observed; // from those, and from the ranges recorded on ops
  // How many layers or sums lie between the value and a range that was written down; negative if
  // there is none. Past the first, an interval is far wider than the values are.
  int layersFromStated;
} Range;

typedef struct Ranges {
  Graph *graph;
  VECTOR(Range) all;
  Map indexOfValue;
  bool provesAll;
} Ranges;

// Reports a malformed range at its op. Without `provesAll`, weights are summed only where a stated
// range reaches them. Release the ranges even if this fails.
bool analyzeRanges(Ranges *ranges, Graph *graph, bool provesAll);
void rangesRelease(Ranges *ranges);

Range rangeOf(Ranges *ranges, MlirValue value);
// Whether the value may really come near the ends of its observed interval.
static inline bool isTight(const Range *range) {
  return range->layersFromStated == 0 || range->layersFromStated == 1;
}

typedef enum Evidence { EVIDENCE_PROVED, EVIDENCE_OBSERVED, EVIDENCE_ASSUMED } Evidence;

// The weakest evidence that the op's operands and results of that type are within its range.
Evidence evidenceOfFit(Ranges *ranges, MlirOperation op, DType own, DType narrow);

// The number of elements that one result of a reduction or a product sums; infinite if dynamic.
double summedLength(Graph *graph, MlirOperation op);

#endif
