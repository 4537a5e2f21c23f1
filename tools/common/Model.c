#include "common/Model.h"

#include "common/LoadModel.h"

static void reportMissingEntry(MlirModule module, const char *function) {
  Error error;
  Text names = {0};
  listEntries(module, &names);
  if (!names.length)
    errorSet(&error, "the module has no function to run");
  else if (function)
    errorSet(&error, "there is no function '%s'; the module has: %s", function, names.data);
  else
    errorSet(&error, "there is no @main; choose with --function among: %s", names.data);
  textFree(&names);
  emitError(mlirOperationGetLocation(mlirModuleGetOperation(module)), "%s", error.message);
}

bool modelOpen(Model *model, MlirContext context, KernelCache *kernels, const char *path,
               const char *function) {
  *model = (Model){.module = loadModel(context, path)};
  if (!model->module.ptr)
    return false;
  MlirOperation entry = findEntry(model->module, function);
  if (!entry.ptr) {
    reportMissingEntry(model->module, function);
    return false;
  }
  return programOpen(&model->program, kernels, model->module, entry);
}

void modelClose(Model *model) {
  programClose(&model->program);
  if (model->module.ptr)
    mlirModuleDestroy(model->module);
}
