// Pairs each value of a model with the value of its reference that it stands for, from the traces
// of one sample.
#ifndef PRECAST_MEASURE_MATCH_H
#define PRECAST_MEASURE_MATCH_H

#include "Measure/Trace.h"

typedef struct Match {
  const Record *model;
  const Record *reference; // null if there is none
  double error;            // an estimate, relative to the reference's largest finite magnitude
  // Faults that go on to a result. `followFaults` (Drift.h) sets them.
  bool nonFinite, drifted;
} Match;

typedef VECTOR(Match) MatchList;

// Fills `matches` with one for each record of the model, in order. They point into the traces.
// False if memory ran out.
bool matchTraces(const Trace *model, const Trace *reference, double tolerance, MatchList *matches);

#endif
