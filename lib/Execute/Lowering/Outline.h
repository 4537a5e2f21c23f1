// One op as a function of its own: a kernel.
//
// Constants arrive as arguments, so MLIR can fold nothing and LLVM never sees a weight. Only what a
// lowering must know, such as a shape, is built in. All arguments and results are tensors; a scalar
// is one of rank 0.
//
// A foreign terminator (Runnable.h) stands for its whole block. The kernel then takes the block's
// arguments in place of operands, and returns what the block yields.
#ifndef PRECAST_EXECUTE_LOWERING_OUTLINE_H
#define PRECAST_EXECUTE_LOWERING_OUTLINE_H

#include "Execute/Values.h"

// Appends the op's operands, and then the values that its regions use from outside.
bool collectKernelInputs(MlirOperation op, ValueList *inputs, Error *error);

// Appends, for each input, as much of its tensor as `outlineOp` needs. False if that is not known
// before the run.
bool foreseeKernelInputs(MlirOperation op, const ValueList *inputs, TensorList *tensors,
                         Error *error);

// A verified function in no block, or null. It has an argument for each input. A TOSA op is
// specialised to the shapes of `tensors`, of which only those that are built in need data. So is a
// StableHLO op that needs its shapes (StableHlo/HloRestate.h).
MlirOperation outlineOp(Compute *compute, MlirOperation op, const ValueList *inputs,
                        const Tensor *tensors);

#endif
