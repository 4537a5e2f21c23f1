// What mixed precision does with the arguments and results of public functions, under convert-io.
#ifndef PRECAST_TRANSFORMS_PRECISION_SIGNATURES_H
#define PRECAST_TRANSFORMS_PRECISION_SIGNATURES_H

#include "Analysis/Safety.h"
#include "Analysis/TypePlan.h"

void narrowSignatures(TypePlan *plan, const Safety *safety);

#endif
