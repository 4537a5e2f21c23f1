#include "Runner/Program.h"

#include "Bridge/Bridge.h"
#include "Runner/Outline.h"
#include "Runner/Passes.h"

#include <string.h>

static bool report(MlirOperation op, const Error *error) {
  emitError(mlirOperationGetLocation(op), "%s", error->message);
  return false;
}

static const char *nameOf(MlirOperation function) { return stringOr(function, "sym_name", ""); }

static MlirOperation findEntry(MlirModule module, const char *name, Error *error) {
  MlirOperation named = NO_OP;
  MlirOperation lastPublic = NO_OP;
  int publicCount = 0;
  Text names = {0};
  for (MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(module)); op.ptr;
       op = mlirOperationGetNextInBlock(op)) {
    if (!opIs(op, "func.func") || !entryBlock(op, 0).ptr)
      continue;
    textAppendItem(&names, nameOf(op));
    if (strcmp(nameOf(op), name ? name + (name[0] == '@') : "main") == 0)
      named = op;
    if (strcmp(stringOr(op, "sym_visibility", "public"), "public") == 0) {
      lastPublic = op;
      ++publicCount;
    }
  }
  if (!names.length)
    errorSet(error, "the module has no function to run");
  else if (name)
    errorSet(error, "there is no function '%s'; the module has: %s", name, textString(&names));
  else
    errorSet(error, "there is no @main; choose with --function among: %s", textString(&names));
  textFree(&names);
  return !named.ptr && !name && publicCount == 1 ? lastPublic : named;
}

bool programOpen(Program *program, MlirModule module, const char *functionName) {
  Error error;
  *program = (Program){module, findEntry(module, functionName, &error)};
  if (!program->function.ptr)
    return report(mlirModuleGetOperation(module), &error);
  for (size_t i = 0; i < programArgumentCount(program); ++i) {
    MlirType type = mlirValueGetType(programArgument(program, i));
    if (!runtimeDType(type)) {
      errorSet(&error, "argument %zu is a %s, which no array can stand for", i,
               typeText(type).text);
      return report(program->function, &error);
    }
  }
  return true;
}

static bool addProbes(Program *program, MlirOperation original, MlirOperation copy) {
  MlirContext context = mlirOperationGetContext(copy);
  for (int i = 0; i < resultCount(copy) && !isConstantOp(copy); ++i) {
    MlirValue value = mlirOperationGetResult(copy, i);
    if (!mlirTypeIsATensor(mlirValueGetType(value)) || !dtypeIsFloat(valueDType(value)))
      continue;
    MlirAttribute index = integerAttr(context, 64, (int64_t)program->probed.count);
    if (!VECTOR_PUSH(&program->probed, mlirOperationGetResult(original, i)))
      return false;
    mlirBlockInsertOwnedOperationAfter(mlirOperationGetBlock(copy), copy,
                                       createOp(PROBE_OP, mlirOperationGetLocation(copy),
                                                VALUES(value), NULL, 0, ATTRS({"index", index})));
  }
  return true;
}

static bool translateRelay(Program *program, const OpList *originals, Error *error) {
  MlirOperation module = mlirOperationClone(mlirModuleGetOperation(program->module));
  program->translated = mlirModuleFromOperation(module);
  mlirContextSetAllowUnregisteredDialects(mlirOperationGetContext(module), true);
  OpList copies = {0};
  bool ok = collectOps(module, &copies);
  for (size_t i = 0; ok && i < copies.count; ++i)
    ok = addProbes(program, originals->items[i], copies.items[i]);
  VECTOR_FREE(&copies);
  return (ok || outOfMemory(error)) &&
         runPasses(module, "precast-relay-to-tosa{strict=false}", error);
}

static MlirOperation findRunnableEntry(Program *program, Error *error) {
  OpList ops = {0};
  bool ok = collectOps(mlirModuleGetOperation(program->module), &ops) || outOfMemory(error);
  bool hasRelay = false;
  FOR_EACH (MlirOperation, op, &ops)
    hasRelay = hasRelay || inDialect(*op, "relay");
  ok = ok && (!hasRelay || translateRelay(program, &ops, error));
  VECTOR_FREE(&ops);
  if (!ok)
    return NO_OP;
  return hasRelay ? findEntry(program->translated, nameOf(program->function), error)
                  : program->function;
}

bool programCompile(Program *program) {
  Error error;
  MlirOperation entry = findRunnableEntry(program, &error);
  if (!entry.ptr)
    return report(program->function, &error);
  program->interpreter = interpreterCreate(entry);
  return program->interpreter != NULL;
}

void programClose(Program *program) {
  interpreterDestroy(program->interpreter);
  if (program->translated.ptr)
    mlirModuleDestroy(program->translated);
  VECTOR_FREE(&program->probed);
  *program = (Program){0};
}

size_t programArgumentCount(const Program *program) {
  return (size_t)mlirFunctionTypeGetNumInputs(functionTypeOf(program->function));
}

size_t programResultCount(const Program *program) {
  return (size_t)mlirFunctionTypeGetNumResults(functionTypeOf(program->function));
}

MlirValue programArgument(const Program *program, size_t index) {
  return mlirBlockGetArgument(entryBlock(program->function, 0), (intptr_t)index);
}

typedef struct Run {
  const Program *program;
  Watcher watcher;
} Run;

static void showOp(void *opaque, MlirOperation op, const Tensor *operands, const Tensor *results) {
  const Run *run = opaque;
  const ValueList *probed = &run->program->probed;
  Watcher watcher = run->watcher;
  watcher.madeStep(watcher.argument);
  if (!run->program->translated.ptr) {
    for (int i = 0; i < resultCount(op); ++i)
      watcher.sawValue(watcher.argument, mlirOperationGetResult(op, i), &results[i]);
  } else if (opIs(op, PROBE_OP)) {
    size_t index = (size_t)integerOr(op, "index", -1);
    if (index < probed->count)
      watcher.sawValue(watcher.argument, probed->items[index], operands);
  }
}

static bool pushConverted(Compute *compute, const Tensor *tensor, DType dtype, TensorList *list) {
  Tensor converted;
  return convertDense(compute, tensor, dtype, &converted) &&
         tensorListPush(list, converted, &compute->error);
}

bool programRun(Program *program, const Tensor *arguments, Watcher watcher, TensorList *results) {
  Compute compute = {bridgeThreadPool(mlirModuleGetContext(program->module))};
  TensorList converted = {0};
  TensorList returned = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < programArgumentCount(program); ++i) {
    MlirValue argument = programArgument(program, i);
    ok = pushConverted(&compute, &arguments[i], runtimeDType(mlirValueGetType(argument)),
                       &converted) ||
         report(program->function, &compute.error);
    if (ok)
      watcher.sawValue(watcher.argument, argument, &converted.items[i]);
  }
  ok = ok && interpreterRun(program->interpreter, &converted,
                            (Observer){showOp, &(Run){program, watcher}}, &returned);
  FOR_EACH (Tensor, tensor, &returned)
    ok = ok && (pushConverted(&compute, tensor, tensor->dtype, results) ||
                report(program->function, &compute.error));
  tensorListFree(&converted);
  tensorListFree(&returned);
  return ok;
}
