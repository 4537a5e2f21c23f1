// The page that precast-run --report writes.
#ifndef PRECAST_RUNNER_REPORT_H
#define PRECAST_RUNNER_REPORT_H

#include "Runner/Compare.h"
#include "Runner/Drift.h"

typedef struct Report {
  const char *modelName;
  MlirModule model;
  size_t sampleCount;
  bool randomInputs;
  const Trace *ranges; // over all samples
  // The rest is for a comparison.
  const char *referenceName; // null if there is none
  MlirModule reference;
  const Difference *differences;
  size_t resultCount;
  double tolerance;
  const char *failure;      // empty if it passed
  const MatchList *matches; // of the worst sample
} Report;

bool writeReport(const Report *report, const char *path, Error *error);

#endif
