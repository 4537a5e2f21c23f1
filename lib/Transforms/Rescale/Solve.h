// Chooses the exponents of a network.
#ifndef PRECAST_TRANSFORMS_RESCALE_SOLVE_H
#define PRECAST_TRANSFORMS_RESCALE_SOLVE_H

#include "Transforms/Rescale/Network.h"

// Sets each group's exponent and each link's multiply, so that every end is within its leeway and
// every product is right. If it finds no way, the graph's error says why.
bool solveNetwork(Network *network);

#endif
