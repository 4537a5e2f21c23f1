// What the belief that an op fits a narrow type rests on.
#ifndef PRECAST_ANALYSIS_EVIDENCE_H
#define PRECAST_ANALYSIS_EVIDENCE_H

#include <stdbool.h>

typedef enum Evidence {
  EVIDENCE_ASSUMED,  // nothing speaks against it
  EVIDENCE_OBSERVED, // it fits with headroom, given the recorded ranges
  EVIDENCE_PROVED,   // it fits for every input that keeps the promises
  EVIDENCE_COUNT
} Evidence;

static inline bool evidenceMeets(Evidence found, Evidence least) {
  return found == least || found == EVIDENCE_PROVED || least == EVIDENCE_ASSUMED;
}

static inline const char *evidenceName(Evidence evidence) {
  static const char *const NAMES[EVIDENCE_COUNT] = {[EVIDENCE_ASSUMED] = "assumed",
                                                    [EVIDENCE_OBSERVED] = "observed",
                                                    [EVIDENCE_PROVED] = "proved"};
  return NAMES[evidence];
}

#endif
