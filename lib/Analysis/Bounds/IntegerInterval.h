// Arithmetic on intervals of integers, without any type's limits. A double skips integers past
// 2^53, so each result is rounded outward there.
#ifndef PRECAST_ANALYSIS_BOUNDS_INTEGERINTERVAL_H
#define PRECAST_ANALYSIS_BOUNDS_INTEGERINTERVAL_H

#include "Analysis/Bounds/Interval.h"
#include "Numeric/Operator.h"

// The greatest i64 and ui64 are rounded up, to powers of two.
Extent integersOfType(DType dtype);
// Whole ends round those of `a`, which may have been rounded to nearest once.
Extent integersRound(Extent a);
// For an interval from the functions here. An empty one fits any type.
bool integersFit(Extent a, DType dtype);

Extent integersAdd(Extent a, Extent b);
Extent integersMultiply(Extent a, Extent b);
// These two are unbounded if `b` holds zero. `op` is one of the three divisions.
Extent integersDivide(Operator op, Extent a, Extent b);
Extent integersRemainder(Extent a, Extent b);
// Of any number of factors from `a`, up to `count`.
Extent integersPower(Extent a, double count);
// An amount is not negative. Halves round up if the shift rounds.
Extent integersShiftLeft(Extent a, Extent amount);
Extent integersShiftRight(Extent a, Extent amount, bool rounds);
// `op` is a bitwise and, or, or exclusive or, in two's complement.
Extent integersCombineBits(Operator op, Extent a, Extent b);

#endif
