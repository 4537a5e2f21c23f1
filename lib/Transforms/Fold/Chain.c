#include "Transforms/Fold/Chain.h"

#include "Dialects/Describe.h"
#include "IR/Location.h"

// Bounds the ops that are walked more than once.
enum { MOST_POOLS = 2 };

Step onlyUser(MlirValue value) {
  MlirOpOperand use = onlyUse(value);
  return use.ptr ? (Step){mlirOpOperandGetOwner(use), (int)mlirOpOperandGetOperandNumber(use)}
                 : (Step){0};
}

bool chainInit(Chain *chain, Graph *graph, int64_t maxGrowth, Direction direction,
               MlirValue start) {
  *chain =
      (Chain){{graph, maxGrowth}, direction, .end = start, .axis = -1, .channels = 1, .repeat = 1};
  return allocated(graph, scaleShiftInit(graph, &chain->segments[0].pair) &&
                              scaleShiftInit(graph, &chain->segments[1].pair));
}

void chainRelease(Chain *chain) {
  scaleShiftRelease(&chain->segments[0].pair);
  scaleShiftRelease(&chain->segments[1].pair);
  VECTOR_FREE(&chain->steps);
  VECTOR_FREE(&chain->crossed);
}

// Whether the channels are exactly one axis of the chain's end.
static bool isAligned(const Chain *chain) {
  Shape shape;
  return chain->axis < 0 || !valueShape(chain->end, &shape) ||
         (chain->repeat == 1 && dimsCompatible(shape.dims[chain->axis], chain->channels));
}

// Whether the chain's end can stand in for the step's result, if need be by taking its type.
static bool canReplaceResult(const Chain *chain, MlirOperation op) {
  Graph *graph = chain->evaluator.graph;
  MlirType type = mlirValueGetType(resultOf(op));
  if (mlirTypeEqual(type, mlirValueGetType(chain->end)))
    return true;
  Shape from;
  Shape to;
  return chain->direction == TOWARD_START &&
         kindOf(graph, definingOp(chain->end)).dialect->looseTypes && mlirTypeIsATensor(type) &&
         dtypeOf(type) == valueDType(chain->end) &&
         (!valueShape(chain->end, &from) || !shapeOf(type, &to) || shapeCompatible(&from, &to));
}

static bool fitsChain(const Chain *chain, Step step, const ScaleShift *pair) {
  Graph *graph = chain->evaluator.graph;
  if (!canReplaceResult(chain, step.op))
    return GRAPH_FAIL(graph, "its result's type is not that of its data");
  if (pair->axis >= 0 && chain->axis >= 0 &&
      (pair->axis != chain->axis || scaleShiftChannels(pair) != chain->channels))
    return GRAPH_FAIL(graph, "it varies along axis %d, which is not the channel axis", pair->axis);
  if (chain->direction == TOWARD_START && (chain->pastRelu || chain->pools) &&
      !isAllPositive(&pair->scale))
    return GRAPH_FAIL(graph, "only a positive scale can move back through a ReLU or a max pool");
  return true;
}

static bool addStep(Chain *chain, Step step) {
  Graph *graph = chain->evaluator.graph;
  Segment *segment = &chain->segments[chain->pastRelu];
  ScaleShift pair = {0};
  bool success = (!hasAttr(step.op, KEEP_ATTR) || GRAPH_FAIL(graph, "it is marked " KEEP_ATTR)) &&
                 readScaleShift(&chain->evaluator, step.op, step.dataOperand, &pair) &&
                 fitsChain(chain, step, &pair) &&
                 allocated(graph, scaleShiftAppend(graph, &segment->pair, &pair) &&
                                      VECTOR_PUSH(&chain->steps, step));
  if (success && pair.axis >= 0) {
    chain->axis = pair.axis;
    chain->channels = scaleShiftChannels(&pair);
  }
  if (success) {
    segment->last = step;
    segment->pair.axis = chain->axis;
    chain->crossedBeforeLastStep = chain->crossed.count;
  } else {
    chain->refused = step.op;
  }
  scaleShiftRelease(&pair);
  return success;
}

static bool crossTranspose(Chain *chain, MlirOperation op) {
  Shape permutation;
  if (!describePermutation(chain->evaluator.graph, op, &permutation))
    return false;
  if (chain->axis >= 0)
    chain->axis = (int)invertPermutation(&permutation).dims[chain->axis];
  return true;
}

// A reshape keeps the order of elements, so it keeps the distance from one channel to the next.
static bool crossReshape(Chain *chain, MlirOperation op) {
  Shape from;
  Shape to;
  if (!valueShape(chain->end, &from) || !valueShape(resultOf(op), &to))
    return false;
  if (chain->axis < 0)
    return true;
  // A single channel lies along any axis of size 1.
  for (int axis = to.rank - 1; chain->channels == 1 && axis >= 0; --axis) {
    if (to.dims[axis] == 1) {
      chain->axis = axis;
      chain->repeat = 1;
      return true;
    }
  }
  int64_t distance = shapeProduct(&from, chain->axis + 1, from.rank) * chain->repeat;
  int64_t leading = isAligned(chain) ? shapeProduct(&from, 0, chain->axis) : -1;
  for (int axis = to.rank - 1; axis >= 0; --axis) {
    int64_t stride = shapeProduct(&to, axis + 1, to.rank);
    bool holdsChannels = distance > 0 && stride > 0 && distance % stride == 0 &&
                         to.dims[axis] > 0 &&
                         to.dims[axis] % (distance / stride * chain->channels) == 0;
    // With dynamic dimensions after the channels, those before them must show it.
    bool sameFront =
        leading > 0 && leading == shapeProduct(&to, 0, axis) && to.dims[axis] == chain->channels;
    if (holdsChannels || sameFront) {
      chain->axis = axis;
      chain->repeat = holdsChannels ? distance / stride : 1;
      return true;
    }
  }
  return false;
}

static bool mayCrossMonotonic(const Chain *chain) {
  return chain->direction == TOWARD_START ||
         (chain->direction == TOWARD_END &&
          isAllPositive(&chain->segments[chain->pastRelu].pair.scale));
}

static bool crossPool(Chain *chain, MlirOperation op) {
  OpKind kind = kindOf(chain->evaluator.graph, op);
  int axis =
      kind.dialect->poolChannelAxis ? kind.dialect->poolChannelAxis(op) : (int)kind.info->axis;
  if (chain->pools == MOST_POOLS || (chain->axis >= 0 && chain->axis != axis) ||
      !isAligned(chain) || !mayCrossMonotonic(chain))
    return false;
  ++chain->pools;
  return true;
}

static bool cross(Chain *chain, MlirOperation op) {
  Graph *graph = chain->evaluator.graph;
  if (resultCount(op) != 1 || valueDType(resultOf(op)) != valueDType(chain->end))
    return false;
  switch (roleOf(graph, op)) {
  case ROLE_TRANSPOSE: return crossTranspose(chain, op);
  case ROLE_RESHAPE: return crossReshape(chain, op);
  case ROLE_MAX_POOL: return crossPool(chain, op);
  case ROLE_DROPOUT: return true;
  default:
    if (!isOperator(graph, op, OPERATOR_RELU) || chain->pastRelu || !mayCrossMonotonic(chain))
      return false;
    chain->pastRelu = true;
    return true;
  }
}

void chainExtend(Chain *chain, Step step) {
  Graph *graph = chain->evaluator.graph;
  for (; step.op.ptr; step = onlyUser(chain->end)) {
    if (looksLikeScaleShift(graph, step.op, step.dataOperand)) {
      if (!isAligned(chain) || !addStep(chain, step))
        return;
    } else if (step.dataOperand != 0 || !cross(chain, step.op) ||
               !allocated(graph, VECTOR_PUSH(&chain->crossed, step.op))) {
      return;
    }
    chain->end = resultOf(step.op);
  }
}

MlirLocation chainRemove(Chain *chain, ReplaceSegment *replace, void *argument) {
  Graph *graph = chain->evaluator.graph;
  MlirLocation fused = mlirLocationUnknownGet(graph->context);
  FOR_EACH (Step, step, &chain->steps) {
    fused = fuseLocations(fused, mlirOperationGetLocation(step->op));
    MlirValue value = operandOf(step->op, step->dataOperand);
    mlirValueSetType(value, mlirValueGetType(resultOf(step->op)));
    for (int i = 0; i < 2; ++i) {
      if (step->op.ptr != chain->segments[i].last.op.ptr)
        continue;
      Builder b = builderBefore(graph, step->op);
      b.location = fused;
      value = replace(&b, value, i, argument);
    }
    replaceNorm(graph, step->op, value);
  }
  return fused;
}
