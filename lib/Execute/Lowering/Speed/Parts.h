// A large nest as a function that does a part of it, so that threads can share the work. The three
// steps go in this order.
#ifndef PRECAST_EXECUTE_LOWERING_SPEED_PARTS_H
#define PRECAST_EXECUTE_LOWERING_SPEED_PARTS_H

#include "Execute/Lowering/Speed/Nest.h"

// Replaces the nest by a call, if that is safe and likely to pay. `number` is unique in the module.
bool splitNest(const Nest *nest, int number, Error *error);
// Both take any op of the module: once the nests are loops, and once all is in the LLVM dialect.
bool boundPart(MlirOperation function, Error *error);
void separatePartOutputs(MlirOperation function);

#endif
