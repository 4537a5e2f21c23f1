// Where a value comes from in the user's model.
#ifndef PRECAST_MEASURE_ORIGIN_H
#define PRECAST_MEASURE_ORIGIN_H

#include "IR/Ir.h"

// The value's location. Of a fused one it is the last part: that of the value which a rewrite
// replaced with this one.
MlirLocation originOf(MlirValue value);

// Appends a name, or a file, line and column.
void describeOrigin(MlirValue value, Text *text);
// Appends, for example, "'tosa.exp' at layer1.attention".
void describeValueAndOrigin(MlirValue value, Text *text);

#endif
