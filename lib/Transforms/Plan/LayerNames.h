// The names by which a plan knows a module's layers.
#ifndef PRECAST_TRANSFORMS_PLAN_LAYERNAMES_H
#define PRECAST_TRANSFORMS_PLAN_LAYERNAMES_H

#include "Transforms/Plan/Plan.h"

enum { NOT_PLANNED = -1 };

// Appends each layer, with its name alone.
void listLayers(Graph *graph, Plan *plan);

// Gives each of the plan's layers its number there, as an attribute that lasts through the folds.
// If the plan names a layer twice, or one that is missing, it fails the pass and changes nothing.
void tagLayers(Graph *graph, const Plan *plan);
int64_t tagOf(MlirOperation op);
void removeTags(MlirOperation module);

#endif
