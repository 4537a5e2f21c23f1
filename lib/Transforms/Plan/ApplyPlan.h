// The steps by which a plan is applied, for the pass and for a search that tries many plans.
#ifndef PRECAST_TRANSFORMS_PLAN_APPLYPLAN_H
#define PRECAST_TRANSFORMS_PLAN_APPLYPLAN_H

#include "Transforms/Options.h"
#include "Transforms/Plan/Plan.h"

// Each is false after a diagnostic. The options have the plan.

// Tags the layers, folds, and gives the layers their types.
bool applyPlannedTypes(MlirOperation module, RunState *run, const Options *options);
// The layers must have their tags, which stay.
bool applyPlannedEncodings(MlirOperation module, RunState *run, const Options *options);
// All of it, from the plan's file. It leaves no tags.
bool applyPlan(MlirOperation module, RunState *run, const Options *options);

// The plan's entry for an op that has a tag. Else null.
const PlannedLayer *plannedLayerOf(const Plan *plan, MlirOperation op);

#endif
