// Gives a module the exponents that were chosen for its network.
#ifndef PRECAST_TRANSFORMS_RESCALE_APPLY_H
#define PRECAST_TRANSFORMS_RESCALE_APPLY_H

#include "Transforms/Rescale/Network.h"

// Whether every constant can be scaled exactly, and every multiply built. If not, the graph's error
// says why. What it learns of a constant stays in the network.
bool checkExponents(Network *network);
// The exponents have been checked.
void applyExponents(const Network *network);

#endif
