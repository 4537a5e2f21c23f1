#include "Rewrite/Shunned.h"

#include "Rewrite/Cycles.h"
#include "Rewrite/Remarks.h"

// Structure stays known: the passes follow it without assuming an order or a type.
static void shun(Graph *graph, MlirOperation op, const char *reason, bool *hasWarned) {
  if (!roleIsPure(roleOf(graph, op)))
    return;
  if (!*hasWarned)
    emitWarning(mlirOperationGetLocation(op), "%s %s", opName(op), reason);
  *hasWarned = true;
  checkMemory(graph, mapSet(&graph->isShunned, op.ptr, true));
}

void shunCycles(Graph *graph) {
  OpList breakers = {0};
  checkMemory(graph, findCycleBreakers(graph, &breakers));
  FOR_EACH (MlirOperation, op, &breakers) {
    bool isYield = roleOf(graph, *op) == ROLE_YIELD;
    shun(graph, isYield ? mlirOperationGetParentOperation(*op) : *op,
         "depends on a cycle of ops, and is left as it is", &graph->constants.run->warnedOfCycles);
  }
  VECTOR_FREE(&breakers);
}

bool touchesEncoding(MlirOperation op) {
  for (int i = 0; i < touchedValueCount(op); ++i)
    if (hasEncoding(mlirValueGetType(touchedValue(op, i))))
      return true;
  return false;
}

void shunEncodedTensors(Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (touchesEncoding(*op))
      shun(graph, *op, "is not folded, nor is any other op on a tensor with an encoding",
           &graph->constants.run->warnedOfEncodings);
}

static const void *encodingOf(MlirValue value) {
  MlirType type = mlirValueGetType(value);
  return hasEncoding(type) ? mlirRankedTensorTypeGetEncoding(type).ptr : NULL;
}

static bool changesEncoding(MlirOperation cast) {
  return operandCount(cast) > 0 && resultCount(cast) > 0 &&
         encodingOf(operandOf(cast, 0)) != encodingOf(resultOf(cast));
}

void shunCastsOfEncodings(Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (roleOf(graph, *op) == ROLE_CAST && changesEncoding(*op))
      shun(graph, *op, "changes a tensor's encoding, and so keeps its types",
           &graph->constants.run->warnedOfEncodings);
}
