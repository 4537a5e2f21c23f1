// What compiled kernels call on: memory, a way out when a check fails, and a few conversions.
#ifndef PRECAST_EXECUTE_RUNTIME_RUNTIME_H
#define PRECAST_EXECUTE_RUNTIME_RUNTIME_H

#include "IR/Ir.h"
#include "Support/Buffer.h"

#include <mlir-c/ExecutionEngine.h>
#include <setjmp.h>

// The functions that a lowering may call.
// (i1 holds, i64 message): ends the kernel, with the string at that address, unless it holds.
#define RUNTIME_CHECK "precast_check"
// (i64 bits, i64 dtype) -> f64
#define RUNTIME_DECODE "precast_decode"
// (f64 value, i64 dtype) -> i64
#define RUNTIME_ENCODE "precast_encode"

// It starts zeroed. Compiled code holds its address, so it must not move. The fields serve the
// kernel that is running.
typedef struct Runtime {
  VECTOR(Buffer *) buffers; // all that it allocated
  jmp_buf escape;           // where it goes on failure
  Error *error;
} Runtime;

// Adds the runtime's side of the calls to a module, and binds the other side in its engine.
bool declareRuntime(const Runtime *runtime, MlirModule module, Error *error);
void bindRuntime(MlirExecutionEngine engine);

#endif
