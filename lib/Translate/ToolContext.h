// The MLIR context of a command-line tool. Only the tools and their tests use it.
#ifndef PRECAST_TRANSLATE_TOOLCONTEXT_H
#define PRECAST_TRANSLATE_TOOLCONTEXT_H

#include <mlir-c/IR.h>

// A context with all of MLIR's dialects, which prints diagnostics on the standard error stream.
// `addDialects` may be null.
MlirContext createToolContext(void (*addDialects)(MlirDialectRegistry));

// An MlirStringCallback that writes to a FILE.
void writeToStream(MlirStringRef part, void *stream);

#endif
