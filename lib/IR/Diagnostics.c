// MLIR asks the newest handler first, and asks no other once that has succeeded.
#include "IR/Diagnostics.h"

static MlirLogicalResult keepFirstError(MlirDiagnostic diagnostic, void *opaque) {
  DiagnosticTrap *trap = opaque;
  if (!trap->firstError.length && mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError) {
    mlirDiagnosticPrint(diagnostic, appendToText, &trap->firstError);
    trap->location = mlirDiagnosticGetLocation(diagnostic);
  }
  return mlirLogicalResultSuccess();
}

void setTrap(DiagnosticTrap *trap, MlirContext context) {
  *trap = (DiagnosticTrap){.context = context, .location = mlirLocationUnknownGet(context)};
  trap->handler = mlirContextAttachDiagnosticHandler(context, keepFirstError, trap, NULL);
}

void removeTrap(DiagnosticTrap *trap) {
  mlirContextDetachDiagnosticHandler(trap->context, trap->handler);
  textFree(&trap->firstError);
}
