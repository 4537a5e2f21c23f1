// While MLIR works, a diagnostic handler swallows all that it says, and keeps the first error. The
// ops in question are generated, so the caller reports the failure at one that the user wrote.
#include "Execute/Quiet.h"

#include <mlir-c/Diagnostics.h>
#include <mlir-c/Pass.h>
#include <string.h>

// The handler holds its address, so it must not move.
typedef struct Capture {
  MlirContext context;
  MlirDiagnosticHandlerID handler;
  Text firstError;
} Capture;

static MlirLogicalResult keepFirstError(MlirDiagnostic diagnostic, void *opaque) {
  Text *firstError = opaque;
  if (!firstError->length && mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError)
    mlirDiagnosticPrint(diagnostic, appendToText, firstError);
  return mlirLogicalResultSuccess();
}

static void beginCapture(Capture *capture, MlirContext context) {
  *capture = (Capture){.context = context};
  capture->handler =
      mlirContextAttachDiagnosticHandler(context, keepFirstError, &capture->firstError, NULL);
}

// Unless the work `succeeded`, the error gets the first line of what was captured.
static void endCapture(Capture *capture, bool succeeded, Error *error) {
  mlirContextDetachDiagnosticHandler(capture->context, capture->handler);
  if (!succeeded) {
    const Text *captured = &capture->firstError;
    const char *cause = captured->length ? captured->data : "MLIR cannot lower it";
    errorSet(error, "%.*s", (int)strcspn(cause, "\n"), cause);
  }
  textFree(&capture->firstError);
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
  Capture capture;
  beginCapture(&capture, mlirOperationGetContext(op));
  bool ok = runUnverified(op, pipeline, &capture.firstError);
  if (ok)
    ok = mlirOperationVerify(op);
  endCapture(&capture, ok, error);
  return ok;
}

bool verifyQuietly(MlirOperation op, Error *error) {
  Capture capture;
  beginCapture(&capture, mlirOperationGetContext(op));
  bool valid = mlirOperationVerify(op);
  endCapture(&capture, valid, error);
  return valid;
}

MlirModule parseQuietly(MlirContext context, const char *source, Error *error) {
  Capture capture;
  beginCapture(&capture, context);
  MlirModule module = mlirModuleCreateParse(context, stringRef(source));
  endCapture(&capture, module.ptr != NULL, error);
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
