// A statistic is a sum, and a few ops with constants that turn it into what scales the data:
//
//   rsqrt(sum(terms) * 0.125 + 1e-5)    has the steps    power -0.5, add, scale, sum
#ifndef PRECAST_ANALYSIS_NORMS_STATISTIC_H
#define PRECAST_ANALYSIS_NORMS_STATISTIC_H

#include "Analysis/Norms/Sources.h"

typedef enum StatisticStepKind {
  STEP_ROUND,    // a cast to a narrower type
  STEP_SCALE,    // times `amount`
  STEP_FACTOR,   // times a constant whose elements differ, such as gamma
  STEP_POWER,    // to the power of `amount`
  STEP_ADD,      // plus `amount`
  STEP_AT_LEAST, // the maximum with `amount`
  STEP_SUM,      // of `length` terms, times `amount`
} StatisticStepKind;

typedef struct StatisticStep {
  StatisticStepKind kind;
  DType dtype;       // in which it computes
  double amount;     // is positive, but for a power's
  double error;      // of the amount, relative
  double ulps;       // how far a power's result may be from the exact one
  double length;     // infinite if it is dynamic
  Extent magnitudes; // of a factor's elements but zero
  MlirOperation op;
  int constant; // the operand that holds the amount or the factor, if one does
} StatisticStep;

enum { MOST_STEPS = 24 };

typedef struct Statistic {
  int count;
  StatisticStep steps[MOST_STEPS]; // last first
  Element term;                    // what is summed, at the op that computes it
} Statistic;

// Goes back from the element as far as such steps lead. False unless a sum is among them.
bool readStatistic(Tracer *tracer, Element element, Statistic *statistic);

int countSteps(const Statistic *statistic, StatisticStepKind kind);
// The number of terms in all of its sums; infinite if it is dynamic.
double countTerms(const Statistic *statistic);

// The step that takes the reciprocal of a value of this type.
StatisticStep reciprocalStep(DType dtype);
// How far a power in this type may be from the exact one, in units in the last place.
double ulpsOfPower(DType dtype);

#endif
