// What is wrong with a run, in words.
#ifndef PRECAST_RUN_VERDICT_H
#define PRECAST_RUN_VERDICT_H

#include "Measure/Measure.h"

// Each appends one message, which may have notes, or nothing if it has nothing to say.

// Why the comparison fails.
void explainFailure(const Measurement *measurement, Tolerance tolerance, Text *text);
// Where a model that ran alone went non-finite.
void explainAccident(const Measurement *measurement, Text *text);
// That a result is within the tolerance, but has NaN or a bad channel, or is not fit as logits.
void explainDoubt(const Measurement *measurement, Tolerance tolerance, size_t result, Text *text);
// That a sample is outside what the model promises of the argument.
void explainBrokenPromise(const Measurement *measurement, const Program *model, size_t argument,
                          Text *text);

#endif
