// A public global, or one of a dialect that Precast does not know, is never converted. Its value
// still meets the new type, in a cast at run time:
//
//   global @g = [5000000000] : i64       stays
//   %a = load @g : i64                   stays
//   %b = add(%a, %x)                     goes to i32, so %a is cut
//
// So this finds each symbol whose value does not fit, and follows its reads through the ops that
// only hand values on, or of which nothing is known.
#include "Transforms/Precision/StoredValues.h"

#include "Bridge/Bridge.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Precision/Engine.h"

#include <inttypes.h>

typedef struct Stored {
  const TypePlan *plan;
  const void *name;
  MlirAttribute value;
  DType from, to;
  bool isNamed; // by the op that was last looked at
} Stored;

// A list of sizes has no dtype. A number may be an alignment, and so comes after elements.
static void noteValue(MlirAttribute attr, void *opaque) {
  Stored *stored = opaque;
  bool isNumber = mlirAttributeIsAFloat(attr) || mlirAttributeIsAInteger(attr);
  bool isValue = mlirAttributeIsAElements(attr) || (isNumber && !stored->value.ptr);
  if (isValue && dtypeOf(mlirAttributeGetType(attr)))
    stored->value = attr;
}

static void noteName(MlirAttribute attr, void *opaque) {
  Stored *stored = opaque;
  stored->isNamed |= symbolKey(attr) == stored->name;
}

static void reach(Graph *graph, MlirOperation op, OpList *reached, Map *isReached) {
  if (!mapGet(isReached, op.ptr, false))
    checkMemory(graph, mapSet(isReached, op.ptr, true) && VECTOR_PUSH(reached, op));
}

// The list of reached ops is the work list.
static MlirOperation followReads(const Stored *stored, OpList *reached, Map *isReached) {
  Graph *graph = stored->plan->graph;
  for (size_t next = 0; next < reached->count; ++next) {
    MlirOperation op = reached->items[next];
    for (int i = 0; i < resultCount(op); ++i) {
      FOR_EACH_USE (use, mlirOperationGetResult(op, i)) {
        MlirOperation user = mlirOpOperandGetOwner(use);
        const Slot *slot = slotOfUse(stored->plan, use);
        if (slotChanges(slot) && slot->from == stored->from && slot->kind != SLOT_CAST_INPUT)
          return user;
        if (roleIsOpaque(roleOf(graph, user)) || roleMovesData(roleOf(graph, user)))
          reach(graph, user, reached, isReached);
      }
    }
  }
  return NO_OP;
}

// The first op that would take the value in the new type, or null.
static MlirOperation findConvertedReader(Stored *stored) {
  Graph *graph = stored->plan->graph;
  OpList reached = {0};
  Map isReached = {0};
  FOR_EACH (MlirOperation, op, &graph->ops) {
    stored->isNamed = false;
    bridgeVisitAttributes(*op, noteName, stored);
    if (stored->isNamed)
      reach(graph, *op, &reached, &isReached);
  }
  MlirOperation reader = followReads(stored, &reached, &isReached);
  VECTOR_FREE(&reached);
  mapFree(&isReached);
  return reader;
}

// Zero also if the values cannot be read.
static int64_t countMisfits(const Stored *stored) {
  Tensor converted;
  Losses losses = {0};
  if (convertConstantAttr(stored->plan->graph, stored->value, stored->to, &converted, &losses))
    tensorRelease(&converted);
  return losses.overflowed;
}

static void checkSymbol(const TypePlan *plan, const Options *options, MlirOperation op) {
  Stored stored = {.plan = plan,
                   .name = symbolKey(getAttr(op, mlirSymbolTableGetSymbolAttributeName().data))};
  if (stored.name)
    bridgeVisitAttributes(op, noteValue, &stored);
  if (!stored.value.ptr)
    return;
  stored.from = dtypeOf(mlirAttributeGetType(stored.value));
  stored.to = options->pairs.targetOf[stored.from];
  int64_t misfits = stored.to && !dtypeHolds(stored.to, stored.from) ? countMisfits(&stored) : 0;
  MlirOperation reader = misfits ? findConvertedReader(&stored) : NO_OP;
  if (!reader.ptr)
    return;
  Error message;
  errorSet(&message, "%" PRId64 " of this %s's values do not fit %s, in which %s would read them",
           misfits, opName(op), dtypeName(stored.to), opName(reader));
  if (options->overflow == OVERFLOW_ERROR)
    failPass(plan->graph, op, "%s", message.message);
  else
    emitWarning(mlirOperationGetLocation(op), "%s", message.message);
}

void checkStoredValues(const TypePlan *plan, const Options *options) {
  for (int node = 0; node < (int)plan->graph->ops.count && !plan->graph->failed; ++node) {
    MlirOperation op = opOfNode(plan, node);
    bool isConverted = plan->nodes[node].slotCount && slotChanges(slotOfNode(plan, node, 0));
    if (touchedValueCount(op) == 0 && mlirOperationGetNumRegions(op) == 0 && !isConverted)
      checkSymbol(plan, options, op);
  }
}
