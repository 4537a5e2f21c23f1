// Modules to and from files, for the tools. Errors go to the context's diagnostics.
#ifndef PRECAST_TRANSLATE_MODULEFILE_H
#define PRECAST_TRANSLATE_MODULEFILE_H

#include "IR/Ir.h"
#include "Translate/ToolContext.h"

// Parses text or bytecode that was read from `path`. The module is null on failure, and if
// the likely cause is known, a note goes to the standard error stream.
MlirModule parseModule(MlirContext context, const char *path, MlirStringRef source);

// Writes the whole module, locations included, or nothing.
bool writeModule(MlirModule module, const char *path, bool asBytecode);

#endif
