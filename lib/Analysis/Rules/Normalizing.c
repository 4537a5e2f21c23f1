// Norms and softmaxes, which make a bound forget what came before. Whatever its data, a layer or
// RMS norm over d values gives a vector of length sqrt(d) at most, and a softmax one that sums to
// one.
//
//   %x : [8, 64]                         anything
//   %u = %x / sqrt(mean(%x * %x) + e)    [-8, 8], and a ball of reach 8 along axis 1; or NaN
//
// A norm is one op, or arithmetic that Norms/Norms.h has recognised. A norm op takes its
// statistics in f32 or more, whatever its data's type.
#include "Analysis/Rules/Rule.h"
#include "Rewrite/Describe.h"

#include <float.h>

// Vectors longer than this get no channels.
enum { MOST_CHANNELS = 1 << 16 };

// The last of the axes that has a known size above one, or NO_AXIS.
static int vectorAxisOf(const Shape *shape, AxisSet axes) {
  for (int axis = shape->rank - 1; axis >= 0; --axis)
    if (axisIn(axis, axes) && shape->dims[axis] > 1 && shape->dims[axis] <= MOST_CHANNELS)
      return axis;
  return NO_AXIS;
}

static Bound ballOf(const Rule *rule, const Shape *shape, AxisSet axes, double limit) {
  Bound ball = boundWithin(intervalAround(limit), 1);
  int axis = vectorAxisOf(shape, axes);
  int64_t count = axis == NO_AXIS ? 0 : shape->dims[axis];
  Channel *channels = count ? newChannels(rule->bounds, count) : NULL;
  for (int64_t i = 0; channels && i < count; ++i)
    channels[i] = (Channel){.extent = ball.extent, .reach = limit};
  setChannels(&ball, channels, count, axis);
  ball.hasReach = channels != NULL;
  roundResult(rule, &ball, channels);
  return ball;
}

static Bound probabilities(const Rule *rule, const Shape *shape, AxisSet axes, double limit) {
  Bound bound = boundWithin(interval(0, limit), 0);
  roundResult(rule, &bound, NULL);
  int axis = vectorAxisOf(shape, axes);
  if (axis != NO_AXIS) {
    bound.sumAxis = axis;
    bound.sumLimit = limit * (1 + rule->precision.unit) +
                     (double)shape->dims[axis] * fmax(rule->precision.own.minSubnormal,
                                                      rule->precision.narrow.minSubnormal);
  }
  return bound;
}

Bound normalizedRule(const Rule *rule, const Normalization *found, const Bound *plain,
                     const Bound *factors) {
  Bound result = found->kind == BY_SUM
                     ? probabilities(rule, &found->shape, found->axes, found->limit)
                     : ballOf(rule, &found->shape, found->axes, found->limit);
  result.specials = plain->specials ? MAY_BE_NAN : 0;
  for (int i = 0; i < MOST_NORM_FACTORS; ++i) {
    if (!found->factors[i].ptr)
      continue;
    Bound factor = alignedToResult(rule, &factors[i], found->factors[i]);
    result = applyOperator(rule, OPERATOR_MULTIPLY, &result, &factor);
  }
  return result;
}

// Norm ops.

// What the statistics of this many values, in f32, can add to a limit, as a factor. Infinite if
// they are too many to tell.
static double slackOf(double count) {
  double error = (count + 16) * FLT_EPSILON;
  return error < 0.25 ? 1 + 0x1p-9 + 2 * error : INFINITY;
}

// Below this, squares that underflow could outweigh epsilon.
static bool guardsEnough(double epsilon) {
  return epsilon >= 0x1p40 * FLT_MIN && epsilon <= FLT_MAX;
}

// Infinite data, or squares that overflow, give NaN.
static unsigned specialsOfNorm(const Bound *data, double count) {
  double deviation = 2 * boundMagnitude(data);
  return data->specials || 2 * count * deviation * deviation > FLT_MAX ? MAY_BE_NAN : 0;
}

// The bound of a vector along the norm's axis.
static Bound parameterOf(const Rule *rule, const Norm *norm, MlirValue parameter, double absent) {
  for (int i = 1; parameter.ptr && i < operandCount(rule->op); ++i) {
    if (operandOf(rule->op, i).ptr == parameter.ptr) {
      Bound bound = rule->operands[i];
      bound.axis = norm->axis;
      return bound;
    }
  }
  return exactBound(absent);
}

// As written, (x - mean) * scale + beta, and as folded, x * scale + (beta - mean * scale).
static Bound batchNormRule(const Rule *rule, const Norm *norm) {
  Bound variance = parameterOf(rule, norm, norm->variance, 1);
  Bound epsilon =
      boundWithin(roundExtent(&rule->precision, interval(norm->epsilon, norm->epsilon)), 0);
  Bound gamma = parameterOf(rule, norm, norm->gamma, 1);
  Bound beta = parameterOf(rule, norm, norm->beta, 0);
  Bound mean = parameterOf(rule, norm, norm->mean, 0);
  Bound guarded = applyOperator(rule, OPERATOR_ADD, &variance, &epsilon);
  Bound inverse = applyOperator(rule, OPERATOR_RSQRT, &guarded, NULL);
  Bound scale = applyOperator(rule, OPERATOR_MULTIPLY, &inverse, &gamma);

  Bound centred = applyOperator(rule, OPERATOR_SUBTRACT, &rule->operands[NORM_DATA], &mean);
  Bound scaled = applyOperator(rule, OPERATOR_MULTIPLY, &centred, &scale);
  Bound written = applyOperator(rule, OPERATOR_ADD, &scaled, &beta);

  Bound scaledMean = applyOperator(rule, OPERATOR_MULTIPLY, &mean, &scale);
  Bound shift = applyOperator(rule, OPERATOR_SUBTRACT, &beta, &scaledMean);
  Bound scaledData = applyOperator(rule, OPERATOR_MULTIPLY, &rule->operands[NORM_DATA], &scale);
  Bound folded = applyOperator(rule, OPERATOR_ADD, &scaledData, &shift);
  return joinBounds(&written, &folded);
}

// How many values one statistic covers, at most. The first axis of an image is its batch.
static double countOfStatistic(const Rule *rule, const Norm *norm, const Shape *shape) {
  if (rule->info->role == ROLE_LAYER_NORM)
    return countAlong(shape, onlyAxis(norm->axis));
  AxisSet others = allAxes(shape->rank) & ~onlyAxis(0) & ~onlyAxis(norm->axis);
  if (rule->info->role == ROLE_INSTANCE_NORM)
    return countAlong(shape, others);
  return countAlong(shape, others | onlyAxis(norm->axis)) / fmax(1, (double)norm->groups);
}

static Bound statisticalNormRule(const Rule *rule, const Norm *norm) {
  Shape shape;
  if (!valueShape(norm->data, &shape) || !guardsEnough(norm->epsilon))
    return unknownResult(rule, resultOf(rule->op));
  double count = countOfStatistic(rule, norm, &shape);
  if (isinf(slackOf(count)))
    return unknownResult(rule, resultOf(rule->op));
  AxisSet vector = rule->info->role == ROLE_LAYER_NORM ? onlyAxis(norm->axis) : 0;
  Bound normalized = ballOf(rule, &shape, vector, sqrt(count) * slackOf(count));
  normalized.specials = specialsOfNorm(&rule->operands[NORM_DATA], count);
  Bound gamma = parameterOf(rule, norm, norm->gamma, 1);
  Bound beta = parameterOf(rule, norm, norm->beta, 0);
  Bound scaled = applyOperator(rule, OPERATOR_MULTIPLY, &normalized, &gamma);
  return applyOperator(rule, OPERATOR_ADD, &scaled, &beta);
}

static Bound l2NormRule(const Rule *rule) {
  Shape shape;
  AxisSet axes;
  double epsilon = 0;
  readReal(rule->op, rule->info->names.epsilon, &epsilon);
  if (!valueShape(resultOf(rule->op), &shape) || !describeReducedAxes(rule->graph, rule->op, &axes))
    return unknownResult(rule, resultOf(rule->op));
  double count = countAlong(&shape, axes);
  if (!guardsEnough(epsilon) || isinf(slackOf(count)))
    return unknownResult(rule, resultOf(rule->op));
  Bound result = ballOf(rule, &shape, axes, slackOf(count));
  result.specials = specialsOfNorm(&rule->operands[0], count);
  return result;
}

// No term exceeds the sum, however that is rounded. Their own sum is near one only in f32 or more.
static Bound softmaxRule(const Rule *rule) {
  Shape shape = {0};
  int axis = 0;
  bool hasAxis = valueShape(resultOf(rule->op), &shape) &&
                 describeAxis(rule->graph, rule->op, shape.rank, &axis);
  double slack = hasAxis ? slackOf(countAlong(&shape, onlyAxis(axis))) : INFINITY;
  bool sumsToOne = isfinite(slack) && rule->precision.unit <= FLT_EPSILON;
  Bound result = sumsToOne ? probabilities(rule, &shape, onlyAxis(axis), slack)
                           : probabilities(rule, &shape, 0, 1 + 0x1p-9 + 8 * rule->precision.unit);
  result.specials = rule->operands[0].specials ? MAY_BE_NAN : 0;
  return result;
}

Bound normOpRule(const Rule *rule) {
  Role role = rule->info->role;
  if (role == ROLE_SOFTMAX)
    return softmaxRule(rule);
  if (role == ROLE_L2_NORMALIZE)
    return l2NormRule(rule);
  Norm norm;
  if (!rule->info->describeNorm || !describeNorm(rule->graph, rule->op, &norm))
    return unknownResult(rule, resultOf(rule->op));
  if (role == ROLE_BATCH_NORM)
    return batchNormRule(rule, &norm);
  if (role != ROLE_BIAS_ADD)
    return statisticalNormRule(rule, &norm);
  Bound bias = parameterOf(rule, &norm, norm.beta, 0);
  return applyOperator(rule, OPERATOR_ADD, &rule->operands[NORM_DATA], &bias);
}
