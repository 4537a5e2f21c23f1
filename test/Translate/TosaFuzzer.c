// A libFuzzer target for the .tosa reader. What it accepts goes on through import and export.
#include "Formats/Tosa/TosaFile.h"
#include "Translate/Export.h"
#include "Translate/Import.h"
#include "Translate/ModuleFile.h"

#include <mlir-c/Diagnostics.h>

// A context never frees an attribute, and is slow to make.
enum { IMPORTS_PER_CONTEXT = 2000 };

static MlirLogicalResult ignoreDiagnostic(MlirDiagnostic diagnostic, void *unused) {
  (void)diagnostic, (void)unused;
  return mlirLogicalResultSuccess();
}

static MlirContext currentContext(void) {
  static MlirContext context;
  static unsigned imports;
  if (imports++ % IMPORTS_PER_CONTEXT)
    return context;
  if (context.ptr)
    mlirContextDestroy(context);
  context = createToolContext(NULL);
  mlirContextEnableMultithreading(context, false);
  mlirContextAttachDiagnosticHandler(context, ignoreDiagnostic, NULL, NULL);
  return context;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // On the heap and of the exact size, so that the sanitizer sees any read past the end.
  Buffer *file = malloc(sizeof *file);
  *file = (Buffer){memcpy(malloc(size), data, size), size, .references = 1};
  Error error;
  TosaGraph graph = {0};
  bool isGraph = tosaRead(file, &graph, &error);
  tosaGraphFree(&graph);
  MlirModule module = isGraph ? importTosa(currentContext(), file, &error) : (MlirModule){NULL};
  if (module.ptr) {
    exportTosa(module, "/dev/null");
    mlirModuleDestroy(module);
  }
  bufferRelease(file);
  return 0;
}
