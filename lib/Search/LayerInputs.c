// Layers that read one value share its covariance. It has a float for each pair of channels, so a
// layer that is too wide, or that comes when the memory for them is spent, is rounded without.
#include "Search/LayerInputs.h"

#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Plan/LayerNames.h"

#include <inttypes.h>

static const int64_t MOST_BYTES = (int64_t)4 << 30;

typedef struct Gatherer {
  Variants *variants;
  Map covarianceOfValue, axisOfValue;
  int64_t bytes, leftOut;
  bool failed;
} Gatherer;

// The one summed axis that the input has. Null if there are more, or if the layer has groups.
static const AxisLink *findChannelLink(const Contraction *contraction) {
  const AxisLink *found = NULL;
  for (int i = 0; i < contraction->summed.count; ++i) {
    const AxisLink *link = &contraction->summed.items[i];
    if (link->input != NO_AXIS && found)
      return NULL;
    found = link->input == NO_AXIS ? found : link;
  }
  return contraction->groups == 1 ? found : NULL;
}

static int64_t covarianceFor(Gatherer *gatherer, Graph *graph, MlirValue input, int axis,
                             int64_t channels) {
  Variants *variants = gatherer->variants;
  int64_t index = mapGet(&gatherer->covarianceOfValue, input.ptr, NO_COVARIANCE);
  if (index != NO_COVARIANCE)
    return mapGet(&gatherer->axisOfValue, input.ptr, NO_AXIS) == axis ? index : NO_COVARIANCE;
  if ((double)channels * (double)channels * sizeof(float) >
      (double)(MOST_BYTES - gatherer->bytes)) {
    ++gatherer->leftOut;
    return NO_COVARIANCE;
  }
  index = (int64_t)variants->covariances.count;
  if (!checkMemory(graph, VECTOR_RESERVE(&variants->covariances, (size_t)index + 1) &&
                              covarianceOpen(&variants->covariances.items[index], channels,
                                             graphError(graph))))
    return NO_COVARIANCE;
  gatherer->bytes += tensorBytes(&variants->covariances.items[variants->covariances.count++].sums);
  checkMemory(graph, mapSet(&gatherer->covarianceOfValue, input.ptr, index) &&
                         mapSet(&gatherer->axisOfValue, input.ptr, axis));
  return index;
}

static void watchInputOf(Gatherer *gatherer, Graph *graph, const WeightReader *reader) {
  MlirOperation layer = reader->layer;
  Contraction contraction;
  if (tagOf(layer) == NOT_PLANNED || !roleContracts(roleOf(graph, layer)) ||
      !describeContraction(graph, layer, &contraction))
    return;
  if (reader->operand != contraction.weight)
    contraction = swapOperands(&contraction);
  const AxisLink *link = findChannelLink(&contraction);
  MlirValue input = operandOf(layer, contraction.input);
  Shape data;
  Shape weight;
  if (!link || !valueShape(input, &data) || data.dims[link->input] <= 0 ||
      !valueShape(operandOf(layer, contraction.weight), &weight))
    return;
  weight = viewOfWeight(&contraction, &weight);
  LayerState *state = &gatherer->variants->layers[tagOf(layer)];
  state->covariance = covarianceFor(gatherer, graph, input, link->input, data.dims[link->input]);
  state->channelsComeLast = reader->isInOrder && shapeProduct(&weight, link->weight + 1,
                                                              weight.rank) == reader->summed.inner;
}

static bool chooseInputs(Gatherer *gatherer, MlirModule module) {
  Graph graph;
  Weights weights = {0};
  if (graphOpen(&graph, mlirModuleGetOperation(module), CHOOSE_AS_SOURCES,
                &gatherer->variants->run))
    findWeights(&graph, &weights);
  FOR_EACH (const Weight, weight, &weights)
    FOR_EACH (const WeightReader, reader, &weight->readers)
      watchInputOf(gatherer, &graph, reader);
  weightsRelease(&weights);
  return graphClose(&graph);
}

static void seeValue(void *opaque, MlirValue value, const Tensor *tensor) {
  Gatherer *gatherer = opaque;
  int64_t index = mapGet(&gatherer->covarianceOfValue, value.ptr, NO_COVARIANCE);
  if (index != NO_COVARIANCE && !gatherer->failed)
    gatherer->failed = !covarianceAdd(&gatherer->variants->judge->compute,
                                      &gatherer->variants->covariances.items[index], tensor,
                                      (int)mapGet(&gatherer->axisOfValue, value.ptr, 0));
}

static bool runTuningSamples(Gatherer *gatherer, MlirModule module) {
  Judge *judge = gatherer->variants->judge;
  Program program = {0};
  bool success = openVariant(judge, module, &program);
  for (size_t i = 0; success && i < judge->tuning.count; ++i) {
    tellProgress(judge->request, "watching the layers' inputs", i, judge->tuning.count);
    TensorList results = {0};
    success = runSample(judge, &program, judge->tuning.items[i],
                        (Watcher){.sawValue = seeValue, .argument = gatherer}, &results);
    success = success && (!gatherer->failed || reportFailure(judge));
    tensorListFree(&results);
  }
  programClose(&program);
  return success;
}

// Without their tags, layers of one shape share a kernel.
bool gatherCovariances(Variants *variants) {
  Gatherer gatherer = {.variants = variants};
  MlirOperation copy = mlirOperationClone(mlirModuleGetOperation(variants->base));
  bool success = chooseInputs(&gatherer, mlirModuleFromOperation(copy));
  removeTags(copy);
  if (gatherer.leftOut)
    emitWarning(mlirOperationGetLocation(copy),
                "%" PRId64 " layers are rounded without the samples, since their inputs' "
                "covariances would pass %" PRId64 " GiB",
                gatherer.leftOut, MOST_BYTES >> 30);
  success = success && runTuningSamples(&gatherer, mlirModuleFromOperation(copy));
  mlirOperationDestroy(copy);
  mapFree(&gatherer.covarianceOfValue);
  mapFree(&gatherer.axisOfValue);
  return success;
}
