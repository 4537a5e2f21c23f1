// How much arithmetic an op does.
#ifndef PRECAST_REWRITE_WORK_H
#define PRECAST_REWRITE_WORK_H

#include "Rewrite/Graph.h"

typedef struct Work {
  double multiplyAdds; // zero for an op that is no contraction, or whose shapes are not known
  bool isDynamic;      // a size is, and has been taken as one
} Work;

Work workOf(Graph *graph, MlirOperation op);

#endif
