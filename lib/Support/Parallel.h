// Loops split over threads that someone else owns.
#ifndef PRECAST_SUPPORT_PARALLEL_H
#define PRECAST_SUPPORT_PARALLEL_H

#include <stdint.h>

// A zeroed pool runs everything on the calling thread.
typedef struct ThreadPool {
  // Calls `work` on up to `most` threads at once, the calling one among them, and waits for all.
  void (*runOnThreads)(void *threads, int64_t most, void (*work)(void *), void *argument);
  void *threads;
} ThreadPool;

typedef void RangeWork(void *argument, int64_t begin, int64_t end);

// Covers [0, count) with ranges of `grain` items, or of one if `grain` is less. The ranges do not
// depend on the pool, so neither does a result that is combined from them.
void parallelFor(ThreadPool pool, int64_t count, int64_t grain, RangeWork *work, void *argument);

#endif
