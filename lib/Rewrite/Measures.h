// What a pass has found out by reading all of a constant, so that no second user reads it again.
#ifndef PRECAST_REWRITE_MEASURES_H
#define PRECAST_REWRITE_MEASURES_H

#include "Numeric/Extent.h"
#include "Rewrite/Graph.h"

// Each is false if the value is no constant that can be read.
bool constantSpan(Graph *graph, MlirValue constant, Span *span);
// The least magnitude but zero. Infinite if there is none.
bool constantLeastMagnitude(Graph *graph, MlirValue constant, double *least);

// Gives the span only if it is known already.
bool recallSpan(Graph *graph, MlirValue constant, Span *span);

#endif
