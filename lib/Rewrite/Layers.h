// A layer is an op that may have a weight: a convolution, a matrix product, or a look-up in a
// table.
#ifndef PRECAST_REWRITE_LAYERS_H
#define PRECAST_REWRITE_LAYERS_H

#include "Rewrite/Graph.h"

// A gather of floats, or an op that takes one from a tensor within a body.
bool isLookUp(Graph *graph, MlirOperation op);
bool isLayer(Graph *graph, MlirOperation op);

// Sets the key of each op on which a convolution or a product depends. The others are the last.
void findOpsBeforeLayers(Graph *graph, Map *feedsLayer);

#endif
