// Runs single ops as machine code. Equal ops share a kernel, so a model's repeated layers are
// compiled once.
#ifndef PRECAST_EXECUTE_JIT_H
#define PRECAST_EXECUTE_JIT_H

#include "Execute/KernelCache.h"

typedef struct Jit Jit;

// Null if memory ran out. Failures are left in `compute`. Both arguments must outlive the result.
Jit *jitCreate(KernelCache *kernels, Compute *compute);
// Accepts null.
void jitDestroy(Jit *jit);

// Compiling many kernels at once is quicker than one at a time. So announce the ops that are likely
// to run, and then compile them. An op that cannot be compiled fails only when it is run.
void jitAnnounce(Jit *jit, MlirOperation op);
void jitCompileAnnounced(Jit *jit);

// The values that `jitRun` needs for the op, operands first. Null on failure; valid until the next
// call.
const ValueList *jitInputs(Jit *jit, MlirOperation op);
// Fills `results`, which starts empty.
bool jitRun(Jit *jit, MlirOperation op, const Tensor *inputs, TensorList *results);

#endif
