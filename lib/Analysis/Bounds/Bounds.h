// Sound bounds on every value of a module: what can it be, for any input that keeps the promises on
// the arguments? They count the rounding of each op, in its own type and in one that it may get.
#ifndef PRECAST_ANALYSIS_BOUNDS_BOUNDS_H
#define PRECAST_ANALYSIS_BOUNDS_BOUNDS_H

#include "Analysis/Bounds/Bound.h"
#include "Analysis/Bounds/ChannelStore.h"
#include "Analysis/Bounds/Trace.h"
#include "Rewrite/Graph.h"

// Samples do not show every input, so a recorded range must fit this many times over.
enum { HEADROOM = 2 };

// A good bound for a layer takes a pass over its weights.
typedef enum Effort {
  READ_SMALL_WEIGHTS, // a large constant is not read, and may hold anything
  READ_ALL_WEIGHTS,
} Effort;

// The ops that a policy may yet move from f32 to a narrow type. The bounds then hold whichever of
// them it moves, as long as it leaves each whose Finding says that it overflows.
typedef struct Narrowing {
  DType type; // DTYPE_NONE if no op will move
  bool accumulatesNarrow, narrowsSignatures;
  bool (*mayMove)(const void *policy, MlirOperation op);
  const void *policy;
} Narrowing;

typedef struct BoundsOptions {
  Effort effort;
  // Takes the ranges recorded on ops and arguments for bounds. The result is then no proof.
  bool trustsRecords;
  Narrowing narrowing;
} BoundsOptions;

// How an op's result can be infinite or NaN in one run and not in another, where the two differ
// only in the digits of its operands.
typedef enum Hazard {
  HAZARD_NONE,
  HAZARD_OVERFLOW, // of the op's own type
  HAZARD_DOMAIN,   // a division by zero, or a logarithm or root that is not defined
  HAZARD_UNKNOWN,  // Precast has no rule for the op
  HAZARD_CHOICE,   // it picks among values that may not be finite; only its selector matters
} Hazard;

// What the analysis found at one op.
typedef struct Finding {
  // The largest magnitude that the op holds in its data's type, were that narrow: of its operands,
  // its results and its partial sums, but for those that a wide accumulator holds.
  double peak;
  int peakLooseness;
  Hazard hazard;
  // The op is part of a norm or a softmax, and the bounds after it hold only if it keeps its type.
  bool isPinned;
} Finding;

// Whatever holds numbers: a value, a variable, or a variable's initial value.
typedef struct Place {
  Bound bound;    // over all the times that it is reached
  Bound latest;   // in the call or the iteration that the analysis is in
  bool isReached; // `bound` is set
  bool isCurrent; // `latest` is set
  int round;      // of the visits to the module, in which a value was last written
} Place;

typedef struct Bounds {
  Graph *graph;
  BoundsOptions options;
  bool hasRecords; // the module has recorded ranges, whether they were trusted or not
  VECTOR(Place) places;
  VECTOR(Finding) findings;
  Map indexOfPlace, indexOfOp;
  ChannelStore channels;
  Trace trace;
} Bounds;

// Reports a malformed range at its op. Release the bounds even if this fails.
bool analyzeBounds(Bounds *bounds, Graph *graph, BoundsOptions options);
// Quick bounds of the module as it is: they read no large weight, and trust its records.
bool sketchBounds(Bounds *bounds, Graph *graph);
void boundsRelease(Bounds *bounds);

// A value that the analysis did not see, such as one built since, may be anything.
Bound boundOf(const Bounds *bounds, MlirValue value);
Finding findingAt(const Bounds *bounds, MlirOperation op);

// NO_PLACE for a value that the analysis did not see.
static inline int placeOf(const Bounds *bounds, MlirValue value) {
  return (int)mapGet(&bounds->indexOfPlace, value.ptr, NO_PLACE);
}

static inline const Bound *boundAt(const Bounds *bounds, int place) {
  return &bounds->places.items[place].bound;
}

#endif
