// A constant op has its value either in the attribute that its row names, or, until the graph
// closes, in the store. Each function here looks in the store first.
#include "Rewrite/Constants.h"

#include "IR/Marks.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"

// A front end's result type may say less than its value, and a shape need be no tensor at all.
static bool typeAdmits(MlirType declared, MlirType actual) {
  if (!mlirTypeIsATensor(declared))
    return true;
  Shape actualShape;
  Shape declaredShape;
  if (!mlirTypeEqual(elementTypeOf(declared), elementTypeOf(actual)) ||
      !shapeOf(actual, &actualShape))
    return false;
  return !shapeOf(declared, &declaredShape) || shapeCompatible(&declaredShape, &actualShape);
}

static bool holdsNumbers(MlirAttribute attr) {
  return mlirAttributeIsAElements(attr) || mlirAttributeIsAFloat(attr) ||
         mlirAttributeIsAInteger(attr);
}

MlirAttribute constantAttrOf(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  if (info->role != ROLE_CONSTANT || resultCount(op) != 1 || operandCount(op) != 0)
    return NO_ATTR;
  MlirAttribute attr = getAttr(op, info->attr);
  if (!attr.ptr && info->readOtherValue)
    attr = info->readOtherValue(op);
  if (!attr.ptr || !holdsNumbers(attr))
    return NO_ATTR;
  return typeAdmits(mlirValueGetType(resultOf(op)), mlirAttributeGetType(attr)) ? attr : NO_ATTR;
}

const void *blobOfConstant(Graph *graph, MlirOperation op) {
  MlirAttribute attr = constantAttrOf(graph, op);
  return attr.ptr ? blobIdOf(attr) : NULL;
}

static const PendingConstant *pendingOf(Graph *graph, MlirValue value) {
  MlirOperation op = definingOp(value);
  return op.ptr ? storePending(&graph->constants, op) : NULL;
}

bool isConstant(Graph *graph, MlirValue value) {
  MlirOperation op = definingOp(value);
  return roleOf(graph, op) == ROLE_CONSTANT &&
         (pendingOf(graph, value) || constantAttrOf(graph, op).ptr);
}

const char *whyUnreadable(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  return info->explainValue ? info->explainValue(op) : NULL;
}

bool isElidedConstant(Graph *graph, MlirValue value) {
  MlirAttribute attr = constantAttrOf(graph, definingOp(value));
  return attr.ptr && isElided(attr);
}

bool isSplatConstant(Graph *graph, MlirValue value) {
  const PendingConstant *pending = pendingOf(graph, value);
  if (pending)
    return pending->tensor.splat;
  MlirAttribute attr = constantAttrOf(graph, definingOp(value));
  return attr.ptr && mlirAttributeIsADenseElements(attr) && mlirDenseElementsAttrIsSplat(attr);
}

bool isKeptConstant(Graph *graph, MlirOperation op) {
  return roleOf(graph, op) == ROLE_CONSTANT && hasAttr(op, KEEP_ATTR);
}

static bool showsKeptConstant(Graph *graph, MlirValue value) {
  enum { MOST_MOVES = 8 };
  MlirOperation op = definingOp(value);
  for (int i = 0; i < MOST_MOVES && roleMovesData(roleOf(graph, op)) && operandCount(op) > 0 &&
                  roleOf(graph, op) != ROLE_GATHER;
       ++i)
    op = definingOp(operandOf(op, 0));
  return isKeptConstant(graph, op);
}

// A narrow user would round the constant all the same.
const char *whyKept(Graph *graph, MlirOperation op) {
  if (isMarkedKeep(op))
    return "it is marked " KEEP_ATTR;
  for (int i = 0; i < operandCount(op); ++i)
    if (showsKeptConstant(graph, operandOf(op, i)))
      return "its constant is marked " KEEP_ATTR;
  return NULL;
}

static void raiseStorage(Storage *storage, Storage source) {
  if (storage)
    *storage = storageOfBoth(*storage, source);
}

// Many callers take a constant that they cannot read for an unknown one, and go on.
static bool failToRead(Graph *graph, Tensor *tensor) {
  tensorRelease(tensor);
  if (graphError(graph)->fatal)
    reportError(graph, graph->module);
  return false;
}

bool readAttribute(Graph *graph, MlirAttribute attr, Tensor *tensor) {
  return storeRead(&graph->constants, attr, tensor, graphError(graph)) || failToRead(graph, tensor);
}

bool readConstant(Graph *graph, MlirValue value, Tensor *tensor, Storage *storage) {
  const PendingConstant *pending = pendingOf(graph, value);
  if (pending) {
    *tensor = tensorShare(&pending->tensor);
    raiseStorage(storage, pending->storage);
    return residenceEnter(&graph->constants.residence, tensor, graphError(graph)) ||
           failToRead(graph, tensor);
  }
  *tensor = (Tensor){0};
  MlirAttribute attr = constantAttrOf(graph, definingOp(value));
  if (!attr.ptr)
    return GRAPH_FAIL(graph, "an operand is not a constant");
  if (!readAttribute(graph, attr, tensor))
    return false;
  raiseStorage(storage, storageOf(attr));
  return true;
}

int64_t bytesFreedWith(Graph *graph, MlirValue constant) {
  const PendingConstant *pending = pendingOf(graph, constant);
  if (pending)
    return tensorBytes(&pending->tensor);
  MlirAttribute attr = constantAttrOf(graph, definingOp(constant));
  return attr.ptr && storeCountUses(&graph->constants, attr) <= 1 ? constantBytes(attr) : 0;
}

void finishPendingConstants(Graph *graph) {
  if (!storeFlush(&graph->constants, graphError(graph)))
    reportError(graph, graph->module);
}

// Of two constant ops with the same value.
static bool canStandIn(MlirOperation earlier, MlirOperation later) {
  return mlirOperationGetBlock(earlier).ptr == mlirOperationGetBlock(later).ptr &&
         opIs(earlier, opName(later)) && !hasAttr(earlier, KEEP_ATTR) &&
         mlirTypeEqual(mlirValueGetType(resultOf(earlier)), mlirValueGetType(resultOf(later)));
}

// Inline attributes are interned, so equal values are one pointer. The model's own constants serve
// as twins, but only those in `isNew` are replaced.
static void replaceRepeats(Graph *graph, const Map *isNew) {
  Map indexOfValue = {0};
  graphRefresh(graph);
  for (size_t i = 0; i < graph->ops.count; ++i) {
    MlirOperation op = graph->ops.items[i];
    MlirAttribute attr = constantAttrOf(graph, op);
    if (!attr.ptr || storageOf(attr) != STORAGE_INLINE)
      continue;
    int64_t earlier = mapGet(&indexOfValue, attr.ptr, -1);
    if (earlier < 0 || !canStandIn(graph->ops.items[earlier], op))
      mapSet(&indexOfValue, attr.ptr, (int64_t)i);
    else if (mapGet(isNew, op.ptr, false))
      replaceOp(graph, op, resultOf(graph->ops.items[earlier]));
  }
  mapFree(&indexOfValue);
}

// If a map cannot grow, a repeat stays, which is harmless.
void mergeSmallConstants(Graph *graph) {
  Map isNew = {0};
  FOR_EACH (MlirOperation, op, &graph->smallConstants.ops) {
    eraseIfDead(graph, *op);
    if (!isErased(*op))
      mapSet(&isNew, op->ptr, true);
  }
  if (isNew.count)
    replaceRepeats(graph, &isNew);
  mapFree(&isNew);
}
