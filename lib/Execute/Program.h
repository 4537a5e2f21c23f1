// A function of a module, ready to run on this processor: the way into this library.
//
//   programOpen(&program, kernels, module, findEntry(module, NULL))
//   programCompile(&program)
//   programRun(&program, arguments, (Watcher){0}, &results), as often as needed
//   programClose(&program)
//
// MLIR's dialects and passes, and Precast's, must be registered. Errors go to the context's
// diagnostics.
#ifndef PRECAST_EXECUTE_PROGRAM_H
#define PRECAST_EXECUTE_PROGRAM_H

#include "Execute/Interpreter.h"
#include "Execute/Lowering/Relay.h"

typedef struct Program {
  KernelCache *kernels; // borrowed
  MlirModule module;    // borrowed, and never changed
  MlirOperation function;
  RelayTranslation translation;
  Interpreter *interpreter; // null until the program is compiled
} Program;

// Any function may be null.
typedef struct Watcher {
  // Sees the arguments and each op's results, as values of the program's own module.
  void (*sawValue)(void *argument, MlirValue value, const Tensor *tensor);
  // Sees each operand of a call beside the argument that it becomes.
  void (*sawPassing)(void *argument, MlirValue operand, MlirValue parameter);
  // Called after each op.
  void (*madeStep)(void *argument);
  void *argument;
} Watcher;

// The function with a body that has this name, which may start with "@". Without a name it is
// @main, or else the only public one. Null if there is none.
MlirOperation findEntry(MlirModule module, const char *name);
// Appends the names of the functions that could be the entry, as a list.
void listEntries(MlirModule module, Text *names);

// `function` is an entry of the module. Close the program whether this succeeds or not.
bool programOpen(Program *program, KernelCache *kernels, MlirModule module, MlirOperation function);
// Does nothing the second time.
bool programCompile(Program *program);
// Accepts a zeroed program, and leaves one.
void programClose(Program *program);

const char *programName(const Program *program);
size_t programArgumentCount(const Program *program);
size_t programResultCount(const Program *program);
MlirType programArgumentType(const Program *program, size_t index);
// The steps of a compiled program's run, if it has no branches or loops.
int64_t programStepCount(const Program *program);

typedef struct ArgumentText {
  char text[128];
} ArgumentText;

// "argument 0 ('x') of @main"
ArgumentText programArgumentText(const Program *program, size_t index);

// Takes a tensor for each argument, and converts it to the type that the function wants. Appends
// the results, which are not splats. Variables keep their values from one run to the next.
bool programRun(Program *program, const Tensor *arguments, Watcher watcher, TensorList *results);

#endif
