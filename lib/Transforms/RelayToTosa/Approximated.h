// TOSA has no quotient or root of floats, and what stands in for them can miss a whole number by
// the last digit. A cast to an integer then gives one less: 41 * (1 / 41) becomes 0.
#ifndef PRECAST_TRANSFORMS_RELAYTOTOSA_APPROXIMATED_H
#define PRECAST_TRANSFORMS_RELAYTOTOSA_APPROXIMATED_H

#include "Rewrite/Graph.h"

// Whether the op is a quotient, a mean or a root whose last digit such a cast would show.
bool mustBeExact(Graph *graph, MlirOperation op);
// Whether it is one whose last digit a comparison would show, as in x / x >= 1.
bool mayBreakTie(Graph *graph, MlirOperation op);

#endif
