// Conversions that are put off until their results are written out, and so never take memory.
//
// A deferred tensor has addresses but no contents. Whoever would read it must complete it first, so
// only a program that knows all of a module's readers may defer.
#ifndef PRECAST_NUMERIC_DEFERRED_H
#define PRECAST_NUMERIC_DEFERRED_H

#include "Numeric/Convert.h"
#include "Support/Map.h"
#include "Support/Vector.h"

typedef struct Deferred {
  Tensor source, result;
} Deferred;

// It starts zeroed.
typedef struct Deferrals {
  VECTOR(Deferred) all;
  Map indexOfData; // of the results that still have no contents
} Deferrals;

// Whether the tensor is large, and its saturating conversion cannot fail.
bool suitsDeferral(const Tensor *source, DType to);
// What that conversion would lose.
Losses countLosses(ThreadPool pool, const Tensor *source, DType to);

// Data that the source borrows must last until the result is written or completed.
bool deferConversion(Deferrals *deferrals, const Tensor *source, DType to, Tensor *result,
                     Error *error);
// Null unless these are the addresses of a result without contents.
Deferred *findDeferred(const Deferrals *deferrals, const void *data);
// Gives the result its contents, at the addresses that it has.
bool completeDeferred(Deferrals *deferrals, Deferred *deferred, Compute *compute);
// Converts these elements into `destination` instead, on the calling thread.
void convertPart(const Deferred *deferred, int64_t first, int64_t count, void *destination);

void deferralsRelease(Deferrals *deferrals);

#endif
