// The engine behind the precision passes: a policy chooses each slot's type, and this applies them.
#ifndef PRECAST_TRANSFORMS_PRECISION_RETYPE_H
#define PRECAST_TRANSFORMS_PRECISION_RETYPE_H

#include "Analysis/TypePlan.h"
#include "Transforms/Options.h"

// What to do when a constant's small values round to zero.
typedef enum Flushes {
  WARN_OF_FLUSHES,
  EXPECT_FLUSHES, // the policy has judged them already
} Flushes;

// Retypes values, attributes and signatures, makes each constant in the types that its users want,
// and places the casts. All constants are converted first, so that a failure changes nothing.
void applyTypes(TypePlan *plan, const Options *options, Flushes flushes);

#endif
