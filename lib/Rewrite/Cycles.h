// In a graph region, such as a module's body, or in a block that nothing reaches, an op may use its
// own result.
#ifndef PRECAST_REWRITE_CYCLES_H
#define PRECAST_REWRITE_CYCLES_H

#include "Rewrite/Graph.h"

// Lists ops such that each cycle passes through one of them. False if memory ran out.
bool findCycleBreakers(Graph *graph, OpList *breakers);

#endif
