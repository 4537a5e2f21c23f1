// Precast's interface for C and C++ hosts: its passes, its pipeline and the relay dialect.
//
// Any thread may call these functions, and contexts on different threads do not disturb each other.
// Only MLIR's own table of pass names is shared and unguarded: the first call of
// precastRegisterPasses or precastAddPipeline must not overlap the host's own use of that table.
//
// Where a function takes `onError`, a failure calls it once with the cause. It may be null.
#ifndef PRECAST_PRECAST_H
#define PRECAST_PRECAST_H

#include <mlir-c/IR.h>
#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PRECAST_EXPORT __attribute__((visibility("default")))

// Makes the passes and precast-optimize known by name. Later calls do nothing.
PRECAST_EXPORT void precastRegisterPasses(void);

// Adds the relay dialect to the registry.
PRECAST_EXPORT void precastRegisterDialects(MlirDialectRegistry registry);

// Creates the pass called `name`, such as "precast-mixed-precision", for
// mlirPassManagerAddOwnedPass. It runs on builtin.module. `options` is null, or text as in a
// pipeline, such as "to=bf16 explain=true". On failure the result's `ptr` is null.
PRECAST_EXPORT MlirPass precastCreatePass(const char *name, const char *options,
                                          MlirStringCallback onError, void *userData);

// Appends the passes of precast-optimize to a manager that runs on builtin.module. `options` is
// null, or text such as "precision=f16". Calls precastRegisterPasses. A failure adds nothing.
PRECAST_EXPORT MlirLogicalResult precastAddPipeline(MlirOpPassManager manager, const char *options,
                                                    MlirStringCallback onError, void *userData);

#ifdef __cplusplus
}
#endif

#endif
