// What must be known of a TOSA op to make a kernel of it: which operands its lowering needs as
// constants, which types it can be computed in, and which values it refuses. Unless it says
// otherwise, a function here takes ops of other dialects too, and finds nothing to do for them.
#ifndef PRECAST_EXECUTE_LOWERING_TOSA_TOSAOPS_H
#define PRECAST_EXECUTE_LOWERING_TOSA_TOSAOPS_H

#include "Execute/Values.h"

bool isTosaOp(MlirOperation op);

// Whether the operand is a zero point, a multiplier or a shift. Shapes must be constants too.
bool tosaNeedsConstant(MlirOperation op, int index);

// The tensor type in which a kernel takes an operand of TOSA's that has this shape at run time.
bool findTosaOperandType(MlirOperation op, MlirType declared, const Shape *shape, MlirType *type,
                         Error *error);

// A constant, in no block, with the value of `inputs[index]` in the form that lowers. The op
// `declared` one type for it, and `findTosaOperandType` gave the other. Null on failure.
MlirOperation createTosaConstant(Compute *compute, MlirOperation op, const Tensor *inputs,
                                 int index, MlirType declared, MlirType type);

// Gives a TOSA op's results the element types that go with those of `findTosaOperandType`.
bool retypeTosaResults(MlirOperation op, Error *error);
// Verifies a function, and gives the results of its TOSA ops the shapes that their operands imply.
bool inferTosaShapes(MlirOperation function, Error *error);

// The type in which a TOSA op with an acc_type adds.
DType tosaSumDType(MlirOperation op);

// Checks what TOSA requires of the operands' values, where the lowered code would not.
bool checkTosaOperands(MlirOperation op, const Tensor *operands, Error *error);

#endif
