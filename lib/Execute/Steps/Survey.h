// What is done before the first run.
#ifndef PRECAST_EXECUTE_STEPS_SURVEY_H
#define PRECAST_EXECUTE_STEPS_SURVEY_H

#include "Execute/Steps/State.h"

// Counts the ops that may run, and has the JIT compile them together.
void compileAhead(Interpreter *in);

#endif
