// Sums and products of whole doubles are exact below 2^53, and off by half a step at most above it.
// So each function does one operation on the ends, and then moves any large end one step outward.
#include "Analysis/Bounds/IntegerInterval.h"

#include <float.h>

static bool maySkipIntegers(double end) { return fabs(end) >= ldexp(1, DBL_MANT_DIG); }

static bool holdsZero(Extent a) { return a.low <= 0 && a.high >= 0; }

Extent integersOfType(DType dtype) {
  return interval((double)dtypeMinInteger(dtype), dtypeMax(dtype));
}

Extent integersRound(Extent a) {
  a = intervalWithoutNan(a);
  return interval(maySkipIntegers(a.low) ? nextafter(a.low, -INFINITY) : floor(a.low),
                  maySkipIntegers(a.high) ? nextafter(a.high, INFINITY) : ceil(a.high));
}

bool integersFit(Extent a, DType dtype) {
  Extent range = integersOfType(dtype);
  return a.low > a.high || (a.low >= range.low && a.high <= range.high);
}

Extent integersAdd(Extent a, Extent b) { return integersRound(intervalAdd(a, b)); }

Extent integersMultiply(Extent a, Extent b) { return integersRound(intervalMultiply(a, b)); }

// A quotient of doubles can round onto an integer only if the dividend is past 2^53.
static Extent quotientOf(Operator op, double dividend, double divisor) {
  double exact = dividend / divisor;
  if (maySkipIntegers(dividend)) {
    Extent near = integersRound(interval(nextafter(exact, -INFINITY), nextafter(exact, INFINITY)));
    return exact > 0 ? intervalMax(near, interval(0, 0)) : near;
  }
  double whole = trunc(exact);
  if (op == OPERATOR_FLOOR_DIVIDE)
    whole = floor(exact);
  else if (op == OPERATOR_CEIL_DIVIDE)
    whole = ceil(exact);
  return interval(whole, whole);
}

Extent integersDivide(Operator op, Extent a, Extent b) {
  if (holdsZero(b))
    return UNBOUNDED;
  Extent byLow = joinExtents(quotientOf(op, a.low, b.low), quotientOf(op, a.high, b.low));
  Extent byHigh = joinExtents(quotientOf(op, a.low, b.high), quotientOf(op, a.high, b.high));
  return joinExtents(byLow, byHigh);
}

Extent integersRemainder(Extent a, Extent b) {
  if (holdsZero(b))
    return UNBOUNDED;
  double divisor = extentMagnitude(b);
  double most = maySkipIntegers(divisor) ? divisor : divisor - 1;
  return interval(fmax(fmin(a.low, 0), -most), fmin(fmax(a.high, 0), most));
}

Extent integersPower(Extent a, double count) {
  enum { MOST_FACTORS = 65 }; // so many twos are past every type
  Extent factor = joinExtents(a, interval(0, 1));
  Extent power = interval(0, 1);
  for (int i = 0; i < MOST_FACTORS && i < count; ++i)
    power = integersMultiply(power, factor);
  return count > MOST_FACTORS && extentMagnitude(power) > 1 ? UNBOUNDED : power;
}

static Extent powersOfTwo(Extent exponent) {
  return interval(ldexp(1, (int)exponent.low), ldexp(1, (int)exponent.high));
}

Extent integersShiftLeft(Extent a, Extent amount) {
  return integersMultiply(a, powersOfTwo(amount));
}

// Scaling by a power of two is exact.
Extent integersShiftRight(Extent a, Extent amount, bool rounds) {
  Extent scaled = intervalMultiply(a, powersOfTwo(intervalNegate(amount)));
  return interval(floor(scaled.low), rounds ? ceil(scaled.high) : floor(scaled.high));
}

// The least power of two that is greater than the magnitude.
static double powerOfTwoAbove(double magnitude) {
  int exponent;
  frexp(magnitude, &exponent);
  return ldexp(1, exponent);
}

Extent integersCombineBits(Operator op, Extent a, Extent b) {
  // An and only clears bits, so it passes no operand that has no sign bit.
  if (op == OPERATOR_BITWISE_AND && (a.low >= 0 || b.low >= 0))
    return interval(0, fmin(a.low >= 0 ? a.high : INFINITY, b.low >= 0 ? b.high : INFINITY));
  // Otherwise the result needs no more bits than the longer operand.
  Extent both = joinExtents(a, b);
  double limit = powerOfTwoAbove(fmax(both.high, -both.low - 1));
  return interval(both.low >= 0 ? 0 : -limit, limit - 1);
}
