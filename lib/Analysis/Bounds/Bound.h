// What is known of all the elements of one value, for every input.
#ifndef PRECAST_ANALYSIS_BOUNDS_BOUND_H
#define PRECAST_ANALYSIS_BOUNDS_BOUND_H

#include "Analysis/Bounds/Interval.h"
#include "Dialects/Contraction.h"
#include "IR/Ir.h"

typedef enum Special {
  MAY_BE_NAN = 1 << 0,
  MAY_BE_MINUS_INFINITY = 1 << 1,
  MAY_BE_PLUS_INFINITY = 1 << 2,
  MAY_BE_INFINITE = MAY_BE_MINUS_INFINITY | MAY_BE_PLUS_INFINITY,
  MAY_BE_ANY_SPECIAL = MAY_BE_NAN | MAY_BE_INFINITE,
} Special;

// One channel's finite elements lie in `extent`. After a norm, more is known: they cannot all be
// large at once. Element i of each vector along the channels is then
//
//   centre[i] + reach[i] * u[i] + an error of at most error[i],   for some u of length 1 or less.
typedef struct Channel {
  Extent extent;
  double centre, reach, error;
} Channel;

// As a looseness: nothing limits the value but its type.
enum { UNANCHORED = 1 << 20 };

typedef struct Bound {
  Extent extent; // of the finite elements; within the type's own range, and empty if none can be
  unsigned specials; // a set of Special

  // Null unless the elements differ along one axis in a known way. The analysis owns the array.
  const Channel *channels;
  int64_t channelCount;
  int axis;
  bool hasReach; // the channels' centre, reach and error hold

  // After a softmax: the magnitudes along `sumAxis` add up to `sumLimit` at most. Zero if unknown.
  double sumLimit;
  int sumAxis;

  bool isRounded; // it still holds if the elements are rounded to the analysis's narrow type

  // How far the bound is likely to be from the values. It is 0 for a constant, a promise, a record
  // or a clamp, 1 after a norm, and one more after each layer or sum. This is a guide to whether a
  // large bound means large values. No proof rests on it.
  int looseness;
} Bound;

static inline double boundMagnitude(const Bound *bound) { return extentMagnitude(bound->extent); }
// Up to the first looseness, the values may really come near the ends of the bound.
enum { TIGHT = 1, NEARLY_TIGHT = 2 };
static inline bool isTight(const Bound *bound) { return bound->looseness <= TIGHT; }

static inline bool mayBeInfinite(const Bound *bound) { return bound->specials & MAY_BE_INFINITE; }

// Any value of the type. Without a type, any float.
Bound boundOfType(DType dtype);
// The same for the type of a value, which may be an index.
Bound anyValueLike(MlirValue value);
// Finite values in this extent, and nothing more.
Bound boundWithin(Extent extent, int looseness);
// Of a value whose elements are all this finite number.
static inline Bound exactBound(double number) { return boundWithin(interval(number, number), 0); }
// What a constant, a promise or a record says. Its ends may be infinite.
Bound statedBound(Extent extent, DType dtype);
// The extent and the specials alone.
Bound withoutAxes(const Bound *bound);
// Holds both, and says nothing of channels.
Bound joinBounds(const Bound *a, const Bound *b);
// Whether `outer`'s extent and specials hold `inner`'s.
bool boundContains(const Bound *outer, const Bound *inner);

#endif
