// A layer is called by the first name in its location, else by its line and column, else by its op.
// Those that would share a name are counted in the order of the module:
//
//   loc("attention")     attention
//   loc("attention")     attention#2
//   loc("a.mlir":7:3)    7:3
#include "Transforms/Plan/LayerNames.h"

#include "IR/Location.h"
#include "IR/Marks.h"
#include "Rewrite/Layers.h"
#include "Rewrite/Remarks.h"

#include <inttypes.h>

static bool takeName(const char *name, void *text) {
  textFormat(text, "%s", name);
  return *name;
}

static void appendOwnName(MlirOperation op, Text *name) {
  MlirLocation location = mlirOperationGetLocation(op);
  if (anyLocationName(location, takeName, name))
    return;
  location = innermostLastPart(location);
  if (mlirLocationIsAFileLineColRange(location))
    textFormat(name, "%d:%d", mlirLocationFileLineColRangeGetStartLine(location),
               mlirLocationFileLineColRangeGetStartColumn(location));
  else
    textFormat(name, "%s", opName(op));
}

// `taken` has each name so far, with the last number that was added to it.
static MlirIdentifier nameLayer(Graph *graph, MlirOperation op, Map *taken) {
  Text text = {0};
  appendOwnName(op, &text);
  MlirIdentifier own = mlirIdentifierGet(graph->context, stringRef(textString(&text)));
  MlirIdentifier name = own;
  int64_t number = mapGet(taken, own.ptr, 1);
  while (mapGet(taken, name.ptr, 0) && !text.failed) {
    textFree(&text);
    textFormat(&text, "%s#%" PRId64, mlirIdentifierStr(own).data, ++number);
    name = mlirIdentifierGet(graph->context, stringRef(textString(&text)));
  }
  checkMemory(graph, !text.failed && mapSet(taken, name.ptr, 1) && mapSet(taken, own.ptr, number));
  textFree(&text);
  return name;
}

void listLayers(Graph *graph, Plan *plan) {
  Map taken = {0};
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLayer(graph, *op))
      checkMemory(
          graph, VECTOR_PUSH(&plan->layers, (PlannedLayer){.name = nameLayer(graph, *op, &taken)}));
  mapFree(&taken);
}

static size_t commonStart(const char *a, const char *b) {
  size_t length = 0;
  while (a[length] && a[length] == b[length])
    ++length;
  return length;
}

static void failForMissing(Graph *graph, const Plan *present, const char *name) {
  const char *nearest = NULL;
  FOR_EACH (const PlannedLayer, layer, &present->layers)
    if (!nearest || commonStart(plannedName(layer), name) > commonStart(nearest, name))
      nearest = plannedName(layer);
  if (nearest)
    failPass(graph, graph->module,
             "the plan names the layer '%s', which the model lacks; it has '%s'", name, nearest);
  else
    failPass(graph, graph->module, "the plan names the layer '%s', and the model has none", name);
}

// Maps each name that is present to its number in the plan.
static void matchNames(Graph *graph, const Plan *plan, const Plan *present, Map *numberOfName) {
  enum { MISSING = -2 };
  FOR_EACH (const PlannedLayer, layer, &present->layers)
    checkMemory(graph, mapSet(numberOfName, layer->name.ptr, NOT_PLANNED));
  for (size_t i = 0; i < plan->layers.count && !graph->failed; ++i) {
    const PlannedLayer *layer = &plan->layers.items[i];
    int64_t earlier = mapGet(numberOfName, layer->name.ptr, MISSING);
    if (earlier == MISSING)
      failForMissing(graph, present, plannedName(layer));
    else if (earlier != NOT_PLANNED)
      failPass(graph, graph->module, "the plan names the layer '%s' twice", plannedName(layer));
    else
      checkMemory(graph, mapSet(numberOfName, layer->name.ptr, (int64_t)i));
  }
}

static void warnIfTypeStays(MlirOperation op, DType planned) {
  DType own = valueDType(operandOf(op, 0));
  bool narrows = own == DTYPE_F32 && dtypeIn(planned, HALF_DTYPES);
  if (planned && planned != own && !narrows && dtypeIn(own, LAYER_TYPES))
    emitWarning(mlirOperationGetLocation(op),
                "this layer is not moved to %s, which the plan asks for: it is %s, and a plan only "
                "narrows f32",
                dtypeName(planned), dtypeName(own));
}

void tagLayers(Graph *graph, const Plan *plan) {
  Plan present = {0};
  Map numberOfName = {0};
  listLayers(graph, &present);
  matchNames(graph, plan, &present, &numberOfName);
  const PlannedLayer *next = present.layers.items;
  FOR_EACH (MlirOperation, op, &graph->ops) {
    if (graph->failed || !next || !isLayer(graph, *op))
      continue;
    int64_t number = mapGet(&numberOfName, next++->name.ptr, NOT_PLANNED);
    if (number != NOT_PLANNED)
      warnIfTypeStays(*op, plan->layers.items[number].type);
    setAttr(*op, LAYER_ATTR,
            number == NOT_PLANNED ? NO_ATTR : integerAttr(graph->context, 64, number));
  }
  mapFree(&numberOfName);
  VECTOR_FREE(&present.layers);
}

int64_t tagOf(MlirOperation op) { return integerOr(op, LAYER_ATTR, NOT_PLANNED); }

static MlirWalkResult removeTag(MlirOperation op, void *unused) {
  (void)unused;
  mlirOperationRemoveDiscardableAttributeByName(op, stringRef(LAYER_ATTR));
  return MlirWalkResultAdvance;
}

void removeTags(MlirOperation module) {
  mlirOperationWalk(module, removeTag, NULL, MlirWalkPreOrder);
}
