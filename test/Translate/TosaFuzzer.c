// A libFuzzer target for the .tosa reader. What it accepts goes on through import and export.
#include "Formats/Tosa/TosaFile.h"
#include "Translate/Tosa/Export.h"
#include "Translate/Tosa/Import.h"

#include <mlir-c/Diagnostics.h>
#include <mlir-c/RegisterEverything.h>

// A context never frees an attribute, and is slow to make.
enum { IMPORTS_PER_CONTEXT = 2000 };

static MlirLogicalResult ignoreDiagnostic(MlirDiagnostic diagnostic, void *unused) {
  (void)diagnostic;
  (void)unused;
  return mlirLogicalResultSuccess();
}

static MlirContext currentContext(void) {
  static MlirContext context;
  static unsigned imports;
  bool reusable = imports % IMPORTS_PER_CONTEXT != 0;
  ++imports;
  if (reusable)
    return context;
  if (context.ptr)
    mlirContextDestroy(context);
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  context = mlirContextCreateWithRegistry(registry, /*threadingEnabled=*/false);
  mlirDialectRegistryDestroy(registry);
  mlirContextAttachDiagnosticHandler(context, ignoreDiagnostic, NULL, NULL);
  return context;
}

static bool isGraph(Buffer *file) {
  Error error;
  TosaGraph graph = {0};
  bool read = tosaRead(file, &graph, &error);
  tosaGraphFree(&graph);
  return read;
}

static void importAndExport(Buffer *file) {
  Error error;
  MlirModule module = importTosa(currentContext(), file, &error);
  if (!module.ptr)
    return;
  exportTosa(module, "/dev/null");
  mlirModuleDestroy(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // On the heap and of the exact size, so that the sanitizer sees any read past the end.
  // A buffer's data there is part of its own allocation.
  Buffer *file = malloc(sizeof *file + size);
  *file = (Buffer){.data = file + 1, .size = size, .references = 1};
  memcpy(file->data, data, size);
  if (isGraph(file))
    importAndExport(file);
  bufferRelease(file);
  return 0;
}
