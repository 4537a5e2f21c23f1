// Each diagnostic is printed as a compiler does: "model.mlir:3:8: error: cause".
#include "ToolContext.h"

#include "Translate/ModuleFile.h"
#include "common/Journal.h"
#include "precast/Precast.h"

#include <mlir-c/RegisterEverything.h>
#include <stdio.h>

// Prints nothing for an unknown location.
static void printLocation(MlirLocation location) {
  MlirLocation unknown = mlirLocationUnknownGet(mlirLocationGetContext(location));
  if (mlirLocationIsAFileLineColRange(location)) {
    const char *file = mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)).data;
    int line = mlirLocationFileLineColRangeGetStartLine(location);
    int column = mlirLocationFileLineColRangeGetStartColumn(location);
    fprintf(stderr, "%s:%d:%d: ", file, line, column);
  } else if (!mlirLocationEqual(location, unknown)) {
    mlirLocationPrint(location, writeToStream, stderr);
    fputs(": ", stderr);
  }
}

const char *severityName(MlirDiagnostic diagnostic) {
  static const char *const SEVERITIES[] = {[MlirDiagnosticError] = "error",
                                           [MlirDiagnosticWarning] = "warning",
                                           [MlirDiagnosticNote] = "note",
                                           [MlirDiagnosticRemark] = "remark"};
  return SEVERITIES[mlirDiagnosticGetSeverity(diagnostic)];
}

static MlirLogicalResult printDiagnostic(MlirDiagnostic diagnostic, void *unused) {
  (void)unused;
  printLocation(mlirDiagnosticGetLocation(diagnostic));
  fprintf(stderr, "%s: ", severityName(diagnostic));
  mlirDiagnosticPrint(diagnostic, writeToStream, stderr);
  fputc('\n', stderr);
  return mlirLogicalResultSuccess();
}

MlirContext createToolContext(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  precastRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, /*threadingEnabled=*/true);
  mlirDialectRegistryDestroy(registry);
  if (keepsJournal())
    journalDiagnostics(context);
  else
    mlirContextAttachDiagnosticHandler(context, printDiagnostic, NULL, NULL);
  return context;
}
