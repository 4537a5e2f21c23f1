// An execution engine that leaves nothing behind. The C API's own always has LLVM's listener for
// perf, which keeps a file open and leaves a dump of the code in the user's home.
#ifndef PRECAST_BRIDGE_ENGINE_H
#define PRECAST_BRIDGE_ENGINE_H

#include <mlir-c/ExecutionEngine.h>

#ifdef __cplusplus
extern "C" {
#endif

// For a module in the LLVM dialect, and this processor. Null on failure.
MlirExecutionEngine bridgeCreateEngine(MlirModule module, unsigned optimizationLevel);

#ifdef __cplusplus
}
#endif

#endif
