// Where a model parts from its reference, found from the traces of one sample.
#ifndef PRECAST_RUNNER_DRIFT_H
#define PRECAST_RUNNER_DRIFT_H

#include "Runner/Trace.h"

// A value of the model, beside the reference's value that it stands for.
typedef struct Match {
  const Record *model;
  const Record *reference; // null if there is none
  double error;            // an estimate, relative to the reference's largest finite magnitude
  // These hold only if the fault goes on to a result. An infinite mask that a softmax absorbs is
  // no fault, nor is a step that the reference never takes.
  bool nonFinite, drifted;
} Match;

typedef VECTOR(Match) MatchList;

// One match for each record of the model, in order. False if memory ran out.
bool matchTraces(const Trace *model, const Trace *reference, double tolerance, MatchList *matches);

// Null if there is none.
const Match *firstNonFinite(const MatchList *matches);
const Match *firstDrifted(const MatchList *matches);

// A name, or a file, line and column. Of a fused location, the last part.
void describeLocation(MlirLocation location, Text *text);
// "'tosa.exp' at layer1.attention"
void describeValue(MlirValue value, Text *text);

#endif
