// TOSA's concatenations, slices and pads along one axis, within the limits of level 8K.
#ifndef PRECAST_TRANSFORMS_RELAYTOTOSA_TOSAMOVES_H
#define PRECAST_TRANSFORMS_RELAYTOTOSA_TOSAMOVES_H

#include "Rewrite/Builder.h"

// The relay verifier has made sure that every value has one.
Shape rankedShapeOf(MlirValue value);

// Each returns its operand where nothing would change. `values` is overwritten.
MlirValue buildConcat(Builder *b, MlirValue *values, int count, int axis);
MlirValue buildSlice(Builder *b, MlirValue x, int axis, int64_t start, int64_t size);
MlirValue buildZeroPad(Builder *b, MlirValue x, int axis, int64_t before, int64_t after);

#endif
