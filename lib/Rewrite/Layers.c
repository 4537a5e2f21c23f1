#include "Rewrite/Layers.h"

#include "Rewrite/Bodies.h"
#include "Rewrite/Remarks.h"

bool isLookUp(Graph *graph, MlirOperation op) {
  bool looksUp = roleOf(graph, op) == ROLE_GATHER ||
                 (infoOf(graph, op)->looksUp && structuredOpAround(graph, op).ptr);
  return looksUp && resultCount(op) == 1 && dtypeIsFloat(valueDType(resultOf(op)));
}

bool isLayer(Graph *graph, MlirOperation op) {
  bool contracts = roleContracts(roleOf(graph, op)) && resultCount(op) == 1 &&
                   dtypeIsFloat(valueDType(resultOf(op)));
  return contracts || isLookUp(graph, op);
}

static bool resultFeedsLayer(Graph *graph, MlirOperation op, const Map *feedsLayer) {
  for (int i = 0; i < resultCount(op); ++i) {
    FOR_EACH_USE (use, mlirOperationGetResult(op, i)) {
      MlirOperation user = mlirOpOperandGetOwner(use);
      if (roleContracts(roleOf(graph, user)) || mapGet(feedsLayer, user.ptr, false))
        return true;
    }
  }
  return false;
}

// What a region yields goes where its op's results do.
static bool yieldFeedsLayer(Graph *graph, MlirOperation op, const Map *feedsLayer) {
  MlirOperation parent = mlirOperationGetParentOperation(op);
  return roleOf(graph, op) == ROLE_YIELD && resultFeedsLayer(graph, parent, feedsLayer);
}

void findOpsBeforeLayers(Graph *graph, Map *feedsLayer) {
  for (size_t i = graph->ops.count; i-- > 0;) {
    MlirOperation op = graph->ops.items[i];
    if (!isErased(op) &&
        (resultFeedsLayer(graph, op, feedsLayer) || yieldFeedsLayer(graph, op, feedsLayer)))
      checkMemory(graph, mapSet(feedsLayer, op.ptr, true));
  }
}
