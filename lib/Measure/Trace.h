// A summary of every float tensor that a run computed: its extremes, its NaNs and infinities, and a
// sketch of its elements by which it can be compared after the tensor is gone.
#ifndef PRECAST_MEASURE_TRACE_H
#define PRECAST_MEASURE_TRACE_H

#include "IR/Ir.h"
#include "Measure/Tally.h"
#include "Support/Map.h"

enum { SKETCH_SIZE = 256 };

// Optimising a model moves its channels, so a sketch is taken in each order that they may get.
typedef enum SketchLayout {
  SKETCH_AS_IS,
  SKETCH_CHANNELS_LAST,  // as if axis 1 were moved to the end
  SKETCH_CHANNELS_FIRST, // as if the last axis were moved to 1
  SKETCH_LAYOUT_COUNT,
} SketchLayout;

// What one value held. If its op ran many times, the extents and the counts of NaNs and infinities
// cover all, and the rest is of the last time.
typedef struct Record {
  MlirValue value;
  Extent extent, finiteExtent;
  int64_t nans, infinities; // a NaN that is only handed on from a constant does not count
  int64_t elementCount;
  int64_t time;       // when it first held a NaN or an infinity, or else when it was last computed
  bool fromConstants; // no argument affects it
  // For each layout, the elements at SKETCH_SIZE places that depend only on their count. They
  // belong to the trace. Null if it takes none, or the value never had an element.
  double (*sketches)[SKETCH_SIZE];
  // Of its last tensor, which a reshape then need not read again.
  Tally tally;
  const void *talliedData;
} Record;

// It starts zeroed, but for the first two fields.
typedef struct Trace {
  ThreadPool pool;
  bool takesSketches;     // only a comparison needs them
  VECTOR(Record) records; // by their times, once the run has ended
  Map indices;            // of the records, by value
  Map constants;          // values of any type that no argument affects
  int64_t clock;
  bool failed; // memory ran out
} Trace;

// Takes every value of a run, in order. Constants, scalars and integers get no record.
void traceValue(Trace *trace, MlirValue value, const Tensor *tensor);
// A function or a loop computes a value many times, and its first time says little of its faults.
void traceEndRun(Trace *trace);
// Takes each operand of a call, before the function runs.
void tracePassing(Trace *trace, MlirValue operand, MlirValue parameter);
// Null if the value has no record.
const Record *traceFind(const Trace *trace, MlirValue value);
// Widens the extents of `total` by those of `next`, and adds up the NaNs and infinities.
void traceMerge(Trace *total, const Trace *next);
// Leaves an empty trace.
void traceFree(Trace *trace);

static inline bool recordIsFinite(const Record *record) {
  return !record->nans && !record->infinities;
}

#endif
