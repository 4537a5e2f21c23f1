// IREE's iree-opt, as the program that lowers StableHLO and CHLO to linalg.
#ifndef PRECAST_EXECUTE_LOWERING_STABLEHLO_IREE_H
#define PRECAST_EXECUTE_LOWERING_STABLEHLO_IREE_H

#include "IR/Ir.h"

// Lowers all the functions in one call, and fills `lowered` with a new function for each, in no
// block. One that fails is null, and the error then has a cause. That is fatal if iree-opt does not
// run at all.
void lowerWithIree(const MlirOperation *functions, size_t count, MlirOperation *lowered,
                   Error *error);

#endif
