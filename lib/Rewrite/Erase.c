// A chain of dead ops can be as long as the model, so nothing here recurses: the tail of the
// graph's list of erased ops is the work list.
#include "Rewrite/Erase.h"

#include "Rewrite/Remarks.h"

#include <assert.h>

static bool isDead(Graph *graph, MlirOperation op) {
  return op.ptr && !isErased(op) && roleIsPure(roleOf(graph, op)) && resultCount(op) > 0 &&
         mlirOperationGetNumRegions(op) == 0 && !hasUsedResults(op);
}

static void detachIfDead(Graph *graph, MlirOperation op) {
  if (!isDead(graph, op))
    return;
  if (!checkMemory(graph, VECTOR_PUSH(&graph->erased, op)))
    return;
  mlirOperationRemoveFromParent(op);
  const OpInfo *info = infoOf(graph, op);
  if (info->role == ROLE_CONSTANT)
    storeRelease(&graph->constants, op, getAttr(op, info->attr));
}

static void releaseOperands(Graph *graph, MlirOperation dead) {
  for (int i = 0; i < operandCount(dead); ++i) {
    MlirOperation source = definingOp(operandOf(dead, i));
    // The C API cannot clear one operand, so the dead op is made its own source.
    mlirOperationSetOperand(dead, i, resultOf(dead));
    detachIfDead(graph, source);
  }
  if (operandCount(dead))
    mlirOperationSetOperands(dead, 0, &NO_VALUE);
}

void eraseIfDead(Graph *graph, MlirOperation op) {
  size_t next = graph->erased.count;
  detachIfDead(graph, op);
  for (; next < graph->erased.count; ++next)
    releaseOperands(graph, graph->erased.items[next]);
}

void replaceOp(Graph *graph, MlirOperation op, MlirValue value) {
  assert(value.ptr);
  mlirValueReplaceAllUsesOfWith(resultOf(op), value);
  eraseIfDead(graph, op);
}

static void replaceResultByOperand(MlirOperation op, int result, int operand) {
  if (result < resultCount(op))
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, result), operandOf(op, operand));
}

void replaceNorm(Graph *graph, MlirOperation op, MlirValue value) {
  if (roleOf(graph, op) == ROLE_BATCH_NORM) {
    replaceResultByOperand(op, NORM_RESULT_MEAN, NORM_MEAN);
    replaceResultByOperand(op, NORM_RESULT_VARIANCE, NORM_VARIANCE);
  }
  replaceOp(graph, op, value);
}

void replaceOperand(Graph *graph, MlirOperation op, int index, MlirValue value) {
  MlirOperation old = definingOp(operandOf(op, index));
  mlirOperationSetOperand(op, index, value);
  eraseIfDead(graph, old);
}
