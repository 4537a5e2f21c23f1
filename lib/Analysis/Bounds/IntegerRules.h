// The bound of an integer result, from those of the op's operands.
#ifndef PRECAST_ANALYSIS_BOUNDS_INTEGERRULES_H
#define PRECAST_ANALYSIS_BOUNDS_INTEGERRULES_H

#include "Analysis/Bounds/Bound.h"
#include "Rewrite/Graph.h"

// For an op that computes an integer or an index, with a bound for each operand. Constants, moves,
// selections and control flow have the same rules as for floats, and do not come here.
Bound integerRule(Graph *graph, MlirOperation op, int result, const Bound *operands);

// The numbers that the op works out on the way to that result, if none of them wrapped: a type
// that holds these and the operands gives the true answer. Empty if it only picks or masks.
Bound integerPeak(Graph *graph, MlirOperation op, int result, const Bound *operands);

// The numbers that the op takes an integer operand for, where the operand has this bound.
Extent integersRead(Graph *graph, MlirOperation op, int operand, const Bound *bound);

#endif
