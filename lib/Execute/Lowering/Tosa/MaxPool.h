// tosa.max_pool2d on floats, in linalg. MLIR's lowering lacks f64, and gives the lowest finite
// value for a window that holds only -inf, or only NaNs that are ignored.
#ifndef PRECAST_EXECUTE_LOWERING_TOSA_MAXPOOL_H
#define PRECAST_EXECUTE_LOWERING_TOSA_MAXPOOL_H

#include "IR/Ir.h"

// The op's shapes are static. A function in no block, from its operand to its result; null on
// failure.
MlirOperation lowerMaxPool(MlirOperation op, Error *error);

#endif
