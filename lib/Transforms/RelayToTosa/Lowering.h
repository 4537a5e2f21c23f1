// The parts of the lowering from relay to TOSA. Each builds TOSA ops in front of one relay op and
// returns their value, or a null value with the reason in the graph's error.
#ifndef PRECAST_TRANSFORMS_RELAYTOTOSA_LOWERING_H
#define PRECAST_TRANSFORMS_RELAYTOTOSA_LOWERING_H

#include "Rewrite/Builder.h"

// LowerOps.c: any op but a norm or a dropout. The value may still need the shape of the op's
// result.
MlirValue lowerOp(Builder *b, MlirOperation op, bool strict);

// LowerLayers.c
MlirValue lowerConvolution(Builder *b, MlirOperation op);
MlirValue lowerPool(Builder *b, MlirOperation op);
MlirValue lowerDense(Builder *b, MlirOperation op);
// The op's acc_type, or else what is safe for its data; always one that TOSA has.
DType tosaAccumulatorOf(MlirOperation op);

#endif
