// The ops of MLIR's own dialects that its usual passes leave, or lower wrongly.
#ifndef PRECAST_EXECUTE_LOWERING_UPSTREAM_H
#define PRECAST_EXECUTE_LOWERING_UPSTREAM_H

#include "Execute/Evaluation.h"

extern const OpEvaluator UPSTREAM_EVALUATORS[];

// Writes those in a function, which is in no block, with other ops.
bool expandUpstreamOps(MlirOperation function, Error *error);

#endif
