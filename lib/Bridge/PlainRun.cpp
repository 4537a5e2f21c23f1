// MLIR's driver searches all of its input for `expected-error` comments, even in bytecode and
// without --verify-diagnostics. That takes longer than all the rest of a job, and brings the whole
// model into memory. So the usual run is made here, from the same parts and the same flags.
#include "Bridge/PlainRun.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/CAPI/Utils.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Support/Timing.h>
#include <mlir/Tools/ParseUtilities.h>

using namespace mlir;

bool isPlainRun(const MlirOptMainConfig &config) {
  bool lists = config.shouldShowDialects() || config.shouldListPasses();
  bool tests = config.shouldVerifyDiagnostics() || config.shouldVerifyRoundtrip() ||
               !config.inputSplitMarker().empty();
  bool reproduces = config.shouldRunReproducer() || !config.getReproducerFilename().empty();
  bool filters = config.shouldEmitRemarks() || !config.shouldShowNotes() ||
                 config.getDiagnosticVerbosityLevel() != VerbosityLevel::ErrorsWarningsAndRemarks;
  bool isMistaken = config.bytecodeVersionToEmit() && !config.shouldEmitBytecode();
  return !lists && !tests && !reproduces && !filters && !isMistaken && config.getIrdlFile().empty();
}

namespace {

// Has no buffer, so that a blob arrives by its own address.
class BytecodeStream : public llvm::raw_ostream {
public:
  BytecodeStream(Sink sink, ThreadPool pool)
      : raw_ostream(/*unbuffered=*/true), sink(sink), pool(pool) {}

  // The writer gives the size of the whole first, and then that of each part.
  void reserveExtraSpace(uint64_t size) override {
    if (position == 0)
      sink.begin(sink.argument, pool, size);
  }

private:
  void write_impl(const char *data, size_t size) override {
    sink.take(mlirStringRefCreate(data, size), sink.argument);
    position += size;
  }
  uint64_t current_pos() const override { return position; }

  Sink sink;
  ThreadPool pool;
  uint64_t position = 0;
};

} // namespace

// Whether a flag has MLIR show the module, or something else, between two passes.
static bool watchesPasses() {
  static const char *const FLAGS[] = {"mlir-print-ir", "mlir-pass-",      "mlir-enable-debugger",
                                      "log-actions",   "profile-actions", "dump-pass-pipeline"};
  for (const auto &[name, option] : llvm::cl::getRegisteredOptions())
    for (StringRef flag : FLAGS)
      if (option->getNumOccurrences() > 0 && option->ArgStr.starts_with(flag))
        return true;
  return false;
}

static Services servicesFor(const MlirOptMainConfig &config, PassManager &passes, Services all) {
  if (watchesPasses())
    return {};
  bool areAllOwn = llvm::all_of(passes.getPasses(),
                                [](Pass &pass) { return pass.getName().starts_with("precast-"); });
  if (!areAllOwn || !config.shouldEmitBytecode())
    all.deferrals = nullptr;
  return all;
}

static LogicalResult writeBytecode(const MlirOptMainConfig &config, Operation *module,
                                   FallbackAsmResourceMap &foreignResources, Sink output) {
  BytecodeWriterConfig format(foreignResources);
  format.setElideResourceDataFlag(config.shouldElideResourceDataFromBytecode());
  if (config.bytecodeVersionToEmit())
    format.setDesiredBytecodeVersion(*config.bytecodeVersionToEmit());
  BytecodeStream stream(output, bridgeThreadPool(wrap(module->getContext())));
  return writeBytecodeToFile(module, stream, format);
}

static void writeText(Operation *module, FallbackAsmResourceMap &foreignResources, Sink output) {
  detail::CallbackOstream stream(output.take, output.argument);
  stream.SetBufferSize(TEXT_BUFFER_BYTES);
  AsmState state(module, OpPrintingFlags(), /*locationMap=*/nullptr, &foreignResources);
  module->print(stream, state);
  stream << '\n';
  stream.flush();
}

// A verifier may look at a blob, and so waits until a stand-in is complete.
static OwningOpRef<Operation *> parse(const MlirOptMainConfig &config, MLIRContext &context,
                                      const std::shared_ptr<llvm::SourceMgr> &sources,
                                      StandIn standIn, FallbackAsmResourceMap &foreignResources) {
  bool verifies = config.shouldVerifyOnParsing();
  ParserConfig parser(&context, verifies && !standIn.data, &foreignResources);
  OwningOpRef<Operation *> module =
      parseSourceFileForTool(sources, parser, !config.shouldUseExplicitModule());
  if (module && standIn.data &&
      (!standIn.complete(standIn.argument) || (verifies && failed(verify(*module)))))
    return nullptr;
  return module;
}

static LogicalResult runPasses(const MlirOptMainConfig &config, Operation *module,
                               TimingScope &timing, const OptDriver &driver) {
  PassManager passes(module->getName(), PassManager::Nesting::Implicit);
  passes.enableVerifier(config.shouldVerifyPasses());
  if (failed(applyPassManagerCLOptions(passes)))
    return failure();
  passes.enableTiming(timing);
  if (failed(config.setupPassPipeline(passes)))
    return failure();
  bridgeOfferServices(wrap(module->getContext()), servicesFor(config, passes, driver.services));
  auto showModule = [&] {
    if (driver.onlooker.seeModule)
      driver.onlooker.seeModule(wrap(module));
  };
  showModule();
  if (failed(passes.run(module)))
    return failure();
  showModule();
  return success();
}

LogicalResult runPlainly(const MlirOptMainConfig &config, const OptDriver &driver,
                         std::unique_ptr<llvm::MemoryBuffer> input, Sink output) {
  // Blobs share the ownership of their source, and so are not copied.
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(input), llvm::SMLoc());
  MLIRContext context(*unwrap(driver.registry));
  context.allowUnregisteredDialects(config.shouldAllowUnregisteredDialects());
  tracing::InstallDebugHandler debugger(context, config.getDebugConfig());
  SourceMgrDiagnosticHandler printer(*sources, &context);
  Progress progress = driver.services.progress;
  // Its failure hands the diagnostic on to the printer.
  ScopedDiagnosticHandler eraser(&context, [progress](Diagnostic &) {
    progressHide(progress);
    return failure();
  });
  if (driver.onlooker.seeContext)
    driver.onlooker.seeContext(wrap(&context));
  DefaultTimingManager timer;
  applyDefaultTimingManagerCLOptions(timer);
  TimingScope timing = timer.getRootScope();

  FallbackAsmResourceMap foreignResources;
  TimingScope parsing = timing.nest("Parser");
  progressShow(progress, "parsing", 0, 0);
  OwningOpRef<Operation *> module =
      parse(config, context, sources, driver.standIn, foreignResources);
  progressHide(progress);
  parsing.stop();
  if (!module || failed(runPasses(config, *module, timing, driver)))
    return failure();

  TimingScope writing = timing.nest("Output");
  LogicalResult result = success();
  if (config.shouldEmitBytecode())
    result = writeBytecode(config, *module, foreignResources, output);
  else
    writeText(*module, foreignResources, output);
  progressHide(progress);
  return result;
}
