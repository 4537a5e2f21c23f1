// The nests that the runtime computes faster than their own loops would: products, convolutions
// among them, and transpositions.
#ifndef PRECAST_EXECUTE_LOWERING_SPEED_DELEGATE_H
#define PRECAST_EXECUTE_LOWERING_SPEED_DELEGATE_H

#include "Execute/Lowering/Speed/Nest.h"

// Notes on a linalg.generic, while it is still on tensors, whether it adds products in f32.
void markProduct(MlirOperation generic);

// Replaces such a nest by a call. False if it is left as it was.
bool delegateNest(const Nest *nest);

#endif
