// The values of constant expressions, computed without changing the IR.
#ifndef PRECAST_REWRITE_EVALUATE_H
#define PRECAST_REWRITE_EVALUATE_H

#include "Rewrite/Graph.h"

typedef enum Missing { MISSING_NOTHING, MISSING_ELIDED, MISSING_ARGUMENT } Missing;

// Gathers what is learnt over any number of evaluations.
typedef struct Evaluator {
  Graph *graph;
  int64_t maxGrowth;
  Storage storage;          // a resource if any constant that was read is one
  bool hasReadKept;         // a constant that is marked precast.keep
  Missing missing;          // what an evaluation failed at
  int64_t mostElementsRead; // of one constant
  DType dtypeOfMost;        // that constant's
} Evaluator;

// Whether the value is a constant or a small expression of constants, elided ones included.
bool isConstantExpression(Graph *graph, MlirValue value);

// The same, but its leaves may also be a function's arguments, as weights that come at run time
// are.
bool isParameterExpression(Graph *graph, MlirValue value);
// Computes such an expression. On failure the graph's error says why, and the result is zeroed.
bool evaluate(Evaluator *evaluator, MlirValue value, Tensor *result);

// The same without repeating what a broadcast repeats. The tensor has the value's rank, but may
// have size one along any axis, and then broadcasts. A scalar in a body has an axis for each loop,
// or none.
bool evaluateCompact(Evaluator *evaluator, MlirValue value, Tensor *result);
// Replaces a compact tensor with the whole, if that is within the limit of growth.
bool expandCompact(Evaluator *evaluator, const Shape *shape, Tensor *tensor);
// Gives a splat the size one along every axis.
void compactSplat(Tensor *tensor);
// Fails unless each assertion in the op's body holds. Those that do no longer keep the op alive.
bool checkAssertions(Evaluator *evaluator, MlirOperation structured);
// Fails if replacing constants of `freed` bytes with one of `made` bytes would pass the limit.
bool checkGrowth(Evaluator *evaluator, int64_t made, int64_t freed);
// Fails if the tensor, made for this op, is a weight in a wider type than the model stores it in.
// That is how StableHLO and linalg hold a quantised one.
bool checkNotWidened(Evaluator *evaluator, MlirOperation op, const Tensor *tensor);

#endif
