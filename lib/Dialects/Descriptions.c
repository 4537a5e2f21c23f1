// Between sets of axes and shapes.
#include "Dialects/Descriptions.h"

Shape listOfAxes(AxisSet axes) {
  Shape list = {0};
  for (int axis = 0; axis < MAX_RANK; ++axis)
    if (axisIn(axis, axes))
      list = shapeInsert(&list, list.rank, axis);
  return list;
}

Shape shapeOfAxes(const Shape *shape, AxisSet axes) {
  Shape sizes = {0};
  for (int axis = 0; axis < shape->rank; ++axis)
    if (axisIn(axis, axes))
      sizes = shapeInsert(&sizes, sizes.rank, shape->dims[axis]);
  return sizes;
}

AxisSet longAxesOf(const Shape *shape) {
  AxisSet axes = 0;
  for (int axis = 0; axis < shape->rank; ++axis)
    if (shape->dims[axis] != 1)
      axes |= onlyAxis(axis);
  return axes;
}
