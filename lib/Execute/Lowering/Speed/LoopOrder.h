// An order of loops that LLVM can vectorise.
#ifndef PRECAST_EXECUTE_LOWERING_SPEED_LOOPORDER_H
#define PRECAST_EXECUTE_LOWERING_SPEED_LOOPORDER_H

#include "IR/Ir.h"

// Moves the loop over the result's last axis inside the reduction loops of a linalg.generic, if
// that is likely to pay. Every sum still adds its terms in the same order.
void improveLoopOrder(MlirOperation generic);
// Such a body knows its loops by number, so they must stay as they are.
bool readsLoopIndices(MlirOperation generic);

#endif
