// Each function sets a trap for MLIR's diagnostics (IR/Diagnostics.h) while MLIR works. The ops in
// question are generated, so the caller reports the failure at one that the user wrote.
#include "Execute/Quiet.h"

#include "IR/Diagnostics.h"

#include <mlir-c/Pass.h>
#include <string.h>

// Removes the trap. Unless the work `succeeded`, the error gets the first line of what it caught.
static void finishQuietly(DiagnosticTrap *trap, bool succeeded, Error *error) {
  if (!succeeded) {
    const char *cause = trap->firstError.length ? trap->firstError.data : "MLIR cannot lower it";
    errorSet(error, "%.*s", (int)strcspn(cause, "\n"), cause);
  }
  removeTrap(trap);
}

static bool runUnverified(MlirOperation op, const char *pipeline, Text *syntaxError) {
  MlirPassManager manager =
      mlirPassManagerCreateOnOperation(mlirOperationGetContext(op), stringRef(opName(op)));
  mlirPassManagerEnableVerifier(manager, false);
  MlirLogicalResult result = mlirOpPassManagerAddPipeline(
      mlirPassManagerGetAsOpPassManager(manager), stringRef(pipeline), appendToText, syntaxError);
  if (mlirLogicalResultIsSuccess(result))
    result = mlirPassManagerRunOnOp(manager, op);
  mlirPassManagerDestroy(manager);
  return mlirLogicalResultIsSuccess(result);
}

bool runPassesQuietly(MlirOperation op, const char *pipeline, Error *error) {
  DiagnosticTrap trap;
  setTrap(&trap, mlirOperationGetContext(op));
  bool ok = runUnverified(op, pipeline, &trap.firstError);
  if (ok)
    ok = mlirOperationVerify(op);
  finishQuietly(&trap, ok, error);
  return ok;
}

bool verifyQuietly(MlirOperation op, Error *error) {
  DiagnosticTrap trap;
  setTrap(&trap, mlirOperationGetContext(op));
  bool valid = mlirOperationVerify(op);
  finishQuietly(&trap, valid, error);
  return valid;
}

MlirModule parseQuietly(MlirContext context, const char *source, Error *error) {
  DiagnosticTrap trap;
  setTrap(&trap, context);
  MlirModule module = mlirModuleCreateParse(context, stringRef(source));
  finishQuietly(&trap, module.ptr != NULL, error);
  return module;
}

MlirOperation parseFunctionQuietly(MlirContext context, const char *source, Error *error) {
  MlirModule module = parseQuietly(context, source, error);
  if (!module.ptr)
    return NO_OP;
  MlirOperation function = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  mlirOperationRemoveFromParent(function);
  mlirModuleDestroy(module);
  return function;
}

void moveModuleInto(MlirModule module, MlirBlock block) {
  MlirBlock body = mlirModuleGetBody(module);
  for (MlirOperation op = mlirBlockGetFirstOperation(body); op.ptr;
       op = mlirBlockGetFirstOperation(body)) {
    mlirOperationRemoveFromParent(op);
    mlirBlockAppendOwnedOperation(block, op);
  }
  mlirModuleDestroy(module);
}
