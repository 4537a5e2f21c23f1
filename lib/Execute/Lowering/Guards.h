// Calls into the runtime, in place of what would end the process or has no machine code.
#ifndef PRECAST_EXECUTE_LOWERING_GUARDS_H
#define PRECAST_EXECUTE_LOWERING_GUARDS_H

#include "IR/Ir.h"

// Handles the assertions, integer divisions and fp8 conversions in a module of loops.
bool addGuards(MlirOperation module, Error *error);
// Whether an op of arith or math gets a check that can end the kernel.
bool mayFail(MlirOperation op);

#endif
