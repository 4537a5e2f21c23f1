// The bound of an integer result, from those of the op's operands.
#ifndef PRECAST_ANALYSIS_BOUNDS_INTEGERRULES_H
#define PRECAST_ANALYSIS_BOUNDS_INTEGERRULES_H

#include "Analysis/Bounds/Bound.h"
#include "Rewrite/Graph.h"

// For an op that computes an integer or an index, with a bound for each operand. Constants, moves,
// selections and control flow have the same rules as for floats, and do not come here.
Bound integerRule(Graph *graph, MlirOperation op, int result, const Bound *operands);

#endif
