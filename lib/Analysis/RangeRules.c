// One rule for each role and operator; an op without one is unbounded. Most are plain interval
// arithmetic. Three know more than that:
//
//   mul(%x, %x)               is never negative
//   sub(%x, reduce_max(%x))   is never positive, so a softmax's exponential is at most 1
//   matmul(%x, const %w)      is at most |x| times the greatest sum of |w| behind one output
#include "Analysis/RangeRules.h"

#include "Numeric/Weights.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"

// One op, with one of the two kinds of interval.
typedef struct Rule {
  Ranges *ranges;
  Graph *graph;
  MlirOperation op;
  bool observed;
  double gain; // of a layer: the most that it can multiply a magnitude by
} Rule;

static Extent operandInterval(const Rule *rule, int index) {
  if (index >= operandCount(rule->op))
    return UNBOUNDED;
  Range range = rangeOf(rule->ranges, operandOf(rule->op, index));
  return rule->observed ? range.observed : range.proved;
}

static Extent clampRule(const Rule *rule) {
  Extent bounds = clampBoundsOf(rule->graph, rule->op);
  Extent raised = intervalMax(operandInterval(rule, 0), interval(bounds.low, bounds.low));
  return intervalMin(raised, interval(bounds.high, bounds.high));
}

static Extent unaryRule(Operator op, Extent a) {
  switch (op) {
  case OPERATOR_ABS: return intervalAbs(a);
  case OPERATOR_NEGATE: return intervalNegate(a);
  case OPERATOR_CEIL: return intervalMap(ceil, a);
  case OPERATOR_FLOOR: return intervalMap(floor, a);
  case OPERATOR_EXP: return intervalMap(exp, a);
  case OPERATOR_LOG: return intervalMap(log, interval(fmax(a.low, 0), a.high));
  case OPERATOR_SQRT: return intervalSqrt(a);
  case OPERATOR_RSQRT: return intervalReciprocal(intervalSqrt(a));
  case OPERATOR_RECIPROCAL: return intervalReciprocal(a);
  case OPERATOR_TANH: return intervalMap(tanh, a);
  case OPERATOR_ERF: return intervalMap(erf, a);
  case OPERATOR_SIGMOID: return interval(0, 1);
  case OPERATOR_SIN:
  case OPERATOR_COS: return intervalAround(1);
  case OPERATOR_RELU: return intervalMax(a, interval(0, 0));
  default: return UNBOUNDED;
  }
}

static bool subtractsOwnMaximum(Graph *graph, MlirOperation difference) {
  MlirValue data = operandOf(difference, 0);
  MlirOperation maximum = definingOp(operandOf(difference, 1));
  const OpInfo *info = infoOf(graph, maximum);
  return info->role == ROLE_REDUCE && info->op == OPERATOR_MAXIMUM &&
         operandOf(maximum, 0).ptr == data.ptr && valueRank(resultOf(maximum)) == valueRank(data);
}

static Extent binaryRule(const Rule *rule, Operator op) {
  Extent a = operandInterval(rule, 0);
  Extent b = operandInterval(rule, 1);
  switch (op) {
  case OPERATOR_ADD: return intervalAdd(a, b);
  case OPERATOR_SUBTRACT: {
    Extent difference = intervalAdd(a, intervalNegate(b));
    return subtractsOwnMaximum(rule->graph, rule->op) ? interval(difference.low, 0) : difference;
  }
  case OPERATOR_MULTIPLY: {
    bool isSquare = operandOf(rule->op, 0).ptr == operandOf(rule->op, 1).ptr;
    return isSquare ? intervalPow(a, interval(2, 2)) : intervalMultiply(a, b);
  }
  case OPERATOR_DIVIDE: return intervalMultiply(a, intervalReciprocal(b));
  case OPERATOR_POW: return intervalPow(a, b);
  case OPERATOR_MAXIMUM: return intervalMax(a, b);
  case OPERATOR_MINIMUM: return intervalMin(a, b);
  default: return UNBOUNDED;
  }
}

static Extent elementwiseRule(const Rule *rule, Operator op) {
  if (op == OPERATOR_CLAMP)
    return clampRule(rule);
  if (operandCount(rule->op) < operatorArity(op))
    return UNBOUNDED;
  if (op == OPERATOR_SELECT)
    return joinExtents(operandInterval(rule, 1), operandInterval(rule, 2));
  return operatorArity(op) == 1 ? unaryRule(op, operandInterval(rule, 0)) : binaryRule(rule, op);
}

// The greatest sum of magnitudes of the weights behind one output channel.
static double gainOfWeight(Graph *graph, MlirOperation op, const Contraction *contraction,
                           const Tensor *weight) {
  Channels channels;
  if (!countChannels(graph, op, contraction, &weight->shape, &channels))
    return INFINITY;
  int outputAxis = channels.axes.weightOutput;
  Shape perOutput = shapeAlong(weight->shape.rank, outputAxis, weight->shape.dims[outputAxis]);
  if (contraction->groups == GROUP_PER_INPUT)
    perOutput.dims[channels.axes.weightInput] = channels.inputs;
  Tensor sums;
  if (!tensorReduceWeights(&graph->compute, REDUCE_SUM_OF_MAGNITUDES, weight, NULL, &perOutput,
                           &sums))
    return INFINITY;
  double gain = tensorExtent(graph->compute.pool, &sums).high;
  tensorRelease(&sums);
  return gain;
}

// Infinite where it is not worth a pass over the weights, or they are not there to read.
static double gainOf(Ranges *ranges, MlirOperation op) {
  Graph *graph = ranges->graph;
  Contraction contraction;
  if (!describeContraction(graph, op, &contraction))
    return INFINITY;
  Range data = rangeOf(ranges, operandOf(op, contraction.input));
  bool isWanted = ranges->effort == SUM_ALL_WEIGHTS || data.layersFromStated == 0;
  MlirValue value = operandOf(op, contraction.weight);
  if (!isWanted || !isfinite(extentMagnitude(data.observed)) || !valueDType(value))
    return INFINITY;
  Tensor weight;
  if (!readConstant(graph, value, &weight, NULL))
    return INFINITY;
  // For a splat, the bound from its one value is as good.
  double gain = weight.splat ? INFINITY : gainOfWeight(graph, op, &contraction, &weight);
  tensorRelease(&weight);
  return gain;
}

static Extent contractionRule(const Rule *rule) {
  Contraction contraction;
  if (!describeContraction(rule->graph, rule->op, &contraction))
    return UNBOUNDED;
  double largestWeight = extentMagnitude(operandInterval(rule, contraction.weight));
  double largestInput = extentMagnitude(operandInterval(rule, contraction.input));
  double worstGain = multiplyBounds(summedLength(rule->graph, rule->op), largestWeight);
  Extent sum = intervalAround(multiplyBounds(fmin(rule->gain, worstGain), largestInput));
  if (contraction.bias == NO_OPERAND)
    return sum;
  return intervalAdd(sum, operandInterval(rule, contraction.bias));
}

static Extent reductionRule(const Rule *rule, Operator op) {
  Extent element = operandInterval(rule, 0);
  if (op == OPERATOR_MULTIPLY)
    return UNBOUNDED;
  if (op != OPERATOR_ADD)
    return element;
  Extent terms = interval(0, summedLength(rule->graph, rule->op));
  return joinExtents(element, intervalMultiply(element, terms));
}

// The hull of the operands that the result's elements can come from.
static Extent movementRule(const Rule *rule, Role role) {
  MlirOperation op = rule->op;
  // A body may compute elements of its own.
  if (mlirOperationGetNumRegions(op))
    return UNBOUNDED;
  Extent result = operandInterval(rule, 0);
  if (!roleJoins(role) && role != ROLE_PAD && role != ROLE_MOVE)
    return result;
  for (int i = 1; i < operandCount(op); ++i)
    if (valueDType(operandOf(op, i)) == valueDType(resultOf(op)))
      result = joinExtents(result, operandInterval(rule, i));
  return result;
}

static Extent ruleOfRole(const Rule *rule) {
  const OpInfo *info = infoOf(rule->graph, rule->op);
  switch (info->role) {
  case ROLE_ELEMENTWISE: return elementwiseRule(rule, info->op);
  case ROLE_BIAS_ADD: return intervalAdd(operandInterval(rule, 0), operandInterval(rule, 1));
  case ROLE_CAST:
  case ROLE_MEAN: return operandInterval(rule, 0);
  // Padding may count as zeros.
  case ROLE_AVERAGE: return joinExtents(operandInterval(rule, 0), interval(0, 0));
  case ROLE_SOFTMAX: return interval(0, 1);
  case ROLE_L2_NORMALIZE: return intervalAround(1);
  case ROLE_CONVOLUTION:
  case ROLE_MATMUL: return contractionRule(rule);
  case ROLE_REDUCE: return reductionRule(rule, info->op);
  default: return roleMovesData(info->role) ? movementRule(rule, info->role) : UNBOUNDED;
  }
}

void applyRangeRule(Ranges *ranges, MlirOperation op, Range *result) {
  Rule rule = {.ranges = ranges, .graph = ranges->graph, .op = op};
  if (roleContracts(roleOf(ranges->graph, op)))
    rule.gain = gainOf(ranges, op);
  result->proved = intervalWithoutNan(ruleOfRole(&rule));
  rule.observed = true;
  result->observed = intervalWithoutNan(ruleOfRole(&rule));
}
