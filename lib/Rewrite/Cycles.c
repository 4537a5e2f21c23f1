// Ops are peeled off as soon as all that they need is: their operands' ops, and those in their
// regions. What is left lies on a cycle or after one. Each cycle goes back in the text somewhere,
// so the ops that are left and use a later op break them all.
#include "Rewrite/Cycles.h"

#include <stdlib.h>

enum { NOT_LISTED = -1 };

typedef struct Peeling {
  const OpList *ops;
  Map indexOfOp;
  int64_t *needs; // for each op, how many are not peeled yet
  int64_t *ready; // a stack of indices
  size_t readyCount;
} Peeling;

static int64_t indexOf(const Peeling *peeling, MlirOperation op) {
  return op.ptr ? mapGet(&peeling->indexOfOp, op.ptr, NOT_LISTED) : NOT_LISTED;
}

// The verifier has checked the order of the entry block of a registered op. Those that have
// graph regions, as a module has, are unknown to Precast.
static bool mayLieOnCycle(Graph *graph, MlirOperation op) {
  if (resultCount(op) == 0)
    return false;
  MlirBlock block = mlirOperationGetBlock(op);
  MlirOperation parent = mlirBlockGetParentOperation(block);
  return mlirRegionGetFirstBlock(mlirBlockGetParentRegion(block)).ptr != block.ptr ||
         mlirTypeIDIsNull(mlirOperationGetTypeID(parent)) || roleOf(graph, parent) == ROLE_UNKNOWN;
}

static void countNeeds(Peeling *peeling) {
  for (size_t i = 0; i < peeling->ops->count; ++i) {
    MlirOperation op = peeling->ops->items[i];
    int64_t parent = indexOf(peeling, mlirOperationGetParentOperation(op));
    if (parent != NOT_LISTED)
      ++peeling->needs[parent];
    for (int operand = 0; operand < operandCount(op); ++operand)
      peeling->needs[i] += indexOf(peeling, definingOp(operandOf(op, operand))) != NOT_LISTED;
  }
}

static void satisfy(Peeling *peeling, MlirOperation op) {
  int64_t index = indexOf(peeling, op);
  if (index != NOT_LISTED && --peeling->needs[index] == 0)
    peeling->ready[peeling->readyCount++] = index;
}

static void peel(Peeling *peeling) {
  for (size_t i = 0; i < peeling->ops->count; ++i)
    if (peeling->needs[i] == 0)
      peeling->ready[peeling->readyCount++] = (int64_t)i;
  while (peeling->readyCount > 0) {
    MlirOperation op = peeling->ops->items[peeling->ready[--peeling->readyCount]];
    satisfy(peeling, mlirOperationGetParentOperation(op));
    for (int i = 0; i < resultCount(op); ++i)
      FOR_EACH_USE (use, mlirOperationGetResult(op, i))
        satisfy(peeling, mlirOpOperandGetOwner(use));
  }
}

static bool holds(MlirOperation outer, MlirOperation op) {
  while (op.ptr && op.ptr != outer.ptr)
    op = mlirOperationGetParentOperation(op);
  return op.ptr != NULL;
}

static bool usesLaterOpThatIsLeft(const Peeling *peeling, int64_t index) {
  MlirOperation op = peeling->ops->items[index];
  for (int i = 0; i < operandCount(op); ++i) {
    MlirOperation source = definingOp(operandOf(op, i));
    int64_t sourceIndex = indexOf(peeling, source);
    bool isLater = sourceIndex >= index || holds(source, op);
    if (sourceIndex != NOT_LISTED && isLater && peeling->needs[sourceIndex] > 0)
      return true;
  }
  return false;
}

static bool listBreakers(Peeling *peeling, OpList *breakers) {
  for (size_t i = 0; i < peeling->ops->count; ++i)
    if (!mapSet(&peeling->indexOfOp, peeling->ops->items[i].ptr, (int64_t)i))
      return false;
  countNeeds(peeling);
  peel(peeling);
  for (size_t i = 0; i < peeling->ops->count; ++i)
    if (usesLaterOpThatIsLeft(peeling, (int64_t)i) &&
        !VECTOR_PUSH(breakers, peeling->ops->items[i]))
      return false;
  return true;
}

bool findCycleBreakers(Graph *graph, OpList *breakers) {
  bool isPossible = false;
  for (size_t i = 0; !isPossible && i < graph->ops.count; ++i)
    isPossible = mayLieOnCycle(graph, graph->ops.items[i]);
  if (!isPossible)
    return true;
  Peeling peeling = {.ops = &graph->ops,
                     .needs = calloc(graph->ops.count, sizeof(int64_t)),
                     .ready = calloc(graph->ops.count, sizeof(int64_t))};
  bool success = peeling.needs && peeling.ready && listBreakers(&peeling, breakers);
  free(peeling.needs);
  free(peeling.ready);
  mapFree(&peeling.indexOfOp);
  return success;
}
