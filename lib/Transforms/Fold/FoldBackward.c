// Folds a chain into the layer before it, by scaling the layer's output channels:
//
//   layer(x, W, b) * s + t         =>  layer(x, W * s, b * s + t)
//   layer(x, W) * s + t            =>  layer(x, W * s) + t
//   relu(layer(x, W, b)) * s + t   =>  relu(layer(x, W * s, b * s)) + t      for s > 0
//
// The chain starts at the layer's result, with the layer's output channels as its own.
#include "IR/Marks.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Views.h"
#include "Transforms/Fold/ChainFold.h"

static bool checkSafety(Fold *fold) {
  const Chain *chain = &fold->chain;
  double shift = fmax(magnitudesOf(&chain->segments[BEFORE_RELU].pair.shift).high,
                      magnitudesOf(&chain->segments[AFTER_RELU].pair.shift).high);
  Scaling scaling = {.unscaled = resultOf(fold->layer.op),
                     .scaled = resultOf(chainLastStep(chain)),
                     .scale = &fold->scale,
                     .shift = shift};
  return checkLayerMayGive(fold->folder->safety, &scaling) && checkReadersOfChain(chain);
}

static bool plan(Fold *fold) {
  Segment *segments = fold->chain.segments;
  // The scale that comes back through the ReLU passes over the first shift.
  Tensor *shift = &segments[BEFORE_RELU].pair.shift;
  if (!tensorUpdate(&fold->folder->graph->compute, shift, OPERATOR_MULTIPLY,
                    &segments[AFTER_RELU].pair.scale))
    return false;
  if (!layerScaleOutputs(&fold->layer, &fold->scale, fold->chain.end))
    return false;
  if (!checkSafety(fold))
    return false;
  bool isPlaced = layerHasBias(&fold->layer) ? layerUpdateBias(&fold->layer, &fold->scale, shift)
                                             : leaveShift(fold, BEFORE_RELU, shift);
  if (!isPlaced)
    return false;
  return leaveShift(fold, AFTER_RELU, &segments[AFTER_RELU].pair.shift);
}

static void apply(Fold *fold) {
  Chain *chain = &fold->chain;
  bool layerGivesLastValue = !fold->leftShifts[BEFORE_RELU].dtype &&
                             !chain->segments[AFTER_RELU].last.ptr && chain->pools == 0;
  MlirAttribute range =
      layerGivesLastValue ? getAttr(chain->segments[BEFORE_RELU].last, RANGE_ATTR) : NO_ATTR;
  outdate(fold->folder, fold->layer.op, range);
  outdateCrossed(fold, chain->crossedBeforeLastStep, range);
  commitFold(fold);
}

// Gives the graph's error as the reason why the steps that directly follow a value do not fold.
static void declineUsers(Graph *graph, MlirValue value) {
  if (!isExplaining(graph))
    return;
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (looksLikeScaleShift(graph, user, (int)mlirOpOperandGetOperandNumber(use)))
      decline(graph, user);
  }
}

static void explainEndOfChain(Fold *fold) {
  Graph *graph = fold->folder->graph;
  Chain *chain = &fold->chain;
  if (chain->refused.ptr) {
    declineFold(fold, chain->refused);
  } else if (!onlyReader(graph, chain->end).ptr) {
    errorSet(graphError(graph), "the value that it scales or shifts has other users");
    declineUsers(graph, chain->end);
  }
  // That was the refused op's reason, and is not the chain's.
  chain->evaluator.missing = MISSING_NOTHING;
}

static void foldChain(Fold *fold) {
  Chain *chain = &fold->chain;
  if (!checkMemory(fold->folder->graph, multiplyScales(fold)))
    return;
  bool keepsBiasAdd =
      !layerHasBias(&fold->layer) && !isNoShift(&chain->segments[BEFORE_RELU].pair.shift);
  size_t addsLeft = keepsBiasAdd ? 1 : 0;
  if (!isNoShift(&chain->segments[AFTER_RELU].pair.shift))
    ++addsLeft;
  if (!isProgress(fold, addsLeft)) {
    // The add may still merge in place with a step that the layer cannot take.
    bool mayMerge = chain->refused.ptr && !chainIsNonlinear(chain);
    if (keepsBiasAdd && !mayMerge)
      settle(fold->folder, chain->segments[BEFORE_RELU].last);
  } else if (plan(fold)) {
    apply(fold);
  } else {
    declineFold(fold, chain->steps.items[0].op);
  }
}

static void foldAfterLayer(Fold *fold) {
  Folder *folder = fold->folder;
  Chain *chain = &fold->chain;
  if (!chainInit(chain, folder->graph, folder->maxGrowth, TOWARD_START, resultOf(fold->layer.op)))
    return;
  chain->axis = fold->layer.channels.axes.output;
  chain->channels = fold->layer.channels.outputs;
  chainExtend(chain, onlyUser(folder->graph, chain->end));
  explainEndOfChain(fold);
  if (chain->steps.count > 0)
    foldChain(fold);
}

void foldBackward(Folder *folder, MlirOperation layer) {
  Fold fold = {.folder = folder};
  if (layerOpen(&fold.layer, folder->graph, folder->maxGrowth, layer, NO_OPERAND))
    foldAfterLayer(&fold);
  else if (resultCount(layer) == 1)
    declineUsers(folder->graph, resultOf(layer));
  foldRelease(&fold);
}
