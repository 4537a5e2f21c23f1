// A result is measured as a whole, by channel and as logits, and judged in that order.
#include "Measure/Comparison.h"

// A small channel takes in the rounding errors of the large ones before it, so it gets more room.
static const double CHANNEL_ROOM = 5;
// In nats. It matters only if a row has changed its top class too.
static const double DOUBTFUL_DIVERGENCE = 0.02;

bool compareSample(Comparison *comparison, const Tensor *model, const Tensor *reference,
                   NamedAxis named, double channelLimit, double *relativeError) {
  Difference difference = compareTensors(model, reference);
  mergeDifference(&comparison->whole, &difference);
  *relativeError = difference.relative;
  if (difference.integers)
    return true;

  int classAxis = findClassAxis(named, &reference->shape);
  if (classAxis != NO_RESULT_AXIS &&
      !compareLogits(&comparison->logits, model, reference, classAxis))
    return false;
  if (!tallyChannels(&comparison->channels, model, reference, named))
    return false;
  comparison->worstChannel = findWorstChannel(&comparison->channels, channelLimit);
  return true;
}

void comparisonFree(Comparison *comparison) { channelTallyFree(&comparison->channels); }

double toleranceFor(const Comparison *comparison, Tolerance tolerance) {
  return comparison->whole.integers ? tolerance.integers : tolerance.floats;
}

Judgement judgeComparison(const Comparison *comparison, Tolerance tolerance) {
  if (comparison->whole.unmatched)
    return WRONG_IN_NON_FINITE;
  if (comparison->whole.relative > toleranceFor(comparison, tolerance))
    return WRONG_AS_A_WHOLE;
  if (comparison->worstChannel.error > tolerance.channels)
    return WRONG_IN_A_CHANNEL;
  if (meanDivergence(&comparison->logits) > tolerance.divergence)
    return WRONG_AS_LOGITS;
  return JUDGED_RIGHT;
}

Judgement doubtComparison(const Comparison *comparison, Tolerance tolerance) {
  const LogitDifference *logits = &comparison->logits;
  bool picksOthers = logits->sameTop < logits->rows && meanDivergence(logits) > DOUBTFUL_DIVERGENCE;
  if (isinf(tolerance.divergence) && picksOthers)
    return WRONG_AS_LOGITS;

  const WorstChannel *channel = &comparison->worstChannel;
  // Nobody needs the digits of a class that is never likely.
  if (isfinite(tolerance.channels) || channel->hasFewValues || areProbabilities(logits))
    return JUDGED_RIGHT;
  // A strict tolerance is seldom meant for a channel that is a thousand times smaller.
  double usual = CHANNEL_ROOM * fmax(tolerance.floats, DEFAULT_TOLERANCE.floats);
  return channel->error > usual ? WRONG_IN_A_CHANNEL : JUDGED_RIGHT;
}
