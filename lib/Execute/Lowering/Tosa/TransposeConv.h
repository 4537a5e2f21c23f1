// tosa.transpose_conv2d in linalg, since MLIR has no lowering for it.
#ifndef PRECAST_EXECUTE_LOWERING_TOSA_TRANSPOSECONV_H
#define PRECAST_EXECUTE_LOWERING_TOSA_TRANSPOSECONV_H

#include "IR/Ir.h"

// A function in no block, from the op's operands to its result. Null on failure.
MlirOperation lowerTransposeConv(MlirOperation op, Error *error);

#endif
