// A failure has one line for the first result that fails, and then notes that lead to the cause:
//
//   result 0 has a relative error of 1, past the tolerance of 0.01
//   note: the worst sample is number 2
//   note: the first value to drift is 'tosa.mul' at scale, by about 0.3 of its largest magnitude
//   note: the first value to go non-finite is 'tosa.exp' at softmax, with 0 NaN and 13 inf in ...
#include "Verdict.h"

#include "IR/Marks.h"
#include "Measure/Origin.h"

#include <inttypes.h>

static void describeLogits(const LogitDifference *logits, Text *text) {
  textFormat(text, "%" PRId64 " of %" PRId64 " rows keep their top class", logits->sameTop,
             logits->rows);
}

static void describeChannel(const WorstChannel *channel, Text *text) {
  textFormat(text, "has a relative error of %.3g in channel %zu of axis %d", channel->error,
             channel->index, channel->axis);
}

static void describeFailure(const Comparison *comparison, Tolerance tolerance, Text *text) {
  const Difference *whole = &comparison->whole;
  switch (judgeComparison(comparison, tolerance)) {
  case JUDGED_RIGHT: break;
  case WRONG_IN_NON_FINITE:
    textFormat(text, "differs from the reference in NaN or inf, at %" PRId64 " place%s",
               whole->unmatched, whole->unmatched == 1 ? "" : "s");
    break;
  case WRONG_AS_A_WHOLE:
    textFormat(text, "has a relative error of %.3g, past the tolerance of %g", whole->relative,
               toleranceFor(comparison, tolerance));
    break;
  case WRONG_IN_A_CHANNEL:
    describeChannel(&comparison->worstChannel, text);
    textFormat(text, ", past the limit of %g", tolerance.channels);
    break;
  case WRONG_AS_LOGITS:
    textFormat(text, "has a KL divergence of %.3g, past the limit of %g; ",
               meanDivergence(&comparison->logits), tolerance.divergence);
    describeLogits(&comparison->logits, text);
    break;
  }
}

static void noteDrift(const Match *match, Text *text) {
  textFormat(text, "\nnote: the first value to drift is ");
  describeValueAndOrigin(match->model->value, text);
  textFormat(text, ", by about %.2g of its largest magnitude", match->error);
}

static void describeNonFinite(const Record *record, Text *text) {
  textFormat(text, "the first value to go non-finite is ");
  describeValueAndOrigin(record->value, text);
  textFormat(text, ", with %" PRId64 " NaN and %" PRId64 " inf in %s", record->nans,
             record->infinities, typeText(mlirValueGetType(record->value)).text);
}

void explainFailure(const Measurement *measurement, Tolerance tolerance, Text *text) {
  const Comparison *failure = firstFailure(measurement, tolerance);
  if (!failure)
    return;
  textFormat(text, "result %td ", failure - measurement->comparisons.items);
  describeFailure(failure, tolerance, text);
  if (measurement->sampleCount > 1)
    textFormat(text, "\nnote: the worst sample is number %zu", measurement->worstSample + 1);

  const Match *drifted = firstDrifted(&measurement->matches);
  const Match *nonFinite = firstNonFinite(&measurement->matches);
  // Drift after a NaN or an inf is only its effect.
  if (drifted && (!nonFinite || drifted < nonFinite))
    noteDrift(drifted, text);
  if (nonFinite) {
    textFormat(text, "\nnote: ");
    describeNonFinite(nonFinite->model, text);
  }
}

void explainAccident(const Measurement *measurement, Text *text) {
  const Accident *accident = &measurement->accident;
  if (!accident->record.value.ptr)
    return;
  describeNonFinite(&accident->record, text);
  if (measurement->sampleCount > 1)
    textFormat(text, "\nnote: this is in sample %zu", accident->sample + 1);
  if (!accident->spoilsResults)
    textFormat(text, "\nnote: the results are finite, but may be wrong");
  if (valueDType(accident->record.value) == DTYPE_F16)
    textFormat(text, "\nnote: if it overflows, run precast-convert-precision{from=f16 to=f32} and "
                     "then precast-optimize{precision=f16}");
}

void explainDoubt(const Measurement *measurement, Tolerance tolerance, size_t result, Text *text) {
  const Comparison *comparison = &measurement->comparisons.items[result];
  if (judgeComparison(comparison, tolerance) != JUDGED_RIGHT)
    return;
  Judgement doubt = doubtComparison(comparison, tolerance);
  if (comparison->whole.model.nans) {
    textFormat(text, "result %zu passes, but both models give NaN in it, which compares nothing",
               result);
  } else if (doubt == WRONG_AS_LOGITS) {
    textFormat(text, "result %zu passes, but only ", result);
    describeLogits(&comparison->logits, text);
    textFormat(text, "; if it holds logits, judge it with --max-kl");
  } else if (doubt == WRONG_IN_A_CHANNEL) {
    textFormat(text, "result %zu passes, but ", result);
    describeChannel(&comparison->worstChannel, text);
    textFormat(text, "; if each channel matters, judge it with --max-channel-error");
  }
}

void explainBrokenPromise(const Measurement *measurement, const Program *model, size_t argument,
                          Text *text) {
  const SeenArgument *seen = &measurement->arguments.items[argument];
  if (!seen->breaksPromise)
    return;
  Extent promise = promiseOf(model, argument);
  textFormat(text, "%s has ", programArgumentText(model, argument).text);
  if (seen->hasNaN)
    textFormat(text, "a NaN");
  else
    textFormat(text, "values from %.9g to %.9g", seen->extent.low, seen->extent.high);
  textFormat(text, ", but its " RANGE_ATTR " promises %.9g to %.9g", promise.low, promise.high);
  if (measurement->sampleCount > 1)
    textFormat(text, "\nnote: the first sample to break it is number %zu",
               seen->breakingSample + 1);
}
