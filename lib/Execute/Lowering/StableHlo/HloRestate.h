// The StableHLO ops that IREE lowers only in another form.
#ifndef PRECAST_EXECUTE_LOWERING_STABLEHLO_HLORESTATE_H
#define PRECAST_EXECUTE_LOWERING_STABLEHLO_HLORESTATE_H

#include "Execute/Values.h"

// Whether the op's kernel is made for the shapes, and the lists of sizes, that a run meets.
bool hloNeedsShapes(MlirOperation op);
// The custom call that stands for a reduce_window whose attributes are operands.
bool isDynamicReduceWindow(MlirOperation op);

// A new op, in no block, that does the same with the first few of the op's operands. Null on
// failure. `operands` are those of the run, if the op needs them.
MlirOperation restateHloOp(MlirOperation op, const Tensor *operands, Error *error);

#endif
