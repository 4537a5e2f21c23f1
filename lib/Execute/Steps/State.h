// What an interpreter holds, and how its steps read and define values. A failing step leaves its
// reason in the interpreter's error.
#ifndef PRECAST_EXECUTE_STEPS_STATE_H
#define PRECAST_EXECUTE_STEPS_STATE_H

#include "Execute/Interpreter.h"
#include "Execute/Jit.h"
#include "Execute/Ops.h"
#include "Execute/TensorStore.h"

struct Interpreter {
  MlirOperation function;
  MlirSymbolTable symbols;
  Compute compute;
  Jit *jit;
  Map actionOfName; // by the address of an op's interned name
  Map verifiedOps;
  int64_t opCount;
  TensorStore variables; // by their symbolKey
  // Of the run in progress.
  Observer observer;
  TensorStore *frame;
  int depth;
  MlirOperation failedOp;
};

static inline Error *errorOf(Interpreter *in) { return &in->compute.error; }

// As `actionOf`, but remembered, and ACTION_COMPILE for a direct op that cannot run directly.
Action chooseAction(Interpreter *in, MlirOperation op);

// Gives the value its tensor in the current frame.
bool defineValue(Interpreter *in, MlirValue value, const Tensor *tensor);
// Both append tensors, and count their uses.
bool fetchValue(Interpreter *in, MlirValue value, MlirOperation user, TensorList *tensors);
bool fetchOperands(Interpreter *in, MlirOperation op, TensorList *operands);

#endif
