// What the runner must know about a TOSA op to hand it to MLIR's lowering.
#ifndef PRECAST_RUNNER_TOSAOPS_H
#define PRECAST_RUNNER_TOSAOPS_H

#include "Runner/Values.h"

// Whether the lowering needs the operand as a constant: a shape, a zero point or a shift.
bool needsConstantOperand(MlirOperation op, int index);

// The type that the op computes `dtype` values in, which gives the same results. DTYPE_NONE if the
// op is not defined on that type.
DType computeDType(MlirOperation op, DType dtype);

// The type in which an op with an acc_type adds.
DType sumDTypeOf(MlirOperation op);

// The value of an operand that must be a constant, as `dtype` and in the form that lowers.
bool prepareConstant(Compute *compute, MlirOperation op, const Tensor *operands, int index,
                     DType dtype, Tensor *result);

// Checks what TOSA requires of the operands' values, where the lowered code would not.
bool checkOperandValues(MlirOperation op, const Tensor *operands, Error *error);

#endif
