// TOSA's level 8K, which validators and backends assume unless they are told otherwise.
#ifndef PRECAST_TRANSFORMS_RELAYTOTOSA_LEVEL_H
#define PRECAST_TRANSFORMS_RELAYTOTOSA_LEVEL_H

#include "Rewrite/Graph.h"

// Fails, with the limit that it passes, unless the TOSA op is within the level.
bool checkLevel(Graph *graph, MlirOperation op);

#endif
