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

static bool shrink(MlirModule module, const char *options) {
  MlirOperation op = mlirModuleGetOperation(module);
  MlirPassManager manager = mlirPassManagerCreate(mlirModuleGetContext(module));
  MlirOpPassManager passes = mlirPassManagerGetAsOpPassManager(manager);
  bool success =
      mlirLogicalResultIsSuccess(precastAddPipeline(passes, options, printError, "shrink")) &&
      mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, op));
  if (success)
    mlirOperationPrint(op, print, stdout);
  mlirPassManagerDestroy(manager);
  return success;
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3) {
    fputs("usage: shrink MODEL [OPTIONS], as in: shrink model.mlir precision=f16\n", stderr);
    return 1;
  }
  MlirContext context = createContext();
  MlirModule module =
      mlirModuleCreateParseFromFile(context, mlirStringRefCreateFromCString(argv[1]));
  bool success = !mlirModuleIsNull(module) && shrink(module, argv[2]);
  if (!mlirModuleIsNull(module))
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return success ? 0 : 1;
}
