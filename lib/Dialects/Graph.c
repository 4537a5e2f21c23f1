#include "Dialects/Graph.h"

#include "Bridge/Bridge.h"

#include <stdarg.h>
#include <stdio.h>

OpKind kindOf(Graph *graph, MlirOperation op) {
  if (!op.ptr)
    return findOpKind("");
  MlirIdentifier name = mlirOperationGetName(op);
  int64_t index = mapGet(&graph->kindOfName, name.ptr, -1);
  if (index >= 0)
    return graph->kinds.items[index];
  OpKind kind = findOpKind(opName(op));
  if (VECTOR_PUSH(&graph->kinds, kind))
    mapSet(&graph->kindOfName, name.ptr, (int64_t)graph->kinds.count - 1);
  return kind;
}

bool isMarkedKeep(MlirOperation op) {
  while (op.ptr && !mlirOperationGetDiscardableAttributeByName(op, stringRef(KEEP_ATTR)).ptr)
    op = mlirOperationGetParentOperation(op);
  return op.ptr != NULL;
}

MlirAttribute constantAttrOf(Graph *graph, MlirOperation op) {
  const OpInfo *info = kindOf(graph, op).info;
  if (info->role != ROLE_CONSTANT || resultCount(op) != 1 || operandCount(op) != 0)
    return NO_ATTR;
  MlirAttribute attr = getAttr(op, info->attr);
  if (!attr.ptr && info->readOtherValue)
    attr = info->readOtherValue(op);
  if (!attr.ptr || !(mlirAttributeIsAElements(attr) || mlirAttributeIsAFloat(attr) ||
                     mlirAttributeIsAInteger(attr)))
    return NO_ATTR;
  // A front end's result type may say less than its value, and a TOSA shape is no tensor at all.
  MlirType type = mlirValueGetType(resultOf(op));
  MlirType valueType = mlirAttributeGetType(attr);
  Shape shape;
  Shape valueShape;
  if (!mlirTypeIsATensor(type))
    return attr;
  bool agrees = mlirTypeEqual(elementTypeOf(type), elementTypeOf(valueType)) &&
                shapeOf(valueType, &valueShape) &&
                (!shapeOf(type, &shape) || shapeCompatible(&shape, &valueShape));
  return agrees ? attr : NO_ATTR;
}

bool isConstant(Graph *graph, MlirValue value) {
  MlirOperation op = definingOp(value);
  return roleOf(graph, op) == ROLE_CONSTANT &&
         (storePending(&graph->constants, op) || constantAttrOf(graph, op).ptr);
}

bool readConstant(Graph *graph, MlirValue value, Tensor *tensor, Storage *storage) {
  MlirOperation op = definingOp(value);
  const PendingConstant *pending = op.ptr ? storePending(&graph->constants, op) : NULL;
  MlirAttribute attr = pending ? NO_ATTR : constantAttrOf(graph, op);
  *tensor = (Tensor){0};
  if (pending)
    *tensor = tensorShare(&pending->tensor);
  else if (!attr.ptr)
    return GRAPH_FAIL(graph, "an operand is not a constant");
  else if (!storeRead(&graph->constants, attr, tensor, &graph->compute.error))
    return false;
  if (storage && (pending ? pending->storage : storageOf(attr)) == STORAGE_RESOURCE)
    *storage = STORAGE_RESOURCE;
  return true;
}

bool readConstantList(Graph *graph, MlirValue value, Shape *list) {
  Tensor tensor;
  if (!readConstant(graph, value, &tensor, NULL))
    return false;
  bool fits = tensorCount(&tensor) <= MAX_RANK && !dtypeIsFloat(tensor.dtype);
  list->rank = fits ? (int)tensorCount(&tensor) : 0;
  for (int i = 0; i < list->rank; ++i)
    list->dims[i] = tensorGetInteger(&tensor, i);
  tensorRelease(&tensor);
  return fits || GRAPH_FAIL(graph, "an operand is not a list of at most %d integers", MAX_RANK);
}

bool isConstantOf(Graph *graph, MlirValue value, double expected) {
  Tensor tensor;
  bool matches = readConstant(graph, value, &tensor, NULL) && tensorIsAll(&tensor, expected);
  tensorRelease(&tensor);
  return matches;
}

int64_t bytesFreedWith(Graph *graph, MlirValue constant) {
  MlirOperation op = definingOp(constant);
  const PendingConstant *pending = op.ptr ? storePending(&graph->constants, op) : NULL;
  if (pending)
    return tensorBytes(&pending->tensor);
  MlirAttribute attr = constantAttrOf(graph, op);
  return attr.ptr && !storeIsShared(&graph->constants, attr) ? constantBytes(attr) : 0;
}

static bool isDead(Graph *graph, MlirOperation op) {
  return op.ptr && !isErased(op) && roleIsPure(roleOf(graph, op)) && resultCount(op) > 0 &&
         mlirOperationGetNumRegions(op) == 0 && !hasUsedResults(op);
}

static void detach(Graph *graph, MlirOperation op) {
  if (!allocated(graph, VECTOR_PUSH(&graph->erased, op)))
    return;
  mlirOperationRemoveFromParent(op);
  if (roleOf(graph, op) == ROLE_CONSTANT)
    storeRelease(&graph->constants, op, getAttr(op, kindOf(graph, op).info->attr));
}

void eraseIfDead(Graph *graph, MlirOperation op) {
  // The tail of the erased list is the work list.
  size_t next = graph->erased.count;
  if (isDead(graph, op))
    detach(graph, op);
  for (; next < graph->erased.count; ++next) {
    MlirOperation dead = graph->erased.items[next];
    for (int i = 0; i < operandCount(dead); ++i) {
      MlirOperation source = definingOp(operandOf(dead, i));
      // The C API cannot clear one operand, so the dead op is made its own source.
      mlirOperationSetOperand(dead, i, resultOf(dead));
      if (isDead(graph, source))
        detach(graph, source);
    }
    if (operandCount(dead))
      mlirOperationSetOperands(dead, 0, &NO_VALUE);
  }
}

void replaceOp(Graph *graph, MlirOperation op, MlirValue value) {
  mlirValueReplaceAllUsesOfWith(resultOf(op), value);
  eraseIfDead(graph, op);
}

void replaceOperand(Graph *graph, MlirOperation op, int index, MlirValue value) {
  MlirOperation old = definingOp(operandOf(op, index));
  mlirOperationSetOperand(op, index, value);
  eraseIfDead(graph, old);
}

void explain(Graph *graph, MlirOperation op, const char *format, ...) {
  if (!graph->explains)
    return;
  char message[2 * sizeof(Error)];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  bridgeEmit(MlirDiagnosticRemark, mlirOperationGetLocation(op), message);
}

bool reportError(Graph *graph, MlirOperation op) {
  if (!graph->failed)
    emitError(mlirOperationGetLocation(op), "%s", graph->compute.error.message);
  graph->failed = true;
  return false;
}

bool decline(Graph *graph, MlirOperation op) {
  if (graph->compute.error.fatal)
    return reportError(graph, op);
  if (!graph->hidesDeclines)
    explain(graph, op, "left %s: %s", opName(op), graph->compute.error.message);
  return false;
}

bool declineForMissingWeights(Graph *graph, MlirOperation op) {
  RunState *run = graph->constants.run;
  if (!run->warnedOfMissingWeights)
    emitWarning(mlirOperationGetLocation(op),
                "some weights are elided or are function arguments, so the folds that need their "
                "values are declined; explain=true lists them");
  run->warnedOfMissingWeights = true;
  return decline(graph, op);
}

bool allocated(Graph *graph, bool success) {
  return success || outOfMemory(&graph->compute.error) || reportError(graph, graph->module);
}

typedef struct Census {
  Graph *graph;
  MlirOperation op;
} Census;

static void countBlob(MlirAttribute attr, void *opaque) {
  const Census *census = opaque;
  if (!checkBlob(attr, &census->graph->compute.error))
    reportError(census->graph, census->op);
  allocated(census->graph, storeRetain(&census->graph->constants, attr));
}

static void countBlobs(Graph *graph, MlirOperation op) {
  Census census = {graph, op};
  Role role = roleOf(graph, op);
  MlirAttribute value = role == ROLE_CONSTANT ? getAttr(op, kindOf(graph, op).info->attr) : NO_ATTR;
  // Visiting all attributes is slow, and most ops can have no resource among their own.
  bool hasExtras = mlirOperationGetNumDiscardableAttributes(op) > 0;
  if (hasExtras || !roleIsPure(role) || !kindOf(graph, op).info->ports)
    bridgeVisitAttributes(op, countBlob, &census);
  else if (value.ptr)
    countBlob(value, &census);
}

static void checkDepth(Graph *graph, MlirOperation op) {
  int depth = 0;
  for (MlirOperation outer = op; outer.ptr; outer = mlirOperationGetParentOperation(outer))
    ++depth;
  if (depth > MAX_REGION_DEPTH) {
    errorSet(&graph->compute.error, "regions nest deeper than the limit of %d", MAX_REGION_DEPTH);
    reportError(graph, op);
  }
}

void graphRefresh(Graph *graph) {
  graph->ops.count = 0;
  allocated(graph, collectOps(graph->module, &graph->ops));
}

bool graphOpen(Graph *graph, MlirOperation module, StorageChoice storage, RunState *run) {
  MlirContext context = mlirOperationGetContext(module);
  *graph = (Graph){.context = context,
                   .module = module,
                   .compute = {bridgeThreadPool(context)},
                   .constants = {storage, run, !mlirOperationGetParentOperation(module).ptr}};
  graphRefresh(graph);
  countBlobs(graph, module);
  for (size_t i = 0; i < graph->ops.count && !graph->failed; ++i) {
    MlirOperation op = graph->ops.items[i];
    if (mlirOperationGetNumRegions(op))
      checkDepth(graph, op);
    countBlobs(graph, op);
  }
  return !graph->failed;
}

// Builders make a zero point or a shape each time that they need one. Those that repeat an earlier
// constant of their block go.
static void mergeSmallConstants(Graph *graph) {
  Map isNew = {0};
  Map earlier = {0};
  FOR_EACH (MlirOperation, op, &graph->smallConstants)
    if (!isErased(*op))
      mapSet(&isNew, op->ptr, true);
  if (isNew.count)
    graphRefresh(graph);
  for (size_t i = 0; isNew.count && i < graph->ops.count; ++i) {
    MlirOperation op = graph->ops.items[i];
    MlirAttribute attr = constantAttrOf(graph, op);
    if (!attr.ptr || storageOf(attr) != STORAGE_INLINE)
      continue;
    int64_t index = mapGet(&earlier, attr.ptr, -1);
    MlirOperation twin = index < 0 ? NO_OP : graph->ops.items[index];
    if (!twin.ptr || mlirOperationGetBlock(twin).ptr != mlirOperationGetBlock(op).ptr ||
        opName(twin) != opName(op) ||
        !mlirTypeEqual(mlirValueGetType(resultOf(twin)), mlirValueGetType(resultOf(op))))
      mapSet(&earlier, attr.ptr, (int64_t)i);
    else if (mapGet(&isNew, op.ptr, false))
      replaceOp(graph, op, resultOf(twin));
  }
  mapFree(&isNew);
  mapFree(&earlier);
}

bool graphClose(Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->smallConstants)
    eraseIfDead(graph, *op);
  mergeSmallConstants(graph);
  if (!storeClose(&graph->constants, &graph->compute.error))
    reportError(graph, graph->module);
  FOR_EACH (MlirOperation, op, &graph->erased)
    mlirOperationDestroy(*op);
  VECTOR_FREE(&graph->ops);
  VECTOR_FREE(&graph->kinds);
  VECTOR_FREE(&graph->erased);
  VECTOR_FREE(&graph->smallConstants);
  mapFree(&graph->kindOfName);
  return !graph->failed;
}
