// Which axes of a result hold its channels and its classes. No type says so, so unless the user
// names one, the usual layouts are assumed:
//
//   result            channels         classes
//   [N, C]            axis 1           axis 1
//   [N, T, C]         axes 1 and 2     axis 2
//   [N, C, 1, 1]      axis 1           axis 1
//   [N, C, H, W]      axes 1 and 3     none
#ifndef PRECAST_MEASURE_AXIS_H
#define PRECAST_MEASURE_AXIS_H

#include "Numeric/Shape.h"

enum { NO_RESULT_AXIS = -1 };

// The user's word on all the results that have such an axis. A negative one counts from the end.
typedef struct NamedAxis {
  bool isGiven;
  int64_t axis;
} NamedAxis;

// NO_RESULT_AXIS if none is named, or if the shape lacks it.
int findNamedAxis(NamedAxis named, const Shape *shape);
bool mayHoldChannels(NamedAxis named, const Shape *shape, int axis);
// NO_RESULT_AXIS if a result of this shape does not count as logits.
int findClassAxis(NamedAxis named, const Shape *shape);

#endif
