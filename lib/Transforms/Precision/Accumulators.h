// The type in which an op adds, once a policy has chosen the type of its data.
#ifndef PRECAST_TRANSFORMS_PRECISION_ACCUMULATORS_H
#define PRECAST_TRANSFORMS_PRECISION_ACCUMULATORS_H

#include "Analysis/TypePlan.h"
#include "Transforms/Options.h"

// `wanted` is what the policy would give the sum.
DType accumulatorFor(const Options *options, const Dialect *dialect, DType data, DType wanted);
// Sets the accumulator slots that go with the chosen types. Call it before applyTypes.
void settleAccumulators(TypePlan *plan, const Options *options);

#endif
