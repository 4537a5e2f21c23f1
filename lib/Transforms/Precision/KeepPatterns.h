// The ops that the keep option names.
#ifndef PRECAST_TRANSFORMS_PRECISION_KEEPPATTERNS_H
#define PRECAST_TRANSFORMS_PRECISION_KEEPPATTERNS_H

#include "Rewrite/Graph.h"

// Sets the flag of each such op, in the graph's order, and warns of each pattern that names none.
void findNamedOps(Graph *graph, OptionValue patterns, bool *isNamed);

#endif
