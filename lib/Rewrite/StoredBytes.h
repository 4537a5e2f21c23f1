// The bytes that a module's constants take in a file.
#ifndef PRECAST_REWRITE_STORED_BYTES_H
#define PRECAST_REWRITE_STORED_BYTES_H

#include "IR/Ir.h"
#include "Numeric/DType.h"

typedef struct StoredBytes {
  int64_t byDType[DTYPE_COUNT]; // DTYPE_NONE has the types that Precast does not compute in
} StoredBytes;

// A splat is one element, an elided constant has none, and what constants share counts once.
StoredBytes countStoredBytes(MlirOperation module);

#endif
