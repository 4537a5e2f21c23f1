// Opening a graph lists the module's ops, checks its limits, and counts the uses of each resource,
// so that the pass can tell when one dies. Closing it merges the small constants that the pass
// made, gives the large ones their attributes, and only then destroys the ops that were erased.
#include "Rewrite/Graph.h"

#include "Bridge/Bridge.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Shunned.h"

#include <string.h>

static const OpKind *recallKind(const Graph *graph, const void *key) {
  int64_t index = mapGet(&graph->indexOfKind, key, -1);
  return index < 0 ? NULL : &graph->kinds.items[index];
}

// Without memory, the kind is only looked up again next time.
static OpKind rememberKind(Graph *graph, const void *key, OpKind kind) {
  if (VECTOR_PUSH(&graph->kinds, kind))
    mapSet(&graph->indexOfKind, key, (int64_t)graph->kinds.count - 1);
  return kind;
}

static bool verify(MlirOperation op, const OpInfo *info, Error *error) {
  return !info->verify || info->verify(&(Query){.op = op, .info = info, .error = error});
}

static OpKind refinedKindOf(Graph *graph, MlirOperation op, OpKind kind) {
  const OpKind *known = recallKind(graph, op.ptr);
  if (known)
    return *known;
  Error ignored;
  if (!verify(op, kind.info, &ignored))
    kind.info = unknownRow();
  else if (kind.info->refine)
    kind.info = kind.info->refine(op);
  return rememberKind(graph, op.ptr, kind);
}

OpKind kindOf(Graph *graph, MlirOperation op) {
  if (!op.ptr)
    return findOpKind("");
  const void *name = mlirOperationGetName(op).ptr;
  const OpKind *known = recallKind(graph, name);
  OpKind kind = known ? *known : rememberKind(graph, name, findOpKind(opName(op)));
  if (graph->isShunned.count && mapGet(&graph->isShunned, op.ptr, false))
    kind.info = unknownRow();
  return kind.info->refine || kind.info->verify ? refinedKindOf(graph, op, kind) : kind;
}

void forgetKind(Graph *graph, MlirOperation op) {
  checkMemory(graph, mapSet(&graph->indexOfKind, op.ptr, -1));
}

// A verifier knows no complex or quantised types, and no tokens, so it may be wrong about those.
bool isMalformed(Graph *graph, MlirOperation op) {
  if (roleOf(graph, op) != ROLE_UNKNOWN)
    return false;
  for (int i = 0; i < touchedValueCount(op); ++i)
    if (!valueDType(touchedValue(op, i)))
      return false;
  return !verify(op, findOpKind(opName(op)).info, graphError(graph));
}

static void warnIfMalformed(Graph *graph, MlirOperation op) {
  RunState *run = graph->constants.run;
  if (run->warnedOfMalformedOps || !isMalformed(graph, op))
    return;
  run->warnedOfMalformedOps = true;
  emitWarning(mlirOperationGetLocation(op), "%s is malformed, and is left as it is: %s", opName(op),
              graphError(graph)->message);
}

static void checkProperties(Graph *graph, MlirOperation op) {
  if (*dialectOf(graph, op)->name && bridgeHasGarbledProperties(op))
    failPass(graph, op,
             "the attributes of %s are lost, as they are in bytecode that its own dialect wrote; "
             "print the model as text, in generic form",
             opName(op));
}

static void warnIfUnreadable(Graph *graph, MlirOperation op) {
  RunState *run = graph->constants.run;
  if (run->warnedOfMissingWeights || !whyUnreadable(graph, op))
    return;
  run->warnedOfMissingWeights = true;
  emitWarning(mlirOperationGetLocation(op), "%s", whyUnreadable(graph, op));
}

typedef struct BlobUser {
  Graph *graph;
  MlirOperation op;
} BlobUser;

static void countBlob(MlirAttribute attr, void *opaque) {
  const BlobUser *user = opaque;
  if (!checkBlob(attr, graphError(user->graph)))
    reportError(user->graph, user->op);
  checkMemory(user->graph, storeRetain(&user->graph->constants, attr));
}

void countBlobs(Graph *graph, MlirOperation op) {
  BlobUser user = {.graph = graph, .op = op};
  const OpInfo *info = infoOf(graph, op);
  // Visiting all attributes is slow, and among its own, a known op has a resource only as its
  // value.
  bool isPlain =
      roleIsPure(info->role) && info->ports && mlirOperationGetNumDiscardableAttributes(op) == 0;
  if (!isPlain)
    bridgeVisitAttributes(op, countBlob, &user);
  else if (info->role == ROLE_CONSTANT && hasAttr(op, info->attr))
    countBlob(getAttr(op, info->attr), &user);
}

// MLIR walks and prints regions recursively.
static void checkDepth(Graph *graph, MlirOperation op) {
  enum { MAX_REGION_DEPTH = 100 };
  int depth = 0;
  for (MlirOperation outer = op; outer.ptr; outer = mlirOperationGetParentOperation(outer))
    ++depth;
  if (depth > MAX_REGION_DEPTH)
    failPass(graph, op, "regions nest deeper than the limit of %d", MAX_REGION_DEPTH);
}

static MlirWalkResult listOp(MlirOperation op, void *opaque) {
  Graph *graph = opaque;
  if (op.ptr == graph->module.ptr)
    return MlirWalkResultAdvance;
  if (!checkMemory(graph, VECTOR_PUSH(&graph->ops, op)))
    return MlirWalkResultInterrupt;
  bool hidesRegions = mlirOperationGetNumRegions(op) > 0 && infoOf(graph, op)->hidesRegions;
  return hidesRegions ? MlirWalkResultSkip : MlirWalkResultAdvance;
}

void graphRefresh(Graph *graph) {
  graph->ops.count = graph->lookUps.count = 0;
  graph->hasListedLookUps = false;
  mlirOperationWalk(graph->module, listOp, graph, MlirWalkPreOrder);
}

bool graphOpen(Graph *graph, MlirOperation module, StorageChoice storage, RunState *run) {
  MlirContext context = mlirOperationGetContext(module);
  ThreadPool pool = bridgeThreadPool(context);
  *graph = (Graph){.context = context,
                   .module = module,
                   .compute = {.pool = pool},
                   .constants = {.choice = storage,
                                 .run = run,
                                 .module = module,
                                 .residence = {.run = run, .pool = pool}}};
  graphRefresh(graph);
  countBlobs(graph, module);
  for (size_t i = 0; i < graph->ops.count && !graph->failed; ++i) {
    MlirOperation op = graph->ops.items[i];
    if (mlirOperationGetNumRegions(op))
      checkDepth(graph, op);
    countBlobs(graph, op);
    checkProperties(graph, op);
  }
  // A module that is refused gets its error alone, so the warnings have a walk of their own.
  for (size_t i = 0; i < graph->ops.count && !graph->failed; ++i) {
    warnIfMalformed(graph, graph->ops.items[i]);
    warnIfUnreadable(graph, graph->ops.items[i]);
  }
  if (!graph->failed)
    shunCycles(graph);
  return !graph->failed;
}

static void warnIfSpillIsRefused(RunState *run, MlirContext context) {
  if (!run->spill.refusal || run->warnedOfSpill)
    return;
  run->warnedOfSpill = true;
  emitWarning(mlirLocationUnknownGet(context),
              "new weights stay in memory, since no temporary file can be made in %s: %s; set "
              "TMPDIR to another folder",
              spillFolder(), strerror(run->spill.refusal));
}

bool graphClose(Graph *graph) {
  checkMemory(graph, !graph->smallConstants.failed);
  emitRemarkGroups(graph);
  mergeSmallConstants(graph);
  if (!storeClose(&graph->constants, graphError(graph)))
    reportError(graph, graph->module);
  warnIfSpillIsRefused(graph->constants.run, graph->context);
  FOR_EACH (MlirOperation, op, &graph->erased)
    mlirOperationDestroy(*op);
  VECTOR_FREE(&graph->ops);
  VECTOR_FREE(&graph->lookUps);
  VECTOR_FREE(&graph->kinds);
  VECTOR_FREE(&graph->erased);
  VECTOR_FREE(&graph->smallConstants.ops);
  mapFree(&graph->indexOfKind);
  mapFree(&graph->heldAssertions);
  mapFree(&graph->isShunned);
  mapFree(&graph->sharedTooWidely);
  VECTOR_FREE(&graph->measures);
  mapFree(&graph->measuresOfConstant);
  return !graph->failed;
}
