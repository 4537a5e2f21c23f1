#include "Translate/LoadModel.h"

#include "Formats/Tosa/TosaFile.h"
#include "Support/File.h"
#include "Translate/Import.h"
#include "Translate/ModuleFile.h"

static MlirModule load(MlirContext context, const char *path, bool onlyTosa) {
  Error error;
  MlirModule module = {NULL};
  Buffer *file = fileRead(path, &error);
  if (!file) {
    emitError(mlirLocationUnknownGet(context), "%s", error.message);
  } else if (onlyTosa || isTosaFile((Span){file->data, file->size})) {
    module = importTosa(context, file, &error);
    if (!module.ptr)
      emitError(mlirLocationUnknownGet(context), "%s: %s",
                strcmp(path, "-") == 0 ? "<stdin>" : path, error.message);
  } else {
    module = parseModule(context, path, mlirStringRefCreate(file->data, file->size));
  }
  bufferRelease(file);
  return module;
}

MlirModule loadModel(MlirContext context, const char *path) { return load(context, path, false); }

MlirModule loadTosaFile(MlirContext context, const char *path) { return load(context, path, true); }
