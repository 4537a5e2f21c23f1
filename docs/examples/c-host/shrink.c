// A host in C: `shrink MODEL [OPTIONS]` prints the model after precast-optimize.
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/Tosa.h>
#include <precast/Precast.h>
#include <stdio.h>

static void print(MlirStringRef text, void *stream) { fwrite(text.data, 1, text.length, stream); }

static void printError(MlirStringRef cause, void *program) {
  fprintf(stderr, "%s: error: %.*s\n", (const char *)program, (int)cause.length, cause.data);
}

static MlirContext createContext(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__func__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__tosa__(), registry);
  precastRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  mlirDialectRegistryDestroy(registry);
  return context;
}

// `options` may be null. A wrong option goes to printError, and a pass's failure to MLIR's
// diagnostics.
static bool optimize(MlirModule module, const char *options) {
  MlirPassManager manager = mlirPassManagerCreate(mlirModuleGetContext(module));
  MlirOpPassManager passes = mlirPassManagerGetAsOpPassManager(manager);
  MlirLogicalResult result = precastAddPipeline(passes, options, printError, "shrink");
  if (mlirLogicalResultIsSuccess(result))
    result = mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module));
  mlirPassManagerDestroy(manager);
  return mlirLogicalResultIsSuccess(result);
}

static bool shrink(MlirContext context, const char *path, const char *options) {
  MlirModule module = mlirModuleCreateParseFromFile(context, mlirStringRefCreateFromCString(path));
  if (mlirModuleIsNull(module))
    return false;
  bool success = optimize(module, options);
  if (success)
    mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);
  mlirModuleDestroy(module);
  return success;
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3) {
    fputs("usage: shrink MODEL [OPTIONS], as in: shrink model.mlir precision=f16\n", stderr);
    return 1;
  }
  const char *options = argc == 3 ? argv[2] : NULL;
  MlirContext context = createContext();
  bool success = shrink(context, argv[1], options);
  mlirContextDestroy(context);
  return success ? 0 : 1;
}
