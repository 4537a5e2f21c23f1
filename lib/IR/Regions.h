// Where a value is defined, and which values an op's regions use from around it.
#ifndef PRECAST_IR_REGIONS_H
#define PRECAST_IR_REGIONS_H

#include "IR/Ir.h"

// The block of the value's op, or the one whose argument it is.
MlirBlock definingBlock(MlirValue value);

// Appends each value that is used in the op's regions, at any depth, and defined outside them:
// once, and in the order of first use. False if memory ran out.
bool collectCaptures(MlirOperation op, ValueList *captures);

#endif
