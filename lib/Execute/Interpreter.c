// The work is in Steps/. A failure gets one diagnostic, here, at the innermost op.
#include "Execute/Interpreter.h"

#include "Bridge/Bridge.h"
#include "Execute/Steps/ControlFlow.h"
#include "Execute/Steps/Survey.h"
#include "Execute/Steps/Variables.h"

// False, like FAIL.
static bool reportFailure(Interpreter *in, MlirOperation op) {
  emitError(mlirOperationGetLocation(op), "cannot run '%s': %s", opName(op), errorOf(in)->message);
  return false;
}

static bool declareGlobalVariables(Interpreter *in) {
  FOR_EACH_OP_IN (op, mlirOperationGetBlock(in->function)) {
    if (chooseAction(in, op) != ACTION_DECLARE_VARIABLE)
      continue;
    if (!initializeVariable(in, op))
      return reportFailure(in, op);
  }
  return true;
}

// Null if memory ran out.
static Interpreter *allocateInterpreter(KernelCache *kernels, MlirOperation function) {
  MlirContext context = mlirOperationGetContext(function);
  Interpreter *in = malloc(sizeof *in);
  if (!in)
    return NULL;
  *in = (Interpreter){
      .function = function,
      .symbols = mlirSymbolTableCreate(mlirOperationGetParentOperation(function)),
      .compute = {.pool = bridgeThreadPool(context)},
  };
  in->jit = jitCreate(kernels, &in->compute);
  if (!in->jit) {
    interpreterDestroy(in);
    return NULL;
  }
  return in;
}

Interpreter *interpreterCreate(KernelCache *kernels, MlirOperation function) {
  Interpreter *in = allocateInterpreter(kernels, function);
  if (!in) {
    emitError(mlirOperationGetLocation(function), "out of memory");
    return NULL;
  }
  if (!declareGlobalVariables(in)) {
    interpreterDestroy(in);
    return NULL;
  }
  compileAhead(in);
  return in;
}

void interpreterDestroy(Interpreter *interpreter) {
  if (!interpreter)
    return;
  jitDestroy(interpreter->jit);
  tensorStoreFree(&interpreter->variables);
  mapFree(&interpreter->actionOfName);
  mapFree(&interpreter->verifiedOps);
  mlirSymbolTableDestroy(interpreter->symbols);
  free(interpreter);
}

int64_t interpreterOpCount(const Interpreter *interpreter) { return interpreter->opCount; }

bool interpreterRun(Interpreter *interpreter, const TensorList *arguments, Observer observer,
                    TensorList *results) {
  interpreter->observer = observer;
  interpreter->failedOp = NO_OP;
  if (runFunction(interpreter, interpreter->function, arguments, results))
    return true;
  MlirOperation culprit = interpreter->failedOp.ptr ? interpreter->failedOp : interpreter->function;
  return reportFailure(interpreter, culprit);
}
