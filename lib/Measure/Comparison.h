// All that is measured of one result against the reference's, over all samples, and whether that
// passes.
#ifndef PRECAST_MEASURE_COMPARISON_H
#define PRECAST_MEASURE_COMPARISON_H

#include "Measure/Channels.h"
#include "Measure/Difference.h"
#include "Measure/Logits.h"

// Only floats have channels and logits.
typedef struct Comparison {
  Difference whole;
  ChannelTally channels;
  WorstChannel worstChannel;
  LogitDifference logits;
} Comparison;

#define EMPTY_COMPARISON ((Comparison){.whole = NO_DIFFERENCE})

// The most that passes.
typedef struct Tolerance {
  double floats, integers; // relative errors of a whole result
  double channels;         // the same of its worst channel
  double divergence;       // the mean over the rows of logits
} Tolerance;

#define DEFAULT_TOLERANCE                                                                          \
  ((Tolerance){.floats = 0.01, .integers = 0, .channels = INFINITY, .divergence = INFINITY})

typedef enum Judgement {
  JUDGED_RIGHT,
  WRONG_IN_NON_FINITE, // an unmatched NaN or inf is past any tolerance
  WRONG_AS_A_WHOLE,
  WRONG_IN_A_CHANNEL,
  WRONG_AS_LOGITS,
} Judgement;

// The tensors have one shape, and are not splats. Gives this sample's relative error. False if
// memory ran out.
bool compareSample(Comparison *comparison, const Tensor *model, const Tensor *reference,
                   NamedAxis named, double channelLimit, double *relativeError);
void comparisonFree(Comparison *comparison);

// The one that applies to the whole of this result.
double toleranceFor(const Comparison *comparison, Tolerance tolerance);
Judgement judgeComparison(const Comparison *comparison, Tolerance tolerance);

// No type says that a result has channels or logits, so without a limit they only raise a doubt:
// this gives what a usual limit would judge.
Judgement doubtComparison(const Comparison *comparison, Tolerance tolerance);

#endif
