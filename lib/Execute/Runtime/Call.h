// Calls a compiled kernel on tensors.
#ifndef PRECAST_EXECUTE_RUNTIME_CALL_H
#define PRECAST_EXECUTE_RUNTIME_CALL_H

#include "Execute/Runtime/Requests.h"
#include "Execute/Runtime/Runtime.h"
#include "Execute/Values.h"

// Appends the results. `type` is the kernel's signature, to which the arguments are converted, and
// `runtime` is the one that it was compiled for.
bool callKernel(Runtime *runtime, Compute *compute, KernelCode *code, MlirType type,
                const Tensor *arguments, TensorList *results);

#endif
