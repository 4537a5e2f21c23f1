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
// this. Other tools do not know the mark, and fold arith's cast of a tensor. So beside structured
// ops the cast is the body of one, which they leave.
#include "Analysis/Demands/Demands.h"
#include "IR/Marks.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Views.h"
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

// The axis of `before` that a reshape leaves as this axis of `after`; the first if there is none.
static int axisBeforeReshape(const Shape *before, const Shape *after, int axis) {
  for (int own = 0; own < before->rank; ++own)
    if (before->dims[own] == after->dims[axis] &&
        shapeProduct(before, 0, own) == shapeProduct(after, 0, axis))
      return own;
  return 0;
}

// The axis that a rearrangement takes to this one; the first if it repeats the value along it.
static int axisBeforeRearrangement(const Shape *targets, int axis) {
  for (int own = 0; own < targets->rank; ++own)
    if (targets->dims[own] == axis)
      return own;
  return 0;
}

// Where a layer's view of its weight joins groups and outputs, this is the axis of the groups.
static int axisBehindView(const Shape *weight, const Shape *view, int axis) {
  if (shapeEqual(weight, view))
    return axis;
  for (int own = 0; own < weight->rank; ++own)
    if (weight->dims[own] > 1 && shapeProduct(weight, 0, own) == shapeProduct(view, 0, axis))
      return own;
  return 0;
}

static int outputAxisInLayer(Graph *graph, MlirOpOperand use, const Shape *own) {
  Contraction contraction;
  if (!describeContraction(graph, mlirOpOperandGetOwner(use), &contraction))
    return 0;
  int operand = (int)mlirOpOperandGetOperandNumber(use);
  if (contraction.symmetric && operand == contraction.input)
    contraction = swapOperands(&contraction);
  if (operand != contraction.weight || !hasChannelAxes(&contraction))
    return 0;
  // A depthwise weight has few outputs for each input, so its inputs are the better channels.
  ChannelAxes axes = channelAxesOf(&contraction);
  int axis = contraction.groups == GROUP_PER_INPUT ? axes.weightInput : axes.weightOutput;
  Shape view = viewOfWeight(&contraction, own);
  return axis < view.rank ? axisBehindView(own, &view, axis) : 0;
}

// The axis of the weight that its first user's outputs lie along, seen through transposes,
// broadcasts and reshapes. It is the first axis where there is no layer.
static int outputAxisOf(Graph *graph, MlirValue weight, int depth) {
  MlirOperation user = firstUser(weight);
  Role role = roleOf(graph, user);
  Shape own;
  valueShape(weight, &own);
  // A table has a scale for each row. With three axes, the first is a batch.
  if (role == ROLE_GATHER)
    return own.rank > 2 ? 1 : 0;
  if (roleContracts(role))
    return outputAxisInLayer(graph, mlirValueGetFirstUse(weight), &own);
  Shape targets;
  bool reshapes = role == ROLE_RESHAPE || infoOf(graph, user)->reshapes;
  if (depth == LONGEST_SEARCH || (!reshapes && !describeRearrangement(graph, user, &targets)))
    return 0;
  Shape moved;
  if (resultCount(user) != 1 || operandOf(user, 0).ptr != weight.ptr)
    return 0;
  if (!valueShape(resultOf(user), &moved) || moved.rank == 0)
    return 0;
  int axis = outputAxisOf(graph, resultOf(user), depth + 1);
  return reshapes ? axisBeforeReshape(&own, &moved, axis) : axisBeforeRearrangement(&targets, axis);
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
} Compression;

static bool plan(Compression *compression, DType to, Guess demand) {
  Graph *graph = compression->widener.graph;
  MlirValue value = resultOf(compression->op);
  if (isKept(compression->op))
    return GRAPH_FAIL(graph, "it or its user is marked " KEEP_ATTR);
  if (hasEncoding(mlirValueGetType(value)))
    return GRAPH_FAIL(graph, "its tensor has an encoding");
  if (demand)
    return GRAPH_FAIL(graph, "%s [a guess]", guessReason(demand));
  if (encodingHasScales(to) && !canBuild(compression->widener.dialect, OPERATOR_MULTIPLY, value))
    return GRAPH_FAIL(graph, "its dialect has no broadcasting multiply for the scales");
  return encodeWeight(graph, value, to, outputAxisOf(graph, value, 0), &compression->encoded);
}

static MlirValue buildWidening(Builder *b, MlirValue narrow, DType to) {
  if (b->dialect->emitCastInBody)
    return b->dialect->emitCastInBody(&b->emitter, narrow, to);
  return buildCast(b, narrow, to);
}

static void apply(Compression *compression) {
  MlirOperation op = compression->op;
  const EncodedWeight *encoded = &compression->encoded;
  Builder *b = &compression->widener;
  Builder own = builderBefore(b->graph, op);
  MlirValue narrow = buildConstant(&own, &encoded->narrow, encoded->storage);
  MlirValue wide = buildWidening(b, narrow, valueDType(resultOf(op)));
  // The cast may take two steps, and folding must not undo the first.
  for (MlirValue cast = wide; cast.ptr != narrow.ptr; cast = operandOf(definingOp(cast), 0))
    addMark(definingOp(cast), COMPRESSED_ATTR);
  if (encoded->scales.dtype) {
    MlirValue scales =
        buildConstantAlong(b, &encoded->scales, encoded->storage, wide, encoded->axis);
    wide = buildMultiply(b, wide, scales);
  }
  explain(b->graph, op, "compressed %s to %s", opName(op), dtypeName(encoded->narrow.dtype));
  replaceOp(b->graph, op, wide);
}

// The dialects that can widen a weight whose own and whose user's cannot.
typedef struct Wideners {
  const Dialect *usual;
  const Dialect *structured; // null if the module has no structured op
} Wideners;

static Wideners findWideners(Graph *graph) {
  Wideners wideners = {.usual = usualCastDialect(graph)};
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (dialectOf(graph, *op)->emitCastInBody)
      wideners.structured = dialectOf(graph, *op);
  return wideners;
}

static const Dialect *widenerOf(Graph *graph, MlirValue weight, const Wideners *wideners) {
  const Dialect *dialect = castDialect(graph, weight, firstUser(weight), wideners->usual);
  bool isTensor = mlirTypeIsARankedTensor(mlirValueGetType(weight));
  if (dialect == fallbackDialect() && wideners->structured && isTensor)
    return wideners->structured;
  return dialect;
}

static void compressWeight(Leftovers *leftovers, MlirOperation op, DType to, Guess demand,
                           const Wideners *wideners) {
  Graph *graph = leftovers->graph;
  MlirValue weight = resultOf(op);
  Compression compression = {.op = op, .widener = builderBefore(graph, op)};
  compression.widener.dialect = widenerOf(graph, weight, wideners);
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
  Wideners wideners = findWideners(graph);
  Bounds sketch;
  Demands demands = {0};
  Leftovers leftovers = {.graph = graph};
  BoundsOptions cheap = {.effort = READ_SMALL_WEIGHTS, .trustsRecords = true};
  if (analyzeBounds(&sketch, graph, cheap) && findDemands(&demands, &sketch, options->target))
    FOR_EACH (MlirOperation, op, &graph->ops)
      if (isLive(graph, *op) && isLargeWeight(graph, *op, options->target))
        compressWeight(&leftovers, *op, options->target, demandOnConstant(&demands, resultOf(*op)),
                       &wideners);
  warnOfLeftovers(&leftovers);
  demandsRelease(&demands);
  boundsRelease(&sketch);
}
