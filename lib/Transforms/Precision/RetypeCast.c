// Chooses the dialect of a new cast, and builds one of the model's own casts again between new
// types. That is mostly one cast from the new operand to the wanted type, or none. But some casts
// do more than change a type, and that part must stay:
//
//   cast(%x : f32) : i1, wanted as i8     =>   cast(cast(%x) : i1) : i8     still "not zero"
//   cast(%x : i32) : i8, wanted as i16    =>   cast(cast(%x) : i8) : i16    still wraps at 8 bits
#include "Transforms/Precision/RetypeCast.h"

#include "IR/Marks.h"
#include "Support/Checked.h"

const Dialect *castDialect(Graph *graph, MlirValue value, MlirOperation user,
                           const Dialect *usual) {
  MlirType type = mlirValueGetType(value);
  if (!mlirTypeIsATensor(type))
    return fallbackDialect();
  const Dialect *candidates[] = {dialectOf(graph, user), dialectOf(graph, definingOp(value)),
                                 usual};
  for (size_t i = 0; i < COUNT_OF(candidates); ++i)
    if (canCast(candidates[i], type))
      return candidates[i];
  return fallbackDialect();
}

const Dialect *usualCastDialect(Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->ops) {
    const Dialect *dialect = dialectOf(graph, *op);
    if (hasCast(dialect) && !dialect->isAuxiliary)
      return dialect;
  }
  return fallbackDialect();
}

static void settleHiddenCast(Slot *input, Slot *output) {
  if (!slotChanges(input) && !slotChanges(output))
    return;
  // No one op goes between f16 and bf16, and f32 holds both.
  if (dtypeIn(input->to, HALF_DTYPES) && dtypeIn(output->to, HALF_DTYPES) &&
      input->to != output->to)
    input->to = DTYPE_F32;
  bool wraps = dtypeIsSigned(input->from) && dtypeIsSigned(output->from) &&
               !dtypeHolds(output->from, input->from);
  if (wraps && dtypeHolds(output->to, output->from))
    output->to = output->from;
}

void settleHiddenCasts(TypePlan *plan) {
  for (int node = 0; node < (int)plan->graph->ops.count; ++node) {
    const Structured *body = &infoOf(plan->graph, opOfNode(plan, node))->body;
    if (!body->isStructured || body->hasFreeBody)
      continue;
    int output = plan->nodes[node].slotCount - 1;
    for (int input = 0; input < output; ++input)
      settleHiddenCast(slotOfNode(plan, node, input), slotOfNode(plan, node, output));
  }
}

// Whether the cast wraps or saturates at its result type, which a wider result would not do.
static bool limitsRange(const Dialect *dialect, DType original, DType result, DType wanted) {
  if (dtypeIsFloat(result) || !dtypeHolds(wanted, result))
    return false;
  if (dtypeIsFloat(original))
    return dialect->castMode == CONVERT_ROUND;
  return !dtypeHolds(result, original);
}

// From f16 to bf16 there may be two casts, and a fold of the first would store the weight in f32.
static void copyCompressedMark(Graph *graph, MlirValue value, MlirValue source, MlirOperation old) {
  while (value.ptr != source.ptr) {
    copyMark(definingOp(value), old, COMPRESSED_ATTR);
    if (roleOf(graph, definingOp(value)) != ROLE_CAST)
      break;
    value = operandOf(definingOp(value), 0);
  }
}

MlirValue rebuildCast(Graph *graph, MlirOperation cast, DType original, DType wanted) {
  Builder b = builderBefore(graph, cast);
  MlirValue source = operandOf(cast, 0);
  DType current = valueDType(source);
  DType result = valueDType(resultOf(cast));
  if (result == DTYPE_I1 && wanted != DTYPE_I1 && current != DTYPE_I1 && b.dialect->emitNotZero)
    return b.dialect->emitNotZero(&b.emitter, source, wanted);
  MlirValue value = source;
  // Between i64 and a float, only the model's own types are known to hold the values.
  bool changesClass = dtypeIsFloat(original) != dtypeIsFloat(result);
  if (changesClass && current == DTYPE_I64 && !isLegalCast(b.dialect, current, wanted))
    value = buildCast(&b, value, original);
  if (result == DTYPE_I1 || limitsRange(b.dialect, original, result, wanted))
    value = buildCast(&b, value, result);
  value = buildCast(&b, value, wanted);
  if (value.ptr != source.ptr)
    copyMark(definingOp(value), cast, RANGE_ATTR);
  copyCompressedMark(graph, value, source, cast);
  return value;
}
