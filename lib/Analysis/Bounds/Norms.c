#include "Analysis/Bounds/Norms.h"

bool findNormalization(Graph *graph, MlirOperation op, Normalization *found, OpList *ops) {
  (void)graph;
  (void)op;
  (void)found;
  (void)ops;
  return false;
}

bool subtractsOwnMaximum(Graph *graph, MlirOperation op, OpList *ops) {
  (void)graph;
  (void)op;
  (void)ops;
  return false;
}

bool sumsShiftedExponentials(Graph *graph, MlirOperation op, OpList *ops) {
  (void)graph;
  (void)op;
  (void)ops;
  return false;
}
