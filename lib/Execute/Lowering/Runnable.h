// Which dialects' ops can run, and what the lowering needs to know of each.
#ifndef PRECAST_EXECUTE_LOWERING_RUNNABLE_H
#define PRECAST_EXECUTE_LOWERING_RUNNABLE_H

#include "IR/Ir.h"

// An op of this name does nothing but show its operand to whoever observes the interpreter.
#define PROBE_OP "precast_run.probe"

bool inDialect(MlirOperation op, const char *dialect);
// False for the dialects that Precast only folds, such as the front ends'.
bool inRunnableDialect(MlirOperation op);
// Whether MLIR's passes can be expected to lower the op to machine code.
bool isCompilable(MlirOperation op);
// Whether the casts and reshapes of the op's dialect mean just what Direct.h computes.
bool castsAndReshapesDirectly(MlirOperation op);
// Whether the op's regions are likely to use values other than its operands.
bool mayCaptureValues(MlirOperation op);
// Whether a value of the type is a list of sizes, as a !tosa.shape is.
bool isShapeType(MlirType type);

#endif
