// The base is folded and typed once. A variant is a clone of it, which shares its blobs, after the
// pass that stores weights narrow. That pass asks this file for each weight's levels, and each is
// rounded only the first time.
#include "Search/Variants.h"

#include "Bridge/Bridge.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Evaluate.h"
#include "Rewrite/Layers.h"
#include "Rewrite/Remarks.h"
#include "Search/Feedback.h"
#include "Transforms/Passes.h"
#include "Transforms/Plan/ApplyPlan.h"
#include "Transforms/Plan/LayerNames.h"

#include <string.h>

enum { FIRST_BLOB_OF_VARIANTS = 10000000 };
// Of rounding normal values to 4 bits without feedback.
static const double PLAIN_LOSS = 0.007;

static MlirModule cloneOf(MlirModule module) {
  return mlirModuleFromOperation(mlirOperationClone(mlirModuleGetOperation(module)));
}

static int64_t firstLayerOf(const Weight *weight) {
  int64_t first = NOT_PLANNED;
  FOR_EACH (const WeightReader, reader, &weight->readers)
    if (tagOf(reader->layer) != NOT_PLANNED &&
        (first == NOT_PLANNED || tagOf(reader->layer) < first))
      first = tagOf(reader->layer);
  return first;
}

// A plan has one encoding for a layer, so a second weight of the same layer goes with the first.
static void addCandidate(Variants *variants, Graph *graph, const Weight *weight) {
  int64_t layer = firstLayerOf(weight);
  MlirValue constant = resultOf(weight->constants.items[0]);
  if (layer == NOT_PLANNED || variants->layers[layer].candidate != NO_CANDIDATE)
    return;
  int bits = dtypeBits(valueDType(constant));
  Candidate candidate = {.layer = layer,
                         .values = valueCount(constant),
                         .ownBits = bits,
                         .bits = bits,
                         .loss = PLAIN_LOSS};
  if (!checkMemory(graph, VECTOR_PUSH(&variants->candidates, candidate)))
    return;
  FOR_EACH (const WeightReader, reader, &weight->readers)
    if (tagOf(reader->layer) != NOT_PLANNED)
      variants->layers[tagOf(reader->layer)].candidate = (int64_t)variants->candidates.count - 1;
}

// Through moves, casts and the add of a bias.
static bool comesFromProduct(Graph *graph, MlirValue value) {
  enum { MOST_STEPS = 8 };
  MlirOperation op = definingOp(value);
  for (int step = 0; step < MOST_STEPS && op.ptr && operandCount(op) > 0; ++step) {
    Role role = roleOf(graph, op);
    if (roleContracts(role))
      return true;
    bool addsBias = role == ROLE_BIAS_ADD ||
                    (operandCount(op) > 1 && isConstantExpression(graph, operandOf(op, 1)) &&
                     (isOperator(graph, op, OPERATOR_ADD) || infoOf(graph, op)->body.isParallel));
    if (!roleMovesData(role) && role != ROLE_CAST && !addsBias)
      return false;
    op = definingOp(operandOf(op, 0));
  }
  return false;
}

static void surveyBase(Variants *variants, Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->ops) {
    DType type = isLayer(graph, *op) ? valueDType(operandOf(*op, 0)) : DTYPE_NONE;
    if (type && tagOf(*op) != NOT_PLANNED)
      variants->plan.layers.items[tagOf(*op)].type = dtypeIn(type, LAYER_TYPES) ? type : DTYPE_F32;
  }
  Weights weights = {0};
  findWeights(graph, &weights);
  FOR_EACH (const Weight, weight, &weights)
    addCandidate(variants, graph, weight);
  weightsRelease(&weights);
  MlirOperation entry = findEntry(variants->base, programName(variants->judge->request->model));
  MlirOperation last = terminatorOf(entryBlock(entry, 0));
  Shape shape;
  variants->resultsAreProducts = operandCount(last) == 1 &&
                                 valueShape(operandOf(last, 0), &shape) &&
                                 findClassAxis((NamedAxis){0}, &shape) != NO_RESULT_AXIS &&
                                 comesFromProduct(graph, operandOf(last, 0));
}

static void planAllLayers(Variants *variants, Graph *graph) {
  listLayers(graph, &variants->plan);
  variants->layers = calloc(variants->plan.layers.count + 1, sizeof(LayerState));
  if (!checkMemory(graph, variants->layers != NULL))
    return;
  for (size_t i = 0; i < variants->plan.layers.count; ++i)
    variants->layers[i] = (LayerState){.candidate = NO_CANDIDATE, .covariance = NO_COVARIANCE};
}

static bool visitBase(Variants *variants, void (*visit)(Variants *, Graph *)) {
  Graph graph;
  if (graphOpen(&graph, mlirModuleGetOperation(variants->base), CHOOSE_AS_SOURCES, &variants->run))
    visit(variants, &graph);
  return graphClose(&graph);
}

bool variantsOpen(Variants *variants, Judge *judge, DType type) {
  *variants = (Variants){.judge = judge,
                         .base = cloneOf(judge->request->model->module),
                         .blobsNamed = FIRST_BLOB_OF_VARIANTS};
  if (!visitBase(variants, planAllLayers))
    return false;
  FOR_EACH (PlannedLayer, layer, &variants->plan.layers)
    layer->type = type;
  Options options = defaultOptions();
  options.plan = &variants->plan;
  return applyPlannedTypes(mlirModuleGetOperation(variants->base), &variants->run, &options) &&
         visitBase(variants, surveyBase);
}

static void releaseIfMade(MlirAttribute attr, void *run) {
  Map *made = &((RunState *)run)->madeBlobs;
  if (storageOf(attr) != STORAGE_RESOURCE || !mapGet(made, bridgeBlobOf(attr).id, 0))
    return;
  mapRemove(made, bridgeBlobOf(attr).id);
  bridgeReleaseBlob(attr);
}

static MlirWalkResult releaseMadeBlobs(MlirOperation op, void *run) {
  bridgeVisitAttributes(op, releaseIfMade, run);
  return MlirWalkResultAdvance;
}

// A context would keep its blobs for ever.
static void destroyWithBlobs(MlirModule module, RunState *run) {
  if (module.ptr) {
    mlirOperationWalk(mlirModuleGetOperation(module), releaseMadeBlobs, run, MlirWalkPreOrder);
    mlirModuleDestroy(module);
  }
  mapFree(&run->madeBlobs);
  spillClose(&run->spill);
}

void variantsClose(Variants *variants) {
  destroyWithBlobs(variants->base, &variants->run);
  FOR_EACH (Candidate, candidate, &variants->candidates)
    for (int i = 0; i < 2; ++i)
      quantizedRelease(&candidate->rounded[i]);
  FOR_EACH (Covariance, covariance, &variants->covariances)
    tensorRelease(&covariance->sums);
  VECTOR_FREE(&variants->candidates);
  VECTOR_FREE(&variants->covariances);
  VECTOR_FREE(&variants->plan.layers);
  free(variants->layers);
  *variants = (Variants){0};
}

// The taps of a convolution are rounded one by one, each with the covariance of the channels.
static bool improveRounding(Variants *variants, Compute *compute, const Weight *weight,
                            const Tensor *values, const Grouping *grouping, int bits,
                            Quantized *result, double *loss) {
  FOR_EACH (const WeightReader, reader, &weight->readers) {
    const LayerState *layer =
        tagOf(reader->layer) == NOT_PLANNED ? NULL : &variants->layers[tagOf(reader->layer)];
    if (!layer || layer->covariance == NO_COVARIANCE || reader->summed.length != grouping->length ||
        reader->summed.inner != grouping->inner)
      continue;
    const Covariance *covariance = &variants->covariances.items[layer->covariance];
    Grouping byTap = *grouping;
    byTap.length = channelsOf(covariance);
    byTap.outer *= grouping->length / byTap.length;
    bool splits = layer->channelsComeLast && grouping->length % byTap.length == 0 &&
                  byTap.length % grouping->size == 0;
    if (byTap.length == grouping->length || splits)
      return roundWithFeedback(compute, values, &byTap, bits, covariance, result, loss);
  }
  return true;
}

static bool roundOnce(void *opaque, Compute *compute, const Weight *weight, const Tensor *values,
                      const Grouping *grouping, int bits, Quantized *result) {
  Variants *variants = opaque;
  int64_t index = variants->layers[firstLayerOf(weight)].candidate;
  Candidate *candidate = &variants->candidates.items[index];
  Quantized *known = &candidate->rounded[bits == 4];
  Grouping *knownGrouping = &candidate->groupings[bits == 4];
  if (candidate->source != values->data || !known->levels.dtype ||
      memcmp(knownGrouping, grouping, sizeof *grouping) != 0) {
    tellProgress(variants->judge->request, bits == 4 ? "rounding to 4 bits" : "rounding to 8 bits",
                 (size_t)index, variants->candidates.count);
    double loss = candidate->loss;
    if (candidate->source != values->data)
      quantizedRelease(&candidate->rounded[bits != 4]);
    quantizedRelease(known);
    if (!quantize(compute, values, grouping, bits, known) ||
        !improveRounding(variants, compute, weight, values, grouping, bits, known, &loss)) {
      quantizedRelease(known);
      return false;
    }
    *knownGrouping = *grouping;
    candidate->source = values->data;
    candidate->loss = bits == 4 ? loss : candidate->loss;
  }
  candidate->takesLevels = true;
  *result =
      (Quantized){.levels = tensorShare(&known->levels), .scales = tensorShare(&known->scales)};
  return true;
}

static Encoding encodingOf(const Variants *variants, const Candidate *candidate) {
  if (candidate->bits == candidate->ownBits)
    return (Encoding){0};
  if (candidate->bits == 16)
    return (Encoding){.dtype = DTYPE_F16};
  return (Encoding){.dtype = candidate->bits == 8 ? DTYPE_I8 : DTYPE_I4,
                    .group = variants->judge->request->group};
}

bool buildVariant(Variants *variants, Variant *variant) {
  for (size_t i = 0; i < variants->plan.layers.count; ++i) {
    int64_t candidate = variants->layers[i].candidate;
    if (candidate != NO_CANDIDATE)
      variants->plan.layers.items[i].weight =
          encodingOf(variants, &variants->candidates.items[candidate]);
  }
  *variant = (Variant){.module = cloneOf(variants->base), .run.blobsNamed = variants->blobsNamed};
  Options options = defaultOptions();
  options.plan = &variants->plan;
  options.rounder = &(Rounder){.round = roundOnce, .argument = variants};
  bool isBuilt =
      applyPlannedEncodings(mlirModuleGetOperation(variant->module), &variant->run, &options);
  removeTags(mlirModuleGetOperation(variant->module));
  variants->blobsNamed = variant->run.blobsNamed;
  return isBuilt;
}

void variantFree(Variant *variant) {
  destroyWithBlobs(variant->module, &variant->run);
  *variant = (Variant){0};
}
