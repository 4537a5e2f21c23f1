// Replacing values, and erasing the ops that this leaves dead. An erased op leaves its block at
// once, but is destroyed only when the graph closes, so lists of ops stay safe to read: ask
// isErased.
#ifndef PRECAST_REWRITE_ERASE_H
#define PRECAST_REWRITE_ERASE_H

#include "Rewrite/Graph.h"

// Erases a pure op if nothing uses it, and then whatever only it used. Accepts null.
void eraseIfDead(Graph *graph, MlirOperation op);
// Erases an op of any role, whose results are unused and whose regions use no value from outside.
void eraseShell(Graph *graph, MlirOperation op);
// From now on the assertion counts as dead, and no longer keeps an op round it alive.
void noteAssertionHolds(Graph *graph, MlirOperation assertion);
// Moves the uses of the op's first result to `value`, and erases the op if that leaves it dead.
void replaceOp(Graph *graph, MlirOperation op, MlirValue value);
// The same, and a batch norm's other results become its statistics.
void replaceNorm(Graph *graph, MlirOperation op, MlirValue value);
// Sets an operand, and erases what that leaves dead.
void replaceOperand(Graph *graph, MlirOperation op, int index, MlirValue value);

#endif
