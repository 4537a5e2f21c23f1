// The table of passes, and the pipeline. lib/Bridge makes an MLIR pass of each row. Running one
// parses its options, opens a graph on the module, and calls the row's function.
#include "Transforms/Passes.h"

#include "Rewrite/Shunned.h"
#include "Support/Checked.h"
#include "Transforms/OptionText.h"
#include "Transforms/Plan/ApplyPlan.h"

#include <string.h>
#include <strings.h>

typedef struct Pass {
  PassSpec spec;
  Transform *transform; // null for the pass that applies a plan
  bool makesTensors;    // of other shapes, and so leaves those with an encoding
} Pass;

static bool checkValues(const PassSpec *spec, const OptionValue *values, Error *error) {
  Options options;
  if (!parseOptions(spec, values, &options, error))
    return false;
  bool hasPlan = options.planPath && *options.planPath;
  if (hasPlan && dtypeIn(options.target, HALF_DTYPES))
    return FAIL(error, "%s: the plan gives each layer's type, so precision= cannot", spec->name);
  return true;
}

static bool runPass(const Pass *pass, MlirOperation module, RunState *run, const Options *options) {
  Graph graph;
  if (graphOpen(&graph, module, options->storage, run)) {
    graph.explains = options->explain;
    graph.constants.residence.stage = pass->spec.name;
    if (pass->makesTensors)
      shunEncodedTensors(&graph);
    else
      shunCastsOfEncodings(&graph);
    pass->transform(&graph, options);
  }
  return graphClose(&graph);
}

bool runOnGraph(MlirOperation module, RunState *run, const Options *options, const char *name,
                Transform *transform) {
  return runPass(&(Pass){.spec.name = name, .transform = transform}, module, run, options);
}

static bool run(const PassSpec *spec, const OptionValue *values, MlirOperation module,
                RunState *state) {
  const Pass *pass = (const Pass *)spec;
  Options options;
  Error error;
  if (!parseOptions(spec, values, &options, &error)) {
    emitError(mlirOperationGetLocation(module), "%s", error.message);
    return false;
  }
  return pass->transform ? runPass(pass, module, state, &options)
                         : applyPlan(module, state, &options);
}

#define OPTION(name) &name##_OPTION.spec
#define REWRITING OPTION(EXPLAIN), OPTION(STORAGE)
#define RETYPING OPTION(CONVERT_IO), OPTION(ACCUMULATE), REWRITING

#define SPEC(name_, summary_, ...)                                                                 \
  .name = "precast-" name_, .summary = (summary_),                                                 \
  .options = (const OptionSpec *const[]){__VA_ARGS__, NULL}, .checkNames = checkOptionNames,       \
  .checkValues = checkValues
#define ROW(makesTensors_, name, transform_, summary, ...)                                         \
  {.spec = {SPEC(name, summary, __VA_ARGS__), .addDialects = addEmittedDialects, .run = run},      \
   .transform = (transform_),                                                                      \
   .makesTensors = (makesTensors_)}
#define PASS(...) ROW(false, __VA_ARGS__)
#define FOLD(...) ROW(true, __VA_ARGS__)

typedef enum PassId {
  SIMPLIFY_INFERENCE,
  FOLD_CONSTANTS,
  FOLD_BATCH_NORM,
  FOLD_TRANSPOSES,
  RESCALE,
  CONVERT_PRECISION,
  MIXED_PRECISION,
  COMPRESS_WEIGHTS,
  APPLY_PLAN,
  RELAY_TO_TOSA,
  SUMMARY,
} PassId;

static const Pass PASSES[] = {
    [SIMPLIFY_INFERENCE] = FOLD("simplify-inference", simplifyInference,
                                "Turn norm ops into arithmetic, and remove dropout", REWRITING),
    [FOLD_CONSTANTS] =
        FOLD("fold-constants", foldConstants, "Fold ops on constants into one constant",
             OPTION(MAX_GROWTH), REWRITING),
    [FOLD_BATCH_NORM] = FOLD("fold-batch-norm", foldBatchNorm,
                             "Fold per-channel scales and shifts into the weights beside them",
                             OPTION(MAX_GROWTH), REWRITING),
    [FOLD_TRANSPOSES] =
        FOLD("fold-transposes", foldTransposes, "Remove the changes of layout between layers",
             OPTION(MAX_GROWTH), REWRITING),
    [RESCALE] = FOLD("rescale", rescale, "Move powers of two between layers, so that they suit f16",
                     OPTION(EVIDENCE), OPTION(ACCUMULATE), OPTION(MAX_GROWTH), REWRITING),
    [CONVERT_PRECISION] =
        PASS("convert-precision", convertPrecision, "Convert every tensor of one type to another",
             OPTION(FROM_TYPES), OPTION(TO_TYPES), OPTION(OVERFLOW), RETYPING),
    [MIXED_PRECISION] = PASS("mixed-precision", mixPrecision,
                             "Move f32 ops to a narrow float wherever that is safe",
                             OPTION(TO_HALF), OPTION(KEEP), OPTION(EVIDENCE), RETYPING),
    [COMPRESS_WEIGHTS] =
        PASS("compress-weights", compressWeights, "Store large weights narrow, and compute wide",
             OPTION(TO_STORED), OPTION(GROUP), REWRITING),
    [APPLY_PLAN] =
        PASS("apply-plan", NULL, "Fold, then give layers the types and encodings of a plan",
             OPTION(PLAN), OPTION(MAX_GROWTH), OPTION(KEEP), OPTION(EVIDENCE), RETYPING),
    [RELAY_TO_TOSA] = PASS("relay-to-tosa", lowerRelayToTosa, "Lower the relay dialect to TOSA",
                           OPTION(STRICT), REWRITING),
    [SUMMARY] = PASS("summary", printSummary, "Print ops by kind and constant bytes by type", NULL),
};

const PassSpec *passAt(size_t index) {
  return index < COUNT_OF(PASSES) ? &PASSES[index].spec : NULL;
}

// A transpose with several users hides a batch norm from its convolution, and a folded batch norm
// brings reshapes together: hence the two rounds. Folding also turns a norm of a constant into
// arithmetic on constants.
static const PassId FOLDING_STAGES[] = {SIMPLIFY_INFERENCE, FOLD_CONSTANTS, FOLD_TRANSPOSES,
                                        FOLD_BATCH_NORM,    FOLD_CONSTANTS, FOLD_TRANSPOSES};
// Narrowing can remove one of the model's own casts, from between ops that then fold. Constants are
// not folded again: at half their size, the copies that max-growth has refused would pass.
static const PassId NARROWING_STAGES[] = {RESCALE, MIXED_PRECISION, FOLD_TRANSPOSES,
                                          FOLD_BATCH_NORM};

// bf16 has the range of f32. The last fold changes values, and so would outdate any evidence.
static bool narrowsWith(PassId stage, const Options *options) {
  if (stage == RESCALE)
    return options->target == DTYPE_F16;
  return stage != FOLD_BATCH_NORM || options->evidence == EVIDENCE_ASSUMED;
}

bool runFoldingStages(MlirOperation module, RunState *run, const Options *options) {
  for (size_t i = 0; i < COUNT_OF(FOLDING_STAGES); ++i)
    if (!runPass(&PASSES[FOLDING_STAGES[i]], module, run, options))
      return false;
  return true;
}

bool runNarrowingStages(MlirOperation module, RunState *run, const Options *options) {
  for (size_t i = 0; i < COUNT_OF(NARROWING_STAGES); ++i)
    if (narrowsWith(NARROWING_STAGES[i], options) &&
        !runPass(&PASSES[NARROWING_STAGES[i]], module, run, options))
      return false;
  return true;
}

Options defaultOptions(void) {
  Options options = {0};
  Error ignored;
  for (const OptionSpec *const *spec = PASSES[APPLY_PLAN].spec.options; *spec; ++spec) {
    OptionValue value = {.items = &(*spec)->initial, .count = (*spec)->kind != OPTION_LIST};
    optionOf(*spec)->parse(value, (char *)&options + optionOf(*spec)->offset, &ignored);
  }
  return options;
}

// Appends the pass, with each of the pipeline's options that it has too.
static void appendStage(Text *text, PassId id, const PassSpec *pipeline,
                        const OptionValue *values) {
  const PassSpec *pass = &PASSES[id].spec;
  textFormat(text, "%s%s{", text->length ? "," : "", pass->name);
  for (size_t i = 0; pass->options[i]; ++i) {
    const Option *option = optionOf(pass->options[i]);
    const char *name = option->pipelineName ? option->pipelineName : option->spec.name;
    for (size_t source = 0; pipeline->options[source]; ++source)
      if (strcmp(pipeline->options[source]->name, name) == 0)
        appendOption(text, &option->spec, values[source]);
  }
  textFormat(text, "}");
}

static void warnOfUnusedOptions(const PassSpec *spec, const OptionValue *values, Text *warning) {
  const OptionSpec *const ofNarrowing[] = {OPTION(KEEP), OPTION(EVIDENCE), OPTION(CONVERT_IO),
                                           OPTION(ACCUMULATE)};
  Text names = {0};
  for (size_t i = 0; spec->options[i]; ++i) {
    bool isGiven =
        values[i].count && strcasecmp(values[i].items[0], spec->options[i]->initial) != 0;
    for (size_t known = 0; isGiven && known < COUNT_OF(ofNarrowing); ++known)
      if (spec->options[i] == ofNarrowing[known])
        textAppendItem(&names, spec->options[i]->name);
  }
  if (names.length)
    textFormat(warning, "%s only folds without precision=f16 or precision=bf16, and so ignores: %s",
               spec->name, textString(&names));
  textFree(&names);
}

// The values have been checked.
static void expandOptimize(const PassSpec *spec, const OptionValue *values, Text *text,
                           Text *warning) {
  Options options;
  Error ignored;
  if (!parseOptions(spec, values, &options, &ignored))
    return;
  if (*options.planPath) {
    appendStage(text, APPLY_PLAN, spec, values);
    return;
  }
  for (size_t i = 0; i < COUNT_OF(FOLDING_STAGES); ++i)
    appendStage(text, FOLDING_STAGES[i], spec, values);
  if (options.target == DTYPE_F32) {
    warnOfUnusedOptions(spec, values, warning);
    return;
  }
  for (size_t i = 0; i < COUNT_OF(NARROWING_STAGES); ++i)
    if (narrowsWith(NARROWING_STAGES[i], &options))
      appendStage(text, NARROWING_STAGES[i], spec, values);
}

const PassSpec OPTIMIZE_PIPELINE = {
    SPEC("optimize", "Simplify, fold and clean up, then move to the given precision",
         OPTION(PRECISION), OPTION(PLAN), OPTION(MAX_GROWTH), OPTION(KEEP), OPTION(EVIDENCE),
         RETYPING),
    .expand = expandOptimize,
};
