// MLIR's passes, verifier and parser, with their first error handed back instead of printed.
#ifndef PRECAST_EXECUTE_QUIET_H
#define PRECAST_EXECUTE_QUIET_H

#include "IR/Ir.h"

// `pipeline` is a list of registered passes in MLIR's syntax. The result is verified.
bool runPassesQuietly(MlirOperation op, const char *pipeline, Error *error);
bool verifyQuietly(MlirOperation op, Error *error);
// Both are null on failure. The function is the only op in its source, and is in no block.
MlirModule parseQuietly(MlirContext context, const char *source, Error *error);
MlirOperation parseFunctionQuietly(MlirContext context, const char *source, Error *error);
// Appends the ops of a parsed module to the block, and destroys the rest.
void moveModuleInto(MlirModule module, MlirBlock block);

#endif
