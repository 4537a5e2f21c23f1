// The policy that removes a type: every slot that has it gets the new one, unless there is a reason
// to keep it. The engine (Retype.c) then puts casts round whatever was kept. With i64 to i32:
//
//   %a = add(%x, const 1) : i64          %h = cast(%x) : i32         the signature is public
//   %b = shift_left(%a, %y) : i64   =>   %a = add(%h, const 1) : i32
//                                        %w = cast(%a) : i64
//                                        %b = shift_left(%w, %y)     depends on its width
//
// Whether the values fit is a question of its own (Misfits.c). Under overflow=keep it is one more
// reason to keep a type, and otherwise the cause of a warning.
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Passes.h"
#include "Transforms/Precision/Accumulators.h"
#include "Transforms/Precision/Misfits.h"
#include "Transforms/Precision/Retype.h"
#include "Transforms/Precision/RetypeCast.h"
#include "Transforms/Precision/StoredValues.h"
#include "Transforms/Precision/WidePlan.h"

#include <math.h>

// A 16-bit float that sums more values than this, one at a time, starts to drop some.
enum { LONGEST_NARROW_SUM = 32 };

typedef struct Policy {
  TypePlan plan;
  Graph *graph;
  const Options *options;
  // A call or a region takes any type, but the casts round it are in the model's dialect.
  DTypeSet modelTypes;
  Misfit *misfits; // one for each slot
} Policy;

static DType targetOf(const Policy *policy, DType from) {
  return policy->options->pairs.targetOf[from];
}

// A dialect that limits its casts has just the types of its constants.
static DTypeSet typesOfDialect(const Dialect *dialect) {
  return dialect->castIsLegal ? findRole(dialect, ROLE_CONSTANT, OPERATOR_NONE)->types : ANY_DTYPE;
}

// An op with a body that works on memory, or that its dialect pins. The body must stay as it is
// too.
static bool worksOnFixedTypes(const Policy *policy, MlirOperation op) {
  const Structured *body = &infoOf(policy->graph, op)->body;
  if (!body->isStructured)
    return false;
  const TypePlan *plan = &policy->plan;
  const Slot *data = slotAt(plan, plan->nodes[nodeOf(plan, op)].data);
  return resultCount(op) == 0 || (data && data->limit && !body->hasFreeBody);
}

// This op or the one that holds it; null if neither does.
static MlirOperation findOpOnFixedTypes(const Policy *policy, MlirOperation op) {
  if (worksOnFixedTypes(policy, op))
    return op;
  MlirOperation parent = mlirOperationGetParentOperation(op);
  return worksOnFixedTypes(policy, parent) ? parent : NO_OP;
}

// The middle of the model's own pair of casts, such as f32 -> f16 -> f32, which rounds on purpose.
static bool isLossyMiddle(Graph *graph, MlirOperation second, DType middle, DType to) {
  MlirOperation first = definingOp(operandOf(second, 0));
  if (roleOf(graph, first) != ROLE_CAST || middle == DTYPE_I1)
    return false;
  DType source = valueDType(operandOf(first, 0));
  bool wouldRoundMore = dtypeBits(to) < dtypeBits(middle);
  return source && !dtypeHolds(middle, source) && !wouldRoundMore;
}

// Zero unless the op adds in the type of its data.
static double termsInOwnType(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  if (info->role == ROLE_REDUCE && info->op == OPERATOR_ADD && !info->names.accumulator)
    return summedLength(graph, op);
  if (!info->sumsAxisInOwnType)
    return 0;
  Shape shape;
  int axis;
  if (!valueShape(operandOf(op, 0), &shape) || !describeAxis(graph, op, shape.rank, &axis))
    return INFINITY;
  return shape.dims[axis] == DYNAMIC ? INFINITY : (double)shape.dims[axis];
}

static bool wouldDropTerms(const Policy *policy, MlirOperation op, DType from, DType to) {
  return dtypeIn(to, HALF_DTYPES) && dtypeBits(from) > 16 && !policy->options->accumulateNarrow &&
         termsInOwnType(policy->graph, op) > LONGEST_NARROW_SUM;
}

// The same bits give the same numbers in any signed type, but not in an unsigned one or in i1.
static bool dependsOnWidth(const OpInfo *info, const Slot *slot, DType to) {
  if (!info->types)
    return true;
  if (slot->kind != SLOT_DATA || dtypeIsFloat(slot->from))
    return false;
  switch (info->op) {
  case OPERATOR_BITWISE_NOT:
  case OPERATOR_NEGATE: return !dtypeIsSigned(slot->from) || !dtypeIsSigned(to);
  case OPERATOR_BITWISE_AND:
  case OPERATOR_BITWISE_OR:
  case OPERATOR_BITWISE_XOR:
  case OPERATOR_EQUAL: return false;
  // An op that was not made for truth values reads true as -1, and adds modulo two.
  default:
    return slot->from == DTYPE_I1 && !dtypeIn(DTYPE_I1, info->types) && !roleMovesData(info->role);
  }
}

// Fails with the reason to keep the slot's type, if there is one.
static bool checkMayConvert(const Policy *policy, const Slot *slot, DType to) {
  Graph *graph = policy->graph;
  MlirOperation op = opOfNode(&policy->plan, slot->node);
  if (whyKept(graph, op))
    return GRAPH_FAIL(graph, "%s", whyKept(graph, op));
  if (slot->limit)
    return GRAPH_FAIL(graph, "%s", slot->limit);
  MlirOperation fixed = findOpOnFixedTypes(policy, op);
  if (fixed.ptr)
    return GRAPH_FAIL(graph, "it is, or is in, a %s op whose operands keep their types",
                      dialectOf(graph, fixed)->name);
  if (slot->kind == SLOT_PUBLIC && !policy->options->convertIo)
    return GRAPH_FAIL(graph, "it is public, and convert-io is off");
  if (!isBoundary(slot) && dependsOnWidth(infoOf(graph, op), slot, to))
    return GRAPH_FAIL(graph, "its result depends on its width");
  if (!dtypeIn(to, slot->legal))
    return GRAPH_FAIL(graph, "its dialect has no such op in the new type");
  if (slot->kind == SLOT_BOUNDARY && !dtypeIn(to, policy->modelTypes))
    return GRAPH_FAIL(graph, "the model's dialect lacks the new type");
  if (slot->kind == SLOT_CAST_INPUT && !dtypeIn(to, typesOfDialect(dialectOf(graph, op))))
    return GRAPH_FAIL(graph, "its dialect lacks the new type");
  if (slot->kind == SLOT_CAST_INPUT && isLossyMiddle(graph, op, slot->from, to))
    return GRAPH_FAIL(graph, "the model rounds to this type on purpose");
  if (wouldDropTerms(policy, op, slot->from, to))
    return GRAPH_FAIL(graph, "it has no accumulator type, and accumulate is f32");
  return true;
}

// Puts the reason in the graph's error.
static void findWhyKept(const Policy *policy, const Slot *slot, const Misfit *misfit) {
  if (misfit->op.ptr)
    describeMisfit(misfit, opOfNode(&policy->plan, slot->node), graphError(policy->graph));
  else if (checkMayConvert(policy, slot, targetOf(policy, slot->from)))
    errorSet(graphError(policy->graph), "a sum or a cast within an op needs this type");
}

static void explainChoice(const Policy *policy, const Slot *slot, const Misfit *misfit) {
  Graph *graph = policy->graph;
  MlirOperation op = opOfNode(&policy->plan, slot->node);
  if (slotChanges(slot)) {
    explainRetyped(graph, op, slot->to, "converted %s from %s to %s", opName(op),
                   dtypeName(slot->from), dtypeName(slot->to));
    return;
  }
  findWhyKept(policy, slot, misfit);
  explainLeft(graph, op, slot->from, "kept %s in %s: %s", opName(op), dtypeName(slot->from),
              graphError(graph)->message);
}

// An op without ports has no slots, and so would get no remark.
static void explainIfUnknown(const Policy *policy, MlirOperation op) {
  const OpInfo *info = infoOf(policy->graph, op);
  if (info->ports || info->role == ROLE_CONSTANT)
    return;
  for (int i = 0; i < touchedValueCount(op); ++i) {
    if (targetOf(policy, valueDType(touchedValue(op, i)))) {
      explainLeft(policy->graph, op, DTYPE_NONE, "kept %s as it is: %s", opName(op),
                  whyUnknown(policy->graph, op));
      return;
    }
  }
}

static bool isToChange(const Policy *policy, DType dtype) {
  return targetOf(policy, dtype) && targetOf(policy, dtype) != dtype;
}

// An op gets one remark for each of its types, and one more if only some values of it do not fit.
static void explainChoices(const Policy *policy, int index) {
  const Node *node = &policy->plan.nodes[index];
  DTypeSet explained = 0;
  DTypeSet explainedMisfits = 0;
  for (int i = node->firstSlot; i < node->firstSlot + node->slotCount; ++i) {
    const Slot *slot = slotAt(&policy->plan, i);
    const Misfit *misfit = &policy->misfits[i];
    if (isToChange(policy, slot->from) &&
        !dtypeIn(slot->from, misfit->op.ptr ? explainedMisfits : explained))
      explainChoice(policy, slot, misfit);
    explained |= DTYPE_BIT(slot->from);
    if (misfit->op.ptr)
      explainedMisfits |= DTYPE_BIT(slot->from);
  }
  explainIfUnknown(policy, opOfNode(&policy->plan, index));
}

static void chooseTypes(Policy *policy) {
  TypePlan *plan = &policy->plan;
  FOR_EACH (Slot, slot, &plan->slots)
    if (isToChange(policy, slot->from) &&
        checkMayConvert(policy, slot, targetOf(policy, slot->from)))
      slot->to = targetOf(policy, slot->from);
  settleAccumulators(plan, policy->options);
  if (policy->options->overflow == OVERFLOW_KEEP) {
    keepMisfits(plan, policy->options, policy->misfits);
    settleAccumulators(plan, policy->options);
  }
  settleHiddenCasts(plan);
}

static void findExcuse(const void *opaque, const Slot *slot, Excuse *excuse) {
  const Policy *policy = opaque;
  const Misfit *misfit = &policy->misfits[slot - policy->plan.slots.items];
  findWhyKept(policy, slot, misfit);
  excuse->reason = *graphError(policy->graph);
  excuse->wayOn = misfit->op.ptr ? "promise a precast.range on each argument, or drop overflow=keep"
                                 : "explain=summary lists all reasons";
}

// The floats that the user wants narrower.
static DTypeSet wideFloatsOf(const Policy *policy) {
  DTypeSet wide = 0;
  for (DType from = FIRST_DTYPE; from < DTYPE_COUNT; ++from)
    if (dtypeIsFloat(from) && targetOf(policy, from) &&
        dtypeBits(targetOf(policy, from)) < dtypeBits(from))
      wide |= DTYPE_BIT(from);
  return wide;
}

static void runPolicy(Policy *policy) {
  Graph *graph = policy->graph;
  if (!planTypes(&policy->plan, graph))
    return;
  policy->misfits = calloc(policy->plan.slots.count + 1, sizeof(Misfit));
  if (!checkMemory(graph, policy->misfits != NULL))
    return;
  chooseTypes(policy);
  if (policy->options->overflow != OVERFLOW_KEEP) {
    checkStoredValues(&policy->plan, policy->options);
    warnOfWraps(&policy->plan);
  }
  if (graph->failed)
    return;
  warnOfWidePlan(&policy->plan, wideFloatsOf(policy), findExcuse, policy);
  for (int node = 0; isExplaining(graph) && node < (int)graph->ops.count; ++node)
    explainChoices(policy, node);
  applyTypes(&policy->plan, policy->options, WARN_OF_FLUSHES);
}

void convertPrecision(Graph *graph, const Options *options) {
  if (options->pairs.from.count == 0) {
    failPass(graph, graph->module,
             "precast-convert-precision needs types, such as from=i64 to=i32");
    return;
  }
  Policy policy = {
      .graph = graph, .options = options, .modelTypes = typesOfDialect(usualCastDialect(graph))};
  runPolicy(&policy);
  free(policy.misfits);
  planRelease(&policy.plan);
}
