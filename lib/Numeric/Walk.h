// A loop nest over one index space that addresses several tensors, each by strides of its own.
//
// To add a row of 3 to a matrix of 2x3, walk the shape [2, 3] with strides [3, 1] for the matrix
// and [0, 1] for the row. The caller's function is given runs along the last axis, here two of
// length 3: one at offsets (0, 0), and one at (3, 0).
#ifndef PRECAST_NUMERIC_WALK_H
#define PRECAST_NUMERIC_WALK_H

#include "Numeric/Tensor.h"

enum { WALK_TENSORS = 4 };

typedef struct Walk {
  Shape shape;
  Shape strides[WALK_TENSORS]; // in elements; all zero for a tensor that is not used
} Walk;

// The strides that read `tensor` as if it were broadcast to `rank` axes.
Shape broadcastStrides(const Tensor *tensor, int rank);

// Drops axes of size one and joins those that are contiguous in every tensor. At least one axis
// remains.
void walkSimplify(Walk *walk);

// Finds each tensor's offset for a row-major position in the walk's shape.
void walkOffsets(const Walk *walk, int64_t position, int64_t offsets[WALK_TENSORS]);

typedef void RunWork(void *argument, const int64_t offsets[WALK_TENSORS], int64_t length);

// Visits every element of a simplified walk, in runs along its last axis.
void walkRuns(ThreadPool pool, const Walk *walk, int64_t longestRun, RunWork *work, void *argument);

// The same for a reduction, where many elements add to one of the tensor `totals`. The walk is cut
// into slabs, along an axis on which the totals differ, and one thread does all of a slab. So no
// total needs a lock, and its terms come in the same order with any number of threads.
void walkReduction(ThreadPool pool, const Walk *walk, int totals, RunWork *work, void *argument);

// How far apart a tensor's elements lie within a run.
static inline int64_t walkStep(const Walk *walk, int tensor) {
  return walk->strides[tensor].dims[walk->shape.rank - 1];
}

#endif
