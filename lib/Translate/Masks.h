// In hex, MLIR 22 has a bit for each truth value. Later versions, and so JAX and IREE, have a byte.
#ifndef PRECAST_TRANSLATE_MASKS_H
#define PRECAST_TRANSLATE_MASKS_H

#include "Support/Buffer.h"

#include <mlir-c/Support.h>

// If the text has constants of the later kind, `*copy` is a new buffer with each in MLIR 22's form,
// and all else in its old place. Otherwise it is null.
bool packMasks(MlirStringRef text, Buffer **copy, Error *error);

#endif
