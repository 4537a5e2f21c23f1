// The casts of the retyping engine.
#ifndef PRECAST_TRANSFORMS_PRECISION_RETYPECAST_H
#define PRECAST_TRANSFORMS_PRECISION_RETYPECAST_H

#include "Rewrite/Builder.h"

// The dialect in which to cast between a value and its user. `usual` is the module's own.
const Dialect *castDialect(Graph *graph, MlirValue value, MlirOperation user, const Dialect *usual);
// That of the first op whose dialect has a cast and can be a model's own.
const Dialect *usualCastDialect(Graph *graph);

static inline bool isLegalCast(const Dialect *dialect, DType from, DType to) {
  return !dialect->castIsLegal || dialect->castIsLegal(from, to);
}

// Builds what the model's cast from `original` means, for an operand that may have changed its
// type and a user that wants `wanted`.
MlirValue rebuildCast(Graph *graph, MlirOperation cast, DType original, DType wanted);

#endif
