// What compiled kernels call on, and the way to call them.
#ifndef PRECAST_RUNNER_RUNTIME_H
#define PRECAST_RUNNER_RUNTIME_H

#include "Runner/Values.h"

#include <mlir-c/ExecutionEngine.h>
#include <setjmp.h>

// It starts zeroed. Compiled code holds its address, so it must not move.
typedef struct Runtime {
  VECTOR(Buffer *) buffers; // allocated by the kernel that is running
  jmp_buf escape;
  Error *error;
} Runtime;

// A function in the execution engine's packed form.
typedef void KernelCode(void **arguments);

// Adds the runtime's side of the calls to a module, and binds the other side in its engine.
bool declareRuntime(const Runtime *runtime, MlirModule module, Error *error);
void bindRuntime(MlirExecutionEngine engine);

// Appends the results. `type` is the kernel's signature, to which the arguments are converted.
bool callKernel(Runtime *runtime, Compute *compute, KernelCode *code, MlirType type,
                const Tensor *arguments, TensorList *results);

#endif
