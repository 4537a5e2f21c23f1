// A module of the tosa dialect to a .tosa file.
#ifndef PRECAST_TRANSLATE_TOSA_EXPORT_H
#define PRECAST_TRANSLATE_TOSA_EXPORT_H

#include <mlir-c/IR.h>

// Writes the variables and the function `main`, or the only public one, of a verified module. A
// failure goes to the context's diagnostics, and leaves the file at `path` as it was.
bool exportTosa(MlirModule module, const char *path);

#endif
