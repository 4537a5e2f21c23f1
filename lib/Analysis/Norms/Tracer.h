// Follows one element of a value back through the ops that made it.
//
// An element of a tensor has an index over the tensor's shape. A scalar in the body of a structured
// op has one over the loops round it. So ops on tensors and ops in bodies read alike, and a graph
// may mix them.
#ifndef PRECAST_ANALYSIS_NORMS_TRACER_H
#define PRECAST_ANALYSIS_NORMS_TRACER_H

#include "Analysis/Norms/Index.h"
#include "Rewrite/Graph.h"

typedef struct Element {
  MlirValue value;
  Index index;
} Element;

typedef struct Tracer {
  Graph *graph;
  OpList *ops;    // gets each op that is passed; null for a look ahead
  size_t firstOp; // those before it in the list are the caller's
  int nextVariable;
} Tracer;

// The variables of reductions come after those of any result's axes.
static inline Tracer tracerInto(Graph *graph, OpList *ops) {
  return (Tracer){.graph = graph, .ops = ops, .firstOp = ops->count, .nextVariable = MAX_RANK};
}

// A copy that lists no ops.
static inline Tracer lookingAhead(const Tracer *tracer) {
  return (Tracer){.graph = tracer->graph, .nextVariable = tracer->nextVariable};
}

// Lists the op, and the structured op that holds it.
void listOp(Tracer *tracer, MlirOperation op);

// Any element of the value: variable i runs along axis or loop i.
bool anyElementOf(Graph *graph, MlirValue value, Element *element);
// The operator of an op that computes each element from the same element of its operands.
Operator elementwiseOperatorOf(Graph *graph, MlirOperation op);
// Whether the op converts between floats, to the nearest.
bool isFloatCast(Graph *graph, MlirOperation op);
// The element of an operand from which such an op or a cast computes `result`.
bool operandElement(Graph *graph, const Element *result, int operand, Element *element);

// Goes back through one op that hands an element on unchanged: a reshape, a transpose, a broadcast,
// a cast to a wider type, or the way into or out of a body. If there is none, the element stays.
bool stepThroughMove(Tracer *tracer, Element *element);

// Exporters leave a few moves between two steps of arithmetic, and a body adds two for each op.
// Such limits keep the cost of a question constant, and end it in a cyclic graph.
enum { MOST_MOVES = 32 };

// One element as the sum or the maximum of many.
typedef struct Reduction {
  Operator op;
  double length;     // infinite if it is dynamic
  bool averages;     // it divides by the length
  DType accumulator; // the result is rounded from this
  MlirValue start;   // what the terms are added to or compared with; may be null
  MlirValue weight;  // in a product of matrices, the operand that multiplies the terms; else null
  Element term;      // with a new variable for each axis that is reduced
} Reduction;

// False, and lists nothing, unless the element's own op is such a reduction.
bool stepThroughReduction(Tracer *tracer, const Element *element, Reduction *reduction);

#endif
