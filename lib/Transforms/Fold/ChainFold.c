// Whichever way a chain folds, its scale goes into the weights, and each shift that no bias can
// take stays behind as one add, in the place of the last step on its side of the ReLU.
#include "Transforms/Fold/ChainFold.h"

#include "IR/Location.h"
#include "IR/Marks.h"
#include "Rewrite/Remarks.h"

void settle(Folder *folder, MlirOperation step) {
  checkMemory(folder->graph, mapSet(&folder->settled, step.ptr, true));
}

void foldRelease(Fold *fold) {
  chainRelease(&fold->chain);
  layerRelease(&fold->layer);
  tensorRelease(&fold->scale);
  for (ReluSide side = 0; side < RELU_SIDES; ++side)
    tensorRelease(&fold->leftShifts[side]);
}

bool startChain(Fold *fold, ChainStep head, Direction direction) {
  Folder *folder = fold->folder;
  MlirValue start = operandOf(head.op, head.dataOperand);
  if (chainInit(&fold->chain, folder->graph, folder->maxGrowth, direction, start))
    chainExtend(&fold->chain, head);
  return fold->chain.steps.count > 0;
}

bool multiplyScales(Fold *fold) {
  const Segment *segments = fold->chain.segments;
  fold->scale = tensorShare(&segments[BEFORE_RELU].pair.scale);
  return tensorUpdate(&fold->folder->graph->compute, &fold->scale, OPERATOR_MULTIPLY,
                      &segments[AFTER_RELU].pair.scale);
}

bool isProgress(const Fold *fold, size_t addsLeft) {
  return fold->chain.steps.count > addsLeft || !isNoScale(&fold->scale) ||
         chainHasBatchNorm(&fold->chain);
}

bool checkCanBuild(Graph *graph, MlirOperation op, Operator needed) {
  if (!canBuild(dialectOf(graph, op), needed, resultOf(op)))
    return GRAPH_FAIL(graph, "its dialect cannot broadcast a vector over data of this type");
  return true;
}

// A sum that cancels is +0. Only a negative scale after it makes that -0, and only an add turns a
// -0 that comes in into +0.
bool checkReadersOfChain(const Chain *chain) {
  Graph *graph = chain->evaluator.graph;
  bool dropsAdd = chain->adds && isNoShift(&chain->segments[chain->side].pair.shift);
  if ((chain->negates || dropsAdd) && signOfZeroMatters(graph, chain->end))
    return GRAPH_FAIL(graph, "a zero could change its sign, which a division after it would show");
  if (chain->roundsQuotient && wholeNumbersMatter(graph, chain->end))
    return GRAPH_FAIL(graph,
                      "a quotient could miss a whole number, which a rounding after it would show");
  if (chain->roundsQuotient && tiesMatter(graph, chain->end))
    return GRAPH_FAIL(graph, "a quotient could miss a tie, which a comparison after it would show");
  return true;
}

bool leaveShift(Fold *fold, ReluSide side, const Tensor *shift) {
  Graph *graph = fold->folder->graph;
  MlirOperation site = fold->chain.segments[side].last;
  if (isNoShift(shift))
    return true;
  if (!checkCanBuild(graph, site, OPERATOR_ADD))
    return false;
  return roundShift(graph, shift, valueDType(resultOf(site)), &fold->leftShifts[side]);
}

// In a model that holds its weights, an argument beside them is data, as on a residual path.
static bool takesWeightsAsArguments(const Fold *fold, MlirOperation op) {
  Graph *graph = fold->folder->graph;
  MlirOperation layer = fold->layer.op;
  if (roleOf(graph, op) == ROLE_BATCH_NORM)
    return true;
  if (!layer.ptr)
    return false;
  MlirValue weight = operandOf(layer, fold->layer.contraction.weight);
  return isParameterExpression(graph, weight) && !isConstantExpression(graph, weight);
}

void declineFold(const Fold *fold, MlirOperation op) {
  Graph *graph = fold->folder->graph;
  Missing missing = fold->chain.evaluator.missing;
  if (missing == MISSING_ARGUMENT && !takesWeightsAsArguments(fold, op)) {
    errorSet(graphError(graph), "an operand is not a constant");
    missing = MISSING_NOTHING;
  }
  if (missing || fold->layer.evaluator.missing)
    declineForMissingWeights(graph, op);
  else
    decline(graph, op);
}

static Storage sourcesOf(const Fold *fold) {
  return storageOfBoth(fold->chain.evaluator.storage, fold->layer.evaluator.storage);
}

static MlirValue buildShift(Builder *b, const Fold *fold, MlirValue data, const Tensor *shift,
                            int axis) {
  return buildAdd(b, data, buildConstantAlong(b, shift, sourcesOf(fold), data, axis));
}

MlirValue buildBias(Builder *b, const Fold *fold, const Tensor *shift, int axis) {
  MlirValue data = resultOf(fold->layer.op);
  Shape shape;
  valueShape(data, &shape);
  if (!b->dialect->emitBiasAdd || shape.dims[axis] == DYNAMIC)
    return buildShift(b, fold, data, shift, axis);
  Tensor bias = *shift;
  bias.splat |= tensorCount(shift) == 1;
  bias.shape = SHAPE(shape.dims[axis]);
  MlirValue constant = buildConstant(b, &bias, sourcesOf(fold));
  return b->dialect->emitBiasAdd(&b->emitter, data, constant, axis);
}

static MlirValue buildLeftShift(Builder *b, MlirValue data, ReluSide side, void *opaque) {
  Fold *fold = opaque;
  const Tensor *shift = &fold->leftShifts[side];
  int axis = fold->chain.segments[side].pair.axis;
  if (!shift->dtype)
    return data;
  bool standsForBias = fold->chain.direction == TOWARD_START && side == BEFORE_RELU;
  if (!standsForBias)
    return buildShift(b, fold, data, shift, axis);
  MlirValue sum = data.ptr == resultOf(fold->layer.op).ptr ? buildBias(b, fold, shift, axis)
                                                           : buildShift(b, fold, data, shift, axis);
  settle(fold->folder, definingOp(sum));
  return sum;
}

void commitFold(Fold *fold) {
  MlirOperation layer = fold->layer.op;
  bool layerIsFirst = fold->chain.direction == TOWARD_START;
  FOR_EACH (const ChainStep, step, &fold->chain.steps)
    explain(fold->folder->graph, step->op, "folded %s into the %s %s it", opName(step->op),
            opName(layer), layerIsFirst ? "before" : "after");
  fold->folder->changed = true;
  MlirLocation folded = chainRemove(&fold->chain, buildLeftShift, fold);
  // Nothing used the chain's end, so the layer went with it.
  if (isErased(layer))
    return;
  layerCommit(&fold->layer, sourcesOf(fold), folded);
  MlirLocation own = mlirOperationGetLocation(layer);
  mlirOperationSetLocation(layer,
                           layerIsFirst ? fuseLocations(own, folded) : fuseLocations(folded, own));
}

void outdate(Folder *folder, MlirOperation op, MlirAttribute range) {
  setAttr(op, RANGE_ATTR, range);
  forgetBound(folder->safety, resultOf(op));
}

void outdateCrossed(Fold *fold, size_t count, MlirAttribute range) {
  for (size_t i = 0; i < count; ++i)
    outdate(fold->folder, fold->chain.crossed.items[i], range);
}
