// Ops that have no lowering, or whose operands decide their shapes, are evaluated by C functions.
// Such an op may have a region that orders or combines single elements, and that is a kernel.
#ifndef PRECAST_EXECUTE_EVALUATION_H
#define PRECAST_EXECUTE_EVALUATION_H

#include "Execute/Jit.h"

typedef struct Evaluation {
  Compute *compute;
  Jit *jit;
  MlirOperation op;
  const Tensor *operands;
  TensorList captures; // what the region uses from outside
  TensorList *results; // starts empty
} Evaluation;

// As a number of operands.
enum { ANY_NUMBER = -1 };

// The op has passed its row's verifier, if it has one. An evaluator checks all else that it relies
// on, but for the types of its results.
typedef struct OpEvaluator {
  const char *name; // null ends a table
  bool (*evaluate)(const Evaluation *e);
  int operands;
  bool callsRegion;
} OpEvaluator;

static inline Error *evaluationError(const Evaluation *e) { return &e->compute->error; }

// Takes over the tensor.
bool giveResult(const Evaluation *e, Tensor result);
// Appends a dense copy that the evaluator may change.
bool giveCopy(const Evaluation *e, const Tensor *source);
// An operand that holds one integer, or a list of them.
bool readSizes(const Evaluation *e, int operand, Shape *list);

// A tensor of rank 0 that borrows one element.
Tensor elementOf(const Tensor *tensor, int64_t index);
// Runs the region on single elements. Fills `yielded`, which starts empty.
bool callRegion(const Evaluation *e, const TensorList *elements, TensorList *yielded);
// The same for a region that gives a new element for each result, which goes to `place`.
bool combineInto(const Evaluation *e, const TensorList *elements, size_t results, int64_t place);

#endif
