// A .tosa file to a module of the tosa dialect: its variables, and the function `main`.
#ifndef PRECAST_TRANSLATE_TOSA_IMPORT_H
#define PRECAST_TRANSLATE_TOSA_IMPORT_H

#include "Support/Buffer.h"

#include <mlir-c/IR.h>

// The module is verified, and its large constants share `file`. Null on failure. The context must
// know the func and tosa dialects.
MlirModule importTosa(MlirContext context, Buffer *file, Error *error);

#endif
