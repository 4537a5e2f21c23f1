// A module's entry function, ready to run. Errors go to the context's diagnostics.
#ifndef PRECAST_RUNNER_PROGRAM_H
#define PRECAST_RUNNER_PROGRAM_H

#include "Runner/Interpreter.h"

typedef struct Program {
  MlirModule module; // borrowed, and never changed
  MlirOperation function;
  // The relay dialect runs as a copy in TOSA, with a probe on what stands for each float value.
  MlirModule translated;
  ValueList probed;
  Interpreter *interpreter;
} Program;

typedef struct Watcher {
  // Sees the arguments and each op's results, as values of the program's own module.
  void (*sawValue)(void *argument, MlirValue value, const Tensor *tensor);
  void (*madeStep)(void *argument);
  void *argument;
} Watcher;

// Without a name, the entry is @main, or else the only public function with a body. Close the
// program whether this succeeds or not.
bool programOpen(Program *program, MlirModule module, const char *functionName);
bool programCompile(Program *program);
void programClose(Program *program);

size_t programArgumentCount(const Program *program);
size_t programResultCount(const Program *program);
MlirValue programArgument(const Program *program, size_t index);

// Converts the arguments to the types that the function takes. The results are not splats.
bool programRun(Program *program, const Tensor *arguments, Watcher watcher, TensorList *results);

#endif
