// What rounding can do to an interval, or to one number. Each op is taken to round to nearest, and
// is allowed to flush a subnormal to zero.
#ifndef PRECAST_ANALYSIS_RULES_ROUNDING_H
#define PRECAST_ANALYSIS_RULES_ROUNDING_H

#include "Analysis/Bounds/Bound.h"

typedef struct Format {
  DType dtype;
  double minSubnormal, minNormal, max;
  double overflow; // the least magnitude that rounds past `max`
} Format;

// The type that an op computes in, and the one that it may get. Bounds hold for both.
typedef struct Precision {
  Format own, narrow; // `narrow` has no dtype if the op stays as it is
  double unit;        // a rounding's relative error is less than this
  double flush;       // what is smaller than this may become zero
} Precision;

// `own` is a float type. `narrow` may be DTYPE_NONE, and is ignored if it holds `own`.
Precision precisionOf(DType own, DType narrow);

// Holds the values, rounded or not. An end that the narrow type cannot hold is rounded to the op's
// own type alone, since such an op does not move. It may still lie past that type's range.
Extent roundExtent(const Precision *precision, Extent extent);
void roundChannel(const Precision *precision, Channel *channel);

// The most by which one rounding changes a number of this magnitude or less.
static inline double roundingError(const Precision *precision, double magnitude) {
  return precision->unit * magnitude +
         (magnitude < precision->flush ? magnitude : precision->flush);
}

#endif
