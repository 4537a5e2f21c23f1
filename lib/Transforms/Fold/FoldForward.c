// Folds a chain into the layer after it, by scaling the layer's input channels:
//
//   layer(x * s + t, W, b)         =>  layer(x, W * s, b + W . t)
//   layer(x * s + t, W)            =>  layer(x, W * s) + W . t
//   layer(relu(x * s + t), W, b)   =>  layer(relu(x + t / s), W * s, b)      for s > 0
//
// The shift can pass through the layer only if every output sees all of it. Padding adds zeros that
// the shift never touched, so a padded layer takes only a scale.
#include "IR/Marks.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Fold/ChainFold.h"

// A flattening reshape lays each channel over several of the layer's inputs.
static bool spreadOverInputs(Fold *fold, Tensor *vector) {
  const Chain *chain = &fold->chain;
  int64_t inputs = fold->layer.channels.inputs;
  if (tensorStoredCount(vector) == 1)
    return true;
  Tensor spread;
  if (!tensorAllocate(&spread, DTYPE_F64, &SHAPE(inputs), false, graphError(fold->folder->graph)))
    return false;
  double *values = spread.data;
  for (int64_t i = 0; i < inputs; ++i)
    values[i] = tensorGetReal(vector, i / chain->repeat % chain->channels);
  tensorRelease(vector);
  *vector = spread;
  return true;
}

static MlirValue startOf(const Chain *chain) {
  const ChainStep *head = &chain->steps.items[0];
  return operandOf(head->op, head->dataOperand);
}

// A shift that stays is now added before the scale, and no longer after it.
static bool leaveDividedShift(Fold *fold, ReluSide side, const Tensor *scale) {
  Tensor *shift = &fold->chain.segments[side].pair.shift;
  if (isNoShift(shift))
    return true;
  double before = magnitudesOf(shift).high;
  if (!tensorUpdate(&fold->folder->graph->compute, shift, OPERATOR_DIVIDE, scale))
    return false;
  double after = magnitudesOf(shift).high;
  if (after > before && !checkInputMayShift(fold->folder->safety, startOf(&fold->chain), after))
    return false;
  return leaveShift(fold, side, shift);
}

static bool checkPassedShift(Fold *fold, const Tensor *passed) {
  FoldSafety *safety = fold->folder->safety;
  if (!checkSumMayLackShift(safety, resultOf(fold->layer.op), magnitudesOf(passed).high))
    return false;
  Tensor squares;
  if (!layerSumSquares(&fold->layer, &squares))
    return false;
  bool isSafe = checkShiftDoesNotCancel(safety, fold->chain.end, passed, &squares);
  tensorRelease(&squares);
  return isSafe;
}

static bool placePassedShift(Fold *fold, const Tensor *passed, Tensor *addAfter) {
  Graph *graph = fold->folder->graph;
  Layer *layer = &fold->layer;
  if (!checkPassedShift(fold, passed))
    return false;
  if (layerHasBias(layer))
    return layerUpdateBias(layer, NULL, passed);
  if (!checkCanBuild(graph, layer->op, OPERATOR_ADD))
    return false;
  return roundShift(graph, passed, layer->dtype, addAfter);
}

// Moves the shift into the layer's bias, or works out the add that must follow a layer without one.
static bool passShift(Fold *fold, Tensor *shift, Tensor *addAfter) {
  if (!spreadOverInputs(fold, shift))
    return false;
  Tensor passed;
  if (!layerPassShift(&fold->layer, shift, &passed))
    return false;
  bool success = placePassedShift(fold, &passed, addAfter);
  tensorRelease(&passed);
  return success;
}

// The shift that lies next to the layer.
static Tensor *lastShift(Fold *fold) { return &fold->chain.segments[fold->chain.side].pair.shift; }

static bool checkLayerTakesChain(Fold *fold) {
  Graph *graph = fold->folder->graph;
  const Chain *chain = &fold->chain;
  const Channels *channels = &fold->layer.channels;
  if (chain->axis != NO_AXIS && (chain->axis != channels->axes.input ||
                                 channels->inputs % (chain->channels * chain->repeat) != 0))
    return GRAPH_FAIL(graph, "it does not vary along the input channels of the layer after it");
  if (chain->axis != NO_AXIS && fold->folder->sparesProducts &&
      roleOf(graph, fold->layer.op) == ROLE_MATMUL)
    return GRAPH_FAIL(graph, "it would make the values uneven that a plan may give one scale");
  if (chain->side == BEFORE_RELU && !isNoShift(lastShift(fold)) && !layerPassesShift(&fold->layer))
    return GRAPH_FAIL(graph,
                      "the layer after it does not see its shift at every tap, as with padding");
  return true;
}

static size_t countAddsLeft(Fold *fold) {
  const Chain *chain = &fold->chain;
  size_t adds = 0;
  if (chain->side == AFTER_RELU && !isNoShift(&chain->segments[BEFORE_RELU].pair.shift))
    ++adds;
  bool biasTakesShift = layerPassesShift(&fold->layer) && layerHasBias(&fold->layer);
  if (!isNoShift(lastShift(fold)) && !biasTakesShift)
    ++adds;
  return adds;
}

static bool checkSafety(Fold *fold) {
  const Chain *chain = &fold->chain;
  Scaling scaling = {.unscaled = startOf(chain),
                     .scaled = chain->end,
                     .scale = &fold->scale,
                     .shift = magnitudesOf(lastShift(fold)).high};
  return checkLayerMayRead(fold->folder->safety, &scaling);
}

static bool planShifts(Fold *fold, Tensor *addAfter) {
  Chain *chain = &fold->chain;
  if (chain->side == AFTER_RELU &&
      !leaveDividedShift(fold, BEFORE_RELU, &chain->segments[BEFORE_RELU].pair.scale))
    return false;
  if (isNoShift(lastShift(fold)))
    return true;
  if (layerPassesShift(&fold->layer))
    return passShift(fold, lastShift(fold), addAfter);
  return leaveDividedShift(fold, AFTER_RELU, &fold->scale);
}

static bool plan(Fold *fold, ChainStep user, Tensor *addAfter) {
  Folder *folder = fold->folder;
  if (!layerOpen(&fold->layer, folder->graph, folder->maxGrowth, user.op, user.dataOperand))
    return false;
  if (!checkLayerTakesChain(fold))
    return false;
  if (!multiplyScales(fold))
    return false;
  if (!isProgress(fold, countAddsLeft(fold)))
    return GRAPH_FAIL(folder->graph, "its add would only move");
  if (!checkSafety(fold))
    return false;
  if (!planShifts(fold, addAfter))
    return false;
  if (!spreadOverInputs(fold, &fold->scale))
    return false;
  return layerScaleInputs(&fold->layer, &fold->scale);
}

static void addAfterLayer(Fold *fold, const Tensor *shift) {
  MlirOperation layer = fold->layer.op;
  Builder b = builderAfter(fold->folder->graph, layer);
  // The add comes from the chain, which was not marked.
  b.emitter.keep = false;
  // Listed first, since a broadcast to a dynamic shape reads the layer's result too.
  VECTOR(MlirOpOperand) oldUses = {0};
  FOR_EACH_USE (use, resultOf(layer))
    checkMemory(b.graph, VECTOR_PUSH(&oldUses, use));
  MlirValue sum = buildBias(&b, fold, shift, fold->layer.channels.axes.output);
  FOR_EACH (MlirOpOperand, use, &oldUses)
    mlirOperationSetOperand(mlirOpOperandGetOwner(*use), mlirOpOperandGetOperandNumber(*use), sum);
  VECTOR_FREE(&oldUses);
  copyMark(definingOp(sum), layer, RANGE_ATTR);
  outdate(fold->folder, layer, NO_ATTR);
  // The layer may already have a bias add, to merge with this one.
  foldBackward(fold->folder, layer);
}

static void explainIfStoppedAtRelu(const Fold *fold, MlirOperation head, MlirOperation user) {
  Graph *graph = fold->folder->graph;
  const Chain *chain = &fold->chain;
  if (!isOperator(graph, user, OPERATOR_RELU) || chain->side == AFTER_RELU ||
      isAllPositive(&chain->segments[BEFORE_RELU].pair.scale) ||
      !roleContracts(roleOf(graph, onlyUser(graph, resultOf(user)).op)))
    return;
  errorSet(graphError(graph), "only a positive scale can move through a ReLU to the next layer");
  decline(graph, head);
}

static bool foldIntoUser(Fold *fold, ChainStep head) {
  ChainStep user = onlyUser(fold->folder->graph, fold->chain.end);
  if (!roleContracts(roleOf(fold->folder->graph, user.op))) {
    explainIfStoppedAtRelu(fold, head.op, user.op);
    return false;
  }
  // That was the reason of an op that the chain refused, and is not the chain's.
  fold->chain.evaluator.missing = MISSING_NOTHING;
  Tensor addAfter = {0};
  bool isPlanned = plan(fold, user, &addAfter);
  if (isPlanned) {
    outdateCrossed(fold, fold->chain.crossed.count, NO_ATTR);
    commitFold(fold);
    if (addAfter.dtype)
      addAfterLayer(fold, &addAfter);
  } else {
    declineFold(fold, head.op);
  }
  tensorRelease(&addAfter);
  return isPlanned;
}

bool foldForward(Folder *folder, ChainStep head) {
  Fold fold = {.folder = folder};
  bool folded = false;
  if (startChain(&fold, head, TOWARD_END))
    folded = foldIntoUser(&fold, head);
  foldRelease(&fold);
  return folded;
}
