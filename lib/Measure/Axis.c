// An axis of size one tells nothing apart, so it holds neither channels nor classes.
#include "Measure/Axis.h"

// In [N, C, H, W] and in [N, T, C].
enum { AXIS_AFTER_BATCH = 1, AXIS_AFTER_TOKENS = 2 };

int findNamedAxis(NamedAxis named, const Shape *shape) {
  int axis = named.isGiven ? normalizeAxis(named.axis, shape->rank) : NO_RESULT_AXIS;
  return axis < 0 ? NO_RESULT_AXIS : axis;
}

// Passes over the ones that a global pool leaves, but never as far as the batch.
static int lastLongAxis(const Shape *shape) {
  int axis = shape->rank - 1;
  while (axis > AXIS_AFTER_BATCH && shape->dims[axis] == 1)
    --axis;
  return axis;
}

bool mayHoldChannels(NamedAxis named, const Shape *shape, int axis) {
  if (shape->dims[axis] <= 1)
    return false;
  int given = findNamedAxis(named, shape);
  if (given != NO_RESULT_AXIS)
    return axis == given;
  return axis == AXIS_AFTER_BATCH || axis == lastLongAxis(shape);
}

int findClassAxis(NamedAxis named, const Shape *shape) {
  int axis = findNamedAxis(named, shape);
  if (axis == NO_RESULT_AXIS && shape->rank > 0 && lastLongAxis(shape) <= AXIS_AFTER_TOKENS)
    axis = lastLongAxis(shape);
  return axis != NO_RESULT_AXIS && shape->dims[axis] > 1 ? axis : NO_RESULT_AXIS;
}
