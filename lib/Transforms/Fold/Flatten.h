// Takes away the calls and the loop arguments that stand between a layer and its weights.
#ifndef PRECAST_TRANSFORMS_FOLD_FLATTEN_H
#define PRECAST_TRANSFORMS_FOLD_FLATTEN_H

#include "Rewrite/Graph.h"

// InlineCalls.c
void inlineHelpers(Graph *graph);
// LoopInvariants.c
void dropLoopInvariants(Graph *graph);

#endif
