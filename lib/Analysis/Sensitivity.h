// Which ops would lose their answer in a narrow float, judged by data flow: exporters have broken
// the sensitive layers into plain arithmetic, so names say little.
#ifndef PRECAST_ANALYSIS_SENSITIVITY_H
#define PRECAST_ANALYSIS_SENSITIVITY_H

#include "Analysis/Ranges.h"
#include "Analysis/TypePlan.h"

// Gives a reason to each node that must stay wide, and leaves those that have one already.
void findSensitiveOps(const TypePlan *plan, Ranges *ranges, DType narrow, const char **reasons);

#endif
