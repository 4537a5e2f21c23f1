// Makes an MLIR pass, or a pipeline, of a PassSpec. The C API's external passes have no options and
// cannot be registered by name. Here one class serves for every pass: it declares an MLIR option
// for each row of the table, and hands their values back to C as lists of words.
#include "Bridge/Registration.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>

#include <deque>

using namespace mlir;

namespace {

using ErrorHandler = function_ref<LogicalResult(const Twine &)>;

// The options of a table, declared on a pass or on a pipeline's option set.
template <typename Owner> class TableOptions {
public:
  TableOptions(Owner &owner, const PassSpec *spec) : spec(spec) {
    for (const OptionSpec *const *next = spec->options; *next; ++next) {
      const OptionSpec &option = **next;
      llvm::cl::desc help(option.help);
      Entry &entry = entries.emplace_back();
      entry.isMode = option.kind == OPTION_MODE;
      if (option.kind == OPTION_FLAG)
        entry.flag.emplace(owner, option.name, help,
                           llvm::cl::init(StringRef(option.initial) == "true"));
      else if (option.kind == OPTION_LIST)
        entry.list.emplace(owner, option.name, help);
      else
        entry.text.emplace(owner, option.name, help, llvm::cl::init(std::string(option.initial)),
                           entry.isMode ? llvm::cl::ValueOptional : llvm::cl::ValueRequired);
    }
  }

  const OptionValue *read() {
    values.clear();
    for (Entry &entry : entries) {
      entry.items.clear();
      if (entry.flag)
        entry.items.push_back(*entry.flag ? "true" : "false");
      if (entry.text && entry.isMode && entry.text->empty())
        *entry.text = std::string("true");
      if (entry.text)
        entry.items.push_back(entry.text->c_str());
      if (entry.list)
        for (const std::string &item : *entry.list)
          entry.items.push_back(item.c_str());
      values.push_back({entry.items.data(), entry.items.size()});
    }
    return values.data();
  }

  LogicalResult parse(StringRef text, ErrorHandler report,
                      function_ref<LogicalResult()> parseText) {
    ::Error error;
    if (!spec->checkNames(spec, wrap(text), &error))
      return report(error.message);
    if (failed(parseText()))
      return failure();
    return spec->checkValues(spec, read(), &error) ? success() : report(error.message);
  }

  const PassSpec *const spec;

private:
  struct Entry {
    std::optional<typename Owner::template Option<bool>> flag;
    std::optional<typename Owner::template Option<std::string>> text;
    std::optional<typename Owner::template ListOption<std::string>> list;
    std::vector<const char *> items;
    bool isMode = false;
  };
  std::deque<Entry> entries;
  std::vector<OptionValue> values;
};

// A context has no place for a user's data, but each of its dialects has.
struct OfferedServices : DialectInterface::Base<OfferedServices> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OfferedServices)
  OfferedServices(Dialect *dialect, Services offered) : Base(dialect), services(offered) {}
  Services services;
};

// An analysis that is never invalidated lasts exactly as long as the pass manager's run.
struct RunStateHolder {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RunStateHolder)
  explicit RunStateHolder(Operation *module) {
    if (auto *offered = module->getDialect()->getRegisteredInterface<OfferedServices>())
      state.services = offered->services;
  }
  ~RunStateHolder() {
    mapFree(&state.madeBlobs);
    spillClose(&state.spill);
  }
  bool isInvalidated(const AnalysisManager::PreservedAnalyses &) { return false; }
  RunState state = {};
};

class TablePass : public OperationPass<ModuleOp> {
public:
  using Pass::ListOption;
  using Pass::Option;

  explicit TablePass(const PassSpec *spec)
      : OperationPass(TypeID::getFromOpaquePointer(spec)), options(*this, spec) {}

  StringRef getName() const override { return options.spec->name; }
  StringRef getArgument() const override { return options.spec->name; }
  StringRef getDescription() const override { return options.spec->summary; }

  std::unique_ptr<Pass> clonePass() const override {
    return std::make_unique<TablePass>(options.spec);
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    options.spec->addDialects(wrap(&registry));
  }

  LogicalResult initializeOptions(StringRef text, ErrorHandler report) override {
    return options.parse(text, report, [&] { return Pass::initializeOptions(text, report); });
  }

  void runOnOperation() override {
    RunState *state = &getAnalysis<RunStateHolder>().state;
    if (!options.spec->run(options.spec, options.read(), wrap(getOperation().getOperation()),
                           state))
      signalPassFailure();
  }

private:
  TableOptions<TablePass> options;
};

// A pipeline is built before there is a context to take a diagnostic.
struct WarningPass : PassWrapper<WarningPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(WarningPass)
  explicit WarningPass(const char *text) : message(text) {}
  StringRef getName() const override { return "precast-warning"; }

  void runOnOperation() override {
    emitWarning(UnknownLoc::get(&getContext()), message);
    markAllAnalysesPreserved();
  }

  std::string message;
};

struct Pipeline : detail::PassOptions {
  explicit Pipeline(const PassSpec *spec) : table(*this, spec) {}

  LogicalResult addTo(OpPassManager &manager, StringRef text, ErrorHandler report) {
    // MLIR aborts on a pass that does not fit its manager.
    if (manager.getOpName().value_or(ModuleOp::getOperationName()) != ModuleOp::getOperationName())
      return report(Twine(table.spec->name) + " runs on builtin.module, not on " +
                    manager.getOpAnchorName());
    if (failed(table.parse(text, report, [&] { return parseFromString(text); })))
      return failure();
    Text passes = {};
    Text warning = {};
    table.spec->expand(table.spec, table.read(), &passes, &warning);
    if (warning.length)
      manager.addPass(std::make_unique<WarningPass>(textString(&warning)));
    textFree(&warning);
    LogicalResult result =
        passes.failed ? report("out of memory") : parsePassPipeline(textString(&passes), manager);
    textFree(&passes);
    return result;
  }

  TableOptions<detail::PassOptions> table;
};

// MLIR reports a malformed flag on the standard error stream, and gives the handler no text.
auto reportTo(::Error *error, const PassSpec *spec, const char *options) {
  errorSet(error, "%s: the options '%s' are malformed", spec->name, options);
  return [error](const Twine &message) {
    if (std::string text = message.str(); !text.empty())
      errorSet(error, "%s", text.c_str());
    return failure();
  };
}

} // namespace

void bridgeOfferServices(MlirContext context, Services services) {
  unwrap(context)->getLoadedDialect<BuiltinDialect>()->addInterface<OfferedServices>(services);
}

MlirPass bridgeCreatePass(const PassSpec *spec, const char *options, ::Error *error) {
  std::unique_ptr<Pass> pass = std::make_unique<TablePass>(spec);
  if (failed(pass->initializeOptions(options, reportTo(error, spec, options))))
    return {nullptr};
  return wrap(pass.release());
}

bool bridgeAddPipeline(const PassSpec *spec, MlirOpPassManager manager, const char *options,
                       ::Error *error) {
  return succeeded(Pipeline(spec).addTo(*unwrap(manager), options, reportTo(error, spec, options)));
}

void bridgeRegisterPass(const PassSpec *spec) {
  if (PassInfo::lookup(spec->name) || PassPipelineInfo::lookup(spec->name))
    return;
  if (!spec->expand) {
    registerPass([spec] { return std::make_unique<TablePass>(spec); });
    return;
  }
  registerPassPipeline(
      spec->name, spec->summary,
      [spec](OpPassManager &manager, StringRef text, ErrorHandler report) {
        return Pipeline(spec).addTo(manager, text, report);
      },
      [spec](function_ref<void(const detail::PassOptions &)> use) { use(Pipeline(spec)); });
}
