// One line for the first result that fails, and then notes that lead to the cause:
//
//   result 0 has a relative error of 1, past the tolerance of 0.01
//   note: the worst sample is number 2
//   note: the first value to drift is 'tosa.mul' at scale, by about 0.3 of its largest magnitude
//   note: the first value to go non-finite is 'tosa.exp' at softmax, with 0 NaN and 13 inf in ...
#include "Verdict.h"

#include "Measure/Origin.h"

#include <inttypes.h>

static void describeFailure(size_t result, const Difference *difference, Tolerance tolerance,
                            Text *text) {
  if (difference->unmatched)
    textFormat(text, "result %zu differs from the reference in NaN or inf, at %" PRId64 " place%s",
               result, difference->unmatched, difference->unmatched == 1 ? "" : "s");
  else
    textFormat(text, "result %zu has a relative error of %.3g, past the tolerance of %g", result,
               difference->relative, toleranceFor(difference, tolerance));
}

static void noteDrift(const Match *match, Text *text) {
  textFormat(text, "\nnote: the first value to drift is ");
  describeValueAndOrigin(match->model->value, text);
  textFormat(text, ", by about %.2g of its largest magnitude", match->error);
}

static void noteNonFinite(const Record *record, Text *text) {
  textFormat(text, "\nnote: the first value to go non-finite is ");
  describeValueAndOrigin(record->value, text);
  textFormat(text, ", with %" PRId64 " NaN and %" PRId64 " inf in %s", record->nans,
             record->infinities, typeText(mlirValueGetType(record->value)).text);
}

void explainFailure(const Measurement *measurement, Tolerance tolerance, Text *text) {
  const Difference *failure = firstFailure(measurement, tolerance);
  if (!failure)
    return;
  describeFailure((size_t)(failure - measurement->differences.items), failure, tolerance, text);
  if (measurement->sampleCount > 1)
    textFormat(text, "\nnote: the worst sample is number %zu", measurement->worstSample + 1);

  const Match *drifted = firstDrifted(&measurement->matches);
  const Match *nonFinite = firstNonFinite(&measurement->matches);
  // Drift after a NaN or an inf is only its effect.
  if (drifted && (!nonFinite || drifted < nonFinite))
    noteDrift(drifted, text);
  if (nonFinite)
    noteNonFinite(nonFinite->model, text);
}
