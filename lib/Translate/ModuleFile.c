// MLIR's own parser and printers do the work. Around them go the checks of Source.h, and an output
// file that appears only when it is complete.
#include "Translate/ModuleFile.h"

#include "Bridge/Driver.h"
#include "Support/File.h"
#include "Translate/Source.h"

#include <string.h>
#include <strings.h>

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

bool namesBytecode(const char *path) {
  const char *extension = strrchr(path, '.');
  return extension && strcasecmp(extension, ".mlirbc") == 0;
}

static bool writePortableBytecode(MlirOperation module, MlirStringCallback take, void *argument) {
  MlirBytecodeWriterConfig config = mlirBytecodeWriterConfigCreate();
  mlirBytecodeWriterConfigDesiredEmitVersion(config, PORTABLE_BYTECODE_VERSION);
  MlirLogicalResult result = mlirOperationWriteBytecodeWithConfig(module, config, take, argument);
  mlirBytecodeWriterConfigDestroy(config);
  return mlirLogicalResultIsSuccess(result);
}

static bool writeToFile(MlirOperation module, const char *path, bool asBytecode, Error *error) {
  OutputFile file;
  if (!outputOpen(&file, path, error))
    return false;
  bool isWritten = true;
  if (namesBytecode(path))
    isWritten = writePortableBytecode(module, writeToStream, file.stream);
  else if (asBytecode)
    mlirOperationWriteBytecode(module, writeToStream, file.stream);
  else
    printModule(module, file.stream);
  if (isWritten)
    return outputCommit(&file, error);
  outputDiscard(&file);
  return FAIL(error, "cannot write %s: the module has no form in portable bytecode", path);
}

bool writeModule(MlirModule module, const char *path, bool asBytecode) {
  if (namesBytecode(path) && !bridgeSpillProperties(mlirModuleGetOperation(module)))
    return false;
  Error error;
  if (!writeToFile(mlirModuleGetOperation(module), path, asBytecode, &error)) {
    emitError(mlirLocationUnknownGet(mlirModuleGetContext(module)), "%s", error.message);
    return false;
  }
  return true;
}

static void countBytes(MlirStringRef part, void *count) {
  *(int64_t *)count += (int64_t)part.length;
}

int64_t portableSizeOf(MlirModule module) {
  MlirOperation copy = mlirOperationClone(mlirModuleGetOperation(module));
  int64_t count = 0;
  bool isWritten = bridgeSpillProperties(copy) && writePortableBytecode(copy, countBytes, &count);
  mlirOperationDestroy(copy);
  return isWritten ? count : -1;
}
