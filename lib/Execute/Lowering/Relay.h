// The relay dialect runs as a copy in TOSA. Probes in the copy say which of the original's float
// values each tensor stands for.
#ifndef PRECAST_EXECUTE_LOWERING_RELAY_H
#define PRECAST_EXECUTE_LOWERING_RELAY_H

#include "IR/Ir.h"

// It starts zeroed.
typedef struct RelayTranslation {
  MlirModule module; // null if the original has no relay op
  ValueList probed;  // values of the original, by the index that their probe holds
} RelayTranslation;

// Ops that have no translation stay, and fail only if they run. Free the translation whether this
// succeeds or not.
bool translateRelay(MlirModule original, RelayTranslation *translation, Error *error);
// Leaves a zeroed translation.
void relayTranslationFree(RelayTranslation *translation);

// The original's value that the operand of a probe stands for. Null for any other op.
MlirValue findProbedValue(const RelayTranslation *translation, MlirOperation op);

#endif
