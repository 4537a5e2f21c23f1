// Elementwise arithmetic and casts. Corners.c gives the extents, of the whole and of each channel.
// This adds a function's own inaccuracy, and carries a norm's ball through scales and shifts:
//
//                                 extent       centre   reach
//   %u = normalised, of 16        [-4, 4]      0        4
//   %g = mul(%u, const 0.5)       [-2, 2]      0        2
//   %b = add(%g, const 3)         [1, 5]       3        2
//   %t = tanh(%b)                 [0.76, 1]    no ball
#include "Analysis/Bounds/IntegerRules.h"
#include "Analysis/Rules/Corners.h"
#include "Analysis/Rules/Rule.h"
#include "Rewrite/Describe.h"
#include "Support/Checked.h"

// Whether the result is the exact one, rounded once.
static bool isRoundedExactly(Operator op) {
  switch (operatorFamily(op)) {
  case OPERATOR_ABS:
  case OPERATOR_NEGATE:
  case OPERATOR_CEIL:
  case OPERATOR_RELU:
  case OPERATOR_ADD:
  case OPERATOR_SUBTRACT:
  case OPERATOR_MULTIPLY:
  case OPERATOR_SQUARE:
  case OPERATOR_MULTIPLY_ADD:
  case OPERATOR_BETWEEN:
  case OPERATOR_MAXIMUM:
  case OPERATOR_MINIMUM:
  case OPERATOR_CLAMP: return true;
  default: return false;
  }
}

static bool staysWithinOne(Operator op) {
  return op == OPERATOR_SIN || op == OPERATOR_COS || op == OPERATOR_TANH || op == OPERATOR_ERF ||
         op == OPERATOR_SIGMOID;
}

// Any other function may be off by four units in the last place, or by 2^-12 of its value.
static Extent withInaccuracy(const Rule *rule, Operator op, Extent exact) {
  if (isRoundedExactly(op) || extentIsEmpty(exact))
    return exact;
  double slack = fmax(0x1p-12, 4 * rule->precision.unit);
  Extent wider = interval(exact.low * (exact.low < 0 ? 1 + slack : 1 - slack),
                          exact.high * (exact.high < 0 ? 1 - slack : 1 + slack));
  return staysWithinOne(op) ? intersectIntervals(wider, intervalAround(1)) : wider;
}

// Whether the op cuts the operand off short of its far end, and no end of it is the result's. So a
// clamp does to its data, and a maximum to the value that it starts from.
static bool cutsOff(Operator op, const Bound *operand, const Bound *result) {
  double magnitude = boundMagnitude(result);
  return operatorLimits(op) && magnitude < boundMagnitude(operand) &&
         magnitude != fabs(operand->extent.low) && magnitude != fabs(operand->extent.high);
}

// A function that sets a limit of its own, and is driven to it, gives a tight bound.
static int loosenessOf(const Application *application, const Bound *result) {
  Operator op = application->formula.op;
  int64_t loosest = 0;
  for (int i = 0; i < operatorArity(op); ++i)
    if (!cutsOff(op, &application->operands[i], result))
      loosest = maxInt(loosest, application->operands[i].looseness);
  return staysWithinOne(op) ? 0 : (int)loosest;
}

// The operands may have channels along different axes. Those of the tightest are kept.
static const Bound *keepOneAxis(Application *application) {
  int arity = operatorArity(application->formula.op);
  const Bound *chosen = NULL;
  for (int i = 0; i < arity; ++i) {
    const Bound *operand = &application->operands[i];
    if (operand->channels && (!chosen || operand->looseness < chosen->looseness))
      chosen = operand;
  }
  for (int i = 0; chosen && i < arity; ++i) {
    Bound *operand = &application->operands[i];
    if (operand->axis != chosen->axis || operand->channelCount != chosen->channelCount)
      *operand = withoutAxes(operand);
  }
  return chosen;
}

static Channel negatedBall(Channel channel) {
  channel.centre = -channel.centre;
  return channel;
}

// Only `ball` may have a reach. The other counts as a centre and an error.
static void combineBalls(Operator op, Channel ball, Channel other, Channel *result) {
  double otherError = other.error + other.reach;
  if (op == OPERATOR_MULTIPLY) {
    double factor = fabs(other.centre) + otherError;
    result->centre = ball.centre * other.centre;
    result->reach = ball.reach * factor;
    result->error = fabs(ball.centre) * otherError + ball.error * factor;
  } else {
    result->centre = ball.centre + other.centre;
    result->reach = ball.reach;
    result->error = ball.error + otherError;
  }
}

static bool carryBall(const Application *application, Channel *results, int64_t count) {
  Operator op = application->formula.op;
  const Bound *a = &application->operands[0];
  const Bound *b = &application->operands[1];
  bool isAffine = op == OPERATOR_ADD || op == OPERATOR_SUBTRACT || op == OPERATOR_MULTIPLY;
  if (!isAffine || application->isSquare || !(a->hasReach || b->hasReach))
    return false;
  for (int64_t i = 0; i < count; ++i) {
    Channel first = channelOf(a, i);
    Channel second = op == OPERATOR_SUBTRACT ? negatedBall(channelOf(b, i)) : channelOf(b, i);
    if (a->hasReach)
      combineBalls(op, first, second, &results[i]);
    else
      combineBalls(op, second, first, &results[i]);
  }
  return true;
}

// Channels speak of finite elements, and an infinite operand may give a finite result.
static bool channelsHold(const Application *application) {
  Operator op = application->formula.op;
  for (int i = 0; i < operatorArity(op); ++i) {
    const Bound *operand = &application->operands[i];
    bool mayDropNan = application->formula.ignoreNan || op == OPERATOR_POW;
    if (mayBeInfinite(operand) || extentIsEmpty(operand->extent) ||
        (operand->specials && mayDropNan))
      return false;
  }
  return !operatorTakesAngle(op);
}

static Channel *addChannels(const Rule *rule, Application *application, Bound *result) {
  const Bound *leader = keepOneAxis(application);
  if (!leader || result->looseness == UNANCHORED || !channelsHold(application))
    return NULL;
  int64_t count = leader->channelCount;
  Channel *channels = newChannels(rule->bounds, count);
  if (!channels)
    return NULL;
  evaluateChannels(application, channels, count);
  if (!isRoundedExactly(application->formula.op))
    for (int64_t i = 0; i < count; ++i)
      channels[i].extent = withInaccuracy(rule, application->formula.op, channels[i].extent);
  result->hasReach = carryBall(application, channels, count);
  setChannels(result, channels, count, leader->axis);
  return channels;
}

static Bound apply(const Rule *rule, Application *application) {
  Bound result;
  Hazard hazard;
  if (!evaluateAtCorners(application, &rule->precision.own, &result, &hazard))
    return unknownResult(rule, resultOf(rule->op));
  noteHazard(rule->finding, hazard);
  result.extent = withInaccuracy(rule, application->formula.op, result.extent);
  result.looseness = hazard == HAZARD_DOMAIN ? UNANCHORED : loosenessOf(application, &result);
  Channel *channels = hazard == HAZARD_NONE ? addChannels(rule, application, &result) : NULL;
  roundResult(rule, &result, channels);
  return result;
}

Bound applyOperator(const Rule *rule, Operator op, const Bound *a, const Bound *b) {
  Application application = {.formula.op = op, .operands = {*a, b ? *b : *a}};
  return apply(rule, &application);
}

Bound alignedToResult(const Rule *rule, const Bound *bound, MlirValue value) {
  if (!mlirTypeIsAShaped(mlirValueGetType(resultOf(rule->op))))
    return *bound;
  int rank = valueRank(value);
  int resultRank = valueRank(resultOf(rule->op));
  if (rank < 0 || resultRank < rank)
    return withoutAxes(bound);
  Bound aligned = *bound;
  aligned.axis += resultRank - rank;
  return aligned;
}

// A dialect without a quotient of floats multiplies by the inverse. That gives the same but for
// rounding, unless the inverse overflows or is flushed to zero.
static Bound quotientOf(const Rule *rule, Application *application) {
  Bound dividend = withoutAxes(&application->operands[0]);
  Bound divisor = boundWithin(application->operands[1].extent, application->operands[1].looseness);
  Bound inverse = applyOperator(rule, OPERATOR_RECIPROCAL, &divisor, NULL);
  Bound quotient = apply(rule, application);
  if (!inverse.specials && (inverse.extent.low > 0 || inverse.extent.high < 0))
    return quotient;
  Bound product = applyOperator(rule, OPERATOR_MULTIPLY, &dividend, &inverse);
  return joinBounds(&quotient, &product);
}

Bound formulaRule(const Rule *rule) {
  MlirOperation op = rule->op;
  Application application = {0};
  // A front end's op may be malformed.
  int count = operandsOfOperator(rule->info->op);
  if (operandCount(op) < count || !describeFormula(rule->graph, op, &application.formula))
    return unknownResult(rule, resultOf(op));
  for (int i = 0; i < count; ++i)
    application.operands[i] = alignedToResult(rule, &rule->operands[i], operandOf(op, i));
  if (rule->info->op == OPERATOR_CLAMP) {
    Extent limits = clampBoundsOf(rule->graph, op);
    application.operands[1] = statedBound(interval(limits.low, limits.low), DTYPE_F64);
    application.operands[2] = statedBound(interval(limits.high, limits.high), DTYPE_F64);
  }
  if (rule->info->op == OPERATOR_DIVIDE)
    return quotientOf(rule, &application);
  application.isSquare =
      rule->info->op == OPERATOR_MULTIPLY && operandOf(op, 0).ptr == operandOf(op, 1).ptr;
  return apply(rule, &application);
}

Bound castRule(const Rule *rule) {
  MlirValue source = operandOf(rule->op, 0);
  Bound result = rule->operands[0];
  DType from = valueDType(source);
  DType to = rule->precision.own.dtype;
  const char *rounding = rule->info->names.rounding;
  if (!from || (rounding && hasAttr(rule->op, rounding)))
    return unknownResult(rule, resultOf(rule->op));
  if (!dtypeIsFloat(from))
    result = boundWithin(integersRead(rule->graph, rule->op, 0, &result), result.looseness);
  else if (dtypeHolds(to, from))
    return result;
  // The rounding is that of any value that may be narrowed, and then it may overflow.
  result.isRounded = false;
  result = mayBeRounded(rule->bounds, &result, source, to);
  Bound whole = withoutAxes(&result);
  roundResult(rule, &whole, NULL);
  if (whole.specials && dtypeIn(to, FP8_DTYPES))
    whole.specials |= MAY_BE_NAN;
  if (boundMagnitude(&result) > rule->precision.own.max || !dtypeIsFloat(from))
    return whole;
  result.specials = whole.specials;
  result.isRounded = false;
  return mayBeRounded(rule->bounds, &result, resultOf(rule->op), rule->narrow);
}
