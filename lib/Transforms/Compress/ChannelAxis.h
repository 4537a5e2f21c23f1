// The axis of a weight along which its layer's output channels lie.
#ifndef PRECAST_TRANSFORMS_COMPRESS_CHANNELAXIS_H
#define PRECAST_TRANSFORMS_COMPRESS_CHANNELAXIS_H

#include "Rewrite/Graph.h"

// For its first user, seen through transposes, broadcasts and reshapes. It is the first axis where
// there is no layer.
int outputAxisOf(Graph *graph, MlirValue weight);

#endif
