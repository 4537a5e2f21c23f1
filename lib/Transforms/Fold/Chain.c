// Follows a value from one only user to the next. An op that scales or shifts is a step, and joins
// the pair of its side. An op that moves data is crossed, and the chain works out where that puts
// the channels. Any other op ends the chain.
//
//                                        axis   repeat   pair
//   %a = mul(%x, s)     [1, 4, 4, 8]     3      1        s, 0
//   %b = transpose(%a)  [1, 8, 4, 4]     1      1
//   %c = add(%b, t)     [1, 8, 4, 4]     1      1        s, t
//   %d = reshape(%c)    [1, 128]         1      16       each channel is now 16 elements in a row
#include "Transforms/Fold/Chain.h"

#include "IR/Location.h"
#include "IR/Marks.h"
#include "Numeric/Extent.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Views.h"

// Bounds the ops that are walked more than once.
enum { MOST_POOLS = 2 };

bool chainInit(Chain *chain, Graph *graph, int64_t maxGrowth, Direction direction,
               MlirValue start) {
  *chain = (Chain){.evaluator = {.graph = graph, .maxGrowth = maxGrowth},
                   .direction = direction,
                   .end = start,
                   .side = BEFORE_RELU,
                   .axis = NO_AXIS,
                   .channels = 1,
                   .repeat = 1};
  for (ReluSide side = 0; side < RELU_SIDES; ++side)
    if (!checkMemory(graph, scaleShiftInit(graph, &chain->segments[side].pair)))
      return false;
  return true;
}

void chainRelease(Chain *chain) {
  for (ReluSide side = 0; side < RELU_SIDES; ++side)
    scaleShiftRelease(&chain->segments[side].pair);
  VECTOR_FREE(&chain->steps);
  VECTOR_FREE(&chain->crossed);
}

// Whether the channels are exactly one axis of the chain's end.
static bool isAligned(const Chain *chain) {
  Shape shape;
  if (chain->axis == NO_AXIS || !valueShape(chain->end, &shape))
    return true;
  return chain->repeat == 1 && dimsCompatible(shape.dims[chain->axis], chain->channels);
}

// Whether the chain's end can stand in for the step's result, if need be by taking its type.
static bool canReplaceResult(const Chain *chain, MlirOperation op) {
  MlirType type = mlirValueGetType(resultOf(op));
  if (mlirTypeEqual(type, mlirValueGetType(chain->end)))
    return true;
  bool mayTakeType = chain->direction == TOWARD_START &&
                     dialectOf(chain->evaluator.graph, definingOp(chain->end))->looseTypes;
  if (!mayTakeType || !mlirTypeIsATensor(type) || dtypeOf(type) != valueDType(chain->end))
    return false;
  Shape from;
  Shape to;
  bool areRanked = valueShape(chain->end, &from) && shapeOf(type, &to);
  return !areRanked || shapeCompatible(&from, &to);
}

static bool checkFit(const Chain *chain, MlirOperation op, const ScaleShift *pair) {
  Graph *graph = chain->evaluator.graph;
  if (!canReplaceResult(chain, op))
    return GRAPH_FAIL(graph, "its result's type is not that of its data");
  if (pair->axis != NO_AXIS && chain->axis != NO_AXIS &&
      (pair->axis != chain->axis || scaleShiftChannels(pair) != chain->channels))
    return GRAPH_FAIL(graph, "it varies along axis %d, which is not the channel axis", pair->axis);
  if (chain->direction == TOWARD_START && chainIsNonlinear(chain) && !isAllPositive(&pair->scale))
    return GRAPH_FAIL(graph, "only a positive scale can move back through a ReLU or a max pool");
  return true;
}

static bool appendPair(Chain *chain, ChainStep step, const ScaleShift *pair) {
  Graph *graph = chain->evaluator.graph;
  Segment *segment = &chain->segments[chain->side];
  if (!checkFit(chain, step.op, pair))
    return false;
  if (!checkMemory(graph, scaleShiftAppend(graph, &segment->pair, pair)))
    return false;
  if (!checkMemory(graph, VECTOR_PUSH(&chain->steps, step)))
    return false;
  if (pair->axis != NO_AXIS) {
    chain->axis = pair->axis;
    chain->channels = scaleShiftChannels(pair);
  }
  StepLook look = lookAtStep(graph, step);
  chain->adds |= look.shifts;
  chain->roundsQuotient |= look.divides && !tensorHoldsPowersOfTwo(&pair->scale);
  chain->negates |= tensorExtent(graph->compute.pool, &pair->scale).low < 0;
  segment->last = step.op;
  segment->pair.axis = chain->axis;
  chain->crossedBeforeLastStep = chain->crossed.count;
  return true;
}

static bool addStep(Chain *chain, ChainStep step) {
  const char *wish = whyKept(chain->evaluator.graph, step.op);
  if (wish)
    return GRAPH_FAIL(chain->evaluator.graph, "%s", wish);
  ScaleShift pair;
  bool success = readScaleShift(&chain->evaluator, step.op, step.dataOperand, &pair);
  if (success)
    success = appendPair(chain, step, &pair);
  scaleShiftRelease(&pair);
  return success;
}

// A layer with an axis of groups has its channels along two, which must stay together.
static bool crossTranspose(Chain *chain, MlirOperation op) {
  Graph *graph = chain->evaluator.graph;
  Shape targets;
  Shape shape;
  if (!describeRearrangement(graph, op, &targets) || repeatsOperand(graph, op))
    return false;
  if (chain->axis == NO_AXIS)
    return true;
  valueShape(chain->end, &shape);
  int64_t size = shape.dims[chain->axis];
  if (targets.dims[chain->axis] == NO_AXIS || (size != DYNAMIC && size < chain->channels))
    return false;
  chain->axis = (int)targets.dims[chain->axis];
  return true;
}

static void moveChannels(Chain *chain, int axis, int64_t repeat) {
  chain->axis = axis;
  chain->repeat = repeat;
}

static int lastAxisOfSizeOne(const Shape *shape) {
  for (int axis = shape->rank - 1; axis >= 0; --axis)
    if (shape->dims[axis] == 1)
      return axis;
  return NO_AXIS;
}

// A reshape keeps the order of elements, so it keeps the distance from one channel to the next.
// An axis holds the channels if a whole number of its steps makes that distance, and it is long
// enough for whole rounds of them.
static bool followChannels(Chain *chain, const Shape *from, const Shape *to) {
  int64_t distance = shapeProduct(from, chain->axis + 1, from->rank) * chain->repeat;
  int64_t leading = isAligned(chain) ? shapeProduct(from, 0, chain->axis) : -1;
  for (int axis = to->rank - 1; axis >= 0; --axis) {
    int64_t stride = shapeProduct(to, axis + 1, to->rank);
    int64_t size = to->dims[axis];
    if (distance > 0 && stride > 0 && distance % stride == 0 && size > 0 &&
        size % (distance / stride * chain->channels) == 0) {
      moveChannels(chain, axis, distance / stride);
      return true;
    }
    // With dynamic dimensions after the channels, those before them must show it.
    if (leading > 0 && leading == shapeProduct(to, 0, axis) && size == chain->channels) {
      moveChannels(chain, axis, 1);
      return true;
    }
  }
  return false;
}

static bool crossReshape(Chain *chain, MlirOperation op) {
  Shape from;
  Shape to;
  if (!valueShape(chain->end, &from) || !valueShape(resultOf(op), &to))
    return false;
  if (chain->axis == NO_AXIS)
    return true;
  // A single channel lies along any axis of size 1.
  if (chain->channels == 1 && lastAxisOfSizeOne(&to) != NO_AXIS) {
    moveChannels(chain, lastAxisOfSizeOne(&to), 1);
    return true;
  }
  return followChannels(chain, &from, &to);
}

// A scale that goes to the start is checked later, step by step. One that goes to the end is
// known now.
static bool mayCrossMonotonic(const Chain *chain) {
  if (chain->direction == TOWARD_END)
    return isAllPositive(&chain->segments[chain->side].pair.scale);
  return chain->direction == TOWARD_START;
}

static bool crossPool(Chain *chain, MlirOperation op) {
  bool keepsChannels =
      chain->axis == NO_AXIS || chain->axis == poolChannelAxisOf(chain->evaluator.graph, op);
  if (chain->pools == MOST_POOLS || !keepsChannels || !isAligned(chain) ||
      !mayCrossMonotonic(chain))
    return false;
  ++chain->pools;
  return true;
}

static bool crossRelu(Chain *chain) {
  if (chain->side == AFTER_RELU || !mayCrossMonotonic(chain))
    return false;
  chain->side = AFTER_RELU;
  return true;
}

static bool cross(Chain *chain, ChainStep step) {
  Graph *graph = chain->evaluator.graph;
  MlirOperation op = step.op;
  if (step.dataOperand != 0 || resultCount(op) != 1 ||
      valueDType(resultOf(op)) != valueDType(chain->end))
    return false;
  if (isOperator(graph, op, OPERATOR_RELU))
    return crossRelu(chain);
  if (keepsElementOrder(infoOf(graph, op)))
    return crossReshape(chain, op);
  switch (roleOf(graph, op)) {
  case ROLE_MOVE:
  case ROLE_TRANSPOSE: return crossTranspose(chain, op);
  case ROLE_MAX_POOL: return crossPool(chain, op);
  case ROLE_DROPOUT: return true;
  default: return false;
  }
}

// False if the chain ends before this op.
static bool takeOp(Chain *chain, ChainStep step) {
  Graph *graph = chain->evaluator.graph;
  if (!looksLikeScaleShift(graph, step.op, step.dataOperand)) {
    if (!cross(chain, step))
      return false;
    return checkMemory(graph, VECTOR_PUSH(&chain->crossed, step.op));
  }
  if (!isAligned(chain))
    return false;
  if (addStep(chain, step))
    return true;
  chain->refused = step.op;
  return false;
}

void chainExtend(Chain *chain, ChainStep step) {
  while (step.op.ptr && takeOp(chain, step)) {
    chain->end = resultOf(step.op);
    step = onlyUser(chain->evaluator.graph, chain->end);
  }
}

bool chainHasBatchNorm(const Chain *chain) {
  FOR_EACH (const ChainStep, step, &chain->steps)
    if (lookAtStep(chain->evaluator.graph, *step).isWholeNorm)
      return true;
  return false;
}

MlirLocation chainRemove(Chain *chain, ReplaceSegment *replace, void *argument) {
  Graph *graph = chain->evaluator.graph;
  MlirLocation fused = mlirLocationUnknownGet(graph->context);
  FOR_EACH (ChainStep, step, &chain->steps) {
    fused = fuseLocations(fused, mlirOperationGetLocation(step->op));
    MlirValue value = operandOf(step->op, step->dataOperand);
    mlirValueSetType(value, mlirValueGetType(resultOf(step->op)));
    for (ReluSide side = 0; side < RELU_SIDES; ++side) {
      if (step->op.ptr != chain->segments[side].last.ptr)
        continue;
      Builder b = builderBefore(graph, step->op);
      b.emitter.location = fused;
      MlirValue data = value;
      value = replace(&b, data, side, argument);
      // Where no scale has passed over the step, its value is the same, and so is its record.
      bool isSame = chain->direction != TOWARD_END && step->op.ptr == chainLastStep(chain).ptr;
      if (isSame && value.ptr != data.ptr)
        copyMark(definingOp(value), step->op, RANGE_ATTR);
    }
    replaceNorm(graph, step->op, value);
  }
  return fused;
}
