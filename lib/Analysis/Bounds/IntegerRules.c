// Bounds for the ops that compute integers. Each rule first works out the op's exact numbers, as if
// its type had no limits. If the type holds them, they are the bound. If not, the op may wrap, and
// its result may be anything.
//
//   %i = argmax(%x) over 1000 : i64       [0, 999]
//   %a = mul(%i, 100000000) : i64         [0, 99900000000]
//   %b = cast(%a) : i32                   any i32, since it may wrap
//   %c = remainder(%b, 10) : i32          [-9, 9]
//
// What is undefined, such as a division by zero or a shift past the width, may be anything too.
#include "Analysis/Bounds/IntegerRules.h"

#include "Analysis/Bounds/IntegerInterval.h"
#include "Dialects/Ports.h"
#include "Rewrite/Describe.h"
#include "Support/Checked.h"

// A guess, on which no proof rests. Data of so few bits, such as pixels or sound, does reach the
// ends of its type; wider integers hardly ever do.
enum { WIDEST_FILLED_TYPE = 16 };

typedef struct IntegerRule {
  Graph *graph;
  MlirOperation op;
  const OpInfo *info;
  const Bound *operands;
  DType dtype; // of the result
} IntegerRule;

typedef struct Outcome {
  Extent result; // if nothing wraps
  Extent peak;   // as for integerPeak
  int looseness;
} Outcome;

// An index counts as an i64. DTYPE_NONE for all else that is no integer.
static DType integerTypeOf(MlirValue value) {
  if (mlirTypeIsAIndex(elementTypeOf(mlirValueGetType(value))))
    return DTYPE_I64;
  return dtypeIsFloat(valueDType(value)) ? DTYPE_NONE : valueDType(value);
}

static Extent clipToType(Extent a, DType dtype) {
  Extent range = integersOfType(dtype);
  return intervalMin(intervalMax(a, interval(range.low, range.low)),
                     interval(range.high, range.high));
}

static Extent asUnsigned(Extent a, DType dtype) {
  double modulus = ldexp(1, dtypeBits(dtype));
  if (a.low >= 0)
    return a;
  return a.high < 0 ? integersAdd(a, interval(modulus, modulus)) : interval(0, modulus - 1);
}

Extent integersRead(Graph *graph, MlirOperation op, int operand, const Bound *bound) {
  DType dtype = integerTypeOf(operandOf(op, operand));
  if (!dtype)
    return UNBOUNDED;
  // Any extent is true of a tensor without elements.
  if (bound->extent.low > bound->extent.high)
    return interval(0, 0);
  Extent values = clipToType(integersRound(bound->extent), dtype);
  const OpInfo *info = infoOf(graph, op);
  if (info->reading == READ_UNSIGNED || info->op == OPERATOR_SHIFT_RIGHT_LOGICAL)
    return asUnsigned(values, dtype);
  return info->reading == READ_SIGNED && dtype == DTYPE_I1 ? intervalNegate(values) : values;
}

static Extent input(const IntegerRule *rule, int operand) {
  return integersRead(rule->graph, rule->op, operand, &rule->operands[operand]);
}

static int loosestOperand(const IntegerRule *rule) {
  int64_t looseness = 0;
  for (int i = 0; i < operandCount(rule->op); ++i)
    looseness = maxInt(looseness, rule->operands[i].looseness);
  return (int)looseness;
}

static Outcome anything(void) {
  return (Outcome){.result = UNBOUNDED, .peak = UNBOUNDED, .looseness = UNANCHORED};
}

static Outcome computed(const IntegerRule *rule, Extent result) {
  return (Outcome){.result = result, .peak = result, .looseness = loosestOperand(rule)};
}

static Outcome summed(const IntegerRule *rule, Extent result) {
  Outcome outcome = computed(rule, result);
  outcome.looseness = (int)minInt(outcome.looseness + 1, UNANCHORED);
  return outcome;
}

static Outcome picked(const IntegerRule *rule, Extent result) {
  return (Outcome){.result = result, .peak = EMPTY_EXTENT, .looseness = loosestOperand(rule)};
}

static Outcome fixed(Extent result) { return (Outcome){.result = result, .peak = EMPTY_EXTENT}; }

// For an op that can cut a loose operand down, as a clamp does: what is left is then tight.
static Outcome limited(const IntegerRule *rule, Extent result) {
  for (int i = 0; i < operandCount(rule->op); ++i)
    if (!isTight(&rule->operands[i]) &&
        extentMagnitude(result) > extentMagnitude(input(rule, i)) / 4)
      return picked(rule, result);
  return fixed(result);
}

static Extent roundedFloats(const IntegerRule *rule, ConvertMode mode) {
  const Bound *floats = &rule->operands[0];
  if (floats->specials & MAY_BE_NAN)
    return UNBOUNDED;
  Extent values = floats->extent;
  if (floats->specials & MAY_BE_INFINITE || values.low > values.high)
    values = UNBOUNDED;
  if (mode == CONVERT_ROUND)
    return clipToType(integersRound(intervalMap(nearbyint, values)), rule->dtype);
  return integersRound(intervalMap(trunc, values));
}

static Outcome castOutcome(const IntegerRule *rule) {
  DType from = valueDType(operandOf(rule->op, 0));
  if (dtypeIsFloat(from))
    return picked(rule, roundedFloats(rule, dialectOf(rule->graph, rule->op)->castMode));
  bool isFilled = from && dtypeBits(from) <= WIDEST_FILLED_TYPE;
  return isFilled ? fixed(input(rule, 0)) : picked(rule, input(rule, 0));
}

static Outcome bitcastOutcome(const IntegerRule *rule) {
  DType from = integerTypeOf(operandOf(rule->op, 0));
  return from && dtypeBits(from) == dtypeBits(rule->dtype) ? castOutcome(rule) : anything();
}

static Outcome indexOutcome(const IntegerRule *rule, int result) {
  if (result != resultCount(rule->op) - 1)
    return picked(rule, input(rule, 0));
  Query query = queryAbout(rule->graph, rule->op);
  int64_t greatest = rule->info->greatestIndex(&query);
  if (greatest != DYNAMIC) {
    Extent indices = integersRound(interval(0, (double)greatest));
    return (Outcome){.result = indices, .peak = indices};
  }
  Extent sizes = interval(0, dtypeMax(DTYPE_I64));
  return (Outcome){.result = sizes, .peak = sizes, .looseness = UNANCHORED};
}

static Outcome shiftOutcome(const IntegerRule *rule, const Formula *formula) {
  Extent a = input(rule, 0);
  Extent amount = input(rule, 1);
  if (amount.low < 0 || amount.high >= dtypeBits(rule->dtype))
    return anything();
  if (formula->op == OPERATOR_SHIFT_LEFT)
    return computed(rule, integersShiftLeft(a, amount));
  // The top bit of an unsigned type would be taken for a sign.
  if (formula->op == OPERATOR_SHIFT_RIGHT && dtypeIsUnsigned(rule->dtype) &&
      a.high >= ldexp(1, dtypeBits(rule->dtype) - 1))
    return anything();
  return picked(rule, integersShiftRight(a, amount, formula->round));
}

static Outcome productOutcome(const IntegerRule *rule, const Formula *formula) {
  Extent product = integersMultiply(input(rule, 0), input(rule, 1));
  if (formula->shift == 0)
    return computed(rule, product);
  if (formula->shift < 0 || formula->shift >= dtypeBits(DTYPE_I64) ||
      !integersFit(product, DTYPE_I64))
    return anything();
  Extent amount = interval(formula->shift, formula->shift);
  return computed(rule, integersShiftRight(product, amount, /*rounds=*/true));
}

static Outcome negationOutcome(const IntegerRule *rule, const Formula *formula) {
  Extent offset = integersRound(interval((double)formula->offset, (double)formula->offset));
  return computed(rule, integersAdd(intervalNegate(input(rule, 0)), offset));
}

// Only a divisor of -1 makes a quotient larger than its dividend, and that traps at the least
// integer even where just the remainder is wanted.
static Outcome divisionOutcome(const IntegerRule *rule, Operator op) {
  Extent a = input(rule, 0);
  Extent b = input(rule, 1);
  if (b.low <= 0 && b.high >= 0)
    return anything();
  Outcome outcome = op == OPERATOR_REMAINDER ? limited(rule, integersRemainder(a, b))
                                             : picked(rule, integersDivide(op, a, b));
  if (b.high == -1)
    outcome.peak = integersRound(intervalNegate(a));
  return outcome;
}

static Outcome complementOutcome(const IntegerRule *rule) {
  double allOnes = dtypeIsSigned(rule->dtype) ? -1 : dtypeMax(rule->dtype);
  Extent ones = integersRound(interval(allOnes, allOnes));
  return picked(rule, clipToType(integersAdd(ones, intervalNegate(input(rule, 0))), rule->dtype));
}

static Outcome clampOutcome(const IntegerRule *rule) {
  if (!rule->info->names.low || dtypeIsUnsigned(rule->dtype))
    return anything();
  Extent bounds = clampBoundsOf(rule->graph, rule->op);
  Extent raised = intervalMax(input(rule, 0), integersRound(interval(bounds.low, bounds.low)));
  Extent clamped = intervalMin(raised, integersRound(interval(bounds.high, bounds.high)));
  return limited(rule, clipToType(clamped, rule->dtype));
}

static Outcome powerOutcome(const IntegerRule *rule) {
  // A negative exponent gives 1, 0 or -1, but divides by a base of zero.
  Extent exponent = input(rule, 1);
  if (exponent.low < 0)
    return anything();
  return computed(rule, integersPower(input(rule, 0), exponent.high));
}

static Outcome bitwiseOutcome(const IntegerRule *rule, Operator op) {
  Extent bits = clipToType(integersCombineBits(op, input(rule, 0), input(rule, 1)), rule->dtype);
  return limited(rule, bits);
}

static Outcome formulaOutcome(const IntegerRule *rule) {
  Operator op = rule->info->op;
  // A front end's op may be malformed.
  int arity = operandsOfOperator(op);
  Formula formula;
  if (operandCount(rule->op) < arity || !describeFormula(rule->graph, rule->op, &formula))
    return anything();
  for (int i = 0; i < arity; ++i)
    if (!integerTypeOf(operandOf(rule->op, i)))
      return anything();
  Extent a = input(rule, 0);
  Extent b = input(rule, arity - 1);
  switch (op) {
  case OPERATOR_ABS: return computed(rule, integersRound(intervalAbs(a)));
  case OPERATOR_NEGATE: return negationOutcome(rule, &formula);
  case OPERATOR_ADD: return computed(rule, integersAdd(a, b));
  case OPERATOR_SUBTRACT: return computed(rule, integersAdd(a, intervalNegate(b)));
  case OPERATOR_MULTIPLY: return productOutcome(rule, &formula);
  case OPERATOR_POW: return powerOutcome(rule);
  case OPERATOR_DIVIDE:
  case OPERATOR_FLOOR_DIVIDE:
  case OPERATOR_CEIL_DIVIDE:
  case OPERATOR_REMAINDER: return divisionOutcome(rule, op);
  case OPERATOR_RELU: return limited(rule, intervalMax(a, interval(0, 0)));
  case OPERATOR_MAXIMUM: return limited(rule, intervalMax(a, b));
  case OPERATOR_MINIMUM: return limited(rule, intervalMin(a, b));
  case OPERATOR_CLAMP: return clampOutcome(rule);
  case OPERATOR_BETWEEN: return limited(rule, intervalMin(intervalMax(a, input(rule, 1)), b));
  case OPERATOR_BITWISE_NOT: return complementOutcome(rule);
  case OPERATOR_BITWISE_AND:
  case OPERATOR_BITWISE_OR:
  case OPERATOR_BITWISE_XOR: return bitwiseOutcome(rule, op);
  case OPERATOR_SHIFT_LEFT:
  case OPERATOR_SHIFT_RIGHT:
  case OPERATOR_SHIFT_RIGHT_LOGICAL: return shiftOutcome(rule, &formula);
  case OPERATOR_CLZ:
  case OPERATOR_COUNT_BITS: return fixed(interval(0, dtypeBits(rule->dtype)));
  default: return anything();
  }
}

// Holds every partial sum too.
static Extent integersSum(Extent term, double length) {
  return integersMultiply(term, integersRound(interval(0, length)));
}

static Outcome reductionOutcome(const IntegerRule *rule) {
  Extent a = input(rule, 0);
  double length = summedLength(rule->graph, rule->op);
  switch (rule->info->op) {
  case OPERATOR_ADD: return summed(rule, integersSum(a, length));
  case OPERATOR_MULTIPLY: return summed(rule, integersPower(a, length));
  case OPERATOR_MAXIMUM:
  case OPERATOR_MINIMUM: return picked(rule, a);
  default: return anything();
  }
}

// Padding adds zeros. An operand after the first would be a zero point or a scale.
static Outcome averageOutcome(const IntegerRule *rule, double length) {
  if (operandCount(rule->op) != 1)
    return anything();
  Outcome outcome = picked(rule, joinExtents(input(rule, 0), interval(0, 0)));
  outcome.peak = integersSum(input(rule, 0), length);
  return outcome;
}

// No window is larger than the whole operand.
static Outcome poolOutcome(const IntegerRule *rule) {
  int64_t count = valueCount(operandOf(rule->op, 0));
  return averageOutcome(rule, count < 0 ? INFINITY : (double)count);
}

static Outcome contractionOutcome(const IntegerRule *rule) {
  Contraction layer;
  if (!describeContraction(rule->graph, rule->op, &layer))
    return anything();
  // Any other operand is a zero point, which is taken from one of the factors.
  Extent offsets = interval(0, 0);
  for (int i = 0; i < operandCount(rule->op); ++i)
    if (i != layer.input && i != layer.weight && i != layer.bias)
      offsets = joinExtents(offsets, intervalNegate(input(rule, i)));
  Extent term = integersMultiply(integersAdd(input(rule, layer.input), offsets),
                                 integersAdd(input(rule, layer.weight), offsets));
  Extent sum = integersSum(term, summedLength(rule->graph, rule->op));
  if (layer.bias != NO_OPERAND)
    sum = joinExtents(sum, integersAdd(sum, input(rule, layer.bias)));
  return summed(rule, sum);
}

static Outcome biasOutcome(const IntegerRule *rule) {
  if (operandCount(rule->op) != 2)
    return anything();
  return computed(rule, integersAdd(input(rule, 0), input(rule, 1)));
}

static Outcome outcomeOf(const IntegerRule *rule, int result) {
  const OpInfo *info = rule->info;
  if (rule->dtype == DTYPE_I1 || (info->ports && resultLetter(info, result) == PORT_TRUTH))
    return fixed(interval(0, 1));
  if (info->greatestIndex)
    return indexOutcome(rule, result);
  if (operandCount(rule->op) == 0 || info->body.isStructured)
    return anything();
  if (onlyChangesType(info))
    return castOutcome(rule);
  switch (info->role) {
  case ROLE_ELEMENTWISE:
  case ROLE_OTHER: return formulaOutcome(rule);
  case ROLE_BITCAST:
  case ROLE_RELABEL: return operandCount(rule->op) == 1 ? bitcastOutcome(rule) : anything();
  case ROLE_REDUCE: return reductionOutcome(rule);
  case ROLE_MEAN: return averageOutcome(rule, summedLength(rule->graph, rule->op));
  case ROLE_AVERAGE: return poolOutcome(rule);
  case ROLE_BIAS_ADD: return biasOutcome(rule);
  case ROLE_CONVOLUTION:
  case ROLE_MATMUL: return contractionOutcome(rule);
  default: return anything();
  }
}

static IntegerRule integerRuleFor(Graph *graph, MlirOperation op, int result,
                                  const Bound *operands) {
  return (IntegerRule){.graph = graph,
                       .op = op,
                       .info = infoOf(graph, op),
                       .operands = operands,
                       .dtype = integerTypeOf(mlirOperationGetResult(op, result))};
}

Bound integerRule(Graph *graph, MlirOperation op, int result, const Bound *operands) {
  IntegerRule rule = integerRuleFor(graph, op, result, operands);
  if (!rule.dtype)
    return (Bound){.extent = UNBOUNDED, .looseness = UNANCHORED};
  Outcome outcome = outcomeOf(&rule, result);
  if (!integersFit(outcome.result, rule.dtype) || !integersFit(outcome.peak, rule.dtype))
    return (Bound){.extent = integersOfType(rule.dtype), .looseness = UNANCHORED};
  return (Bound){.extent = outcome.result, .looseness = outcome.looseness};
}

Bound integerPeak(Graph *graph, MlirOperation op, int result, const Bound *operands) {
  IntegerRule rule = integerRuleFor(graph, op, result, operands);
  Outcome outcome = rule.dtype ? outcomeOf(&rule, result) : anything();
  return (Bound){.extent = outcome.peak, .looseness = outcome.looseness};
}
