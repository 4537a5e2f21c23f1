// JAX leaves each jitted helper as a private function, down to a ReLU or a lookup. A call would
// hide a table from its gather and half of a softmax from the rest, so these are inlined:
//
//   %y = call @take(%table, %ids)
//   func private @take(%t, %i) {        =>    %y = gather(%table, %ids)
//     return gather(%t, %i)
//   }
//
// MLIR's inliner refuses the ops of a dialect that it does not know. This one takes the functions
// that call no other, round after round, so it never follows a recursion.
#include "Transforms/Fold/Flatten.h"

#include "Bridge/Bridge.h"
#include "IR/Constant.h"
#include "IR/Marks.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"

// Helpers that call helpers twice over would otherwise double the module in each round.
enum { MOST_ROUNDS = 32, MOST_OPS_ADDED = 1 << 20, MOST_BYTES_COPIED = 1 << 20 };

typedef struct Helper {
  MlirOperation function;
  int64_t opCount, inlineBytes;
  int64_t calls, otherReferences;
  bool isInlinable;
} Helper;

typedef struct Inliner {
  Graph *graph;
  VECTOR(Helper) helpers;
  Map helperOfName;
  int64_t opsAdded;
} Inliner;

static Helper *helperNamed(const Inliner *inliner, MlirAttribute name) {
  int64_t index = symbolKey(name) ? mapGet(&inliner->helperOfName, symbolKey(name), -1) : -1;
  return index < 0 ? NULL : &inliner->helpers.items[index];
}

static bool isAtTopLevel(const Graph *graph, MlirOperation op) {
  return mlirOperationGetParentOperation(op).ptr == graph->module.ptr;
}

// Whether the op asks to stay as it is, or promises something of its arguments.
static bool hasMarks(Graph *graph, MlirOperation op) {
  const AttrNames *names = &infoOf(graph, op)->names;
  return isMarkedKeep(op) || hasAttr(op, names->noInline) ||
         (names->arguments && attrMentions(op, names->arguments, RANGE_ATTR));
}

static void measureBody(Graph *graph, Helper *helper) {
  OpList ops = {0};
  bool wrapsLayers = false;
  bool callsOthers = false;
  checkMemory(graph, collectOps(helper->function, &ops));
  FOR_EACH (MlirOperation, op, &ops) {
    MlirAttribute value = constantAttrOf(graph, *op);
    if (value.ptr && storageOf(value) == STORAGE_INLINE)
      helper->inlineBytes += constantBytes(value);
    wrapsLayers |= dialectOf(graph, *op)->wrapsLayersInCalls;
    callsOthers |= roleOf(graph, *op) == ROLE_CALL;
  }
  helper->opCount = (int64_t)ops.count;
  helper->isInlinable = wrapsLayers && !callsOthers;
  VECTOR_FREE(&ops);
}

static void addHelper(Inliner *inliner, MlirOperation function) {
  Graph *graph = inliner->graph;
  const OpInfo *info = infoOf(graph, function);
  MlirBlock body = entryBlock(function, 0);
  if (isPublic(info, function) || hasMarks(graph, function) || !body.ptr ||
      mlirBlockGetNextInRegion(body).ptr || roleOf(graph, terminatorOf(body)) != ROLE_YIELD)
    return;
  Helper helper = {.function = function};
  measureBody(graph, &helper);
  int64_t index = (int64_t)inliner->helpers.count;
  if (checkMemory(graph, VECTOR_PUSH(&inliner->helpers, helper)))
    checkMemory(graph,
                mapSet(&inliner->helperOfName, symbolKey(getAttr(function, info->attr)), index));
}

static void countReference(MlirAttribute attr, void *inliner) {
  Helper *helper = mlirAttributeIsASymbolRef(attr) ? helperNamed(inliner, attr) : NULL;
  if (helper)
    ++helper->otherReferences;
}

// Null unless the op is a plain call of one. In a nested module, the name would mean another.
static Helper *helperCalledBy(const Inliner *inliner, MlirOperation op) {
  Graph *graph = inliner->graph;
  if (roleOf(graph, op) != ROLE_CALL || hasMarks(graph, op))
    return NULL;
  MlirOperation outer = op;
  while (outer.ptr && roleOf(graph, outer) != ROLE_FUNCTION)
    outer = mlirOperationGetParentOperation(outer);
  bool isInOwnModule = outer.ptr && isAtTopLevel(graph, outer);
  return isInOwnModule ? helperNamed(inliner, getAttr(op, infoOf(graph, op)->attr)) : NULL;
}

static void findHelpers(Inliner *inliner) {
  Graph *graph = inliner->graph;
  inliner->helpers.count = 0;
  mapFree(&inliner->helperOfName);
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (roleOf(graph, *op) == ROLE_FUNCTION && isAtTopLevel(graph, *op))
      addHelper(inliner, *op);
  if (inliner->helpers.count == 0)
    return;
  FOR_EACH (MlirOperation, op, &graph->ops) {
    Helper *helper = helperCalledBy(inliner, *op);
    if (helper)
      ++helper->calls;
    else if (!roleIsPure(roleOf(graph, *op)))
      bridgeVisitAttributes(*op, countReference, inliner);
  }
}

// Each op's location becomes a call site, so that `keep=` finds the names of both.
static void moveBodyBefore(Graph *graph, MlirOperation function, MlirOperation call) {
  MlirBlock body = entryBlock(function, 0);
  MlirOperation yield = terminatorOf(body);
  for (int i = 0; i < operandCount(call); ++i)
    mlirValueReplaceAllUsesOfWith(mlirBlockGetArgument(body, i), operandOf(call, i));
  while (mlirBlockGetFirstOperation(body).ptr != yield.ptr) {
    MlirOperation op = mlirBlockGetFirstOperation(body);
    mlirOperationSetLocation(
        op, mlirLocationCallSiteGet(mlirOperationGetLocation(op), mlirOperationGetLocation(call)));
    mlirOperationMoveBefore(op, call);
  }
  for (int i = 0; i < resultCount(call); ++i)
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(call, i), operandOf(yield, i));
  if (operandCount(yield))
    mlirOperationSetOperands(yield, 0, &NO_VALUE);
  eraseShell(graph, call);
}

static void retainBlobs(Graph *graph, MlirOperation function) {
  OpList ops = {0};
  checkMemory(graph, collectOps(function, &ops));
  FOR_EACH (MlirOperation, op, &ops)
    countBlobs(graph, *op);
  VECTOR_FREE(&ops);
}

static bool checkMayCopy(Inliner *inliner, const Helper *helper) {
  if (helper->inlineBytes > MOST_BYTES_COPIED)
    return GRAPH_FAIL(inliner->graph, "its function has other users, and large constants");
  if (inliner->opsAdded + helper->opCount > MOST_OPS_ADDED)
    return GRAPH_FAIL(inliner->graph, "inlining has added %d ops already", MOST_OPS_ADDED);
  return true;
}

// The last call takes the function's own ops.
static bool inlineCall(Inliner *inliner, Helper *helper, MlirOperation call) {
  Graph *graph = inliner->graph;
  bool isLast = helper->calls == 1 && helper->otherReferences == 0;
  if (!isLast && !checkMayCopy(inliner, helper)) {
    decline(graph, call);
    return false;
  }
  explain(graph, call, "inlined %s", opName(call));
  MlirOperation source = helper->function;
  if (!isLast) {
    source = mlirOperationClone(source);
    mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(helper->function), helper->function,
                                        source);
    retainBlobs(graph, source);
    inliner->opsAdded += helper->opCount;
  }
  --helper->calls;
  moveBodyBefore(graph, source, call);
  eraseShell(graph, source);
  return true;
}

static bool inlineOnce(Inliner *inliner) {
  Graph *graph = inliner->graph;
  bool changed = false;
  findHelpers(inliner);
  FOR_EACH (MlirOperation, op, &graph->ops) {
    Helper *helper = isLive(graph, *op) ? helperCalledBy(inliner, *op) : NULL;
    if (helper && helper->isInlinable)
      changed |= inlineCall(inliner, helper, *op);
  }
  return changed;
}

void inlineHelpers(Graph *graph) {
  Inliner inliner = {.graph = graph};
  for (int round = 0; round < MOST_ROUNDS && inlineOnce(&inliner); ++round) {
    graphRefresh(graph);
    graph->hidesDeclines = true;
  }
  graph->hidesDeclines = false;
  VECTOR_FREE(&inliner.helpers);
  mapFree(&inliner.helperOfName);
}
