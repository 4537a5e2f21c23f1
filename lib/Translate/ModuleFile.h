// Modules to and from files, for the tools. Errors go to the context's diagnostics.
#ifndef PRECAST_TRANSLATE_MODULEFILE_H
#define PRECAST_TRANSLATE_MODULEFILE_H

#include "IR/Ir.h"

// A context with all of MLIR's dialects, which prints diagnostics on the standard error stream.
// `addDialects` may be null.
MlirContext createToolContext(void (*addDialects)(MlirDialectRegistry));

// Parses text or bytecode that was read from `path`. The module is null on failure.
MlirModule parseModule(MlirContext context, const char *path, MlirStringRef source);

// Writes the whole module, locations included, or nothing.
bool writeModule(MlirModule module, const char *path, bool asBytecode);

#endif
