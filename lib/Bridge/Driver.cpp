// mlir-opt's main function in two steps: the command line, and the run. Between them the caller
// opens the files, so it can map the input, and leave no output behind after a failure.
#include "Bridge/Driver.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/CAPI/Utils.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

using namespace mlir;

// The text parser needs a terminating zero, which a mapped file need not have.
static std::unique_ptr<llvm::MemoryBuffer> bufferOf(const char *path, MlirStringRef source) {
  StringRef name = StringRef(path) == "-" ? "<stdin>" : path;
  if (isBytecode(llvm::MemoryBufferRef(unwrap(source), name)))
    return llvm::MemoryBuffer::getMemBuffer(unwrap(source), name, /*RequiresNullTerminator=*/false);
  return llvm::MemoryBuffer::getMemBufferCopy(unwrap(source), name);
}

MlirModule bridgeParseModule(MlirContext context, const char *path, MlirStringRef source) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(bufferOf(path, source), llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, unwrap(context));
  return wrap(module.release());
}

void bridgeStartOpt(OptDriver *driver, int argc, char **argv, const char *title) {
  DialectRegistry &registry = *unwrap(driver->registry);
  registerAllPasses();
  registerAllDialects(registry);
  registerAllExtensions(registry);
  llvm::cl::AddExtraVersionPrinter(
      [](raw_ostream &out) { out << "Precast " PRECAST_VERSION "\n"; });
  auto [input, output] = registerAndParseCLIOptions(argc, argv, title, registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  driver->inputPath = strdup(input.c_str());
  driver->outputPath = strdup(output.c_str());
  driver->onlyLists = config.shouldShowDialects() || config.shouldListPasses();
}

// The file remembers a failed write, for its owner to find.
static void writeToFile(MlirStringRef part, void *file) {
  fwrite(part.data, 1, part.length, static_cast<FILE *>(file));
}

bool bridgeRunOpt(const OptDriver *driver, MlirStringRef source, bool allowUnregistered,
                  FILE *output) {
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (allowUnregistered)
    config.allowUnregisteredDialects(true);
  constexpr size_t OUTPUT_BUFFER_BYTES = 64 << 10;
  detail::CallbackOstream stream(writeToFile, output);
  stream.SetBufferSize(OUTPUT_BUFFER_BYTES);
  LogicalResult result =
      MlirOptMain(stream, bufferOf(driver->inputPath, source), *unwrap(driver->registry), config);
  stream.flush();
  return succeeded(result);
}
