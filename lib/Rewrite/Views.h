// Ops that show a value in another order, or repeated, and ops that look only at its shape.
#ifndef PRECAST_REWRITE_VIEWS_H
#define PRECAST_REWRITE_VIEWS_H

#include "Rewrite/Graph.h"

// For a transpose or a broadcast, in any spelling: the axis of the result that each axis of operand
// 0 becomes. One of size one may have NO_AXIS. False for any other op, and accepts null.
bool describeRearrangement(Graph *graph, MlirOperation op, Shape *targets);
// Whether the op is one of those, and may have more elements than its operand.
bool repeatsOperand(Graph *graph, MlirOperation op);
// A reshape merges and splits runs of axes. This widens the compact shape of its operand to whole
// runs, and gives that of its result. False if the runs cannot be told.
bool followViewThroughReshape(MlirOperation reshape, Shape *compact, Shape *reshaped);

// The constant whose elements the value holds, seen through rearrangements and the arguments of
// bodies. Null if there is none.
MlirValue constantBehind(Graph *graph, MlirValue value);
// The axes along which the value's elements may differ, going by shapes and broadcasts alone. For a
// scalar in a body they are loops.
AxisSet varyingAxesOf(Graph *graph, MlirValue value);

// The value's only use that reads its elements, or null. Others may ask for its sizes, or overwrite
// it as an output.
MlirOpOperand onlyReader(Graph *graph, MlirValue value);

#endif
