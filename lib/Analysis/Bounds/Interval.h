// Arithmetic on intervals: each function gives an interval that holds its result for all values in
// its arguments, in exact arithmetic and NaN aside. An infinite end stands for "no bound".
#ifndef PRECAST_ANALYSIS_BOUNDS_INTERVAL_H
#define PRECAST_ANALYSIS_BOUNDS_INTERVAL_H

#include "Numeric/Extent.h"

static inline Extent interval(double low, double high) {
  return (Extent){.low = low, .high = high};
}

#define UNBOUNDED interval(-INFINITY, INFINITY)

// [-magnitude, magnitude]
Extent intervalAround(double magnitude);
// Turns an end that is NaN, as from inf - inf, into no bound.
Extent intervalWithoutNan(Extent a);

// Empty if the two do not meet.
static inline Extent intersectIntervals(Extent a, Extent b) {
  Extent both = interval(a.low > b.low ? a.low : b.low, a.high < b.high ? a.high : b.high);
  return extentIsEmpty(both) ? EMPTY_EXTENT : both;
}

// A product of two bounds, in which zero times "no bound" is zero.
double multiplyBounds(double a, double b);

Extent intervalNegate(Extent a);
Extent intervalAbs(Extent a);
Extent intervalAdd(Extent a, Extent b);
Extent intervalMultiply(Extent a, Extent b);
Extent intervalMax(Extent a, Extent b);
Extent intervalMin(Extent a, Extent b);
// `function` never decreases.
Extent intervalMap(double (*function)(double), Extent a);

#endif
