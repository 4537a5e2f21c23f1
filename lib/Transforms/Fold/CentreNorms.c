// A norm has a limit only if its variance is that of the very numbers which it divides. Two common
// spellings lack that, so a large mean can give them any result, and no layer after them is proved.
// Each is changed to a form that is equal in exact arithmetic, and no less accurate:
//
//   Flax         max(mean(x * x) - m * m, 0)                  =>   mean((x - m) * (x - m))
//   torch-mlir   x - mean(x), beside w - mean(w) for the      =>   cast(w - mean(w))
//                variance, where w is x in f64
#include "Transforms/Fold/CentreNorms.h"

#include "Analysis/Norms/Centres.h"
#include "Analysis/Norms/Norms.h"
#include "Analysis/Norms/Sources.h"
#include "IR/Marks.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Builder.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"

static bool comesBefore(MlirOperation earlier, MlirOperation later) {
  return mlirOperationGetBlock(earlier).ptr == mlirOperationGetBlock(later).ptr &&
         mlirOperationIsBeforeInBlock(earlier, later);
}

// A mean of squares is never below zero.
static void removeFloorAtZero(Graph *graph, MlirValue variance) {
  MlirOpOperand use = onlyUse(variance);
  MlirOperation floor = use.ptr ? mlirOpOperandGetOwner(use) : NO_OP;
  Tracer tracer = {.graph = graph};
  Uniform least;
  if (elementwiseOperatorOf(graph, floor) == OPERATOR_MAXIMUM && !isMarkedKeep(floor) &&
      readUniform(&tracer, operandOf(floor, 1 - (int)mlirOpOperandGetOperandNumber(use)), &least) &&
      least.value == 0)
    replaceOp(graph, floor, variance);
}

static void centreSquares(Graph *graph, MlirOperation difference) {
  OnePassVariance found;
  const Dialect *dialect = dialectOf(graph, difference);
  if (!dialect->emitBroadcast || !findOnePassVariance(graph, difference, &found))
    return;
  MlirOperation sum = found.sumOfSquares;
  MlirValue meanSquare = operandOf(difference, 0);
  if (!onlyUse(resultOf(sum)).ptr || !onlyUse(meanSquare).ptr || isMarkedKeep(sum) ||
      !comesBefore(definingOp(found.mean), sum))
    return;
  explain(graph, difference, "took the variance at %s round its mean", opName(difference));
  Builder b = builderBefore(graph, sum);
  AxisSet kept = allAxes(valueRank(found.data)) & ~found.summed;
  MlirValue centre = dialect->emitBroadcast(&b.emitter, found.mean, kept, found.data);
  MlirValue centred = buildSubtract(&b, found.data, centre);
  replaceOperand(graph, sum, 0, buildMultiply(&b, centred, centred));
  setAttr(sum, RANGE_ATTR, NO_ATTR);
  copyMark(definingOp(meanSquare), difference, RANGE_ATTR);
  replaceOp(graph, difference, meanSquare);
  removeFloorAtZero(graph, meanSquare);
}

// The op is the product that applies a norm's inverse. Any other user of the narrow difference
// keeps it.
static void shareWideCentre(Graph *graph, MlirOperation op) {
  Normalization norm;
  OpList ops = {0};
  MlirOperation around = structuredOpAround(graph, op);
  bool drifts =
      around.ptr && findDriftingNormalization(graph, op, &norm, &ops) && norm.uncentred.ptr;
  VECTOR_FREE(&ops);
  if (!drifts || !definingOp(norm.data).ptr || !comesBefore(definingOp(norm.data), around))
    return;
  for (int input = 0; input < inputCountOf(around); ++input) {
    MlirValue narrow = operandOf(around, input);
    if (narrow.ptr == norm.data.ptr || !dtypeHolds(valueDType(norm.data), valueDType(narrow)) ||
        !definingOp(narrow).ptr || isMarkedKeep(definingOp(narrow)) ||
        !areCentredAlike(graph, narrow, norm.data))
      continue;
    explain(graph, around, "centred the data of %s as its variance is", opName(around));
    Builder b = builderBefore(graph, around);
    MlirValue wide = norm.data;
    if (valueDType(wide) != valueDType(narrow))
      wide = b.dialect->emitCastInBody(&b.emitter, wide, valueDType(narrow));
    replaceOperand(graph, around, input, wide);
    return;
  }
}

void centreNorms(Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->ops) {
    if (!isLive(graph, *op) || isMarkedKeep(*op))
      continue;
    if (isOperator(graph, *op, OPERATOR_SUBTRACT))
      centreSquares(graph, *op);
    else if (isOperator(graph, *op, OPERATOR_MULTIPLY) || isOperator(graph, *op, OPERATOR_DIVIDE))
      shareWideCentre(graph, *op);
  }
}
