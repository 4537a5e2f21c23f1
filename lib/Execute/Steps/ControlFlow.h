// Calls, branches, loops and assertions.
#ifndef PRECAST_EXECUTE_STEPS_CONTROLFLOW_H
#define PRECAST_EXECUTE_STEPS_CONTROLFLOW_H

#include "Execute/Steps/State.h"

// Replaces `results`.
bool runFunction(Interpreter *in, MlirOperation function, const TensorList *arguments,
                 TensorList *results);
// Null if there is no such function.
MlirOperation calleeOf(Interpreter *in, MlirOperation call);

// Each of these fills `results`, which starts empty.
bool runCall(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results);
bool runIf(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results);
bool runSwitch(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results);
bool runScope(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results);
bool runWhile(Interpreter *in, MlirOperation op, Action action, const TensorList *operands,
              TensorList *results);
bool runFor(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results);

bool runAssert(Interpreter *in, MlirOperation op, const TensorList *operands);

#endif
