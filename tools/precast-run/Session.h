// All that precast-run does, once its command line is read.
#ifndef PRECAST_RUN_SESSION_H
#define PRECAST_RUN_SESSION_H

#include "CommandLine.h"

#include <mlir-c/IR.h>

// False after a diagnostic, and when the comparison fails. MLIR's passes must be registered.
bool runSession(MlirContext context, const RunOptions *options);

#endif
