// Applies a plan in three steps. It converts the constants, which may fail and changes nothing. It
// sets the type of every value whose slot has changed. Then it gives each user of a value the type
// that the user's port wants, with one variant of the value for each such type.
//
//   %w = const : f32                        %w = const : f16
//   %a = matmul(%x, %w)    to f16      =>   %h = cast(%x) : f16
//   %b = exp(%a)           stays f32        %a = matmul(%h, %w) : f16
//                                           %f = cast(%a) : f32
//                                           %b = exp(%f)
//
// A variant is a cast, but for constants, casts and empty tensors, which are made again.
#include "Transforms/Precision/Retype.h"

#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Precision/Engine.h"
#include "Transforms/Precision/RetypeCast.h"

// A cast takes its operand in any type, unless the dialect has no such cast to begin with. A value
// that is made again may as well come in the type that the plan gives the cast.
static bool castTakesAsItIs(const Engine *engine, MlirOperation cast, const Port *port) {
  if (isRemade(engine->plan, port->value))
    return false;
  return valueDType(port->value) != port->original ||
         isLegalCast(dialectOf(engine->graph, cast), port->original, valueDType(resultOf(cast)));
}

// DTYPE_NONE if the user takes the value as it is.
static DType wantedBy(const Engine *engine, MlirOpOperand use) {
  const Port *port = portOfUse(engine->plan, use);
  bool isPlanned = port && port->value.ptr == mlirOpOperandGetValue(use).ptr;
  if (!isPlanned)
    return DTYPE_NONE;
  const Slot *slot = slotAt(engine->plan, port->slot);
  if (!slot)
    return port->original;
  if (slot->kind == SLOT_CAST_INPUT && castTakesAsItIs(engine, mlirOpOperandGetOwner(use), port))
    return DTYPE_NONE;
  return slot->to;
}

static DTypeSet typesWantedOf(const Engine *engine, MlirValue value) {
  DTypeSet wanted = 0;
  FOR_EACH_USE (use, value)
    wanted |= DTYPE_BIT(wantedBy(engine, use));
  return wanted & ANY_DTYPE;
}

static DTypeSet otherTypesWantedOf(const Engine *engine, MlirValue value) {
  return typesWantedOf(engine, value) & ~DTYPE_BIT(valueDType(value));
}

static void convertConstants(Engine *engine) {
  Graph *graph = engine->graph;
  for (int node = 0; node < (int)graph->ops.count && !graph->failed; ++node) {
    MlirOperation op = opOfNode(engine->plan, node);
    if (roleOf(graph, op) == ROLE_VARIABLE)
      convertInitialValue(engine, node);
    else if (roleOf(graph, op) == ROLE_CONSTANT && engine->plan->nodes[node].remade)
      convertConstant(engine, node, otherTypesWantedOf(engine, resultOf(op)));
    else if (roleOf(graph, op) == ROLE_CAST && engine->plan->nodes[node].remade)
      convertCastNumber(engine, node, otherTypesWantedOf(engine, resultOf(op)));
  }
}

// The role of the value's op, if that is made again; else ROLE_UNKNOWN.
static Role remadeRoleOf(const Engine *engine, MlirValue value) {
  return isRemade(engine->plan, value) ? roleOf(engine->graph, definingOp(value)) : ROLE_UNKNOWN;
}

static MlirValue remakeEmpty(MlirOperation op, DType dtype) {
  MlirOperation clone = mlirOperationClone(op);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(op), op, clone);
  mlirValueSetType(resultOf(clone), typeWithDType(mlirValueGetType(resultOf(op)), dtype));
  return resultOf(clone);
}

// The cast itself serves only if neither side has changed, and it is no identity.
static MlirValue remakeCast(Engine *engine, MlirOperation cast, DType dtype) {
  MlirValue number = remakeCastNumber(engine, nodeOf(engine->plan, cast), dtype);
  if (number.ptr)
    return number;
  DType original = portOf(engine->plan, nodeOf(engine->plan, cast), 0)->original;
  bool isSame = dtype == valueDType(resultOf(cast)) && original == valueDType(operandOf(cast, 0));
  if (isSame && original != dtype)
    return resultOf(cast);
  return rebuildCast(engine->graph, cast, original, dtype);
}

static MlirValue makeVariant(Engine *engine, MlirValue value, DType dtype, MlirOperation user) {
  Graph *graph = engine->graph;
  MlirOperation op = definingOp(value);
  Role role = remadeRoleOf(engine, value);
  if (role == ROLE_CAST)
    return remakeCast(engine, op, dtype);
  assert(dtype != valueDType(value));
  if (role == ROLE_EMPTY)
    return remakeEmpty(op, dtype);
  if (role == ROLE_CONSTANT) {
    MlirValue constant = remakeConstant(engine, nodeOf(engine->plan, op), dtype);
    if (constant.ptr)
      return constant;
  }
  const Dialect *dialect = castDialect(graph, value, user, engine->usualDialect);
  Builder b = builderAfterValue(graph, value, dialect);
  return buildCast(&b, value, dtype);
}

static void serveUsesWanting(Engine *engine, MlirValue value, DType dtype) {
  // The uses are listed first, since the variant may be one more.
  engine->uses.count = 0;
  FOR_EACH_USE (use, value)
    if (wantedBy(engine, use) == dtype)
      checkMemory(engine->graph, VECTOR_PUSH(&engine->uses, use));
  if (engine->uses.count == 0)
    return;
  MlirOperation firstUser = mlirOpOperandGetOwner(engine->uses.items[0]);
  MlirValue variant = makeVariant(engine, value, dtype, firstUser);
  FOR_EACH (MlirOpOperand, use, &engine->uses)
    mlirOperationSetOperand(mlirOpOperandGetOwner(*use), mlirOpOperandGetOperandNumber(*use),
                            variant);
}

// A cast's operand may have changed, so it is looked at again even for its own type.
static void serveUses(Engine *engine, MlirValue value) {
  DTypeSet wanted = remadeRoleOf(engine, value) == ROLE_CAST ? typesWantedOf(engine, value)
                                                             : otherTypesWantedOf(engine, value);
  for (DType dtype = FIRST_DTYPE; wanted && dtype < DTYPE_COUNT; ++dtype)
    if (dtypeIn(dtype, wanted))
      serveUsesWanting(engine, value, dtype);
}

static void retypeValue(Engine *engine, MlirValue value) {
  const Slot *slot = slotOfValue(engine->plan, value);
  if (slotChanges(slot))
    mlirValueSetType(value, typeWithDType(mlirValueGetType(value), slot->to));
}

// Its results, and the arguments of its blocks.
static void forEachValueOf(Engine *engine, MlirOperation op, void (*visit)(Engine *, MlirValue)) {
  for (int i = 0; i < resultCount(op); ++i)
    visit(engine, mlirOperationGetResult(op, i));
  for (int region = 0; region < mlirOperationGetNumRegions(op); ++region)
    for (MlirBlock block = entryBlock(op, region); block.ptr;
         block = mlirBlockGetNextInRegion(block))
      for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i)
        visit(engine, mlirBlockGetArgument(block, i));
}

static void changeTypes(Engine *engine) {
  Graph *graph = engine->graph;
  FOR_EACH (MlirOperation, op, &graph->ops)
    forEachValueOf(engine, *op, retypeValue);
  OpList replaced = {0};
  for (int node = 0; node < (int)graph->ops.count; ++node) {
    MlirOperation op = opOfNode(engine->plan, node);
    if (engine->plan->nodes[node].remade && hasUsedResults(op))
      checkMemory(graph, VECTOR_PUSH(&replaced, op));
    retypeAttributes(engine, node);
    forEachValueOf(engine, op, serveUses);
  }
  // Ops that were dead before stay, but for casts, which a new operand can leave invalid.
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (!isErased(*op) && roleOf(graph, *op) == ROLE_CAST)
      eraseIfDead(graph, *op);
  FOR_EACH (MlirOperation, op, &replaced)
    eraseIfDead(graph, *op);
  VECTOR_FREE(&replaced);
}

void applyTypes(TypePlan *plan, const Options *options, Flushes flushes) {
  Engine engine = {.plan = plan,
                   .graph = plan->graph,
                   .options = options,
                   .flushes = flushes,
                   .usualDialect = usualCastDialect(plan->graph)};
  settleHiddenCasts(plan);
  convertConstants(&engine);
  if (!plan->graph->failed)
    changeTypes(&engine);
  FOR_EACH (Converted, converted, &engine.converted)
    tensorRelease(&converted->tensor);
  VECTOR_FREE(&engine.converted);
  VECTOR_FREE(&engine.uses);
  mapFree(&engine.conversionOfBlob);
}
