// A rule sees only one op. What takes several to see, Norms.h finds beforehand:
//
//   %m = reduce_max(%x)
//   %d = sub(%x, %m)          never positive, though its operands' bounds allow it
//   %e = exp(%d)
//   %s = reduce_sum(%e)       at least one
//   %p = div(%e, %s)          sums to one
//
// These facts need each of those ops to keep its type, so they are pinned. In f32 or more, a pinned
// op then has no hazard but the overflow of that type itself, which the proof leaves out.
#include "Analysis/Bounds/Interpreter.h"
#include "Rewrite/Remarks.h"

static bool matchPattern(Graph *graph, MlirOperation op, Pattern *pattern, OpList *ops) {
  const OpInfo *info = infoOf(graph, op);
  if (resultCount(op) == 0 || !dtypeIsFloat(valueDType(resultOf(op))))
    return false;
  if (info->role == ROLE_REDUCE || (info->body.isStructured && !info->body.isParallel)) {
    pattern->kind = SUMS_EXPONENTIALS;
    return sumsShiftedExponentials(graph, op, ops);
  }
  if (info->op == OPERATOR_SUBTRACT) {
    pattern->kind = SHIFTS_BY_MAXIMUM;
    return subtractsOwnMaximum(graph, op, ops);
  }
  pattern->kind = NORMALIZES;
  return (info->op == OPERATOR_MULTIPLY || info->op == OPERATOR_DIVIDE) &&
         findDriftingNormalization(graph, op, &pattern->normalization, ops);
}

void findPatterns(Interpreter *interpreter) {
  Graph *graph = interpreter->graph;
  OpList members = {0};
  FOR_EACH (MlirOperation, op, &graph->ops) {
    Pattern pattern = {0};
    members.count = 0;
    if (!isLive(graph, *op) || !matchPattern(graph, *op, &pattern, &members))
      continue;
    int64_t index = (int64_t)interpreter->patterns.count;
    if (checkMemory(graph, VECTOR_PUSH(&interpreter->patterns, pattern)))
      checkMemory(graph, mapSet(&interpreter->patternOfOp, op->ptr, index));
    FOR_EACH (MlirOperation, member, &members)
      addFinding(interpreter, *member, (Finding){.isPinned = true});
  }
  VECTOR_FREE(&members);
}

bool isPinned(const Interpreter *interpreter, MlirOperation op) {
  return findingAt(interpreter->bounds, op).isPinned;
}

static void applyNormalization(Interpreter *interpreter, const Rule *rule, Normalization found,
                               Bound *result) {
  if (found.uncentred.ptr) {
    Bound uncentred = readValue(interpreter, found.uncentred);
    found.limit = limitGiven(&found, boundMagnitude(&uncentred));
  }
  if (!isfinite(found.limit))
    return;
  Bound factors[MOST_NORM_FACTORS] = {0};
  for (int i = 0; i < MOST_NORM_FACTORS; ++i)
    if (found.factors[i].ptr)
      factors[i] = readValue(interpreter, found.factors[i]);
  rule->finding->hazard = HAZARD_NONE;
  *result = normalizedRule(rule, &found, result, factors);
  // What is left comes from the factors, which the pattern does not cover.
  addFinding(interpreter, rule->op, (Finding){.hazard = rule->finding->hazard});
}

// Where the data may be infinite or NaN, all that these patterns give may be NaN, and stays so.
void applyPattern(Interpreter *interpreter, const Rule *rule, Bound *result) {
  int64_t index = mapGet(&interpreter->patternOfOp, rule->op.ptr, -1);
  if (index < 0)
    return;
  const Pattern *pattern = &interpreter->patterns.items[index];
  if (pattern->kind == NORMALIZES) {
    // Its axes are the loops of one body.
    if (interpreter->body.depth <= 1)
      applyNormalization(interpreter, rule, pattern->normalization, result);
    return;
  }
  *result = withoutAxes(result);
  if (pattern->kind == SHIFTS_BY_MAXIMUM) {
    result->extent.high = fmin(result->extent.high, 0);
    result->specials &= ~(unsigned)MAY_BE_PLUS_INFINITY;
  } else {
    // exp(0) may be as inexact as any other.
    result->extent.low = fmax(result->extent.low, 1 - fmax(0x1p-11, 8 * rule->precision.unit));
  }
}

void finishOp(Interpreter *interpreter, MlirOperation op, Finding finding) {
  bool isWide = resultCount(op) > 0 && dtypeIn(valueDType(resultOf(op)), ONLY(F32) | ONLY(F64));
  if (isWide && isPinned(interpreter, op))
    finding.hazard = HAZARD_NONE;
  addFinding(interpreter, op, finding);
}
