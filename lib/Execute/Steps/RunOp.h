// One step of a run.
#ifndef PRECAST_EXECUTE_STEPS_RUNOP_H
#define PRECAST_EXECUTE_STEPS_RUNOP_H

#include "Execute/Steps/State.h"

// On failure, the interpreter's `failedOp` is the innermost op that failed.
bool runOp(Interpreter *in, MlirOperation op);

// The terminator that stands for the kernel of an evaluated op's region. Null if there is none.
MlirOperation findRegionSite(MlirOperation op);

#endif
