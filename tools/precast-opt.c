// mlir-opt with Precast built in, and with output that is written whole or not at all.
#include "Bridge/Driver.h"
#include "Support/File.h"
#include "Translate/Source.h"
#include "precast/Precast.h"

#include <signal.h>
#include <stdlib.h>

static bool printError(const Error *error) {
  fprintf(stderr, "precast-opt: error: %s\n", error->message);
  return false;
}

static bool optimize(const OptDriver *driver, MlirStringRef source) {
  Error error;
  OutputFile output;
  if (!prepareSource(driver->inputPath, &source, &error) ||
      !outputOpen(&output, driver->outputPath, &error))
    return printError(&error);
  if (bridgeRunOpt(driver, source, usesFrontEndOps(source), output.stream))
    return outputCommit(&output, &error) || printError(&error);
  outputDiscard(&output);
  const char *cause = explainParseFailure(source);
  if (cause)
    fprintf(stderr, "precast-opt: note: %s\n", cause);
  return false;
}

int main(int argc, char **argv) {
  // A write past the file size limit then fails like one to a full disk.
  signal(SIGXFSZ, SIG_IGN);
  precastRegisterPasses();
  OptDriver driver = {mlirDialectRegistryCreate()};
  precastRegisterDialects(driver.registry);
  bridgeStartOpt(&driver, argc, argv,
                 "Prepares trained networks for deployment; takes all of mlir-opt's flags.\n\n"
                 "  precast-opt --precast-optimize=precision=f16 model.mlir -o small.mlir\n");
  Error error;
  Buffer *input = driver.onlyLists ? bufferAllocate(0, &error) : fileRead(driver.inputPath, &error);
  bool success =
      input ? optimize(&driver, mlirStringRefCreate(input->data, input->size)) : printError(&error);
  bufferRelease(input);
  free(driver.inputPath);
  free(driver.outputPath);
  mlirDialectRegistryDestroy(driver.registry);
  return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
