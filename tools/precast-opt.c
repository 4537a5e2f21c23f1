// precast-opt: mlir-opt with Precast built in. MLIR's own driver parses the command line and runs
// the passes. This file reads the input, so that it can check the text first, and opens the output,
// so that it is written whole or not at all.
#include "Bridge/Driver.h"
#include "Support/File.h"
#include "Transforms/Passes.h"
#include "Translate/ModuleFile.h"
#include "Translate/ModuleWriter.h"
#include "Translate/ParseAdvice.h"
#include "Translate/Skeleton.h"
#include "Translate/Source.h"
#include "common/Journal.h"
#include "common/StatusLine.h"
#include "precast/Precast.h"

#include <signal.h>
#include <stdlib.h>

static const char NAME[] = "precast-opt";
static const char TITLE[] =
    "Prepares trained networks for deployment; takes all of mlir-opt's flags.\n\n"
    "  precast-opt --precast-optimize=precision=f16 model.mlir -o small.mlir\n\n"
    "An output named *.mlirbc gets bytecode that later compilers, such as IREE, read too.\n";

static void describePass(Text *help, const PassSpec *pass) {
  textFormat(help, "\n  --%s: %s\n", pass->name, pass->summary);
  Text names = {0};
  for (size_t i = 0; pass->options[i]; ++i)
    textAppendItem(&names, pass->options[i]->name);
  if (names.length)
    textFormat(help, "      options: %s", textString(&names));
  textFree(&names);
}

// MLIR's own help follows it, and is over a thousand lines.
static Text describePrecast(void) {
  Text help = {0};
  textFormat(&help, "%s\nPrecast's passes, whose options are explained below among MLIR's:\n",
             TITLE);
  describePass(&help, &OPTIMIZE_PIPELINE);
  for (size_t i = 0; passAt(i); ++i)
    describePass(&help, passAt(i));
  return help;
}

// Always false.
static bool failWith(const Error *error) {
  tell(NAME, "error", error->message);
  return false;
}

static void printAdvice(const OptDriver *driver, MlirStringRef source) {
  MlirContext context = mlirContextCreateWithRegistry(driver->registry, /*threadingEnabled=*/false);
  const char *cause = explainParseFailure(context, source);
  if (cause)
    tell(NAME, "note", cause);
  mlirContextDestroy(context);
}

// Leaves the cause of a failed write in errno.
static bool runPasses(OptDriver *driver, MlirStringRef source, FILE *output) {
  // A smaller model is done before a line could be read.
  enum { SMALLEST_WITH_PROGRESS = 64 << 20 };
  Deferrals deferrals = {0};
  StatusLine line = {0};
  driver->services.deferrals = &deferrals;
  if (source.length >= SMALLEST_WITH_PROGRESS)
    driver->services.progress = statusLineAsProgress(&line);
  if (keepsJournal()) {
    journalPageHead();
    driver->services.recordDecision = journalDecision;
    driver->onlooker = (Onlooker){.seeContext = journalDiagnostics, .seeModule = journalBytes};
  }
  driver->allowsUnregistered = usesFrontEndOps(source);
  Error error;
  ModuleWriter writer;
  bool success = writerOpen(&writer, output, &deferrals, driver->services.progress, &error)
                     ? bridgeRunOpt(driver, source, writerAsSink(&writer))
                     : failWith(&error);
  deferralsRelease(&deferrals);
  writerClose(&writer);
  driver->services = (Services){0};
  return success;
}

static bool optimize(OptDriver *driver, MlirStringRef source) {
  Error error;
  OutputFile output;
  if (!outputOpen(&output, driver->outputPath, &error))
    return failWith(&error);
  if (!runPasses(driver, source, output.stream)) {
    outputDiscard(&output);
    if (!driver->hasParsed)
      printAdvice(driver, source);
    return false;
  }
  if (!outputCommit(&output, &error))
    return failWith(&error);
  return true;
}

typedef struct Input {
  Buffer *file, *skeleton;
} Input;

static bool completeSkeleton(void *opaque) {
  Input *input = opaque;
  Error error;
  return bufferMirror(input->skeleton, input->file, &error) || failWith(&error);
}

static Buffer *readInput(const OptDriver *driver, Error *error) {
  // A run that only lists dialects or passes must not wait for the standard input.
  if (driver->onlyLists)
    return bufferAllocate(0, error);
  return fileRead(driver->inputPath, error);
}

static bool run(OptDriver *driver) {
  Error error;
  Input input = {.file = readInput(driver, &error)};
  if (!input.file)
    return failWith(&error);
  input.skeleton = makeSkeleton(input.file);
  if (input.skeleton)
    driver->standIn =
        (StandIn){.data = input.skeleton->data, .complete = completeSkeleton, .argument = &input};
  MlirStringRef source = mlirStringRefCreate(input.file->data, input.file->size);
  Buffer *copy;
  bool success = prepareSource(driver->inputPath, &source, &copy, &error) ? optimize(driver, source)
                                                                          : failWith(&error);
  if (success && copy && !driver->prefersBytecode)
    tell(NAME, "warning",
         "JAX and IREE cannot read this model's masks as MLIR 22 prints them; "
         "for those, name the output .mlirbc");
  bufferRelease(copy);
  driver->standIn = (StandIn){0};
  bufferRelease(input.skeleton);
  bufferRelease(input.file);
  return success;
}

int main(int argc, char **argv) {
  // A write past the file size limit then fails like one to a full disk.
  signal(SIGXFSZ, SIG_IGN);
  precastRegisterPasses();
  OptDriver driver = {.registry = mlirDialectRegistryCreate()};
  precastRegisterDialects(driver.registry);
  Text help = describePrecast();
  bridgeStartOpt(&driver, argc, argv, textString(&help));
  textFree(&help);
  driver.prefersBytecode = namesBytecode(driver.outputPath);
  bool success = run(&driver);
  bridgeEndOpt(&driver);
  mlirDialectRegistryDestroy(driver.registry);
  return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
