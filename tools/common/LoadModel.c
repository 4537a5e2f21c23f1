// The file is mapped once, and its first bytes decide between the .tosa import and MLIR's parser.
#include "LoadModel.h"

#include "Formats/Tosa/TosaFile.h"
#include "Support/File.h"
#include "Translate/ModuleFile.h"
#include "Translate/ParseAdvice.h"
#include "Translate/Source.h"
#include "Translate/Tosa/Import.h"
#include "common/Journal.h"

#include <string.h>

// Null on failure, which it reports.
static Buffer *readFile(MlirContext context, const char *path) {
  Error error;
  Buffer *file = fileRead(path, &error);
  if (!file)
    emitError(mlirLocationUnknownGet(context), "%s", error.message);
  return file;
}

static MlirModule importFile(MlirContext context, const char *path, Buffer *file) {
  Error error;
  MlirModule module = importTosa(context, file, &error);
  if (module.ptr)
    return module;
  const char *name = strcmp(path, "-") == 0 ? "<stdin>" : path;
  const char *foreign = describeForeignFile(mlirStringRefCreate(file->data, file->size));
  if (foreign && !isTosaFile(spanOfBytes(file->data, file->size)))
    emitError(mlirLocationUnknownGet(context), "%s is %s", name, foreign);
  else
    emitError(mlirLocationUnknownGet(context), "%s: %s", name, error.message);
  return module;
}

static MlirModule parseFile(MlirContext context, const char *path, const Buffer *file) {
  MlirStringRef source = mlirStringRefCreate(file->data, file->size);
  MlirModule module = parseModule(context, path, source);
  const char *cause = module.ptr ? NULL : explainParseFailure(context, source);
  if (cause)
    tellOfFile(path, "note", cause);
  return module;
}

MlirModule loadModel(MlirContext context, const char *path) {
  Buffer *file = readFile(context, path);
  if (!file)
    return (MlirModule){NULL};
  MlirModule module;
  if (isTosaFile(spanOfBytes(file->data, file->size)))
    module = importFile(context, path, file);
  else
    module = parseFile(context, path, file);
  bufferRelease(file);
  return module;
}

MlirModule loadTosaFile(MlirContext context, const char *path) {
  Buffer *file = readFile(context, path);
  if (!file)
    return (MlirModule){NULL};
  MlirModule module = importFile(context, path, file);
  bufferRelease(file);
  return module;
}
