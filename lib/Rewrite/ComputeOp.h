// Computes one op from the values of its data operands.
#ifndef PRECAST_REWRITE_COMPUTEOP_H
#define PRECAST_REWRITE_COMPUTEOP_H

#include "Rewrite/Graph.h"

// An op for which dataOperandCount is not zero.
typedef struct ConstantOp {
  Graph *graph;
  MlirOperation op;
  const OpInfo *info;
  Tensor *inputs; // a pack changes their shapes
  int inputCount;
  Shape shape; // of the result; a concatenation or a pack does not read it
} ConstantOp;

// On failure the graph's error says why. The caller checks the result's shape.
bool computeOp(const ConstantOp *call, Tensor *result);

#endif
