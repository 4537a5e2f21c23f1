// Fewer and longer loops, since LLVM vectorises only the innermost.
#ifndef PRECAST_EXECUTE_LOWERING_SPEED_JOINLOOPS_H
#define PRECAST_EXECUTE_LOWERING_SPEED_JOINLOOPS_H

#include "Execute/Lowering/Speed/Nest.h"

// Changes the op in place, where its shapes are static, and reads it again. The steps keep their
// order.
void joinLoops(Nest *nest);

#endif
