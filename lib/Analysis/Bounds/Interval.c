#include "Analysis/Bounds/Interval.h"

Extent intervalAround(double magnitude) { return interval(-magnitude, magnitude); }

Extent intervalWithoutNan(Extent a) {
  return interval(isnan(a.low) ? -INFINITY : a.low, isnan(a.high) ? INFINITY : a.high);
}

double multiplyBounds(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

Extent intervalNegate(Extent a) { return interval(-a.high, -a.low); }

Extent intervalAbs(Extent a) { return interval(fmax(0, fmax(a.low, -a.high)), extentMagnitude(a)); }

Extent intervalAdd(Extent a, Extent b) { return interval(a.low + b.low, a.high + b.high); }

static Extent scaled(Extent a, double factor) {
  double first = multiplyBounds(a.low, factor);
  double second = multiplyBounds(a.high, factor);
  return interval(fmin(first, second), fmax(first, second));
}

Extent intervalMultiply(Extent a, Extent b) {
  return joinExtents(scaled(a, b.low), scaled(a, b.high));
}

Extent intervalMax(Extent a, Extent b) {
  return interval(fmax(a.low, b.low), fmax(a.high, b.high));
}

Extent intervalMin(Extent a, Extent b) {
  return interval(fmin(a.low, b.low), fmin(a.high, b.high));
}

Extent intervalMap(double (*function)(double), Extent a) {
  return interval(function(a.low), function(a.high));
}
