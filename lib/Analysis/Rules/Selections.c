// A selection gives the hull of its two values. One that compares those same values is a maximum or
// a minimum, which is how torch-mlir spells a ReLU and a clamp:
//
//   %above = greater(%x, 6)           %x in [0, 900]
//   %y = select(%above, 6, %x)        [0, 6], and a little more for the comparison's rounding
#include "Analysis/Rules/Rule.h"

enum { CONDITION, IF_TRUE, IF_FALSE };

typedef enum Picks { PICKS_EITHER, PICKS_GREATER, PICKS_LESSER } Picks;

static Picks picksOf(const Rule *rule) {
  MlirOperation comparison = definingOp(operandOf(rule->op, CONDITION));
  if (!comparison.ptr || operandCount(comparison) != 2 || !rule->precision.own.dtype)
    return PICKS_EITHER;
  const OpInfo *info = infoOf(rule->graph, comparison);
  bool asksGreater = info->op == OPERATOR_GREATER || info->op == OPERATOR_GREATER_EQUAL;
  bool asksLess = info->op == OPERATOR_LESS || info->op == OPERATOR_LESS_EQUAL;
  if (info->role != ROLE_ELEMENTWISE || !(asksGreater || asksLess))
    return PICKS_EITHER;
  MlirValue greater = operandOf(comparison, asksGreater ? 0 : 1);
  MlirValue lesser = operandOf(comparison, asksGreater ? 1 : 0);
  MlirValue ifTrue = operandOf(rule->op, IF_TRUE);
  MlirValue ifFalse = operandOf(rule->op, IF_FALSE);
  if (ifTrue.ptr == greater.ptr && ifFalse.ptr == lesser.ptr)
    return PICKS_GREATER;
  return ifTrue.ptr == lesser.ptr && ifFalse.ptr == greater.ptr ? PICKS_LESSER : PICKS_EITHER;
}

// The elements of `own` that can win against `rival`. The comparison may be narrowed where the
// selection is not, and then takes two numbers that round alike for equal.
static Bound winners(const Rule *rule, Picks picks, const Bound *own, const Bound *rival) {
  if (picks == PICKS_EITHER)
    return *own;
  Precision compared = precisionOf(rule->precision.own.dtype, rule->bounds->options.narrowing.type);
  double limit = picks == PICKS_GREATER ? rival->extent.low : rival->extent.high;
  bool maySaturate = compared.narrow.dtype && fabs(limit) >= compared.narrow.max;
  if (rival->specials || extentIsEmpty(rival->extent) || maySaturate)
    return *own;
  double slack = 2 * (compared.unit * fabs(limit) + compared.flush);
  Bound part = withoutAxes(own);
  part.extent =
      intersectIntervals(own->extent, picks == PICKS_GREATER ? interval(limit - slack, INFINITY)
                                                             : interval(-INFINITY, limit + slack));
  part.specials &= ~(picks == PICKS_GREATER ? MAY_BE_MINUS_INFINITY : MAY_BE_PLUS_INFINITY);
  part.isRounded = false;
  // As in a clamp, the limit alone then says how large the result is.
  if (boundMagnitude(&part) < boundMagnitude(own) && boundMagnitude(&part) <= fabs(limit) + slack)
    part.looseness = rival->looseness;
  return part;
}

// Zeros in the place of some probabilities, as for a row that is all masked, only lower their sum.
static void keepSumBesideZeros(const Rule *rule, int kept, int other, Bound *result) {
  const Bound *data = &rule->operands[kept];
  bool isZero = !rule->operands[other].specials && boundMagnitude(&rule->operands[other]) == 0;
  MlirType type = mlirValueGetType(operandOf(rule->op, kept));
  Shape shape;
  if (data->sumLimit > 0 && isZero && mlirTypeEqual(type, mlirValueGetType(resultOf(rule->op))) &&
      shapeOf(type, &shape) && shape.dims[data->sumAxis] != DYNAMIC) {
    result->sumAxis = data->sumAxis;
    result->sumLimit = data->sumLimit;
  }
}

Bound selectRule(const Rule *rule) {
  if (operandCount(rule->op) <= IF_FALSE)
    return unknownResult(rule, resultOf(rule->op));
  Picks picks = picksOf(rule);
  Bound ifTrue = winners(rule, picks, &rule->operands[IF_TRUE], &rule->operands[IF_FALSE]);
  Bound ifFalse = winners(rule, picks, &rule->operands[IF_FALSE], &rule->operands[IF_TRUE]);
  Bound result = joinBounds(&ifTrue, &ifFalse);
  if (result.specials)
    noteHazard(rule->finding, HAZARD_CHOICE);
  keepSumBesideZeros(rule, IF_TRUE, IF_FALSE, &result);
  keepSumBesideZeros(rule, IF_FALSE, IF_TRUE, &result);
  return result;
}
