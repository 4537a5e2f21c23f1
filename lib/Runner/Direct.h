// Ops that need no machine code: constants, views, casts and queries of shapes.
#ifndef PRECAST_RUNNER_DIRECT_H
#define PRECAST_RUNNER_DIRECT_H

#include "Runner/Values.h"

// Computes the op's one result.
typedef bool DirectOp(Compute *compute, MlirOperation op, const Tensor *operands, Tensor *result);

// Null for any other op.
DirectOp *findDirectOp(MlirOperation op);

#endif
