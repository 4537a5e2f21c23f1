// The MLIR context of a command-line tool.
#ifndef PRECAST_COMMON_TOOLCONTEXT_H
#define PRECAST_COMMON_TOOLCONTEXT_H

#include <mlir-c/Diagnostics.h>
#include <mlir-c/IR.h>

// A context with all of MLIR's dialects and Precast's, which prints diagnostics on the standard
// error stream, or journals them.
MlirContext createToolContext(void);
// "error", "warning", "note" or "remark".
const char *severityName(MlirDiagnostic diagnostic);

#endif
