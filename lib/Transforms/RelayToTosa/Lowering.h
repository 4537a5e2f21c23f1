// The parts of the lowering from relay to TOSA. Each builds TOSA ops in front of one relay op and
// returns their value, or a null value with the reason in the graph's error.
#ifndef PRECAST_TRANSFORMS_RELAYTOTOSA_LOWERING_H
#define PRECAST_TRANSFORMS_RELAYTOTOSA_LOWERING_H

#include "Dialects/Tosa/Tosa.h"

#define CANNOT_LOWER(b, ...) (errorSet(&(b)->graph->compute.error, __VA_ARGS__), NO_VALUE)

MlirValue lowerConvolution(Builder *b, MlirOperation op);
MlirValue lowerPool(Builder *b, MlirOperation op);
MlirValue lowerDense(Builder *b, MlirOperation op);

// `values` is overwritten.
MlirValue buildConcat(Builder *b, MlirValue *values, int count, int axis);

// The op's acc_type, or else what is safe for its data; always one that TOSA has.
DType tosaAccumulatorOf(MlirOperation op);

#endif
