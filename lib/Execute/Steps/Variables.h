// The variables of a module, which keep their values from one run to the next.
#ifndef PRECAST_EXECUTE_STEPS_VARIABLES_H
#define PRECAST_EXECUTE_STEPS_VARIABLES_H

#include "Execute/Steps/State.h"

// A declaration in a function takes effect only the first time.
bool initializeVariable(Interpreter *in, MlirOperation op);
// Appends the variable's value.
bool readVariable(Interpreter *in, MlirOperation op, TensorList *results);
bool writeVariable(Interpreter *in, MlirOperation op, const Tensor *tensor);

#endif
