// mlir-opt's main function in two steps: the command line, and the run. Between them the caller
// opens the files, so it can map the input, and leave no output behind after a failure.
#include "Bridge/Driver.h"

#include "Bridge/PlainRun.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/StringSaver.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/CAPI/Utils.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>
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

static WalkResult spillProperties(Operation *op) {
  Attribute properties = op->isRegistered() ? Attribute() : op->getPropertiesAsAttribute();
  if (!properties)
    return WalkResult::advance();
  auto named = dyn_cast<DictionaryAttr>(properties);
  if (!named)
    return op->emitError("portable bytecode cannot hold this op's properties; add --emit-bytecode");
  *op->getPropertiesStorage().as<Attribute *>() = Attribute();
  for (NamedAttribute property : named)
    op->setDiscardableAttr(property.getName(), property.getValue());
  return WalkResult::advance();
}

bool bridgeSpillProperties(MlirOperation module) {
  return !unwrap(module)->walk(spillProperties).wasInterrupted();
}

namespace {
// A pass is the only way to the module between the driver's pipeline and its writer.
struct SpillProperties : PassWrapper<SpillProperties, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SpillProperties)
  StringRef getName() const override { return "precast-spill-properties"; }

  void runOnOperation() override {
    if (!bridgeSpillProperties(wrap(getOperation())))
      signalPassFailure();
    // Nothing that a verifier sees has changed, and this spares its run.
    markAllAnalysesPreserved();
  }
};
} // namespace

static void emitPortableBytecode(MlirOptMainConfig &config) {
  config.emitBytecode(true);
  if (config.bytecodeVersionToEmit())
    return;
  config.setEmitBytecodeVersion(PORTABLE_BYTECODE_VERSION);
  config.setPassPipelineSetupFn([asGiven = config](PassManager &passes) {
    if (failed(asGiven.setupPassPipeline(passes)))
      return failure();
    passes.addPass(std::make_unique<SpillProperties>());
    return success();
  });
}

struct Arguments {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver{allocator};
};

void bridgeStartOpt(OptDriver *driver, int argc, char **argv, const char *title) {
  DialectRegistry &registry = *unwrap(driver->registry);
  registerAllPasses();
  registerAllDialects(registry);
  registerAllExtensions(registry);
  llvm::cl::AddExtraVersionPrinter(
      [](raw_ostream &out) { out << "Precast " PRECAST_VERSION "\n"; });
  // MLIR keeps pointers to the options of passes, so those from an @file must outlive its parser.
  driver->arguments = new Arguments;
  SmallVector<const char *> words(argv, argv + argc);
  llvm::cl::ExpandResponseFiles(driver->arguments->saver, llvm::cl::TokenizeGNUCommandLine, words);
  auto [input, output] = registerAndParseCLIOptions(
      static_cast<int>(words.size()), const_cast<char **>(words.data()), title, registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  driver->inputPath = strdup(input.c_str());
  driver->outputPath = strdup(output.c_str());
  driver->onlyLists = config.shouldShowDialects() || config.shouldListPasses();
}

void bridgeEndOpt(OptDriver *driver) {
  delete driver->arguments;
  free(driver->inputPath);
  free(driver->outputPath);
}

static LogicalResult runWithAllFlags(const MlirOptMainConfig &config, const OptDriver &driver,
                                     std::unique_ptr<llvm::MemoryBuffer> input, Sink output) {
  detail::CallbackOstream stream(output.take, output.argument);
  stream.SetBufferSize(TEXT_BUFFER_BYTES);
  LogicalResult result = MlirOptMain(stream, std::move(input), *unwrap(driver.registry), config);
  stream.flush();
  return result;
}

bool bridgeRunOpt(OptDriver *driver, MlirStringRef source, Sink output) {
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (driver->allowsUnregistered)
    config.allowUnregisteredDialects(true);
  if (driver->prefersBytecode && !config.shouldEmitBytecode())
    emitPortableBytecode(config);
  config.setPassPipelineSetupFn([driver, asGiven = config](PassManager &passes) {
    driver->hasParsed = true;
    return asGiven.setupPassPipeline(passes);
  });
  if (!isPlainRun(config))
    return succeeded(runWithAllFlags(config, *driver, bufferOf(driver->inputPath, source), output));
  if (driver->standIn.data)
    source.data = driver->standIn.data;
  return succeeded(runPlainly(config, *driver, bufferOf(driver->inputPath, source), output));
}
