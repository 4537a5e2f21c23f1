// A plan names the layers of the model as the user has it. So they are found and tagged first, and
// a plan that does not fit fails before anything changes. Then come the stages of precast-optimize,
// with the plan in place of their own choices:
//
//   fold; if a layer is to be f16, rescale and narrow; the same for bf16; compress
//
// The safety analysis has the last word, and a layer that it keeps wide gets a warning.
#include "Transforms/Plan/ApplyPlan.h"

#include "Support/Checked.h"
#include "Transforms/Passes.h"
#include "Transforms/Plan/LayerNames.h"

const PlannedLayer *plannedLayerOf(const Plan *plan, MlirOperation op) {
  int64_t number = tagOf(op);
  return number >= 0 && (size_t)number < plan->layers.count ? &plan->layers.items[number] : NULL;
}

static void tagStage(Graph *graph, const Options *options) { tagLayers(graph, options->plan); }

static bool hasType(const Plan *plan, DType type) {
  FOR_EACH (const PlannedLayer, layer, &plan->layers)
    if (layer->type == type)
      return true;
  return false;
}

static bool narrowTo(DType type, MlirOperation module, RunState *run, const Options *options) {
  Options narrowing = *options;
  narrowing.target = type;
  return !hasType(options->plan, type) || runNarrowingStages(module, run, &narrowing);
}

bool applyPlannedTypes(MlirOperation module, RunState *run, const Options *options) {
  // A plan is for a small model, so a fold may add little more than a bias.
  enum { MOST_GROWTH = 16 << 10 };
  Options folding = *options;
  folding.maxGrowth = minInt(options->maxGrowth, MOST_GROWTH);
  return runOnGraph(module, run, options, "precast-apply-plan", tagStage) &&
         runFoldingStages(module, run, &folding) && narrowTo(DTYPE_F16, module, run, options) &&
         narrowTo(DTYPE_BF16, module, run, options);
}

static int bitsOf(Encoding encoding) {
  return dtypeBits(encoding.dtype ? encoding.dtype : DTYPE_F64);
}

// Of the layers that share a weight, the one that asks for the most bits decides.
static Encoding chooseByPlan(void *plan, const Weight *weight) {
  const PlannedLayer *widest = NULL;
  FOR_EACH (const WeightReader, reader, &weight->readers) {
    const PlannedLayer *layer = plannedLayerOf(plan, reader->layer);
    if (layer && (!widest || bitsOf(layer->weight) > bitsOf(widest->weight)))
      widest = layer;
  }
  return widest ? widest->weight : (Encoding){0};
}

static void compressStage(Graph *graph, const Options *options) {
  compressByPolicy(graph, &(EncodingPolicy){.isPlanned = true,
                                            .demandsOf = DTYPE_F16,
                                            .choose = chooseByPlan,
                                            .argument = (void *)options->plan,
                                            .rounder = options->rounder});
}

bool applyPlannedEncodings(MlirOperation module, RunState *run, const Options *options) {
  return runOnGraph(module, run, options, "precast-compress-weights", compressStage);
}

bool applyPlan(MlirOperation module, RunState *run, const Options *options) {
  Plan plan = {0};
  Error error;
  Options planned = *options;
  planned.plan = &plan;
  bool isRead = *options->planPath
                    ? planRead(mlirOperationGetContext(module), options->planPath, &plan, &error)
                    : FAIL(&error, "precast-apply-plan needs a file, as in plan=plan.json");
  if (!isRead)
    emitError(mlirLocationUnknownGet(mlirOperationGetContext(module)), "%s", error.message);
  bool isApplied = isRead && applyPlannedTypes(module, run, &planned) &&
                   applyPlannedEncodings(module, run, &planned);
  removeTags(module);
  VECTOR_FREE(&plan.layers);
  return isApplied;
}
