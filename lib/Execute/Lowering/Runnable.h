// Which dialects' ops can run, and what the lowering needs to know of each.
#ifndef PRECAST_EXECUTE_LOWERING_RUNNABLE_H
#define PRECAST_EXECUTE_LOWERING_RUNNABLE_H

#include "IR/Ir.h"

// An op of this name does nothing but show its operand to whoever observes the interpreter.
#define PROBE_OP "precast_run.probe"

bool inDialect(MlirOperation op, const char *dialect);
// False for the dialects that Precast only folds, such as TensorFlow's.
bool inRunnableDialect(MlirOperation op);
// Whether MLIR's passes, or IREE's, can be expected to lower the op to machine code.
bool isCompilable(MlirOperation op);
// Null unless C code computes the op (Execute/Evaluation.h).
const struct OpEvaluator *findEvaluator(MlirOperation op);
// Whether the op ends a region, in a dialect that MLIR does not know.
bool isForeignTerminator(MlirOperation op);
// Whether the op runs the region whose number its operand holds, or else its last.
bool picksRegionByPosition(MlirOperation op);
// Such an op is a call of the function that its decomposition names. That may be null.
bool isComposite(MlirOperation op);
MlirAttribute decompositionOf(MlirOperation composite);
// Whether the casts and reshapes of the op's dialect mean just what Direct.h computes.
bool castsAndReshapesDirectly(MlirOperation op);
// Whether the op's regions are likely to use values other than its operands.
bool mayCaptureValues(MlirOperation op);
// Whether a value of the type is a list of sizes, as a !tosa.shape is.
bool isShapeType(MlirType type);

#endif
