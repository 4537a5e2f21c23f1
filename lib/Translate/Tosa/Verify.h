// MLIR's verifier, as the last check of an imported file.
#ifndef PRECAST_TRANSLATE_TOSA_VERIFY_H
#define PRECAST_TRANSLATE_TOSA_VERIFY_H

#include "Formats/Tosa/TosaGraph.h"

#include <mlir-c/IR.h>

// Refuses an operator whose op would crash the verifier.
bool checkVerifiable(const TosaOperator *op, Error *error);

// The error is the verifier's first, with the name of the tensor where it arose. Nothing reaches
// the context's own diagnostic handlers.
bool verifyImport(MlirModule module, Error *error);

#endif
