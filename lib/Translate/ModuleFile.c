#include "Translate/ModuleFile.h"

#include "Bridge/Driver.h"
#include "Support/File.h"
#include "Translate/Source.h"

#include <mlir-c/Diagnostics.h>
#include <mlir-c/RegisterEverything.h>

static void writePart(MlirStringRef part, void *stream) {
  fwrite(part.data, 1, part.length, stream);
}

static void printLocation(MlirLocation location) {
  if (mlirLocationIsAFileLineColRange(location)) {
    fprintf(stderr,
            "%s:%d:%d: ", mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)).data,
            mlirLocationFileLineColRangeGetStartLine(location),
            mlirLocationFileLineColRangeGetStartColumn(location));
  } else if (!mlirLocationEqual(location,
                                mlirLocationUnknownGet(mlirLocationGetContext(location)))) {
    mlirLocationPrint(location, writePart, stderr);
    fputs(": ", stderr);
  }
}

static MlirLogicalResult printDiagnostic(MlirDiagnostic diagnostic, void *unused) {
  static const char *const SEVERITIES[] = {[MlirDiagnosticError] = "error",
                                           [MlirDiagnosticWarning] = "warning",
                                           [MlirDiagnosticNote] = "note",
                                           [MlirDiagnosticRemark] = "remark"};
  (void)unused;
  printLocation(mlirDiagnosticGetLocation(diagnostic));
  fprintf(stderr, "%s: ", SEVERITIES[mlirDiagnosticGetSeverity(diagnostic)]);
  mlirDiagnosticPrint(diagnostic, writePart, stderr);
  fputc('\n', stderr);
  return mlirLogicalResultSuccess();
}

MlirContext createToolContext(void (*addDialects)(MlirDialectRegistry)) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  if (addDialects)
    addDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  mlirDialectRegistryDestroy(registry);
  mlirContextAttachDiagnosticHandler(context, printDiagnostic, NULL, NULL);
  return context;
}

MlirModule parseModule(MlirContext context, const char *path, MlirStringRef source) {
  Error error;
  if (!prepareSource(path, &source, &error)) {
    emitError(mlirLocationUnknownGet(context), "%s", error.message);
    return (MlirModule){NULL};
  }
  if (usesFrontEndOps(source))
    mlirContextSetAllowUnregisteredDialects(context, true);
  MlirModule module = bridgeParseModule(context, path, source);
  const char *cause = module.ptr ? NULL : explainParseFailure(source);
  if (cause)
    fprintf(stderr, "%s: note: %s\n", path, cause);
  return module;
}

bool writeModule(MlirModule module, const char *path, bool asBytecode) {
  MlirOperation op = mlirModuleGetOperation(module);
  OutputFile file;
  Error error;
  if (outputOpen(&file, path, &error)) {
    MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
    mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
    if (asBytecode)
      mlirOperationWriteBytecode(op, writePart, file.stream);
    else
      mlirOperationPrintWithFlags(op, flags, writePart, file.stream);
    mlirOpPrintingFlagsDestroy(flags);
    if (outputCommit(&file, &error))
      return true;
  }
  emitError(mlirLocationUnknownGet(mlirModuleGetContext(module)), "%s", error.message);
  return false;
}
