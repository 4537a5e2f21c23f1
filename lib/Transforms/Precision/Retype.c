#include "Transforms/Precision/Retype.h"

#include "Bridge/Bridge.h"
#include "Transforms/Precision/RetypeCast.h"

#include <inttypes.h>
#include <stdio.h>

// A constant, or a variable's initial value, in a new type.
typedef struct Converted {
  int node;
  DType dtype;
  Tensor tensor; // zeroed if the constant is elided
  Storage storage;
} Converted;

typedef struct Engine {
  TypePlan *plan;
  Graph *graph;
  const Options *options;
  bool expectsFlushes;
  const Dialect *usualDialect;
  VECTOR(Converted) converted; // in the order of their nodes
  size_t nextConverted;
  VECTOR(MlirOpOperand) uses;
} Engine;

static DType accumulatorFor(const Options *options, const Dialect *dialect, DType data,
                            DType wanted) {
  if (!dtypeIn(data, HALF_DTYPES))
    return dtypeHolds(wanted, data) ? wanted : data;
  if (dtypeBits(wanted) >= 32)
    return wanted;
  bool mustBeWide = dialect->needsWideAccumulator && dialect->needsWideAccumulator(data);
  return options->accumulateNarrow && !mustBeWide ? data : DTYPE_F32;
}

static bool feedsOnlyAccumulators(const TypePlan *plan, MlirValue value) {
  FOR_EACH_USE (use, value) {
    int user = nodeOf(plan, mlirOpOperandGetOwner(use));
    const Slot *slot =
        slotAt(plan, portOf(plan, user, (int)mlirOpOperandGetOperandNumber(use))->slot);
    if (!slot || slot->kind != SLOT_ACCUMULATOR || slot->to != slot->from)
      return false;
  }
  return isUsed(value);
}

void settleAccumulators(TypePlan *plan, const Options *options) {
  for (int index = (int)plan->graph->ops.count - 1; index >= 0; --index) {
    const Node *node = &plan->nodes[index];
    MlirOperation op = opOfNode(plan, index);
    OpKind kind = kindOf(plan->graph, op);
    const Slot *data = slotAt(plan, node->data);
    Slot *sum = slotAt(plan, node->accumulator);
    if (data && sum && dtypeIsFloat(sum->from) && dtypeIn(data->to, REAL_DTYPES) &&
        (data->to != data->from || sum->to != sum->from))
      sum->to = accumulatorFor(options, kind.dialect, data->to, sum->to);
    // What only fills an accumulator has no reason to pass through a narrower type.
    if (kind.info->structured && kind.info->role == ROLE_MOVE && resultCount(op) == 1 &&
        feedsOnlyAccumulators(plan, resultOf(op)))
      for (int i = 0; i < node->slotCount; ++i)
        slotAt(plan, node->firstSlot + i)->to = slotAt(plan, node->firstSlot + i)->from;
  }
}

static bool isRemade(const Engine *engine, MlirValue value) {
  int node = nodeOf(engine->plan, definingOp(value));
  return node >= 0 && engine->plan->nodes[node].remade;
}

// DTYPE_NONE if the user takes the value as it is.
static DType wantedBy(const Engine *engine, MlirOpOperand use) {
  MlirOperation user = mlirOpOperandGetOwner(use);
  int node = nodeOf(engine->plan, user);
  if (node < 0)
    return DTYPE_NONE;
  const Port *port = portOf(engine->plan, node, (int)mlirOpOperandGetOperandNumber(use));
  const Slot *slot = slotAt(engine->plan, port->slot);
  MlirValue value = mlirOpOperandGetValue(use);
  if (value.ptr != port->value.ptr)
    return DTYPE_NONE;
  if (!slot)
    return port->original;
  // A cast takes its operand in any type, unless the dialect has no such cast to begin with.
  bool takesAny = slot->kind == SLOT_CAST_INPUT && !isRemade(engine, value) &&
                  (valueDType(value) != port->original ||
                   isLegalCast(kindOf(engine->graph, user).dialect, port->original,
                               valueDType(resultOf(user))));
  return takesAny ? DTYPE_NONE : slot->to;
}

static DTypeSet typesWantedOf(const Engine *engine, MlirValue value) {
  DTypeSet wanted = 0;
  FOR_EACH_USE (use, value)
    wanted |= DTYPE_BIT(wantedBy(engine, use));
  return wanted & ANY_DTYPE;
}

static void reportLosses(Engine *engine, MlirOperation op, const Tensor *tensor, Losses losses) {
  const char *name = dtypeName(tensor->dtype);
  if (losses.overflowed && engine->options->refuseOverflow) {
    errorSet(&engine->graph->compute.error,
             "%" PRId64 " of this constant's %" PRId64 " values do not fit %s", losses.overflowed,
             tensorCount(tensor), name);
    reportError(engine->graph, op);
  } else if (losses.overflowed || (losses.flushed && !engine->expectsFlushes)) {
    emitWarning(mlirOperationGetLocation(op),
                "converting this constant to %s clamped %" PRId64 " and flushed %" PRId64
                " to zero, of %" PRId64 " values",
                name, losses.overflowed, losses.flushed, tensorCount(tensor));
  }
}

static void convertAttr(Engine *engine, int node, MlirAttribute attr, DType to) {
  Graph *graph = engine->graph;
  MlirOperation op = opOfNode(engine->plan, node);
  Converted converted = {node, to, .storage = storageOf(attr)};
  Tensor source = {0};
  Losses losses = {0};
  if (!isElided(attr)) {
    bool success =
        readConstantAttr(attr, &source, &graph->compute.error) &&
        tensorConvert(&graph->compute, &source, to, CONVERT_SATURATE, &converted.tensor, &losses);
    tensorRelease(&source);
    if (!success) {
      // A constant that cannot be read, such as a sparse one, gets a cast instead.
      if (graph->compute.error.fatal || roleOf(graph, op) == ROLE_VARIABLE)
        reportError(graph, op);
      return;
    }
    reportLosses(engine, op, &converted.tensor, losses);
  }
  if (!allocated(graph, VECTOR_PUSH(&engine->converted, converted)))
    tensorRelease(&converted.tensor);
}

static void convertConstants(Engine *engine, int node) {
  Graph *graph = engine->graph;
  MlirOperation op = opOfNode(engine->plan, node);
  const OpInfo *info = kindOf(graph, op).info;
  if (info->role == ROLE_VARIABLE && hasAttr(op, "initial_value")) {
    const Slot *slot = slotAt(engine->plan, engine->plan->nodes[node].firstSlot);
    if (slot->to != slot->from)
      convertAttr(engine, node, getAttr(op, "initial_value"), slot->to);
  }
  if (info->role != ROLE_CONSTANT || !engine->plan->nodes[node].remade)
    return;
  DTypeSet wanted = typesWantedOf(engine, resultOf(op)) & ~DTYPE_BIT(valueDType(resultOf(op)));
  for (DType dtype = DTYPE_I1; dtype < DTYPE_COUNT; ++dtype)
    if (dtypeIn(dtype, wanted) && (!info->ports || dtypeIn(dtype, info->types)))
      convertAttr(engine, node, constantAttrOf(graph, op), dtype);
}

// The node's next conversion, if it is to this type.
static Converted *takeConverted(Engine *engine, int node, DType dtype) {
  if (engine->nextConverted == engine->converted.count)
    return NULL;
  Converted *next = &engine->converted.items[engine->nextConverted];
  if (next->node != node || next->dtype != dtype)
    return NULL;
  ++engine->nextConverted;
  return next;
}

// A named resource gets a new name, since data that is supplied for the old one has the old type.
static MlirAttribute retypeElided(MlirAttribute attr, DType dtype) {
  MlirType type = typeWithDType(mlirAttributeGetType(attr), dtype);
  MlirStringRef key = bridgeBlobOf(attr).key;
  if (mlirStringRefEqual(key, stringRef("__elided__")))
    return bridgeRetypeBlob(attr, type);
  char name[256];
  snprintf(name, sizeof name, "%.*s_%s", (int)key.length, key.data, dtypeName(dtype));
  return bridgeElidedBlob(type, name);
}

static MlirValue remakeConstant(Engine *engine, MlirOperation op, Converted *converted) {
  Builder b = builderBefore(engine->graph, op);
  const OpInfo *info = kindOf(engine->graph, op).info;
  MlirType type = typeWithDType(mlirValueGetType(resultOf(op)), converted->dtype);
  if (!converted->tensor.dtype)
    return buildOp(&b, info->name, type, NULL, 0,
                   ATTRS({info->attr, retypeElided(getAttr(op, info->attr), converted->dtype)}));
  MlirType valueType =
      typeWithDType(mlirAttributeGetType(constantAttrOf(engine->graph, op)), converted->dtype);
  MlirValue value = buildConstantOfType(&b, valueType, &converted->tensor, converted->storage);
  mlirValueSetType(value, type);
  tensorRelease(&converted->tensor);
  return value;
}

static MlirValue remakeEmpty(MlirOperation op, DType dtype) {
  MlirOperation clone = mlirOperationClone(op);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(op), op, clone);
  mlirValueSetType(resultOf(clone), typeWithDType(mlirValueGetType(resultOf(op)), dtype));
  return resultOf(clone);
}

// The value in another type, or, for a cast whose operand has changed, in any.
static MlirValue makeVariant(Engine *engine, MlirValue value, DType dtype, MlirOperation user) {
  Graph *graph = engine->graph;
  MlirOperation op = definingOp(value);
  int node = nodeOf(engine->plan, op);
  Role role = isRemade(engine, value) ? roleOf(graph, op) : ROLE_UNKNOWN;
  if (role == ROLE_CAST) {
    DType original = portOf(engine->plan, node, 0)->original;
    bool isSame = dtype == valueDType(value) && original == valueDType(operandOf(op, 0));
    return isSame && original != dtype ? value : rebuildCast(graph, op, original, dtype);
  }
  if (dtype == valueDType(value))
    return value;
  if (role == ROLE_EMPTY)
    return remakeEmpty(op, dtype);
  Converted *converted = takeConverted(engine, node, dtype);
  if (converted)
    return remakeConstant(engine, op, converted);
  Builder b =
      builderAfterValue(graph, value, castDialect(graph, value, user, engine->usualDialect));
  return buildCast(&b, value, dtype);
}

// Gives each user of the value the type that it wants.
static void serveUses(Engine *engine, MlirValue value) {
  DTypeSet wanted = typesWantedOf(engine, value);
  bool isCast = isRemade(engine, value) && roleOf(engine->graph, definingOp(value)) == ROLE_CAST;
  if (!isCast)
    wanted &= ~DTYPE_BIT(valueDType(value));
  for (DType dtype = DTYPE_I1; wanted >> dtype; ++dtype) {
    if (!dtypeIn(dtype, wanted))
      continue;
    engine->uses.count = 0;
    FOR_EACH_USE (use, value)
      if (wantedBy(engine, use) == dtype)
        allocated(engine->graph, VECTOR_PUSH(&engine->uses, use));
    if (!engine->uses.count)
      continue;
    MlirValue variant =
        makeVariant(engine, value, dtype, mlirOpOperandGetOwner(engine->uses.items[0]));
    FOR_EACH (MlirOpOperand, use, &engine->uses)
      mlirOperationSetOperand(mlirOpOperandGetOwner(*use), mlirOpOperandGetOperandNumber(*use),
                              variant);
  }
}

static void retypeValue(Engine *engine, MlirValue value) {
  const Slot *slot = slotOfValue(engine->plan, value);
  if (slot && slot->to != slot->from)
    mlirValueSetType(value, typeWithDType(mlirValueGetType(value), slot->to));
}

static void forEachValueOf(Engine *engine, MlirOperation op, void (*visit)(Engine *, MlirValue)) {
  for (int i = 0; i < resultCount(op); ++i)
    visit(engine, mlirOperationGetResult(op, i));
  for (int region = 0; region < mlirOperationGetNumRegions(op); ++region)
    for (MlirBlock block = entryBlock(op, region); block.ptr;
         block = mlirBlockGetNextInRegion(block))
      for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i)
        visit(engine, mlirBlockGetArgument(block, i));
}

static void retypeSignature(Engine *engine, MlirOperation function, const Node *node) {
  MlirType old = mlirTypeAttrGetValue(getAttr(function, "function_type"));
  int inputs = node->slotCount - node->yieldCount;
  MlirType *types = calloc((size_t)node->slotCount + 1, sizeof *types);
  if (!types) {
    allocated(engine->graph, false);
    return;
  }
  for (int i = 0; i < node->slotCount; ++i) {
    const Slot *slot = slotAt(engine->plan, node->firstSlot + i);
    types[i] =
        i < inputs ? mlirFunctionTypeGetInput(old, i) : mlirFunctionTypeGetResult(old, i - inputs);
    types[i] = slot->to == slot->from ? types[i] : typeWithDType(types[i], slot->to);
  }
  setAttr(function, "function_type",
          mlirTypeAttrGet(mlirFunctionTypeGet(engine->graph->context, inputs, types,
                                              node->yieldCount, types + inputs)));
  free(types);
}

static void retypeVariable(Engine *engine, MlirOperation op, int node) {
  Graph *graph = engine->graph;
  const Slot *slot = slotAt(engine->plan, engine->plan->nodes[node].firstSlot);
  if (slot->to == slot->from)
    return;
  setAttr(op, "type", mlirTypeAttrGet(scalarType(graph->context, slot->to)));
  Converted *converted = takeConverted(engine, node, slot->to);
  MlirAttribute old = getAttr(op, "initial_value");
  if (converted && !converted->tensor.dtype)
    setAttr(op, "initial_value", retypeElided(old, slot->to));
  else if (converted && !storeSet(&graph->constants, op, "initial_value",
                                  typeWithDType(mlirAttributeGetType(old), slot->to),
                                  &converted->tensor, converted->storage, &graph->compute.error))
    reportError(graph, op);
}

// A bound past the new type's range bounds nothing there, so it saturates without a warning.
static void retypeBound(Graph *graph, MlirOperation op, const char *name, DType to) {
  Tensor bound;
  Tensor converted = {0};
  MlirAttribute attr = NO_ATTR;
  if (readConstantAttr(getAttr(op, name), &bound, &graph->compute.error) &&
      tensorConvert(&graph->compute, &bound, to, CONVERT_SATURATE, &converted, NULL))
    attr = makeConstantAttr(scalarType(graph->context, to), &converted, STORAGE_INLINE, "",
                            &graph->compute.error);
  if (attr.ptr)
    setAttr(op, name, attr);
  else
    reportError(graph, op);
  tensorRelease(&bound);
  tensorRelease(&converted);
}

static void retypeAttributes(Engine *engine, int index) {
  Graph *graph = engine->graph;
  const Node *node = &engine->plan->nodes[index];
  MlirOperation op = opOfNode(engine->plan, index);
  OpKind kind = kindOf(graph, op);
  const Slot *data = slotAt(engine->plan, node->data);
  if (kind.info->role == ROLE_FUNCTION)
    retypeSignature(engine, op, node);
  if (kind.info->role == ROLE_VARIABLE)
    retypeVariable(engine, op, index);
  if (!data || data->to == data->from)
    return;
  if (kind.info->hasAccType) {
    DType sum = accumulatorFor(engine->options, kind.dialect, data->to, data->to);
    setAttr(op, "acc_type",
            dtypeIsFloat(sum) ? mlirTypeAttrGet(scalarType(graph->context, sum)) : NO_ATTR);
  }
  if (kind.info->op == OPERATOR_CLAMP) {
    retypeBound(graph, op, "min_val", data->to);
    retypeBound(graph, op, "max_val", data->to);
  }
}

static void changeTypes(Engine *engine) {
  Graph *graph = engine->graph;
  engine->usualDialect = usualCastDialect(graph);
  FOR_EACH (MlirOperation, op, &graph->ops)
    forEachValueOf(engine, *op, retypeValue);
  OpList remade = {0};
  for (int node = 0; node < (int)graph->ops.count; ++node) {
    MlirOperation op = opOfNode(engine->plan, node);
    if (engine->plan->nodes[node].remade && hasUsedResults(op))
      allocated(graph, VECTOR_PUSH(&remade, op));
    retypeAttributes(engine, node);
    forEachValueOf(engine, op, serveUses);
  }
  // Only casts can be left invalid, by a new operand, so unused ones go too.
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (!isErased(*op) && roleOf(graph, *op) == ROLE_CAST)
      eraseIfDead(graph, *op);
  FOR_EACH (MlirOperation, op, &remade)
    eraseIfDead(graph, *op);
  VECTOR_FREE(&remade);
}

void applyTypes(TypePlan *plan, const Options *options, bool expectsFlushes) {
  Engine engine = {plan, plan->graph, options, expectsFlushes};
  for (int node = 0; node < (int)plan->graph->ops.count && !plan->graph->failed; ++node)
    convertConstants(&engine, node);
  if (!plan->graph->failed)
    changeTypes(&engine);
  FOR_EACH (Converted, converted, &engine.converted)
    tensorRelease(&converted->tensor);
  VECTOR_FREE(&engine.converted);
  VECTOR_FREE(&engine.uses);
}
