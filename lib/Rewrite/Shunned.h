// Valid ops that a pass must not touch. Each counts as unknown, and the first gets a warning.
#ifndef PRECAST_REWRITE_SHUNNED_H
#define PRECAST_REWRITE_SHUNNED_H

#include "Rewrite/Graph.h"

// So that no walk along a value's sources or users comes round for ever.
void shunCycles(Graph *graph);
// Whether an operand or a result is a tensor with an encoding.
bool touchesEncoding(MlirOperation op);
// An encoding may speak of the tensor's axes, or be a sparse format, so none can be made up for a
// new tensor.
void shunEncodedTensors(Graph *graph);
// A cast is made again from its operand, which would lose a change of encoding.
void shunCastsOfEncodings(Graph *graph);

#endif
