// The casts of the retyping engine.
#ifndef PRECAST_TRANSFORMS_PRECISION_RETYPECAST_H
#define PRECAST_TRANSFORMS_PRECISION_RETYPECAST_H

#include "Analysis/TypePlan.h"
#include "Rewrite/Builder.h"

// The dialect in which to cast between a value and its user. `usual` is the module's own.
const Dialect *castDialect(Graph *graph, MlirValue value, MlirOperation user, const Dialect *usual);
// That of the first op whose dialect has a cast and can be a model's own.
const Dialect *usualCastDialect(Graph *graph);

static inline bool isLegalCast(const Dialect *dialect, DType from, DType to) {
  return !dialect->castIsLegal || dialect->castIsLegal(from, to);
}

// A named op's body is not printed, but made again from the op's types, with one plain cast from
// each input to the output. This changes the plan where such a cast would not do.
void settleHiddenCasts(TypePlan *plan);

// Builds what the model's cast from `original` means, for an operand that may have changed its
// type and a user that wants `wanted`.
MlirValue rebuildCast(Graph *graph, MlirOperation cast, DType original, DType wanted);

#endif
