// The values of constant expressions, computed without changing the IR.
#ifndef PRECAST_REWRITE_EVALUATE_H
#define PRECAST_REWRITE_EVALUATE_H

#include "Rewrite/Graph.h"

// Gathers what is learnt over any number of evaluations.
typedef struct Evaluator {
  Graph *graph;
  int64_t maxGrowth;
  Storage storage;    // a resource if any constant that was read is one
  bool missesWeights; // an evaluation failed at an elided constant or a function's argument
} Evaluator;

// Whether the value is a constant or a small expression of constants, elided ones included.
bool isConstantExpression(Graph *graph, MlirValue value);

// Computes such an expression. On failure the graph's error says why, and the result is zeroed.
bool evaluate(Evaluator *evaluator, MlirValue value, Tensor *result);

// Fails if replacing constants of `freed` bytes with one of `made` bytes would pass the limit.
bool checkGrowth(Evaluator *evaluator, int64_t made, int64_t freed);

#endif
