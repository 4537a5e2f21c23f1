// Gives a norm's data and its variance one centre.
#ifndef PRECAST_TRANSFORMS_FOLD_CENTRENORMS_H
#define PRECAST_TRANSFORMS_FOLD_CENTRENORMS_H

#include "Rewrite/Graph.h"

void centreNorms(Graph *graph);

#endif
