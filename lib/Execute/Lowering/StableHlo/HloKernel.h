// What a StableHLO or CHLO op needs on its way into a kernel.
#ifndef PRECAST_EXECUTE_LOWERING_STABLEHLO_HLOKERNEL_H
#define PRECAST_EXECUTE_LOWERING_STABLEHLO_HLOKERNEL_H

#include "IR/Ir.h"

bool isHloOp(MlirOperation op);
// At any depth.
bool holdsHloOp(MlirOperation function);

// The type that the op's kernel has for one of its operands or results. The runner converts on the
// way in, and rounds on the way out.
MlirType hloKernelType(MlirOperation op, MlirValue value);

#endif
