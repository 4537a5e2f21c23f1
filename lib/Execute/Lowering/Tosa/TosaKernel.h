// Makes up for the gaps in MLIR's lowering of TOSA to linalg, before and after it runs. A `kernel`
// is what `outlineOp` made, of an op in any dialect.
#ifndef PRECAST_EXECUTE_LOWERING_TOSA_TOSAKERNEL_H
#define PRECAST_EXECUTE_LOWERING_TOSA_TOSAKERNEL_H

#include "IR/Ir.h"

// A new function, in no block, that does the same as the kernel and that MLIR's passes lower
// correctly. Null on failure.
MlirOperation restateTosaKernel(MlirOperation kernel, Error *error);

// Whether it is a TOSA op whose lowering needs no bounds checks.
bool tosaKernelStaysInBounds(MlirOperation kernel);

// Whether it is a TOSA op with an accumulator of that type.
bool tosaKernelAddsInF32(MlirOperation kernel);

// Corrects `lowered`, which is the kernel in linalg.
void mendLoweredTosaKernel(MlirOperation kernel, MlirOperation lowered);

// At any depth. Null if there is none.
MlirOperation findLastTosaOp(MlirOperation function);

#endif
