// Precast's C interface.
#ifndef PRECAST_PRECAST_H
#define PRECAST_PRECAST_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PRECAST_EXPORT __attribute__((visibility("default")))

// Makes the passes and precast-optimize known by name. Later calls do nothing.
PRECAST_EXPORT void precastRegisterPasses(void);

// Adds the relay dialect to the registry.
PRECAST_EXPORT void precastRegisterDialects(MlirDialectRegistry registry);

#ifdef __cplusplus
}
#endif

#endif
