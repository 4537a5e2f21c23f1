// The policy that gives every slot of one type another, wherever the dialect has such an op.
#include "Analysis/Ranges.h"
#include "Transforms/Passes.h"
#include "Transforms/Precision/Retype.h"
#include "Transforms/Precision/RetypeCast.h"

// A 16-bit float that sums more values than this, one at a time, starts to drop some.
enum { LONGEST_NARROW_SUM = 32 };

// The middle of the model's own pair of casts, such as f32 -> f16 -> f32, which rounds on purpose.
static bool isLossyMiddle(const TypePlan *plan, const Slot *slot, DType to) {
  MlirOperation first = definingOp(operandOf(opOfNode(plan, slot->node), 0));
  if (roleOf(plan->graph, first) != ROLE_CAST || slot->from == DTYPE_I1)
    return false;
  DType source = valueDType(operandOf(first, 0));
  bool isNarrower = dtypeBits(to) < dtypeBits(slot->from);
  return source && !dtypeHolds(slot->from, source) && !isNarrower;
}

// A linalg op on memrefs, or one that its dialect pins. Its body must stay as it is too.
static bool worksOnFixedTypes(const TypePlan *plan, MlirOperation op) {
  if (!kindOf(plan->graph, op).info->structured)
    return false;
  const Slot *data = slotAt(plan, plan->nodes[nodeOf(plan, op)].data);
  return resultCount(op) == 0 || (data && data->limit && !opIs(op, "linalg.generic"));
}

static DTypeSet typesOfDialect(const Dialect *dialect) {
  return dialect->castIsLegal ? findRole(dialect, ROLE_CONSTANT, OPERATOR_NONE)->types : ANY_DTYPE;
}

static const char *whyKept(const TypePlan *plan, const Options *options, DTypeSet modelTypes,
                           const Slot *slot, DType to) {
  Graph *graph = plan->graph;
  MlirOperation op = opOfNode(plan, slot->node);
  const OpInfo *info = kindOf(graph, op).info;
  if (isMarkedKeep(op))
    return "it is marked " KEEP_ATTR;
  if (slot->limit)
    return slot->limit;
  if (worksOnFixedTypes(plan, op) || worksOnFixedTypes(plan, mlirOperationGetParentOperation(op)))
    return "it is, or is in, a linalg op whose operands keep their types";
  if (slot->kind == SLOT_PUBLIC && !options->convertIo)
    return "it is public, and convert-io is off";
  if (!dtypeIn(to, slot->legal))
    return info->types ? "its dialect has no such op in the new type"
                       : "its result depends on its width";
  if (slot->kind == SLOT_BOUNDARY && !dtypeIn(to, modelTypes))
    return "the model's dialect lacks the new type";
  if (slot->kind == SLOT_CAST_INPUT && !dtypeIn(to, typesOfDialect(kindOf(graph, op).dialect)))
    return "its dialect lacks the new type";
  if (slot->kind == SLOT_CAST_INPUT && isLossyMiddle(plan, slot, to))
    return "the model rounds to this type on purpose";
  bool isPlainSum = info->role == ROLE_REDUCE && info->op == OPERATOR_ADD && !info->hasAccType;
  if (isPlainSum && dtypeIn(to, HALF_DTYPES) && dtypeBits(slot->from) > 16 &&
      !options->accumulateNarrow && summedLength(graph, op) > LONGEST_NARROW_SUM)
    return "it has no accumulator type, and accumulate is f32";
  return NULL;
}

static bool touches(const Options *options, MlirOperation op) {
  for (int i = -resultCount(op); i < operandCount(op); ++i)
    if (options
            ->converted[valueDType(i < 0 ? mlirOperationGetResult(op, -i - 1) : operandOf(op, i))])
      return true;
  return false;
}

static void chooseTypes(TypePlan *plan, const Options *options, DTypeSet modelTypes, int index) {
  Graph *graph = plan->graph;
  const Node *node = &plan->nodes[index];
  MlirOperation op = opOfNode(plan, index);
  DTypeSet explained = 0;
  for (int i = 0; i < node->slotCount; ++i) {
    Slot *slot = slotAt(plan, node->firstSlot + i);
    DType to = options->converted[slot->from];
    if (!to || to == slot->from)
      continue;
    const char *reason = whyKept(plan, options, modelTypes, slot, to);
    slot->to = reason ? slot->from : to;
    if (dtypeIn(slot->from, explained))
      continue;
    explained |= DTYPE_BIT(slot->from);
    if (reason)
      explain(graph, op, "kept %s in %s: %s", opName(op), dtypeName(slot->from), reason);
    else
      explain(graph, op, "converted %s from %s to %s", opName(op), dtypeName(slot->from),
              dtypeName(to));
  }
  const OpInfo *info = kindOf(graph, op).info;
  if (graph->explains && !info->ports && info->role != ROLE_CONSTANT && touches(options, op))
    explain(graph, op, "kept %s as it is: Precast does not know which types it accepts",
            opName(op));
}

void convertPrecision(Graph *graph, const Options *options) {
  bool hasPair = false;
  for (DType dtype = DTYPE_I1; dtype < DTYPE_COUNT; ++dtype)
    hasPair |= options->converted[dtype] != DTYPE_NONE;
  if (!hasPair) {
    errorSet(&graph->compute.error,
             "precast-convert-precision needs types, such as from=i64 to=i32");
    reportError(graph, graph->module);
    return;
  }
  // A call or an scf region takes any type, but the casts round it are in the model's dialect.
  DTypeSet modelTypes = typesOfDialect(usualCastDialect(graph));
  TypePlan plan;
  if (planTypes(&plan, graph)) {
    for (int node = 0; node < (int)graph->ops.count; ++node)
      chooseTypes(&plan, options, modelTypes, node);
    settleAccumulators(&plan, options);
    applyTypes(&plan, options, false);
  }
  planRelease(&plan);
}
