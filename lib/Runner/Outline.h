// One op as a function of its own: a kernel.
//
// Constants arrive as arguments, so MLIR can fold nothing and LLVM never sees a weight. All
// arguments and results are tensors; a scalar is one of rank 0.
#ifndef PRECAST_RUNNER_OUTLINE_H
#define PRECAST_RUNNER_OUTLINE_H

#include "Runner/Values.h"

// The op's operands, and then the values that its regions use from outside.
bool collectInputs(MlirOperation op, ValueList *inputs, Error *error);

// Whether the kernel has the input's value built in.
bool isBuiltIn(MlirOperation op, const ValueList *inputs, size_t index);

// A verified func.func in no block, or null. It has an argument for each input. A TOSA op is
// specialised to the shapes of `tensors`, of which only those that are built in need data.
MlirOperation outlineOp(Compute *compute, MlirOperation op, const ValueList *inputs,
                        const Tensor *tensors);

MlirType functionTypeOf(MlirOperation function);

#endif
