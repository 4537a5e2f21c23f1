#include "Support/Parallel.h"

#include "Support/Checked.h"

#include <stdatomic.h>

typedef struct Loop {
  atomic_llong next;
  int64_t count, grain;
  RangeWork *work;
  void *argument;
} Loop;

static void takeRanges(void *opaque) {
  Loop *loop = opaque;
  for (int64_t begin; (begin = atomic_fetch_add(&loop->next, loop->grain)) < loop->count;)
    loop->work(loop->argument, begin, minInt(begin + loop->grain, loop->count));
}

void parallelFor(ThreadPool pool, int64_t count, int64_t grain, RangeWork *work, void *argument) {
  Loop loop = {.count = count, .grain = maxInt(grain, 1), .work = work, .argument = argument};
  if (pool.runOnThreads && count > loop.grain)
    pool.runOnThreads(pool.threads, divideUp(count, loop.grain), takeRanges, &loop);
  else
    takeRanges(&loop);
}
