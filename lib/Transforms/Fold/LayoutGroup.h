// Moves transposes through the ops that work in any layout.
#ifndef PRECAST_TRANSFORMS_FOLD_LAYOUTGROUP_H
#define PRECAST_TRANSFORMS_FOLD_LAYOUTGROUP_H

#include "Rewrite/Graph.h"

// Whether the op's dialect has a reshape and a transpose to build.
bool canChangeLayout(Graph *graph, MlirOperation op);

// Tries the group after each transpose once. True if it changed any. A shared constant of more than
// `maxGrowth` bytes is not copied in a second layout.
bool moveTransposesThroughGroups(Graph *graph, int64_t maxGrowth);
// A remark on each transpose that could move, but to no gain.
void explainUnmovedTransposes(Graph *graph, int64_t maxGrowth);

#endif
