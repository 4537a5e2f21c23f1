// The engine behind the precision passes: a policy chooses each slot's type, and this applies them.
#ifndef PRECAST_TRANSFORMS_PRECISION_RETYPE_H
#define PRECAST_TRANSFORMS_PRECISION_RETYPE_H

#include "Analysis/TypePlan.h"
#include "Transforms/Options.h"

// Sets the accumulators that go with the chosen types. Call it once, before applyTypes.
void settleAccumulators(TypePlan *plan, const Options *options);

// Retypes values, attributes and signatures, makes each constant in the types that its users want,
// and places the casts. All constants are converted first, so that a failure changes nothing.
// `expectsFlushes` is for policies that have already judged the small values in constants.
void applyTypes(TypePlan *plan, const Options *options, bool expectsFlushes);

#endif
