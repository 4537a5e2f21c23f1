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

bool runPasses(MlirOperation op, const char *pipeline, Error *error) {
  MlirContext context = mlirOperationGetContext(op);
  Text message = {0};
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, keepFirstError, &message, NULL);
  bool valid = (!pipeline || runUnverified(op, pipeline, &message)) && mlirOperationVerify(op);
  mlirContextDetachDiagnosticHandler(context, handler);
  const char *cause = message.length ? message.data : "MLIR cannot lower it";
  if (!valid)
    errorSet(error, "%.*s", (int)strcspn(cause, "\n"), cause);
  textFree(&message);
  return valid;
}

bool verifyQuietly(MlirOperation op, Error *error) { return runPasses(op, NULL, error); }
