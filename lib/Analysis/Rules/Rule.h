// The rules that bound one op's float result, given its operands' bounds. Each also adds to the
// op's finding. They know nothing of control flow, which is Bounds/Interpreter.h's.
#ifndef PRECAST_ANALYSIS_RULES_RULE_H
#define PRECAST_ANALYSIS_RULES_RULE_H

#include "Analysis/Bounds/Bounds.h"
#include "Analysis/Norms/Norms.h"
#include "Analysis/Rules/Rounding.h"

typedef struct Rule {
  Bounds *bounds;
  Graph *graph;
  MlirOperation op;
  const OpInfo *info;
  const Bound *operands; // already rounded, if the op may move
  DType narrow;          // DTYPE_NONE unless it may
  Precision precision;   // of its result
  bool resultIsSum;      // the result keeps an accumulator's wide type, and so is not in the peak
  double mostTerms;      // of a layer whose sums have a dynamic length; zero if it has no limit
  Finding *finding;
} Rule;

// The most terms that a sum of unknown length is taken to have. No memory holds more.
static const double MOST_TERMS = 0x1p48;

// Rule.c: what the rules share.

// The op's first hazard stands, but for a choice, which is the mildest.
void noteHazard(Finding *finding, Hazard hazard);
void notePeak(Finding *finding, double magnitude, int looseness);
// For an op that no rule covers.
Bound unknownResult(const Rule *rule, MlirValue result);
// Zeroed, and owned by the bounds. Null, after failing the pass, if memory ran out.
Channel *newChannels(Bounds *bounds, int64_t count);
// Gives the bound these channels, and narrows its extent to theirs.
void setChannels(Bound *bound, const Channel *channels, int64_t count, int axis);
// A channel of the bound, or its whole extent. One without a ball gets one that has no reach.
Channel channelOf(const Bound *bound, int64_t index);
// Makes room for one rounding. `own` is the bound's channels, which no other bound may share, or
// null.
void roundBound(const Bounds *bounds, const Precision *precision, Bound *bound, Channel *own);
// The same for an exact result in the op's type, where it counts in the peak and may overflow.
void roundResult(const Rule *rule, Bound *bound, Channel *own);
// Holds the value whether or not it is rounded to `narrow`.
Bound mayBeRounded(Bounds *bounds, const Bound *bound, MlirValue value, DType narrow);

// Constants.c
Bound constantBound(Bounds *bounds, MlirValue constant, Effort effort);
Bound attributeBound(Bounds *bounds, MlirAttribute attr);

// Formulas.c
Bound formulaRule(const Rule *rule);
Bound castRule(const Rule *rule);
// One operator on bounds whose axes are the result's.
Bound applyOperator(const Rule *rule, Operator op, const Bound *a, const Bound *b);
// The value's bound, with its axes counted as those of the op's result, to which it broadcasts.
Bound alignedToResult(const Rule *rule, const Bound *bound, MlirValue value);

// Moves.c. It serves integers too.
Bound moveRule(const Rule *rule, int result);

// Selections.c. So does this.
Bound selectRule(const Rule *rule);

// Sums.c
// The precision in which the op adds.
Precision accumulatorOf(const Rule *rule);
// Holds a sum of `count` such terms, or of any number if that is infinite, added in any order.
// Nothing is rounded to the op's result type yet.
Bound sumOf(const Rule *rule, const Precision *accumulator, const Bound *term, double count);
Bound reductionRule(const Rule *rule);
Bound averageRule(const Rule *rule);

// Layers.c
Bound layerRule(const Rule *rule);

// Normalizing.c
Bound normOpRule(const Rule *rule);
// For the op that applies a statistic. `plain` is what the op's own rule gave, and `factors` has a
// bound for each of the normalization's.
Bound normalizedRule(const Rule *rule, const Normalization *found, const Bound *plain,
                     const Bound *factors);

#endif
