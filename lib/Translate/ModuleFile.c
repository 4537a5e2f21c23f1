// MLIR's own parser and printers do the work. Around them go the checks of Source.h, and an output
// file that appears only when it is complete.
#include "Translate/ModuleFile.h"

#include "Bridge/Driver.h"
#include "Support/File.h"
#include "Translate/Source.h"

MlirModule parseModule(MlirContext context, const char *path, MlirStringRef source) {
  Error error;
  Buffer *copy;
  if (!prepareSource(path, &source, &copy, &error)) {
    emitError(mlirLocationUnknownGet(context), "%s", error.message);
    return (MlirModule){NULL};
  }
  if (usesFrontEndOps(source))
    mlirContextSetAllowUnregisteredDialects(context, true);
  MlirModule module = bridgeParseModule(context, path, source);
  bufferRelease(copy);
  return module;
}

void writeToStream(MlirStringRef part, void *stream) { fwrite(part.data, 1, part.length, stream); }

static void printModule(MlirOperation module, FILE *stream) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsEnableDebugInfo(flags, /*enable=*/true, /*prettyForm=*/false);
  mlirOperationPrintWithFlags(module, flags, writeToStream, stream);
  mlirOpPrintingFlagsDestroy(flags);
}

static bool writeToFile(MlirOperation module, const char *path, bool asBytecode, Error *error) {
  OutputFile file;
  if (!outputOpen(&file, path, error))
    return false;
  if (asBytecode)
    mlirOperationWriteBytecode(module, writeToStream, file.stream);
  else
    printModule(module, file.stream);
  return outputCommit(&file, error);
}

bool writeModule(MlirModule module, const char *path, bool asBytecode) {
  Error error;
  if (!writeToFile(mlirModuleGetOperation(module), path, asBytecode, &error)) {
    emitError(mlirLocationUnknownGet(mlirModuleGetContext(module)), "%s", error.message);
    return false;
  }
  return true;
}
