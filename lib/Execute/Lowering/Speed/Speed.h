// What makes a large kernel fast. Each step takes a module of kernels, at one stage of its
// lowering.
#ifndef PRECAST_EXECUTE_LOWERING_SPEED_SPEED_H
#define PRECAST_EXECUTE_LOWERING_SPEED_SPEED_H

#include "IR/Ir.h"

// A kernel is large if an argument or a result is, or has a dynamic size. Making any other fast
// would take longer than running it.
bool holdsLargeKernel(MlirModule module);

// In linalg on buffers, with the runtime declared.
bool speedUpNests(MlirModule module, Error *error);
// In loops.
bool speedUpLoops(MlirModule module, Error *error);
// In the LLVM dialect.
void speedUpFunctions(MlirModule module);

#endif
