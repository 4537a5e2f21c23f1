// The strided copy that every change of layout comes down to.
#ifndef PRECAST_NUMERIC_COPY_H
#define PRECAST_NUMERIC_COPY_H

#include "Numeric/Walk.h"

// The walk's two tensors.
enum { COPY_RESULT, COPY_SOURCE };

// Source strides may be zero or negative.
void copyStrided(ThreadPool pool, Walk walk, void *result, const void *source, int64_t elementSize);

// Copies `count` elements; the steps are in elements.
void copyRun(void *result, int64_t resultStep, const void *source, int64_t sourceStep,
             int64_t count, int64_t elementSize);

#endif
