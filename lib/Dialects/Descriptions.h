// What a dialect's hooks say of one op, beyond its role. Axes count from the front.
#ifndef PRECAST_DIALECTS_DESCRIPTIONS_H
#define PRECAST_DIALECTS_DESCRIPTIONS_H

#include "Dialects/Contraction.h"
#include "IR/Ir.h"

// Bit i stands for axis i.
typedef uint32_t AxisSet;

static inline AxisSet onlyAxis(int axis) { return (AxisSet)1 << axis; }
static inline AxisSet allAxes(int rank) { return onlyAxis(rank) - 1; }
static inline bool axisIn(int axis, AxisSet axes) { return (axes & onlyAxis(axis)) != 0; }

// The axes in the set, in order.
Shape listOfAxes(AxisSet axes);
// The shape's sizes along those of its axes that are in the set.
Shape shapeOfAxes(const Shape *shape, AxisSet axes);
// The axes whose size is not one.
AxisSet longAxesOf(const Shape *shape);

// (data - mean) / sqrt(variance + epsilon) * gamma + beta, with a vector along `axis` for each of
// the four. Any of them may be null: a bias add has only beta, and a layer norm takes its mean and
// variance from the data.
typedef struct Norm {
  MlirValue data, gamma, beta, mean, variance;
  int axis;
  double epsilon;
  int64_t groups; // of a group norm
} Norm;

// The operands of a norm that has all five, and the results of a batch norm.
enum { NORM_DATA, NORM_GAMMA, NORM_BETA, NORM_MEAN, NORM_VARIANCE, NORM_OPERANDS };
enum { NORM_RESULT_DATA, NORM_RESULT_MEAN, NORM_RESULT_VARIANCE };

// A box within operand 0.
typedef struct Slice {
  Shape start;
  Shape size; // as the op spells it, which may differ from its result's shape
  bool hasConstantSize;
  Shape steps; // from one element to the next; of rank zero if all are one
} Slice;

// How many elements go at each end of each axis of operand 0, and their value.
typedef struct Padding {
  Shape before, after; // a negative number cuts elements off
  Shape between;       // neighbours; of rank zero if there are none
  MlirValue fill;
} Padding;

// The loops round a structured op's body. Each output has an element of its own for every step of
// the loops that are not reduced.
typedef struct Loops {
  Shape sizes;     // some may be DYNAMIC
  AxisSet reduced; // those that no output's map uses
} Loops;

// A structured op's map for one operand is a Shape that has, for each axis of the operand, the loop
// that runs along it, or one of these.
enum { INDEX_ZERO = -1, INDEX_COMPUTED = -2 };

// False unless the list's entries are distinct axes of that rank.
static inline bool axesOfList(const Shape *list, int rank, AxisSet *axes) {
  *axes = 0;
  for (int i = 0; i < list->rank; ++i) {
    if (list->dims[i] < 0 || list->dims[i] >= rank || axisIn((int)list->dims[i], *axes))
      return false;
    *axes |= onlyAxis((int)list->dims[i]);
  }
  return true;
}

#endif
