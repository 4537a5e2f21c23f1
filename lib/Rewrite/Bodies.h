// The way between a structured op's operands and results, and the scalars of its body.
#ifndef PRECAST_REWRITE_BODIES_H
#define PRECAST_REWRITE_BODIES_H

#include "Rewrite/Graph.h"

static inline bool isStructured(Graph *graph, MlirOperation op) {
  return infoOf(graph, op)->body.isStructured;
}
// Its other operands are its outputs.
static inline int inputCountOf(MlirOperation op) { return operandCount(op) - resultCount(op); }

// The output operand that a structured op's result starts from.
static inline int outputBehind(MlirValue result) {
  return inputCountOf(definingOp(result)) + (int)mlirOpResultGetResultNumber(result);
}

// The structured op whose body holds this op, or null.
MlirOperation structuredOpAround(Graph *graph, MlirOperation op);
// The structured op whose body defines this scalar, or null.
MlirOperation structuredOpDefining(Graph *graph, MlirValue value);
// If the value is the argument of a body for an input, the number of that input. Else NO_OPERAND.
int inputBehind(Graph *graph, MlirValue value);
// The scalar that a structured op's body yields for this result.
MlirValue yieldedFor(MlirValue result);

// For each axis of the operand, the loop that runs along it, or NO_AXIS for one of size one. Fails
// unless the loops come to every element in that way.
bool describeLoopsOfAxes(Graph *graph, MlirOperation op, int operand, Shape *loops);
// The same the other way round, for the output behind a result: NO_AXIS is for a loop that reduces.
bool describeAxesOfLoops(Graph *graph, MlirValue result, Shape *axes);

#endif
