// Functions such as exp, in a form that LLVM can vectorise.
#ifndef PRECAST_EXECUTE_LOWERING_SPEED_VECTORMATH_H
#define PRECAST_EXECUTE_LOWERING_SPEED_VECTORMATH_H

#include "IR/Ir.h"

// Takes any op of a module of loops, and replaces it if it has such a form.
void vectorizeFunction(MlirOperation op);

#endif
