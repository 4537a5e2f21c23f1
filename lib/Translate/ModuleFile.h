// Modules to and from files. Errors go to the context's diagnostics.
#ifndef PRECAST_TRANSLATE_MODULEFILE_H
#define PRECAST_TRANSLATE_MODULEFILE_H

#include "IR/Ir.h"

// Parses text or bytecode that was read from `path`. The module is null on failure.
MlirModule parseModule(MlirContext context, const char *path, MlirStringRef source);

// Whether the name ends in .mlirbc, in any case.
bool namesBytecode(const char *path);

// Writes the whole module, locations included, or nothing. A file whose name asks for bytecode gets
// the portable kind (Bridge/Driver.h) in any case.
bool writeModule(MlirModule module, const char *path, bool asBytecode);

// The size of what writeModule would put in a .mlirbc file. Negative after a diagnostic.
int64_t portableSizeOf(MlirModule module);

// An MlirStringCallback that writes to a FILE.
void writeToStream(MlirStringRef part, void *stream);

#endif
