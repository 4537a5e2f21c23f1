// All that precast-run does, once its command line is read.
#ifndef PRECAST_RUNNER_SESSION_H
#define PRECAST_RUNNER_SESSION_H

#include "Support/Vector.h"

#include <mlir-c/IR.h>

typedef VECTOR(const char *) PathList;

// The paths and the name may be null, but for the model's.
typedef struct RunOptions {
  const char *model, *reference, *function;
  const char *rangesPath, *reportPath;
  PathList inputs, outputs;
  uint64_t seed;
  bool hasTolerance;
  double tolerance;
} RunOptions;

// For float results, when no tolerance is given. Integers must then be equal.
#define DEFAULT_TOLERANCE 0.01

// False after a diagnostic, and when the comparison fails. MLIR's passes must be registered.
bool runSession(MlirContext context, const RunOptions *options);

#endif
