// Ops that need no machine code: constants, views, casts and queries of shapes.
#ifndef PRECAST_EXECUTE_DIRECT_H
#define PRECAST_EXECUTE_DIRECT_H

#include "Execute/Ops.h"
#include "Execute/Values.h"

// Computes the op's one result.
typedef bool DirectOp(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result);

// Null if the action is not done here.
DirectOp *findDirectOp(Action action);
// Whether the op has one result, which a tensor can hold. A DirectOp takes no other op.
bool hasDirectResult(MlirOperation op);

#endif
