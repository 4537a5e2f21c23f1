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

// The type in which a value is computed: a single index counts as an i64. DTYPE_NONE if Precast has
// no arithmetic for it.
DType computingDTypeOf(MlirValue value);
// Whether the op takes compact tensors and gives one (Evaluate.h).
bool keepsViews(Graph *graph, MlirOperation op);
// On failure the graph's error says why. The caller checks the result's shape.
bool computeOp(const ConstantOp *call, Tensor *result);

#endif
