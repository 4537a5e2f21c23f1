// How far a long job on a model's bytes has come.
#ifndef PRECAST_SUPPORT_PROGRESS_H
#define PRECAST_SUPPORT_PROGRESS_H

#include <stddef.h>

// A zeroed one tells nobody. It may be called from any thread.
typedef struct Progress {
  // A null stage means that something else is about to be printed. `total` may be zero.
  void (*show)(void *argument, const char *stage, size_t bytes, size_t total);
  void *argument;
} Progress;

static inline void progressShow(Progress progress, const char *stage, size_t bytes, size_t total) {
  if (progress.show)
    progress.show(progress.argument, stage, bytes, total);
}

static inline void progressHide(Progress progress) { progressShow(progress, NULL, 0, 0); }

#endif
