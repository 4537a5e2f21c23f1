// What one pass over a tensor of floats finds. Every value of a run gets one, so it must be quick.
#ifndef PRECAST_MEASURE_TALLY_H
#define PRECAST_MEASURE_TALLY_H

#include "Numeric/Extent.h"

typedef struct Tally {
  Extent extent, finiteExtent; // the first with the infinities
  int64_t nans, infinities;
} Tally;

// A splat counts once for each element that it stands for.
Tally tallyOf(ThreadPool pool, const Tensor *tensor);

#endif
