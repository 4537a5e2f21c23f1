// What a statistic is at least, or its inverse at most, with all of its rounding.
#ifndef PRECAST_ANALYSIS_NORMS_ESTIMATE_H
#define PRECAST_ANALYSIS_NORMS_ESTIMATE_H

#include "Analysis/Norms/Statistic.h"

// T is the exact sum of the terms, none of which is negative. Unless it is NaN, the value is
// base ^ power for a base that may be infinite, and is at least
//
//   max(slope * T - loss, floor).
//
// So with a positive power the value has a lower bound, and with a negative one an upper bound.
typedef struct Estimate {
  double slope, loss, floor;
  double power;
  double most;    // with a positive power: the value is infinite or at most this
  double least;   // with a negative power: the value is zero or at least this
  double mostSum; // past this T the base is infinite
} Estimate;

// Of a term that is taken as it is, and is infinite or at most `most`.
Estimate estimateExactTerm(double most);
// Of one that is then rounded to this type, by so many units in the last place.
Estimate estimateRoundedTerm(double most, DType dtype, double ulps);

// Takes the estimate through the statistic's steps, given that T is at least `leastSum`. False if
// the value may be infinite with a negative power, or if rounding may leave nothing of it.
bool estimateStatistic(const Statistic *statistic, double leastSum, Estimate *estimate);
bool estimateStep(const StatisticStep *step, Estimate *estimate);

// The two need a negative power. The value is at most the first, and at most the second times
// T ^ power.
double greatestValue(const Estimate *estimate);
double greatestRatio(const Estimate *estimate);

#endif
