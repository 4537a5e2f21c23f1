// A program wraps an interpreter, and hides two things from its caller. Arguments may come in any
// type that converts. And a module with relay ops runs as a translated copy, whose values are shown
// to the watcher as those of the original.
#include "Execute/Program.h"

#include "Bridge/Bridge.h"
#include "Execute/Ops.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

static bool canBeEntry(MlirOperation op) { return isFunctionOp(op) && entryBlock(op, 0).ptr; }

static MlirOperation findNamedEntry(MlirModule module, const char *name) {
  FOR_EACH_OP_IN (op, mlirModuleGetBody(module)) {
    if (canBeEntry(op) && strcmp(functionName(op), name) == 0)
      return op;
  }
  return NO_OP;
}

static MlirOperation findOnlyPublicEntry(MlirModule module) {
  MlirOperation found = NO_OP;
  FOR_EACH_OP_IN (op, mlirModuleGetBody(module)) {
    if (!canBeEntry(op) || !functionIsPublic(op))
      continue;
    if (found.ptr)
      return NO_OP;
    found = op;
  }
  return found;
}

MlirOperation findEntry(MlirModule module, const char *name) {
  if (name)
    return findNamedEntry(module, name[0] == '@' ? name + 1 : name);
  MlirOperation entry = findNamedEntry(module, "main");
  return entry.ptr ? entry : findOnlyPublicEntry(module);
}

void listEntries(MlirModule module, Text *names) {
  FOR_EACH_OP_IN (op, mlirModuleGetBody(module)) {
    if (canBeEntry(op))
      textAppendItem(names, functionName(op));
  }
}

// False, like FAIL.
static bool reportError(const Program *program, const Error *error) {
  emitError(mlirOperationGetLocation(program->function), "%s", error->message);
  return false;
}

bool programOpen(Program *program, KernelCache *kernels, MlirModule module,
                 MlirOperation function) {
  assert(canBeEntry(function));
  *program = (Program){.kernels = kernels, .module = module, .function = function};
  for (size_t i = 0; i < programArgumentCount(program); ++i) {
    MlirType type = programArgumentType(program, i);
    if (!runtimeDType(type)) {
      emitError(mlirOperationGetLocation(function),
                "argument %zu is a %s, which no array can stand for", i, typeText(type).text);
      return false;
    }
  }
  return true;
}

bool programCompile(Program *program) {
  if (program->interpreter)
    return true;
  // An earlier attempt may have failed.
  relayTranslationFree(&program->translation);
  Error error;
  if (!translateRelay(program->module, &program->translation, &error))
    return reportError(program, &error);
  MlirOperation entry = program->function;
  if (program->translation.module.ptr)
    entry = findNamedEntry(program->translation.module, programName(program));
  assert(entry.ptr && "a translation keeps every function");
  program->interpreter = interpreterCreate(program->kernels, entry);
  return program->interpreter != NULL;
}

void programClose(Program *program) {
  interpreterDestroy(program->interpreter);
  relayTranslationFree(&program->translation);
  *program = (Program){0};
}

const char *programName(const Program *program) { return functionName(program->function); }

size_t programArgumentCount(const Program *program) {
  return (size_t)mlirFunctionTypeGetNumInputs(functionTypeOf(program->function));
}

size_t programResultCount(const Program *program) {
  return (size_t)mlirFunctionTypeGetNumResults(functionTypeOf(program->function));
}

static MlirValue argumentOf(const Program *program, size_t index) {
  assert(index < programArgumentCount(program));
  return mlirBlockGetArgument(entryBlock(program->function, 0), (intptr_t)index);
}

MlirType programArgumentType(const Program *program, size_t index) {
  return mlirValueGetType(argumentOf(program, index));
}

int64_t programStepCount(const Program *program) {
  assert(program->interpreter);
  return interpreterOpCount(program->interpreter);
}

ArgumentText programArgumentText(const Program *program, size_t index) {
  MlirLocation location = mlirValueGetLocation(argumentOf(program, index));
  ArgumentText result;
  if (mlirLocationIsAName(location))
    snprintf(result.text, sizeof result.text, "argument %zu ('%s') of @%s", index,
             mlirIdentifierStr(mlirLocationNameGetName(location)).data, programName(program));
  else
    snprintf(result.text, sizeof result.text, "argument %zu of @%s", index, programName(program));
  return result;
}

typedef struct Run {
  const Program *program;
  Watcher watcher;
  Compute compute;
} Run;

static void showValue(const Run *run, MlirValue value, const Tensor *tensor) {
  if (run->watcher.sawValue)
    run->watcher.sawValue(run->watcher.argument, value, tensor);
}

static void showOp(void *opaque, MlirOperation op, const Tensor *operands, const Tensor *results) {
  const Run *run = opaque;
  if (run->watcher.madeStep)
    run->watcher.madeStep(run->watcher.argument);
  const RelayTranslation *translation = &run->program->translation;
  if (translation->module.ptr) {
    MlirValue original = findProbedValue(translation, op);
    if (original.ptr)
      showValue(run, original, operands);
    return;
  }
  for (int i = 0; i < resultCount(op); ++i)
    showValue(run, mlirOperationGetResult(op, i), &results[i]);
}

static void showPassing(void *opaque, MlirValue operand, MlirValue parameter) {
  const Run *run = opaque;
  if (run->watcher.sawPassing && !run->program->translation.module.ptr)
    run->watcher.sawPassing(run->watcher.argument, operand, parameter);
}

static bool convertArguments(Run *run, const Tensor *arguments, TensorList *converted) {
  const Program *program = run->program;
  for (size_t i = 0; i < programArgumentCount(program); ++i) {
    DType dtype = runtimeDType(programArgumentType(program, i));
    if (!tensorListPushDense(&run->compute, converted, &arguments[i], dtype))
      return reportError(program, &run->compute.error);
    showValue(run, argumentOf(program, i), &converted->items[i]);
  }
  return true;
}

static bool expandResults(Run *run, const TensorList *returned, TensorList *results) {
  FOR_EACH (const Tensor, tensor, returned)
    if (!tensorListPushDense(&run->compute, results, tensor, tensor->dtype))
      return reportError(run->program, &run->compute.error);
  return true;
}

bool programRun(Program *program, const Tensor *arguments, Watcher watcher, TensorList *results) {
  assert(program->interpreter && "the program is not compiled");
  Run run = {
      .program = program,
      .watcher = watcher,
      .compute = {.pool = bridgeThreadPool(mlirModuleGetContext(program->module))},
  };
  Observer observer = {.sawOp = showOp, .sawPassing = showPassing, .argument = &run};
  TensorList converted = {0};
  TensorList returned = {0};
  bool ok = convertArguments(&run, arguments, &converted);
  if (ok)
    ok = interpreterRun(program->interpreter, &converted, observer, &returned);
  if (ok)
    ok = expandResults(&run, &returned, results);
  tensorListFree(&converted);
  tensorListFree(&returned);
  return ok;
}
