// Stores large weights narrow, and widens them where they are used, so that the file shrinks and
// every op still computes in its own type.
//
//   %w = const : f32    =>    %n = const : f8E4M3FN
//                             %c = cast(%n) {precast.compressed} : f32
//                             %w = mul(%c, const scales)                 for fp8 only
//
// A constant stays wide if its users need its last digits or its small values (Analysis/Demands). A
// short search forward from it finds the axis of its layer's outputs, along which the scales lie.
// WeightEncoding.c then narrows the values. The mark on the cast keeps later folds from undoing
// this.
#include "Analysis/Demands/Demands.h"
#include "IR/Marks.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Passes.h"
#include "Transforms/Precision/Leftovers.h"
#include "Transforms/Precision/RetypeCast.h"
#include "Transforms/Precision/WeightEncoding.h"

enum { FEWEST_ELEMENTS = 1024 };
// The search for a layer goes this many ops deep.
enum { LONGEST_SEARCH = 8 };

static MlirOperation firstUser(MlirValue value) {
  MlirOpOperand use = mlirValueGetFirstUse(value);
  return use.ptr ? mlirOpOperandGetOwner(use) : NO_OP;
}

static bool isKept(MlirOperation weight) {
  if (isMarkedKeep(weight))
    return true;
  FOR_EACH_USE (use, resultOf(weight))
    if (isMarkedKeep(mlirOpOperandGetOwner(use)))
      return true;
  return false;
}

static int outputAxisInLayer(Graph *graph, MlirOpOperand use, int rank) {
  Contraction contraction;
  if (!describeContraction(graph, mlirOpOperandGetOwner(use), &contraction))
    return 0;
  if (contraction.symmetric && (int)mlirOpOperandGetOperandNumber(use) == contraction.input)
    contraction = swapOperands(&contraction);
  if (!hasChannelAxes(&contraction))
    return 0;
  // A depthwise weight has few outputs for each input, so its inputs are the better channels.
  ChannelAxes axes = channelAxesOf(&contraction);
  int axis = contraction.groups == GROUP_PER_INPUT ? axes.weightInput : axes.weightOutput;
  return axis < rank ? axis : 0;
}

// The axis of `before` that a reshape leaves as this axis of `after`; the first if there is none.
static int axisBeforeReshape(const Shape *before, const Shape *after, int axis) {
  for (int own = 0; own < before->rank; ++own)
    if (before->dims[own] == after->dims[axis] &&
        shapeProduct(before, 0, own) == shapeProduct(after, 0, axis))
      return own;
  return 0;
}

// The axis of the weight that its first user's outputs lie along, seen through transposes and
// reshapes. It is the first axis where there is no layer.
static int outputAxisOf(Graph *graph, MlirValue weight, int depth) {
  MlirOperation user = firstUser(weight);
  Role role = roleOf(graph, user);
  Shape own;
  valueShape(weight, &own);
  // A table has a scale for each row. With three axes, the first is a batch.
  if (role == ROLE_GATHER)
    return own.rank > 2 ? 1 : 0;
  if (roleContracts(role))
    return outputAxisInLayer(graph, mlirValueGetFirstUse(weight), own.rank);
  if (depth == LONGEST_SEARCH || (role != ROLE_TRANSPOSE && role != ROLE_RESHAPE))
    return 0;
  Shape moved;
  if (resultCount(user) != 1 || !valueShape(resultOf(user), &moved) || moved.rank == 0)
    return 0;
  int axis = outputAxisOf(graph, resultOf(user), depth + 1);
  if (role == ROLE_RESHAPE)
    return axisBeforeReshape(&own, &moved, axis);
  Shape permutation;
  return describePermutation(graph, user, &permutation) ? (int)permutation.dims[axis] : 0;
}

static bool isLargeWeight(Graph *graph, MlirOperation op, DType to) {
  MlirAttribute attr = constantAttrOf(graph, op);
  if (!attr.ptr || !isUsed(resultOf(op)))
    return false;
  MlirValue weight = resultOf(op);
  DType dtype = valueDType(weight);
  bool isCompressed = hasAttr(op, COMPRESSED_ATTR) || hasAttr(firstUser(weight), COMPRESSED_ATTR);
  return dtypeIn(dtype, REAL_DTYPES) && dtypeBits(dtype) > dtypeBits(to) && !isCompressed &&
         valueCount(weight) > 0 && constantBytes(attr) >= FEWEST_ELEMENTS * dtypeSize(dtype);
}

// One weight, on its way to being replaced.
typedef struct Compression {
  MlirOperation op;
  Builder widener; // in the dialect of the cast
  EncodedWeight encoded;
  Storage storage;
} Compression;

static bool plan(Compression *compression, DType to, Guess demand) {
  Graph *graph = compression->widener.graph;
  MlirValue value = resultOf(compression->op);
  if (isKept(compression->op))
    return GRAPH_FAIL(graph, "it or its user is marked " KEEP_ATTR);
  if (demand)
    return GRAPH_FAIL(graph, "%s [a guess]", guessReason(demand));
  if (encodingHasScales(to) && !canBuild(compression->widener.dialect, OPERATOR_MULTIPLY, value))
    return GRAPH_FAIL(graph, "its dialect has no broadcasting multiply for the scales");
  int axis = outputAxisOf(graph, value, 0);
  Tensor weight;
  if (!readConstant(graph, value, &weight, &compression->storage))
    return false;
  bool success = encodeWeight(&graph->compute, &weight, to, axis, &compression->encoded);
  tensorRelease(&weight);
  return success;
}

static void apply(Compression *compression) {
  MlirOperation op = compression->op;
  const EncodedWeight *encoded = &compression->encoded;
  Builder *b = &compression->widener;
  Builder own = builderBefore(b->graph, op);
  MlirValue narrow = buildConstant(&own, &encoded->narrow, compression->storage);
  MlirValue wide = buildCast(b, narrow, valueDType(resultOf(op)));
  // The cast may take two steps, and folding must not undo the first.
  for (MlirValue cast = wide; cast.ptr != narrow.ptr; cast = operandOf(definingOp(cast), 0))
    addMark(definingOp(cast), COMPRESSED_ATTR);
  if (encoded->scales.dtype) {
    MlirValue scales =
        buildConstantAlong(b, &encoded->scales, compression->storage, wide, encoded->axis);
    wide = buildMultiply(b, wide, scales);
  }
  explain(b->graph, op, "compressed %s to %s", opName(op), dtypeName(encoded->narrow.dtype));
  replaceOp(b->graph, op, wide);
}

static void compressWeight(Leftovers *leftovers, MlirOperation op, DType to, Guess demand,
                           const Dialect *usual) {
  Graph *graph = leftovers->graph;
  MlirValue weight = resultOf(op);
  Compression compression = {
      .op = op, .widener = builderBefore(graph, op), .storage = STORAGE_INLINE};
  compression.widener.dialect = castDialect(graph, weight, firstUser(weight), usual);
  bool isPlanned = plan(&compression, to, demand);
  bool isElided = isElidedConstant(graph, weight);
  // An elided weight has a warning of its own.
  Excuse excuse = {.reason = *graphError(graph),
                   .wayOn = "another type may suit it, and explain=summary lists all reasons"};
  countPart(leftovers, MEASURE_WEIGHT_BYTES, (double)constantBytes(constantAttrOf(graph, op)), op,
            isPlanned || isElided ? NULL : &excuse);
  if (isPlanned)
    apply(&compression);
  else if (isElided)
    declineForMissingWeights(graph, op);
  else
    decline(graph, op);
  encodedWeightRelease(&compression.encoded);
}

void compressWeights(Graph *graph, const Options *options) {
  const Dialect *usual = usualCastDialect(graph);
  Bounds sketch;
  Demands demands = {0};
  Leftovers leftovers = {.graph = graph};
  BoundsOptions cheap = {.effort = READ_SMALL_WEIGHTS, .trustsRecords = true};
  if (analyzeBounds(&sketch, graph, cheap) && findDemands(&demands, &sketch, options->target))
    FOR_EACH (MlirOperation, op, &graph->ops)
      if (isLive(graph, *op) && isLargeWeight(graph, *op, options->target))
        compressWeight(&leftovers, *op, options->target, demandOnConstant(&demands, resultOf(*op)),
                       usual);
  warnOfLeftovers(&leftovers);
  demandsRelease(&demands);
  boundsRelease(&sketch);
}
