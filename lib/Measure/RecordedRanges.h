// Writes the ranges that a trace saw into the module, for the precision passes to read.
#ifndef PRECAST_MEASURE_RECORDEDRANGES_H
#define PRECAST_MEASURE_RECORDEDRANGES_H

#include "Measure/Arguments.h"
#include "Measure/Trace.h"

// Sets `precast.range = array<f64: low, high>` on each op that has a record, and `precast.observed`
// on each argument of the entry `function`. An argument keeps its `precast.range`, which is the
// user's promise. False if memory ran out.
bool annotateRanges(MlirOperation function, const SeenArguments *arguments, const Trace *trace);

// The first value that held a NaN, which no range describes. Null if there is none.
const Record *firstRecordWithNaN(const Trace *trace);

#endif
