// The table of passes, and the pipeline.
#include "Transforms/Passes.h"

#include "Support/Checked.h"

#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/Tensor.h>
#include <mlir-c/Dialect/Tosa.h>
#include <string.h>

typedef struct Pass {
  PassSpec spec;
  void (*transform)(Graph *graph, const Options *options);
} Pass;

static bool checkValues(const PassSpec *spec, const OptionValue *values, Error *error) {
  return parseOptions(spec, values, &(Options){0}, error);
}

static void addDialects(MlirDialectRegistry registry) {
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__arith__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__tensor__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__tosa__(), registry);
}

static bool run(const PassSpec *spec, const OptionValue *values, MlirOperation module,
                RunState *state) {
  Options options;
  Error error;
  if (!parseOptions(spec, values, &options, &error)) {
    emitError(mlirOperationGetLocation(module), "%s", error.message);
    return false;
  }
  Graph graph;
  if (graphOpen(&graph, module, options.storage, state)) {
    graph.explains = options.explain;
    ((const Pass *)spec)->transform(&graph, &options);
  }
  return graphClose(&graph);
}

#define OPTIONS(...) ((const OptionSpec *const[]){__VA_ARGS__, NULL})
#define REWRITING &EXPLAIN_OPTION, &STORAGE_OPTION
#define RETYPING &CONVERT_IO_OPTION, &ACCUMULATE_OPTION, REWRITING
#define PASS(name, transform, summary, ...)                                                        \
  {{"precast-" name, summary, OPTIONS(__VA_ARGS__), checkOptionNames, checkValues, addDialects,    \
    run},                                                                                          \
   transform}

static const Pass PASSES[] = {
    PASS("simplify-inference", simplifyInference,
         "Turn norm ops into arithmetic, and remove dropout", REWRITING),
    PASS("fold-constants", foldConstants, "Fold ops on constants into one constant",
         &MAX_GROWTH_OPTION, REWRITING),
    PASS("fold-batch-norm", foldBatchNorm,
         "Fold per-channel scales and shifts into the weights beside them", &MAX_GROWTH_OPTION,
         REWRITING),
    PASS("fold-transposes", foldTransposes, "Remove the changes of layout between layers",
         &MAX_GROWTH_OPTION, REWRITING),
    PASS("convert-precision", convertPrecision, "Convert every tensor of one type to another",
         &FROM_TYPES_OPTION, &TO_TYPES_OPTION, &OVERFLOW_OPTION, RETYPING),
    PASS("mixed-precision", mixPrecision, "Move f32 ops to a narrow float wherever that is safe",
         &TO_HALF_OPTION, &KEEP_OPTION, RETYPING),
    PASS("compress-weights", compressWeights, "Store large weights narrow, and compute wide",
         &TO_STORED_OPTION, REWRITING),
    PASS("relay-to-tosa", lowerRelayToTosa, "Lower the relay dialect to TOSA", &STRICT_OPTION,
         REWRITING),
    PASS("summary", printSummary, "Print ops by kind and constant bytes by type", NULL),
};

static void appendValue(Text *text, const OptionSpec *option, OptionValue value) {
  if (!value.count)
    return;
  textFormat(text, " %s=", option->name);
  for (size_t i = 0; i < value.count; ++i) {
    const char *quote = option->kind != OPTION_LIST ? "" : strchr(value.items[i], '"') ? "'" : "\"";
    // The outer braces keep MLIR from taking the quotes of the first and last item for a pair.
    textFormat(text, "%s%s%s%s", i ? "," : *quote ? "{" : "", quote, value.items[i], quote);
  }
  if (option->kind == OPTION_LIST)
    textFormat(text, "}");
}

// Appends the pass that runs `transform`, with each of the pipeline's options that it has too.
static void appendStage(Text *text, void (*transform)(Graph *, const Options *),
                        const PassSpec *pipeline, const OptionValue *values) {
  const Pass *pass = PASSES;
  while (pass->transform != transform)
    ++pass;
  textFormat(text, "%s%s{", text->length ? "," : "", pass->spec.name);
  for (const OptionSpec *const *option = pass->spec.options; *option; ++option) {
    const OptionSpec *source = *option == &TO_HALF_OPTION ? &PRECISION_OPTION : *option;
    for (size_t i = 0; pipeline->options[i]; ++i)
      if (pipeline->options[i] == source)
        appendValue(text, *option, values[i]);
  }
  textFormat(text, "}");
}

static void expandOptimize(const PassSpec *spec, const OptionValue *values, Text *text) {
  // A transpose with several users hides a batch norm from its convolution, and a folded batch
  // norm brings reshapes together: hence the two rounds. It also turns a norm of a constant into
  // arithmetic on constants.
  static void (*const STAGES[])(Graph *, const Options *) = {simplifyInference, foldConstants,
                                                             foldTransposes,    foldBatchNorm,
                                                             foldConstants,     foldTransposes};
  // Narrowing can remove one of the model's own casts, from between ops that then fold.
  static void (*const NARROW_STAGES[])(Graph *, const Options *) = {mixPrecision, foldTransposes,
                                                                    foldBatchNorm};
  for (size_t i = 0; i < COUNT_OF(STAGES); ++i)
    appendStage(text, STAGES[i], spec, values);
  Options options;
  bool narrows = parseOptions(spec, values, &options, &(Error){0}) && options.target != DTYPE_F32;
  for (size_t i = 0; narrows && i < COUNT_OF(NARROW_STAGES); ++i)
    appendStage(text, NARROW_STAGES[i], spec, values);
}

const PassSpec OPTIMIZE_PIPELINE = {
    "precast-optimize",
    "Simplify, fold and clean up, then move to the given precision",
    OPTIONS(&PRECISION_OPTION, &MAX_GROWTH_OPTION, &KEEP_OPTION, RETYPING),
    checkOptionNames,
    checkValues,
    .expand = expandOptimize};

const PassSpec *passAt(size_t index) {
  return index < COUNT_OF(PASSES) ? &PASSES[index].spec : NULL;
}
