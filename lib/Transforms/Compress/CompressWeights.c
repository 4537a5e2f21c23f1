// Stores large weights narrow, and widens them where they are used, so that the file shrinks and
// every op still computes in its own type.
//
//   %w = const : f32    =>    %n = const : i8
//                             %w = mul(cast(%n), cast(const scales : f16))
//
// A policy chooses each weight's encoding: here the pass's options, and elsewhere a plan. A weight
// stays wide if its users need its last digits or its small values (Analysis/Demands). Else
// WeightEncoding.c narrows its values, and Widening.c builds the ops. One that cannot have levels
// is tried in f16.
#include "Analysis/Demands/Demands.h"
#include "IR/Marks.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Layers.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Compress/Widening.h"
#include "Transforms/Fold/Flatten.h"
#include "Transforms/Passes.h"
#include "Transforms/Precision/Leftovers.h"

#include <inttypes.h>

typedef struct Compressor {
  Graph *graph;
  const EncodingPolicy *policy;
  Wideners wideners;
  Demands demands;
  Leftovers leftovers;
  int64_t unevenWeights; // see noteUneven
  MlirLocation firstUneven;
} Compressor;

static bool isKept(MlirOperation constant) {
  if (isMarkedKeep(constant))
    return true;
  FOR_EACH_USE (use, resultOf(constant))
    if (isMarkedKeep(mlirOpOperandGetOwner(use)))
      return true;
  return false;
}

static bool checkConstant(const Compressor *compressor, MlirOperation constant, DType to) {
  Graph *graph = compressor->graph;
  MlirValue value = resultOf(constant);
  const Dialect *widener = widenerOf(graph, value, &compressor->wideners);
  if (isKept(constant))
    return GRAPH_FAIL(graph, "it or its user is marked " KEEP_ATTR);
  if (hasEncoding(mlirValueGetType(value)))
    return GRAPH_FAIL(graph, "its tensor has an encoding");
  Guess demand = demandOnConstant(&compressor->demands, value, to);
  if (demand)
    return GRAPH_FAIL(graph, "%s [a guess]", guessReason(demand));
  bool isLevels = dtypeIn(to, LEVEL_DTYPES);
  if ((isLevels && !canDecode(widener, value)) ||
      (encodingHasScales(to) && !canBuild(widener, OPERATOR_MULTIPLY, value)))
    return GRAPH_FAIL(graph, "its dialect has no broadcasting multiply for the scales");
  return true;
}

// An input whose weights are all far smaller than their neighbours' is lost. That is a great loss
// where a norm's scale made them small, to make up for a large input. A fold fuses the location.
static void noteUneven(Compressor *compressor, const Weight *weight) {
  MlirLocation location = mlirOperationGetLocation(weight->readers.items[0].layer);
  if (mlirLocationIsAFused(location) && compressor->unevenWeights++ == 0)
    compressor->firstUneven = location;
}

static void warnOfUneven(const Compressor *compressor) {
  if (compressor->unevenWeights)
    emitWarning(
        compressor->firstUneven,
        "in %" PRId64
        " of the weights, such as this layer's, all values of some input round to zero; "
        "if a norm was folded into them, compress before precast-optimize, or use precast-tune",
        compressor->unevenWeights);
}

static bool tryEncoding(Compressor *compressor, const Weight *weight, Encoding encoding) {
  Graph *graph = compressor->graph;
  FOR_EACH (const MlirOperation, constant, &weight->constants)
    if (!checkConstant(compressor, *constant, encoding.dtype))
      return false;
  FOR_EACH (const WeightReader, reader, &weight->readers)
    if (isMarkedKeep(reader->layer))
      return GRAPH_FAIL(graph, "it or its user is marked " KEEP_ATTR);
  EncodedWeight encoded;
  bool isEncoded = encodeWeight(graph, weight, encoding, compressor->policy, &encoded);
  if (isEncoded && encoded.lostInputs)
    noteUneven(compressor, weight);
  for (size_t i = 0; isEncoded && i < weight->constants.count; ++i) {
    MlirOperation constant = weight->constants.items[i];
    explainRetyped(graph, constant, encoding.dtype, "compressed %s to %s", opName(constant),
                   dtypeName(encoding.dtype));
    replaceWeight(graph, &compressor->wideners, constant, &encoded);
  }
  encodedWeightRelease(&encoded);
  return isEncoded;
}

static bool isWiderThan(const Weight *weight, DType dtype) {
  return dtype && dtypeBits(valueDType(resultOf(weight->constants.items[0]))) > dtypeBits(dtype);
}

static void reportDeclined(Compressor *compressor, const Weight *weight, Encoding encoding,
                           double bytes) {
  Graph *graph = compressor->graph;
  MlirOperation op = weight->constants.items[0];
  Excuse excuse = {.reason = *graphError(graph),
                   .wayOn = "another type may suit it, and explain=summary lists all reasons"};
  // An elided weight has a warning of its own.
  bool isElided = isElidedConstant(graph, resultOf(op));
  countPart(&compressor->leftovers, MEASURE_WEIGHT_BYTES, bytes, op, isElided ? NULL : &excuse);
  if (isElided)
    declineForMissingWeights(graph, op);
  else if (compressor->policy->isPlanned && !excuse.reason.fatal)
    emitWarning(mlirOperationGetLocation(weight->readers.items[0].layer),
                "this layer's weight is not stored as %s, which the plan asks for: %s",
                dtypeName(encoding.dtype), excuse.reason.message);
  else
    decline(graph, op);
}

static void compressWeight(Compressor *compressor, const Weight *weight, Encoding encoding) {
  Graph *graph = compressor->graph;
  MlirOperation op = weight->constants.items[0];
  DType own = valueDType(resultOf(op));
  if (!isWiderThan(weight, encoding.dtype)) {
    if (compressor->policy->isPlanned && encoding.dtype && encoding.dtype != own)
      emitWarning(mlirOperationGetLocation(weight->readers.items[0].layer),
                  "this layer's weight is not stored as %s, which the plan asks for: it is %s, "
                  "which is no wider",
                  dtypeName(encoding.dtype), dtypeName(own));
    return;
  }
  double bytes = (double)constantBytes(constantAttrOf(graph, op));
  if (tryEncoding(compressor, weight, encoding)) {
    countPart(&compressor->leftovers, MEASURE_WEIGHT_BYTES, bytes, op, NULL);
    return;
  }
  reportDeclined(compressor, weight, encoding, bytes);
  if (dtypeIn(encoding.dtype, LEVEL_DTYPES) && isWiderThan(weight, DTYPE_F16) && !graph->failed &&
      !tryEncoding(compressor, weight, (Encoding){.dtype = DTYPE_F16}) && graphError(graph)->fatal)
    reportError(graph, op);
}

// An fp8 weight has scales along one axis of one shape, so its ops cannot share them.
static void compressEach(Compressor *compressor, const Weight *weight) {
  const EncodingPolicy *policy = compressor->policy;
  Encoding encoding = policy->choose(policy->argument, weight);
  if (!encodingHasScales(encoding.dtype)) {
    compressWeight(compressor, weight, encoding);
    return;
  }
  FOR_EACH (MlirOperation, constant, &weight->constants) {
    Weight single = {.constants = {.items = constant, .count = 1}, .readers = weight->readers};
    compressWeight(compressor, &single, encoding);
  }
}

void compressByPolicy(Graph *graph, const EncodingPolicy *policy) {
  Compressor compressor = {.graph = graph,
                           .policy = policy,
                           .wideners = findWideners(graph),
                           .leftovers = {.graph = graph, .outcome = policy->outcome}};
  Bounds sketch;
  Weights weights = {0};
  if (sketchBounds(&sketch, graph) && findDemands(&compressor.demands, &sketch, policy->demandsOf))
    findWeights(graph, &weights);
  FOR_EACH (const Weight, weight, &weights)
    if (!graph->failed)
      compressEach(&compressor, weight);
  if (policy->isPlanned)
    VECTOR_FREE(&compressor.leftovers.causes);
  else
    warnOfLeftovers(&compressor.leftovers);
  warnOfUneven(&compressor);
  weightsRelease(&weights);
  demandsRelease(&compressor.demands);
  boundsRelease(&sketch);
}

typedef struct UniformPolicy {
  Graph *graph;
  Encoding asked;
  Map feedsLayer;
} UniformPolicy;

// An error in a table or in the last layer goes straight to the result, and a short sum has no
// other terms to hide one.
static bool needsEightBits(const UniformPolicy *uniform, const Weight *weight) {
  enum { SHORTEST_SUM_IN_4_BITS = 16 };
  FOR_EACH (const WeightReader, reader, &weight->readers)
    if (!mapGet(&uniform->feedsLayer, reader->layer.ptr, false) ||
        reader->summed.length < SHORTEST_SUM_IN_4_BITS)
      return true;
  return isTable(uniform->graph, weight);
}

static Encoding chooseUniformly(void *opaque, const Weight *weight) {
  const UniformPolicy *uniform = opaque;
  Encoding encoding = uniform->asked;
  // A vector was never meant to have levels. Any other weight without them is reported.
  if (dtypeIn(encoding.dtype, LEVEL_DTYPES) && weight->readers.count == 0 &&
      weightBytesOf(uniform->graph, weight->constants.items[0]) == 0)
    encoding.dtype = DTYPE_F16;
  if (encoding.dtype == DTYPE_I4 && needsEightBits(uniform, weight))
    encoding.dtype = DTYPE_I8;
  return encoding;
}

// Levels have no narrow float of their own, and their scales are f16.
void compressWeights(Graph *graph, const Options *options) {
  DType to = options->target;
  UniformPolicy uniform = {.graph = graph, .asked = {.dtype = to, .group = options->group}};
  if (dtypeIn(to, LEVEL_DTYPES)) {
    inlineHelpers(graph);
    dropLoopInvariants(graph);
    graphRefresh(graph);
  } else if (options->group != DEFAULT_GROUP) {
    emitWarning(mlirOperationGetLocation(graph->module),
                "group is for weights in i8 or i4, so it does nothing with %s", dtypeName(to));
  }
  if (to == DTYPE_I4)
    findOpsBeforeLayers(graph, &uniform.feedsLayer);
  compressByPolicy(graph,
                   &(EncodingPolicy){.demandsOf = dtypeIsFloat(to) ? to : DTYPE_F16,
                                     .outcome = dtypeIn(to, LEVEL_DTYPES) ? "get no levels" : NULL,
                                     .choose = chooseUniformly,
                                     .argument = &uniform});
  mapFree(&uniform.feedsLayer);
}
