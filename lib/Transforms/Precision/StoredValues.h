// The values of variables and globals that keep their type, while ops that read them do not.
#ifndef PRECAST_TRANSFORMS_PRECISION_STOREDVALUES_H
#define PRECAST_TRANSFORMS_PRECISION_STOREDVALUES_H

#include "Analysis/TypePlan.h"
#include "Transforms/Options.h"

// Warns of each that would not survive the cast after its read. Under overflow=error, fails the
// pass.
void checkStoredValues(const TypePlan *plan, const Options *options);

#endif
