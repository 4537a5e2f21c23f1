// The page that --report writes: one HTML file, which needs no script and no other file.
#ifndef PRECAST_RUN_REPORT_H
#define PRECAST_RUN_REPORT_H

#include "Measure/Measure.h"

typedef struct Report {
  const char *modelName;
  MlirModule model;
  const Measurement *measurement; // with ranges, and with matches if there is a reference
  bool randomInputs;
  // The rest is for a comparison.
  const char *referenceName; // null if there is none
  MlirModule reference;
  double tolerance;
  const char *failure; // empty if it passed
} Report;

bool writeReport(const Report *report, const char *path, Error *error);

#endif
