// Why a comparison fails, in words.
#ifndef PRECAST_RUN_VERDICT_H
#define PRECAST_RUN_VERDICT_H

#include "Measure/Measure.h"

// Appends nothing if the comparison passes, or if there was none.
void explainFailure(const Measurement *measurement, Tolerance tolerance, Text *text);

#endif
