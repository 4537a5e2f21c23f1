// What compiled kernels call on: memory, a way out when a check fails, a few conversions, and the
// work of Requests.h.
#ifndef PRECAST_EXECUTE_RUNTIME_RUNTIME_H
#define PRECAST_EXECUTE_RUNTIME_RUNTIME_H

#include "Execute/Runtime/BufferPool.h"
#include "IR/Ir.h"
#include "Numeric/Tensor.h"

#include <mlir-c/ExecutionEngine.h>
#include <setjmp.h>

// The functions that a lowering may call.
// (i1 holds, i64 message): ends the kernel, with the string at that address, unless it holds.
#define RUNTIME_CHECK "precast_check"
// (i64 bits, i64 dtype) -> f64
#define RUNTIME_DECODE "precast_decode"
// (f64 value, i64 dtype) -> i64
#define RUNTIME_ENCODE "precast_encode"
// (f32 base, f32 exponent) -> f32
#define RUNTIME_POWER "precast_power"
// (index address): of a StridedNest for the first two, and of a SplitNest for the last.
#define RUNTIME_MULTIPLY "precast_multiply"
#define RUNTIME_TRANSPOSE "precast_transpose"
#define RUNTIME_SPLIT "precast_split"

// It starts zeroed. Compiled code holds its address, so it must not move.
typedef struct Runtime {
  BufferPool pool;
  void *zeros; // stands in for arguments that are all zero
  size_t zeroBytes;
  // These serve the kernel that is running.
  VECTOR(Buffer *) buffers; // all that it allocated
  jmp_buf escape;           // where it goes on failure
  Compute *compute;
} Runtime;

void runtimeFree(Runtime *runtime);

// Adds the runtime's side of the calls to a module, and binds the other side in its engine. Only
// large kernels call RUNTIME_POWER, those after it, and the functions of VectorFunctions.h.
bool declareRuntime(const Runtime *runtime, MlirModule module, bool forLargeKernels, Error *error);
void bindRuntime(MlirExecutionEngine engine);

#endif
