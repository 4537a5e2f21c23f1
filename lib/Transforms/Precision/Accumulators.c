// A 16-bit sum loses its small terms: 4096 ones add up to 2048 in f16. So whatever a policy chose
// for an accumulator, it stays f32 under 16-bit data, unless the user asked for accumulate=narrow.
//
//   %zeros = fill(0)                     stays f32, since it only starts the sum
//   %y = matmul(%x, %w) into %zeros      f16 operands, f32 result
#include "Transforms/Precision/Accumulators.h"

DType accumulatorFor(const Options *options, const Dialect *dialect, DType data, DType wanted) {
  if (!dtypeIn(data, HALF_DTYPES))
    return dtypeHolds(wanted, data) ? wanted : data;
  if (dtypeBits(wanted) >= 32)
    return wanted;
  bool mustBeWide = dialect->needsWideAccumulator && dialect->needsWideAccumulator(data);
  return options->accumulateNarrow && !mustBeWide ? data : DTYPE_F32;
}

// A branch or a loop within the body would round the sum on its way through.
static void widenBody(TypePlan *plan, int node) {
  int end = nodeAfterRegions(plan, node);
  for (int inner = node + 1; inner < end; ++inner) {
    for (int i = 0; i < plan->nodes[inner].slotCount; ++i) {
      Slot *slot = slotOfNode(plan, inner, i);
      if (slotChanges(slot) && dtypeIn(slot->to, HALF_DTYPES))
        slot->to = DTYPE_F32;
    }
  }
}

// The author summed integers in a wider type than theirs. A count of truth values is left out: it
// is no larger than an index, and so follows the indices.
static void keepWideIntegerSum(TypePlan *plan, int node, const Slot *data, Slot *sum) {
  bool widensTerms = !dtypeIsFloat(data->from) && data->from != DTYPE_I1 &&
                     dtypeBits(data->from) < dtypeBits(sum->from);
  if (!widensTerms || dtypeHolds(sum->to, sum->from))
    return;
  sum->to = sum->from;
  int end = nodeAfterRegions(plan, node);
  for (int inner = node + 1; inner < end; ++inner) {
    for (int i = 0; i < plan->nodes[inner].slotCount; ++i) {
      Slot *slot = slotOfNode(plan, inner, i);
      if (slot->from == sum->from)
        slot->to = slot->from;
    }
  }
}

static void settleSum(TypePlan *plan, const Options *options, int node, Slot *sum) {
  const Slot *data = slotAt(plan, plan->nodes[node].data);
  if (!data)
    return;
  if (!dtypeIsFloat(sum->from)) {
    keepWideIntegerSum(plan, node, data, sum);
    return;
  }
  // A body may make its terms from integers or truth values.
  if (!dtypeIn(data->to, REAL_DTYPES))
    data = sum;
  if (!slotChanges(data) && !slotChanges(sum))
    return;
  const Dialect *dialect = dialectOf(plan->graph, opOfNode(plan, node));
  sum->to = accumulatorFor(options, dialect, data->to, sum->to);
  if (!dtypeIn(sum->to, HALF_DTYPES))
    widenBody(plan, node);
}

static bool onlyStartsUnchangedSums(const TypePlan *plan, MlirOperation op) {
  const OpInfo *info = infoOf(plan->graph, op);
  if (!info->body.isStructured || info->role != ROLE_MOVE || resultCount(op) != 1)
    return false;
  FOR_EACH_USE (use, resultOf(op)) {
    const Slot *slot = slotOfUse(plan, use);
    if (!slot || slot->kind != SLOT_ACCUMULATOR || slotChanges(slot))
      return false;
  }
  return isUsed(resultOf(op));
}

static void keepTypes(TypePlan *plan, int node) {
  for (int i = 0; i < plan->nodes[node].slotCount; ++i) {
    Slot *slot = slotOfNode(plan, node, i);
    slot->to = slot->from;
  }
}

// Backward, so that a sum is settled before the op that starts it.
void settleAccumulators(TypePlan *plan, const Options *options) {
  for (int node = (int)plan->graph->ops.count - 1; node >= 0; --node) {
    for (int i = 0; i < plan->nodes[node].slotCount; ++i)
      if (slotOfNode(plan, node, i)->kind == SLOT_ACCUMULATOR)
        settleSum(plan, options, node, slotOfNode(plan, node, i));
    if (onlyStartsUnchangedSums(plan, opOfNode(plan, node)))
      keepTypes(plan, node);
  }
}
