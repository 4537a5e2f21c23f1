// Each thread takes the next range from a shared counter until none is left, so a thread that
// starts late or runs slowly just takes fewer.
#include "Support/Parallel.h"

#include "Support/Checked.h"

#include <stdatomic.h>

typedef struct Loop {
  atomic_llong next; // the start of the first range that no thread has taken
  int64_t count, grain;
  RangeWork *work;
  void *argument;
} Loop;

static void takeRanges(void *opaque) {
  Loop *loop = opaque;
  while (true) {
    int64_t begin = atomic_fetch_add(&loop->next, loop->grain);
    if (begin >= loop->count)
      return;
    loop->work(loop->argument, begin, minInt(begin + loop->grain, loop->count));
  }
}

void parallelFor(ThreadPool pool, int64_t count, int64_t grain, RangeWork *work, void *argument) {
  Loop loop = {.count = count, .grain = maxInt(grain, 1), .work = work, .argument = argument};
  if (pool.runOnThreads && count > loop.grain)
    pool.runOnThreads(pool.threads, divideUp(count, loop.grain), takeRanges, &loop);
  else
    takeRanges(&loop);
}
