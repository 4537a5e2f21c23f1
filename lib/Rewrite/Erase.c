// A chain of dead ops can be as long as the model, so nothing here recurses: the tail of the
// graph's list of erased ops is the work list.
#include "Rewrite/Erase.h"

#include "Rewrite/Remarks.h"

#include <assert.h>

static bool isHeldAssertion(Graph *graph, MlirOperation op) {
  return mapGet(&graph->heldAssertions, op.ptr, false);
}

// Only bodies of one level count, so that this need not recurse.
static bool hasPureRegions(Graph *graph, MlirOperation op) {
  if (!hasOpenRegions(graph, op))
    return true;
  MlirBlock body = entryBlock(op, 0);
  if (mlirOperationGetNumRegions(op) > 1 || !body.ptr || mlirBlockGetNextInRegion(body).ptr)
    return false;
  FOR_EACH_OP_IN (inner, body) {
    Role role = roleOf(graph, inner);
    bool isHarmless = roleIsPure(role) || role == ROLE_YIELD || isHeldAssertion(graph, inner);
    if (!isHarmless || mlirOperationGetNumRegions(inner) > 0)
      return false;
  }
  return true;
}

static bool isDead(Graph *graph, MlirOperation op) {
  if (!op.ptr || isErased(op) || hasUsedResults(op))
    return false;
  if (resultCount(op) == 0)
    return isHeldAssertion(graph, op);
  return roleIsPure(roleOf(graph, op)) && hasPureRegions(graph, op);
}

static bool detach(Graph *graph, MlirOperation op) {
  if (!checkMemory(graph, VECTOR_PUSH(&graph->erased, op)))
    return false;
  const OpInfo *info = infoOf(graph, op);
  mlirOperationRemoveFromParent(op);
  if (info->role == ROLE_CONSTANT)
    storeRelease(&graph->constants, op, getAttr(op, info->attr));
  return true;
}

// The ops of a body go one by one, since they may use values from outside it.
static void detachIfDead(Graph *graph, MlirOperation op) {
  if (!isDead(graph, op))
    return;
  bool hasBody = hasOpenRegions(graph, op);
  if (!detach(graph, op) || !hasBody)
    return;
  MlirBlock body = entryBlock(op, 0);
  while (mlirBlockGetFirstOperation(body).ptr)
    if (!detach(graph, mlirBlockGetFirstOperation(body)))
      return;
}

// Goes on from the erased op with this index.
static void releaseOperandsFrom(Graph *graph, size_t next) {
  OpList sources = {0};
  for (; next < graph->erased.count; ++next) {
    MlirOperation dead = graph->erased.items[next];
    sources.count = 0;
    for (int i = 0; i < operandCount(dead); ++i)
      checkMemory(graph, VECTOR_PUSH(&sources, definingOp(operandOf(dead, i))));
    if (operandCount(dead))
      mlirOperationSetOperands(dead, 0, &NO_VALUE);
    FOR_EACH (MlirOperation, source, &sources)
      detachIfDead(graph, *source);
  }
  VECTOR_FREE(&sources);
}

void eraseIfDead(Graph *graph, MlirOperation op) {
  size_t first = graph->erased.count;
  detachIfDead(graph, op);
  releaseOperandsFrom(graph, first);
}

void eraseShell(Graph *graph, MlirOperation op) {
  assert(!hasUsedResults(op));
  size_t first = graph->erased.count;
  detach(graph, op);
  releaseOperandsFrom(graph, first);
}

void noteAssertionHolds(Graph *graph, MlirOperation assertion) {
  checkMemory(graph, mapSet(&graph->heldAssertions, assertion.ptr, true));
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
