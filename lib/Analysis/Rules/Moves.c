// An op that only moves or picks elements gives the hull of its data. What is known along an axis
// survives where that axis does:
//
//   %x : [1, 8, 64]                  channels along 2
//   %t = transpose(%x) : [64, 1, 8]  channels along 0
//   %r = reshape(%x) : [8, 64]       channels along 1
//   %h = reshape(%x) : [8, 4, 16]    none
#include "Analysis/Rules/Rule.h"
#include "Dialects/Ports.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Views.h"

// The axis of `after` that holds the same elements, or NO_AXIS.
static int axisAfterReshape(const Shape *before, const Shape *after, int axis) {
  int64_t inner = shapeProduct(before, axis + 1, before->rank);
  if (before->dims[axis] == DYNAMIC || inner < 0)
    return NO_AXIS;
  for (int own = after->rank - 1; own >= 0; --own)
    if (after->dims[own] == before->dims[axis] &&
        shapeProduct(after, own + 1, after->rank) == inner)
      return own;
  return NO_AXIS;
}

// Where the op puts whole vectors along this axis of its first operand, or NO_AXIS.
static int axisAfterMove(const Rule *rule, int axis) {
  Shape before;
  Shape after;
  if (!valueShape(operandOf(rule->op, 0), &before) || !valueShape(resultOf(rule->op), &after))
    return NO_AXIS;
  Role role = rule->info->role;
  if (keepsElementOrder(rule->info) || role == ROLE_DROPOUT)
    return axisAfterReshape(&before, &after, axis);
  bool keepsSize = before.rank == after.rank && before.dims[axis] != DYNAMIC &&
                   before.dims[axis] == after.dims[axis];
  if (role == ROLE_SLICE && keepsSize)
    return axis;
  Shape targets;
  if (!describeRearrangement(rule->graph, rule->op, &targets) || targets.dims[axis] == NO_AXIS)
    return NO_AXIS;
  // A broadcast may repeat an axis whose size it cannot see.
  int target = (int)targets.dims[axis];
  bool isRepeated = before.dims[axis] == DYNAMIC || before.dims[axis] != after.dims[target];
  return role == ROLE_BROADCAST && isRepeated ? NO_AXIS : target;
}

// Part of a vector is no longer than the whole.
static void sliceChannels(const Rule *rule, const Bound *data, Bound *result) {
  Slice slice;
  Shape shape;
  if (!describeSlice(rule->graph, rule->op, &slice) || !valueShape(resultOf(rule->op), &shape))
    return;
  if (data->axis >= shape.rank || shape.rank != slice.start.rank || slice.steps.rank > 0)
    return;
  int64_t first = slice.start.dims[data->axis];
  int64_t count = shape.dims[data->axis];
  if (first < 0 || count < 1 || count > data->channelCount - first)
    return;
  setChannels(result, data->channels + first, count, data->axis);
  result->hasReach = data->hasReach;
  // One channel may be broadcast, and is then no vector.
  if (count == 1)
    *result = withoutAxes(result);
}

static void followChannels(const Rule *rule, const Bound *data, Bound *result) {
  int axis = axisAfterMove(rule, data->axis);
  if (axis != NO_AXIS) {
    result->channels = data->channels;
    result->channelCount = data->channelCount;
    result->axis = axis;
    result->hasReach = data->hasReach;
  } else if (rule->info->role == ROLE_SLICE) {
    sliceChannels(rule, data, result);
  } else if (rule->info->role == ROLE_MAX_POOL &&
             poolChannelAxisOf(rule->graph, rule->op) == data->axis) {
    setChannels(result, data->channels, data->channelCount, data->axis);
  }
}

static void followSum(const Rule *rule, const Bound *data, Bound *result) {
  int axis = axisAfterMove(rule, data->sumAxis);
  if (axis != NO_AXIS) {
    result->sumAxis = axis;
    result->sumLimit = data->sumLimit;
  }
}

static bool isData(const Rule *rule, int operand, MlirValue result) {
  MlirType type = elementTypeOf(mlirValueGetType(operandOf(rule->op, operand)));
  if (operand > 0 && rule->info->startsFromIdentity)
    return false;
  if (!mlirTypeEqual(type, elementTypeOf(mlirValueGetType(result))))
    return false;
  return !rule->info->ports || operandLetter(rule->info, operand) == PORT_DATA;
}

Bound moveRule(const Rule *rule, int result) {
  MlirValue value = mlirOperationGetResult(rule->op, result);
  // A dropout's second result is its mask.
  if (result > 0)
    return rule->info->role == ROLE_DROPOUT ? boundWithin(interval(0, 1), 0)
                                            : unknownResult(rule, value);
  Bound hull = {.extent = EMPTY_EXTENT, .isRounded = true};
  int sources = 0;
  for (int i = 0; i < operandCount(rule->op); ++i) {
    if (isData(rule, i, value)) {
      hull = joinBounds(&hull, &rule->operands[i]);
      ++sources;
    }
  }
  if (sources == 0 && mlirOperationGetNumRegions(rule->op) == 0)
    return unknownResult(rule, value);
  if (hull.specials && sources < operandCount(rule->op))
    noteHazard(rule->finding, HAZARD_CHOICE);
  if (sources != 1 || !isData(rule, 0, value))
    return hull;
  if (rule->operands[0].channels)
    followChannels(rule, &rule->operands[0], &hull);
  if (rule->operands[0].sumLimit > 0)
    followSum(rule, &rule->operands[0], &hull);
  return hull;
}
