// The values of ops on constants, computed without changing the IR.
#ifndef PRECAST_TRANSFORMS_EVALUATE_H
#define PRECAST_TRANSFORMS_EVALUATE_H

#include "Dialects/Graph.h"

// Gathers what is learnt over any number of evaluations.
typedef struct Evaluator {
  Graph *graph;
  int64_t maxGrowth;
  Storage storage;    // the greatest of the constants that were read
  bool missesWeights; // an evaluation failed at an elided constant or a function's argument
} Evaluator;

// How many of the op's leading operands are data; zero if it cannot be evaluated.
int dataOperandCount(Graph *graph, MlirOperation op);

// Whether the value is a constant or a small expression of constants, elided ones included.
bool isConstantExpression(Graph *graph, MlirValue value);

// Computes such an expression. On failure the graph's error says why.
bool evaluate(Evaluator *evaluator, MlirValue value, Tensor *result);

// Fails if replacing constants of `freed` bytes with one of `made` bytes would pass the limit.
bool checkGrowth(Evaluator *evaluator, int64_t made, int64_t freed);

#endif
