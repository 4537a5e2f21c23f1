// What MLIR's C API lacks: the bytes of resources, nested attributes, remarks and the thread pool.
#ifndef PRECAST_BRIDGE_BRIDGE_H
#define PRECAST_BRIDGE_BRIDGE_H

#include <mlir-c/Diagnostics.h>
#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "Support/Parallel.h"

// The blob behind a dense_resource attribute.
typedef struct Blob {
  const void *id; // the same for every attribute with this key
  MlirStringRef key;
  bool elided;      // it has a key, but no data
  const void *data; // may be null if the size is zero
  size_t size;
} Blob;

Blob bridgeBlobOf(MlirAttribute resource);
// The same blob under another type.
MlirAttribute bridgeRetypeBlob(MlirAttribute resource, MlirType type);
// A resource without data, under a new key that starts with `key`.
MlirAttribute bridgeElidedBlob(MlirType type, const char *key);
// Frees the data, and leaves an empty blob. No op may use the resource any more.
void bridgeReleaseBlob(MlirAttribute resource);

// Visits the op's attributes and properties, and all that is nested in them.
void bridgeVisitAttributes(MlirOperation op, void (*visit)(MlirAttribute, void *), void *argument);
// Whether an unregistered op's properties are something other than a dictionary. So they are if the
// op's own dialect wrote them to bytecode: MLIR takes their first number for an attribute's.
bool bridgeHasGarbledProperties(MlirOperation op);

// An error, a warning or a remark, to the context's diagnostic handlers.
void bridgeEmit(MlirDiagnosticSeverity severity, MlirLocation location, const char *message);
// Writes to the standard error stream, in order with MLIR's diagnostics.
void bridgePrint(const char *text);

// Runs on the calling thread alone if the context has threading off.
ThreadPool bridgeThreadPool(MlirContext context);

#ifdef __cplusplus
}
#endif

#endif
