// Kernels down to the LLVM dialect, through MLIR's own passes.
#ifndef PRECAST_EXECUTE_LOWERING_LOWER_H
#define PRECAST_EXECUTE_LOWERING_LOWER_H

#include "Execute/Runtime/Runtime.h"

// Loads the dialects whose ops the lowerings create.
void loadKernelDialects(MlirContext context);

// Returns a copy of an outlined function in linalg on tensors, in no block. Null on failure.
MlirOperation lowerToLinalg(MlirOperation kernel, Error *error);

// Lowers a module of such functions to code that calls on `runtime`.
bool lowerToLlvm(MlirModule module, const Runtime *runtime, Error *error);

#endif
