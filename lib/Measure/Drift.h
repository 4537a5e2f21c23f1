// Where a model parts from its reference: the first value that goes non-finite, and the first that
// drifts past the tolerance.
//
// Only a fault that goes on to a result counts. An infinite mask that a softmax absorbs is no
// fault, nor is a step that the reference never takes.
#ifndef PRECAST_MEASURE_DRIFT_H
#define PRECAST_MEASURE_DRIFT_H

#include "Measure/Match.h"

// Sets `nonFinite` and `drifted` in the matches of the model's trace. False if memory ran out.
bool followFaults(const Trace *model, double tolerance, MatchList *matches);

// Null if there is none.
const Match *firstNonFinite(const MatchList *matches);
const Match *firstDrifted(const MatchList *matches);

#endif
