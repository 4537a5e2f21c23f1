// Finds the first value of a run that goes non-finite by accident, with no reference to ask.
#ifndef PRECAST_MEASURE_NONFINITE_H
#define PRECAST_MEASURE_NONFINITE_H

#include "Measure/Trace.h"

// `trace` is of one run of the function `entry`. `first` is null if there is no such value. False
// if memory ran out.
bool findFirstAccident(const Trace *trace, MlirOperation entry, const Record **first);

// Whether it holds what no mask and no start of a reduction does: a NaN, or a +inf that an argument
// affects.
bool isPlainAccident(const Record *record);

#endif
