// A summary of every float tensor that a run computed.
#ifndef PRECAST_RUNNER_TRACE_H
#define PRECAST_RUNNER_TRACE_H

#include "Numeric/Kernels/Kernels.h"
#include "Runner/Values.h"
#include "Support/Map.h"

enum { SKETCH_SIZE = 256 };

// Optimising a model moves its channels, so a sketch is taken in each order that they may get.
typedef enum Layout { LAYOUT_SAME, LAYOUT_CHANNELS_LAST, LAYOUT_CHANNELS_FIRST, LAYOUTS } Layout;

// What an op that ran many times produced: the extents and counts cover all, and the rest is of
// the last time.
typedef struct Record {
  MlirValue value;
  Extent extent, finiteExtent;
  int64_t nans, infinities;
  int64_t count;
  bool fromConstants; // no argument affects it
  // The elements at SKETCH_SIZE places that depend only on the count.
  double sketch[LAYOUTS][SKETCH_SIZE];
} Record;

// It starts zeroed.
typedef struct Trace {
  VECTOR(Record) records; // in the order in which the values were first computed
  Map indices;
  Map constants; // values of any type that no argument affects
  bool failed;   // memory ran out
} Trace;

void traceValue(Trace *trace, MlirValue value, const Tensor *tensor);
// Null if the value was not traced.
const Record *traceFind(const Trace *trace, MlirValue value);
// Widens the extents and counts of `total` by those of `next`.
void traceMerge(Trace *total, const Trace *next);
void traceFree(Trace *trace);

// Sets precast.range on each op that was traced.
void annotateRanges(const Trace *trace);

#endif
