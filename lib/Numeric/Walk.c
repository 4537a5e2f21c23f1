#include "Numeric/Walk.h"

#include "Support/Checked.h"

Shape broadcastStrides(const Tensor *tensor, int rank) {
  Shape shape = shapeWithRank(&tensor->shape, rank);
  Shape strides = shapeStrides(&shape);
  for (int axis = 0; axis < rank; ++axis)
    if (tensor->splat || shape.dims[axis] == 1)
      strides.dims[axis] = 0;
  return strides;
}

void walkSimplify(Walk *walk) {
  int rank = 0;
  for (int axis = 0; axis < walk->shape.rank; ++axis) {
    int64_t size = walk->shape.dims[axis];
    if (size == 1)
      continue;
    bool joins = rank > 0;
    for (int t = 0; joins && t < WALK_TENSORS; ++t)
      joins = walk->strides[t].dims[rank - 1] == walk->strides[t].dims[axis] * size;
    rank += !joins;
    walk->shape.dims[rank - 1] = joins ? walk->shape.dims[rank - 1] * size : size;
    for (int t = 0; t < WALK_TENSORS; ++t)
      walk->strides[t].dims[rank - 1] = walk->strides[t].dims[axis];
  }
  if (rank)
    walk->shape.rank = rank;
  else
    *walk = (Walk){.shape = SHAPE(1)};
}

void walkOffsets(const Walk *walk, int64_t position, int64_t offsets[WALK_TENSORS]) {
  for (int t = 0; t < WALK_TENSORS; ++t)
    offsets[t] = 0;
  for (int axis = walk->shape.rank - 1; axis >= 0 && position; --axis) {
    int64_t index = position % walk->shape.dims[axis];
    position /= walk->shape.dims[axis];
    for (int t = 0; t < WALK_TENSORS; ++t)
      offsets[t] += index * walk->strides[t].dims[axis];
  }
}

typedef struct Runs {
  const Walk *walk;
  int64_t longestRun;
  RunWork *work;
  void *argument;
} Runs;

static void visitRuns(void *opaque, int64_t begin, int64_t end) {
  const Runs *runs = opaque;
  int64_t rowLength = runs->walk->shape.dims[runs->walk->shape.rank - 1];
  while (begin < end) {
    int64_t offsets[WALK_TENSORS];
    walkOffsets(runs->walk, begin, offsets);
    int64_t length = minInt(minInt(rowLength - begin % rowLength, end - begin), runs->longestRun);
    runs->work(runs->argument, offsets, length);
    begin += length;
  }
}

void walkRuns(ThreadPool pool, const Walk *walk, int64_t longestRun, RunWork *work,
              void *argument) {
  Runs runs = {walk, longestRun, work, argument};
  parallelFor(pool, shapeCount(&walk->shape), GRAIN, visitRuns, &runs);
}
