// The part of an evaluation that is particular to structured ops. Only Evaluate.c uses it.
#ifndef PRECAST_REWRITE_EVALUATEBODY_H
#define PRECAST_REWRITE_EVALUATEBODY_H

#include "Rewrite/Evaluate.h"

// What one result of a structured op is made from.
typedef struct Recipe {
  MlirValue term; // a scalar of the body
  // Of a reduction, and else null: the op that takes in each term, and the output's first value.
  MlirOperation combiner;
  MlirValue start;
} Recipe;

// False if the body has an effect other than an assertion, or reduces in a way of its own.
bool findRecipe(Graph *graph, MlirValue result, Recipe *recipe);

// Each gives a compact tensor, as evaluateCompact does, and needs that to have no obstacle.
bool evaluateStructured(Evaluator *evaluator, MlirValue result, Tensor *tensor);
bool evaluateArgument(Evaluator *evaluator, MlirValue argument, Tensor *tensor);
bool evaluateLoopCounter(Evaluator *evaluator, MlirOperation counter, Tensor *tensor);

// Evaluate.c: any value whose expression has no obstacle.
bool evaluateKnown(Evaluator *evaluator, MlirValue value, Tensor *tensor);
// The bytes that would go with the op, if this value is a constant that only it uses.
int64_t bytesOwnedBy(Graph *graph, MlirOperation op, MlirValue value);

#endif
