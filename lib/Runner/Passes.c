#include "Runner/Passes.h"

#include <mlir-c/Diagnostics.h>
#include <mlir-c/Pass.h>
#include <string.h>

static MlirLogicalResult keepFirstError(MlirDiagnostic diagnostic, void *opaque) {
  Text *message = opaque;
  if (!message->length && mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError)
    mlirDiagnosticPrint(diagnostic, appendToText, message);
  return mlirLogicalResultSuccess();
}

static bool runUnverified(MlirOperation op, const char *pipeline, Text *message) {
  MlirPassManager manager =
      mlirPassManagerCreateOnOperation(mlirOperationGetContext(op), stringRef(opName(op)));
  mlirPassManagerEnableVerifier(manager, false);
  bool ran = mlirLogicalResultIsSuccess(
                 mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(manager),
                                              stringRef(pipeline), appendToText, message)) &&
             mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, op));
  mlirPassManagerDestroy(manager);
  return ran;
}

static MlirDiagnosticHandlerID beginCapture(MlirContext context, Text *message) {
  return mlirContextAttachDiagnosticHandler(context, keepFirstError, message, NULL);
}

// Returns `ok`.
static bool endCapture(MlirContext context, MlirDiagnosticHandlerID handler, Text *message, bool ok,
                       Error *error) {
  mlirContextDetachDiagnosticHandler(context, handler);
  const char *cause = message->length ? message->data : "MLIR cannot lower it";
  if (!ok)
    errorSet(error, "%.*s", (int)strcspn(cause, "\n"), cause);
  textFree(message);
  return ok;
}

bool runPasses(MlirOperation op, const char *pipeline, Error *error) {
  MlirContext context = mlirOperationGetContext(op);
  Text message = {0};
  MlirDiagnosticHandlerID handler = beginCapture(context, &message);
  bool valid = (!pipeline || runUnverified(op, pipeline, &message)) && mlirOperationVerify(op);
  return endCapture(context, handler, &message, valid, error);
}

bool verifyQuietly(MlirOperation op, Error *error) { return runPasses(op, NULL, error); }

MlirModule parseQuietly(MlirContext context, const char *source, Error *error) {
  Text message = {0};
  MlirDiagnosticHandlerID handler = beginCapture(context, &message);
  MlirModule module = mlirModuleCreateParse(context, stringRef(source));
  endCapture(context, handler, &message, module.ptr != NULL, error);
  return module;
}

MlirOperation parseFunction(MlirContext context, const char *source, Error *error) {
  MlirModule module = parseQuietly(context, source, error);
  if (!module.ptr)
    return NO_OP;
  MlirOperation function = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  mlirOperationRemoveFromParent(function);
  mlirModuleDestroy(module);
  return function;
}
