// The interval of an op's first result, from those of its operands.
#ifndef PRECAST_ANALYSIS_RANGERULES_H
#define PRECAST_ANALYSIS_RANGERULES_H

#include "Analysis/Ranges.h"

// Sets the proved and the observed interval. The op has an operand.
void applyRangeRule(Ranges *ranges, MlirOperation op, Range *result);

#endif
