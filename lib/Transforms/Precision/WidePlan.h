// What a plan of types leaves wide, and why.
#ifndef PRECAST_TRANSFORMS_PRECISION_WIDEPLAN_H
#define PRECAST_TRANSFORMS_PRECISION_WIDEPLAN_H

#include "Analysis/TypePlan.h"
#include "Transforms/Precision/Leftovers.h"

// A policy's reason to keep a slot's type.
typedef void FindExcuse(const void *policy, const Slot *slot, Excuse *excuse);
// Counts all that a plan leaves in one of the `wide` types, and warns. Call it before applyTypes.
void warnOfWidePlan(const TypePlan *plan, DTypeSet wide, FindExcuse *find, const void *policy);

#endif
