// How much the folds of one shared constant add to a model, all together. The answers depend on the
// IR alone, so all of a constant's users fold or none does, and a second run finds the same.
#ifndef PRECAST_REWRITE_GROWTH_H
#define PRECAST_REWRITE_GROWTH_H

#include "Rewrite/Graph.h"

// Fails if giving each user of the value its own copy, of `bytes`, would add more than the limit.
bool checkCopies(Graph *graph, MlirValue shared, int64_t bytes, int64_t maxGrowth);
// Fails if folding all that is computed from the value would. `growth` is that of one such fold.
// Whatever the limit, it fails if that fold would store a look-up's table twice.
bool checkDescendants(Graph *graph, MlirValue shared, int64_t growth, int64_t maxGrowth);

#endif
