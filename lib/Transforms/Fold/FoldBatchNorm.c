// Backward:  layer(x, W, b) * s + t  =>  layer(x, W * s, b * s + t)
// Forward:   layer(x * s + t, W, b)  =>  layer(x, W * s, b + W . t)    where no padding hides t
// In place:  any other chain         =>  x * s + t
//
// A positive scale also crosses a ReLU, and leaves the shift behind:
//   relu(y) * s + t = relu(y * s) + t        relu(x * s + t) = relu(x + t / s) * s
#include "IR/Location.h"
#include "Transforms/Fold/Chain.h"
#include "Transforms/Fold/Layer.h"
#include "Transforms/Passes.h"

typedef struct Folder {
  Graph *graph;
  int64_t maxGrowth;
  Map settled; // steps that are already as folded as they can be
  bool changed;
} Folder;

// One attempt to fold a chain into a layer.
typedef struct Fold {
  Folder *folder;
  Chain chain;
  Layer layer;
  Tensor scale;
  Tensor leftShifts[2]; // what each segment must still add, rounded; zeroed for nothing
} Fold;

static void foldRelease(Fold *fold) {
  chainRelease(&fold->chain);
  layerRelease(&fold->layer);
  tensorRelease(&fold->scale);
  tensorRelease(&fold->leftShifts[0]);
  tensorRelease(&fold->leftShifts[1]);
}

static void settle(Folder *folder, MlirOperation op) {
  allocated(folder->graph, mapSet(&folder->settled, op.ptr, true));
}

static bool declineFold(const Fold *fold, MlirOperation op) {
  bool missing = fold->chain.evaluator.missesWeights || fold->layer.evaluator.missesWeights;
  return (missing ? declineForMissingWeights : decline)(fold->folder->graph, op);
}

static Storage sourcesOf(const Fold *fold) {
  return fold->chain.evaluator.storage == STORAGE_RESOURCE ? STORAGE_RESOURCE
                                                           : fold->layer.evaluator.storage;
}

static bool canBuildAt(Graph *graph, MlirOperation op, Operator needed) {
  return canBuild(kindOf(graph, op).dialect, needed, resultOf(op)) ||
         GRAPH_FAIL(graph, "its dialect cannot broadcast a vector over data of this type");
}

static bool leaveShift(Fold *fold, int segment, const Tensor *shift) {
  Graph *graph = fold->folder->graph;
  MlirOperation site = fold->chain.segments[segment].last.op;
  return tensorIsAll(shift, 0) ||
         (canBuildAt(graph, site, OPERATOR_ADD) &&
          roundVector(graph, shift, valueDType(resultOf(site)), false, &fold->leftShifts[segment]));
}

static MlirValue buildShift(Builder *b, MlirValue data, const Tensor *shift, Storage sources,
                            int axis, bool asBias) {
  Shape shape;
  valueShape(data, &shape);
  if (!asBias || !b->dialect->buildBiasAdd || shape.dims[axis] < 0)
    return buildAdd(b, data, buildConstantAlong(b, shift, sources, data, axis));
  Tensor bias = *shift;
  bias.splat |= tensorCount(shift) == 1;
  bias.shape = SHAPE(shape.dims[axis]);
  return b->dialect->buildBiasAdd(b, data, buildConstant(b, &bias, sources), axis);
}

static MlirValue buildLeftShift(Builder *b, MlirValue data, int segment, void *opaque) {
  Fold *fold = opaque;
  if (!fold->leftShifts[segment].dtype)
    return data;
  bool isBias = fold->chain.direction == TOWARD_START && segment == 0;
  MlirValue sum = buildShift(b, data, &fold->leftShifts[segment], sourcesOf(fold),
                             fold->chain.segments[segment].pair.axis,
                             isBias && data.ptr == resultOf(fold->layer.op).ptr);
  if (isBias)
    settle(fold->folder, definingOp(sum));
  return sum;
}

static bool multiplyScales(Fold *fold) {
  fold->scale = tensorShare(&fold->chain.segments[0].pair.scale);
  return tensorUpdate(&fold->folder->graph->compute, &fold->scale, OPERATOR_MULTIPLY,
                      &fold->chain.segments[1].pair.scale);
}

// Whether the fold does more than put the same adds in the same number of places.
static bool isProgress(const Fold *fold, size_t addsLeft) {
  bool progress = fold->chain.steps.count > addsLeft || !tensorIsAll(&fold->scale, 1);
  FOR_EACH (const Step, step, &fold->chain.steps)
    progress |= roleOf(fold->folder->graph, step->op) == ROLE_BATCH_NORM;
  return progress;
}

static void explainFold(const Fold *fold, const char *side) {
  FOR_EACH (const Step, step, &fold->chain.steps)
    explain(fold->folder->graph, step->op, "folded %s into the %s %s it", opName(step->op),
            opName(fold->layer.op), side);
}

// The values between a layer and its steps change, and with them their recorded ranges.
static void setCrossedRanges(const Chain *chain, size_t count, MlirAttribute range) {
  for (size_t i = 0; i < count; ++i)
    setAttr(chain->crossed.items[i], RANGE_ATTR, range);
}

static bool planBackward(Fold *fold) {
  Segment *segments = fold->chain.segments;
  Tensor *shift = &segments[0].pair.shift;
  return tensorUpdate(&fold->folder->graph->compute, shift, OPERATOR_MULTIPLY,
                      &segments[1].pair.scale) &&
         layerScaleOutputs(&fold->layer, &fold->scale) &&
         (layerHasBias(&fold->layer) ? layerUpdateBias(&fold->layer, &fold->scale, shift)
                                     : leaveShift(fold, 0, shift)) &&
         leaveShift(fold, 1, &segments[1].pair.shift);
}

static void applyBackward(Fold *fold) {
  Chain *chain = &fold->chain;
  MlirOperation op = fold->layer.op;
  explainFold(fold, "before");
  fold->folder->changed = true;
  bool takesLastValue =
      !fold->leftShifts[0].dtype && !chain->segments[1].last.op.ptr && !chain->pools;
  MlirAttribute range = takesLastValue ? getAttr(chain->segments[0].last.op, RANGE_ATTR) : NO_ATTR;
  setAttr(op, RANGE_ATTR, range);
  setCrossedRanges(chain, chain->crossedBeforeLastStep, range);
  MlirLocation folded = chainRemove(chain, buildLeftShift, fold);
  if (isErased(op))
    return;
  layerCommit(&fold->layer, sourcesOf(fold), folded);
  mlirOperationSetLocation(op, fuseLocations(mlirOperationGetLocation(op), folded));
}

// Says why the steps that directly follow a value cannot fold into the layer before them.
static void declineUsers(Graph *graph, MlirValue value) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (graph->explains &&
        looksLikeScaleShift(graph, user, (int)mlirOpOperandGetOperandNumber(use)))
      decline(graph, user);
  }
}

static void foldChainBackward(Fold *fold) {
  Graph *graph = fold->folder->graph;
  Chain *chain = &fold->chain;
  chain->axis = fold->layer.linear.outputAxis;
  chain->channels = fold->layer.channels.outputs;
  chainExtend(chain, onlyUser(chain->end));
  if (chain->refused.ptr) {
    declineFold(fold, chain->refused);
  } else if (!onlyUse(chain->end).ptr) {
    errorSet(&graph->compute.error, "the value that it scales or shifts has other users");
    declineUsers(graph, chain->end);
  }
  chain->evaluator.missesWeights = false;
  if (!chain->steps.count || !allocated(graph, multiplyScales(fold)))
    return;
  bool keepsBiasAdd =
      !layerHasBias(&fold->layer) && !tensorIsAll(&chain->segments[0].pair.shift, 0);
  if (!isProgress(fold, keepsBiasAdd + !tensorIsAll(&chain->segments[1].pair.shift, 0))) {
    // The add may still merge in place with a step that the layer cannot take.
    if (keepsBiasAdd && (!chain->refused.ptr || chain->pastRelu || chain->pools))
      settle(fold->folder, chain->segments[0].last.op);
  } else if (planBackward(fold)) {
    applyBackward(fold);
  } else {
    declineFold(fold, chain->steps.items[0].op);
  }
}

static void foldBackward(Folder *folder, MlirOperation op) {
  Fold fold = {folder};
  if (layerOpen(&fold.layer, folder->graph, folder->maxGrowth, op, -1)) {
    if (chainInit(&fold.chain, folder->graph, folder->maxGrowth, TOWARD_START, resultOf(op)))
      foldChainBackward(&fold);
  } else if (resultCount(op) == 1) {
    declineUsers(folder->graph, resultOf(op));
  }
  foldRelease(&fold);
}

// A flattening reshape lays each channel over several of the layer's inputs.
static bool spreadOverInputs(Fold *fold, Tensor *vector) {
  const Chain *chain = &fold->chain;
  Tensor spread;
  if (tensorStoredCount(vector) == 1)
    return true;
  if (!tensorAllocate(&spread, DTYPE_F64, &SHAPE(fold->layer.channels.inputs), false,
                      &fold->folder->graph->compute.error))
    return false;
  for (int64_t i = 0; i < fold->layer.channels.inputs; ++i)
    ((double *)spread.data)[i] = tensorGetReal(vector, i / chain->repeat % chain->channels);
  tensorRelease(vector);
  *vector = spread;
  return true;
}

static bool leaveDividedShift(Fold *fold, int segment, const Tensor *scale) {
  Tensor *shift = &fold->chain.segments[segment].pair.shift;
  return tensorIsAll(shift, 0) ||
         (tensorUpdate(&fold->folder->graph->compute, shift, OPERATOR_DIVIDE, scale) &&
          leaveShift(fold, segment, shift));
}

// Moves the shift into the layer's bias, or works out the add that must follow a layer without one.
static bool passShift(Fold *fold, Tensor *shift, Tensor *addAfter) {
  Graph *graph = fold->folder->graph;
  Layer *layer = &fold->layer;
  Tensor passed = {0};
  double one = 1;
  bool success = spreadOverInputs(fold, shift) && layerPassShift(layer, shift, &passed) &&
                 (layerHasBias(layer)
                      ? layerUpdateBias(layer, &(Tensor){DTYPE_F64, SHAPE(1), true, &one}, &passed)
                      : canBuildAt(graph, layer->op, OPERATOR_ADD) &&
                            roundVector(graph, &passed, layer->dtype, false, addAfter));
  tensorRelease(&passed);
  return success;
}

static bool planForward(Fold *fold, Tensor *addAfter) {
  Graph *graph = fold->folder->graph;
  Chain *chain = &fold->chain;
  Layer *layer = &fold->layer;
  Tensor *shift = &chain->segments[chain->pastRelu].pair.shift;
  bool shifts = !tensorIsAll(shift, 0);
  if (chain->axis >= 0 && (chain->axis != layer->linear.inputAxis ||
                           layer->channels.inputs % (chain->channels * chain->repeat) != 0))
    return GRAPH_FAIL(graph, "it does not vary along the input channels of the layer after it");
  if (shifts && !layer->linear.seesAllTaps && !chain->pastRelu)
    return GRAPH_FAIL(graph,
                      "the layer after it does not see its shift at every tap, as with padding");
  if (!multiplyScales(fold))
    return false;
  size_t addsLeft = (chain->pastRelu && !tensorIsAll(&chain->segments[0].pair.shift, 0)) +
                    (shifts && !(layer->linear.seesAllTaps && layerHasBias(layer)));
  if (!isProgress(fold, addsLeft))
    return GRAPH_FAIL(graph, "its add would only move");
  return (!chain->pastRelu || leaveDividedShift(fold, 0, &chain->segments[0].pair.scale)) &&
         (!shifts || (layer->linear.seesAllTaps ? passShift(fold, shift, addAfter)
                                                : leaveDividedShift(fold, 1, &fold->scale))) &&
         spreadOverInputs(fold, &fold->scale) && layerScaleInputs(layer, &fold->scale);
}

static void applyForward(Fold *fold, const Tensor *addAfter) {
  Graph *graph = fold->folder->graph;
  MlirOperation op = fold->layer.op;
  explainFold(fold, "after");
  fold->folder->changed = true;
  setCrossedRanges(&fold->chain, fold->chain.crossed.count, NO_ATTR);
  MlirLocation folded = chainRemove(&fold->chain, buildLeftShift, fold);
  layerCommit(&fold->layer, sourcesOf(fold), folded);
  mlirOperationSetLocation(op, fuseLocations(folded, mlirOperationGetLocation(op)));
  if (!addAfter->dtype)
    return;
  Builder b = builderAfter(graph, op);
  b.keep = false;
  MlirValue sum =
      buildShift(&b, resultOf(op), addAfter, sourcesOf(fold), fold->layer.linear.outputAxis, true);
  mlirValueReplaceAllUsesExcept(resultOf(op), sum, 1, (MlirOperation[]){definingOp(sum)});
  setAttr(op, RANGE_ATTR, NO_ATTR);
  // The layer may already have a bias add, to merge with this one.
  foldBackward(fold->folder, op);
}

static bool startChain(Fold *fold, Step head, Direction direction) {
  Folder *folder = fold->folder;
  MlirValue start = operandOf(head.op, head.dataOperand);
  if (chainInit(&fold->chain, folder->graph, folder->maxGrowth, direction, start))
    chainExtend(&fold->chain, head);
  return fold->chain.steps.count > 0;
}

static bool foldForward(Folder *folder, Step head) {
  Fold fold = {folder};
  Tensor addAfter = {0};
  bool folded = false;
  Step user = startChain(&fold, head, TOWARD_END) ? onlyUser(fold.chain.end) : (Step){0};
  fold.chain.evaluator.missesWeights = false;
  if (roleIsLinear(roleOf(folder->graph, user.op))) {
    folded = layerOpen(&fold.layer, folder->graph, folder->maxGrowth, user.op, user.dataOperand) &&
             planForward(&fold, &addAfter);
    if (folded)
      applyForward(&fold, &addAfter);
    else
      declineFold(&fold, head.op);
  }
  tensorRelease(&addAfter);
  foldRelease(&fold);
  return folded;
}

typedef struct Collapse {
  ScaleShift rounded;
  Storage sources;
} Collapse;

static MlirValue buildCollapsed(Builder *b, MlirValue data, int segment, void *opaque) {
  (void)segment;
  const Collapse *collapse = opaque;
  return buildScaleShift(b, data, &collapse->rounded, collapse->sources);
}

static bool isCollapsed(Graph *graph, const Chain *chain) {
  const Step *steps = chain->steps.items;
  if (chain->steps.count == 1)
    return roleOf(graph, steps[0].op) != ROLE_BATCH_NORM;
  return chain->steps.count == 2 && isOperator(graph, steps[0].op, OPERATOR_MULTIPLY) &&
         isOperator(graph, steps[1].op, OPERATOR_ADD);
}

static void collapseChain(Folder *folder, Chain *chain) {
  Graph *graph = folder->graph;
  MlirOperation site = chain->segments[0].last.op;
  Collapse collapse = {.sources = chain->evaluator.storage};
  if (canBuildAt(graph, site, OPERATOR_MULTIPLY) && canBuildAt(graph, site, OPERATOR_ADD) &&
      roundScaleShift(graph, &chain->segments[0].pair, valueDType(resultOf(site)),
                      &collapse.rounded)) {
    FOR_EACH (const Step, step, &chain->steps)
      explain(graph, step->op, "merged %s into one multiply and one add", opName(step->op));
    setCrossedRanges(chain, chain->crossedBeforeLastStep, NO_ATTR);
    chainRemove(chain, buildCollapsed, &collapse);
    folder->changed = true;
  } else {
    decline(graph, site);
  }
  scaleShiftRelease(&collapse.rounded);
}

static void foldInPlace(Folder *folder, Step head) {
  Fold fold = {folder};
  if (startChain(&fold, head, IN_PLACE)) {
    FOR_EACH (const Step, step, &fold.chain.steps)
      settle(folder, step->op);
    if (!isCollapsed(folder->graph, &fold.chain))
      collapseChain(folder, &fold.chain);
  } else if (roleOf(folder->graph, head.op) == ROLE_BATCH_NORM ||
             folder->graph->compute.error.fatal) {
    declineFold(&fold, head.op);
  }
  foldRelease(&fold);
}

// Arithmetic heads a chain by the operand that is not a constant.
static bool findHead(Folder *folder, MlirOperation op, Step *head) {
  Graph *graph = folder->graph;
  if (isErased(op) || mapGet(&folder->settled, op.ptr, false))
    return false;
  for (int i = 0; i < 2 && i < operandCount(op); ++i) {
    *head = (Step){op, i};
    if (looksLikeScaleShift(graph, op, i) &&
        (roleOf(graph, op) != ROLE_ELEMENTWISE || !isConstantExpression(graph, operandOf(op, i))))
      return true;
  }
  return false;
}

static bool foldOnce(Graph *graph, const Options *options) {
  Folder folder = {graph, options->maxGrowth};
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (!graph->failed && !isErased(*op) && kindOf(graph, *op).info->describeLinear)
      foldBackward(&folder, *op);
  graphRefresh(graph);
  FOR_EACH (MlirOperation, op, &graph->ops) {
    Step head;
    if (!graph->failed && findHead(&folder, *op, &head) && !foldForward(&folder, head))
      foldInPlace(&folder, head);
  }
  mapFree(&folder.settled);
  return folder.changed;
}

// One fold can clear the way for another: it leaves a shared weight with one user, or a shorter
// chain. Only the first round says what it declines, so that no remark comes twice.
void foldBatchNorm(Graph *graph, const Options *options) {
  enum { MOST_ROUNDS = 8 };
  for (int round = 0; round < MOST_ROUNDS && foldOnce(graph, options); ++round) {
    graph->hidesDeclines = true;
    graphRefresh(graph);
  }
  graph->hidesDeclines = false;
}
