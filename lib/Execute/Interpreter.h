// Steps through a function. Control flow, constants, variables and views are handled here; every
// op that computes is handed to the JIT or to an evaluator. So each value can be watched, and freed
// after its last use.
#ifndef PRECAST_EXECUTE_INTERPRETER_H
#define PRECAST_EXECUTE_INTERPRETER_H

#include "Execute/KernelCache.h"

typedef struct Observer {
  // Sees each op that has run, with its operands and results, which are only lent. May be null.
  void (*sawOp)(void *argument, MlirOperation op, const Tensor *operands, const Tensor *results);
  // Sees each operand of a call beside the argument that it becomes. May be null.
  void (*sawPassing)(void *argument, MlirValue operand, MlirValue parameter);
  void *argument;
} Observer;

typedef struct Interpreter Interpreter;

// Compiles what `function` may run. Null after a diagnostic.
Interpreter *interpreterCreate(KernelCache *kernels, MlirOperation function);
// Accepts null.
void interpreterDestroy(Interpreter *interpreter);

// The number of ops that a run executes if it has no branches or loops.
int64_t interpreterOpCount(const Interpreter *interpreter);

// Replaces `results`, or gives a diagnostic at the op that failed. Variables keep their values from
// one run to the next.
bool interpreterRun(Interpreter *interpreter, const TensorList *arguments, Observer observer,
                    TensorList *results);

#endif
