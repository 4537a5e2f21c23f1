// One line on the standard error stream that tells how far a long run has come. It shows only on a
// terminal.
#ifndef PRECAST_RUNNER_PROGRESS_H
#define PRECAST_RUNNER_PROGRESS_H

#include "Support/Error.h"

#include <stdint.h>

typedef struct Progress {
  bool enabled, visible;
  double nextUpdate; // in seconds
  char stage[64];
  int64_t done, total;
} Progress;

Progress progressCreate(void);
// `total` is zero for a stage that has no steps to count.
PRINTF_LIKE(3) void progressBegin(Progress *progress, int64_t total, const char *format, ...);
void progressStep(Progress *progress);
// Call it before anything else is printed.
void progressClear(Progress *progress);

#endif
