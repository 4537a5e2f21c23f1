// The ops and values that a proof needs to stay exactly as they are.
#ifndef PRECAST_ANALYSIS_EXACTNESS_H
#define PRECAST_ANALYSIS_EXACTNESS_H

#include "Analysis/Bounds/Bounds.h"

typedef struct Exactness {
  const Bounds *bounds;
  MlirOperation *causeOfPlace; // null where the place need not be exact
  OpList causes;               // one for each op that must be exact
  Map indexOfOp;
} Exactness;

// Which hazards count. A null function takes all.
typedef struct HazardFilter {
  bool (*counts)(const void *context, MlirOperation op, Hazard hazard);
  const void *context;
} HazardFilter;

// Release the result even if this fails.
bool findExactOps(Exactness *exactness, const Bounds *bounds, HazardFilter filter);
void exactnessRelease(Exactness *exactness);

// The op with a hazard that this one is or feeds. Null if there is none.
MlirOperation hazardFedByOp(const Exactness *exactness, MlirOperation op);
MlirOperation hazardFedByValue(const Exactness *exactness, MlirValue value);
// Such an op counts as a hazard for what decides its size, unless a filter picks the hazards.
bool hasDynamicResult(MlirOperation op);

#endif
