// The one warning of a precision pass that has left much of a model wide.
#ifndef PRECAST_TRANSFORMS_PRECISION_LEFTOVERS_H
#define PRECAST_TRANSFORMS_PRECISION_LEFTOVERS_H

#include "Rewrite/Graph.h"

// Why an op stays wide, and what the user can do about it.
typedef struct Excuse {
  Error reason;
  const char *wayOn;
} Excuse;

typedef enum Measure {
  MEASURE_MULTIPLY_ADDS,
  MEASURE_WEIGHT_BYTES,
  MEASURE_OPS,
  MEASURE_COUNT
} Measure;

// All that stays wide for one reason.
typedef struct Cause {
  Excuse excuse;
  MlirOperation first;
  double amounts[MEASURE_COUNT];
} Cause;

// It starts zeroed, but for its graph.
typedef struct Leftovers {
  Graph *graph;
  const char *outcome; // in the warning, if that is not to say "stay wide"
  double totals[MEASURE_COUNT];
  VECTOR(Cause) causes;
} Leftovers;

// Counts part of the model. `excuse` is null if the part is narrow, or will be.
void countPart(Leftovers *leftovers, Measure measure, double amount, MlirOperation op,
               const Excuse *excuse);
// Zero unless the op is a constant that counts as a weight.
double weightBytesOf(Graph *graph, MlirOperation op);
// Warns if more than a tenth is left by any measure, and frees the causes.
void warnOfLeftovers(Leftovers *leftovers);

#endif
