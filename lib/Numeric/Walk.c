// There is no nest of loops, since the rank varies. The elements are numbered in row-major order,
// threads take ranges of those numbers, and each run finds its offsets by division. Simplifying the
// walk first makes the runs long, and so the divisions few.
#include "Numeric/Walk.h"

#include "Support/Checked.h"

#include <assert.h>

Shape broadcastStrides(const Tensor *tensor, int rank) {
  Shape shape = shapeWithRank(&tensor->shape, rank);
  Shape strides = shapeStrides(&shape);
  for (int axis = 0; axis < rank; ++axis)
    if (tensor->splat || shape.dims[axis] == 1)
      strides.dims[axis] = 0;
  return strides;
}

// Whether, in every tensor, one step along `outer` goes as far as the whole of `inner`.
static bool axesJoin(const Walk *walk, int outer, int inner) {
  for (int t = 0; t < WALK_TENSORS; ++t)
    if (walk->strides[t].dims[outer] != walk->strides[t].dims[inner] * walk->shape.dims[inner])
      return false;
  return true;
}

void walkSimplify(Walk *walk) {
  // The axes that are kept so far are packed at the front.
  int kept = 0;
  for (int axis = 0; axis < walk->shape.rank; ++axis) {
    int64_t size = walk->shape.dims[axis];
    if (size == 1)
      continue;
    if (kept > 0 && axesJoin(walk, kept - 1, axis)) {
      walk->shape.dims[kept - 1] *= size;
    } else {
      walk->shape.dims[kept] = size;
      ++kept;
    }
    for (int t = 0; t < WALK_TENSORS; ++t)
      walk->strides[t].dims[kept - 1] = walk->strides[t].dims[axis];
  }
  if (kept > 0)
    walk->shape.rank = kept;
  else
    *walk = (Walk){.shape = SHAPE(1)};
}

void walkOffsets(const Walk *walk, int64_t position, int64_t offsets[WALK_TENSORS]) {
  for (int t = 0; t < WALK_TENSORS; ++t)
    offsets[t] = 0;
  for (int axis = walk->shape.rank - 1; axis >= 0 && position != 0; --axis) {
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
    int64_t restOfRow = rowLength - begin % rowLength;
    int64_t length = minInt(minInt(restOfRow, end - begin), runs->longestRun);
    runs->work(runs->argument, offsets, length);
    begin += length;
  }
}

void walkRuns(ThreadPool pool, const Walk *walk, int64_t longestRun, RunWork *work,
              void *argument) {
  assert(walk->shape.rank > 0 && longestRun > 0);
  Runs runs = {.walk = walk, .longestRun = longestRun, .work = work, .argument = argument};
  parallelFor(pool, shapeCount(&walk->shape), GRAIN, visitRuns, &runs);
}

typedef struct Slabs {
  const Walk *walk;
  int axis;
  RunWork *work;
  void *argument;
} Slabs;

typedef struct Slab {
  const Slabs *slabs;
  int64_t offsets[WALK_TENSORS]; // of its first element
} Slab;

static void visitRunOfSlab(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  const Slab *slab = opaque;
  int64_t inWhole[WALK_TENSORS];
  for (int t = 0; t < WALK_TENSORS; ++t)
    inWhole[t] = slab->offsets[t] + offsets[t];
  slab->slabs->work(slab->slabs->argument, inWhole, length);
}

// The slab is [begin, end) along the slabs' axis.
static void visitSlab(void *opaque, int64_t begin, int64_t end) {
  const Slabs *slabs = opaque;
  Slab slab = {.slabs = slabs};
  Walk walk = *slabs->walk;
  walk.shape.dims[slabs->axis] = end - begin;
  for (int t = 0; t < WALK_TENSORS; ++t)
    slab.offsets[t] = begin * walk.strides[t].dims[slabs->axis];
  ThreadPool thisThread = {0};
  walkRuns(thisThread, &walk, GRAIN, visitRunOfSlab, &slab);
}

// The outermost axis along which the totals differ. With one total, the last.
static int slabAxisOf(const Walk *walk, int totals) {
  int axis = 0;
  while (axis < walk->shape.rank - 1 && walk->strides[totals].dims[axis] == 0)
    ++axis;
  return axis;
}

// A slab is small enough for threads to share one layer's weights, and wide enough to be read in
// long runs. All have about the same width.
static int64_t slabWidthOf(const Walk *walk, int axis, int totals) {
  enum { SLAB = GRAIN / 4, LONG_RUN = BLOCK };
  const Shape *shape = &walk->shape;
  if (walk->strides[totals].dims[axis] == 0)
    return shape->dims[axis];
  int64_t elementsPerIndex = shapeCount(shape) / shape->dims[axis];
  int64_t contiguousPerIndex = shapeProduct(shape, axis + 1, shape->rank);
  int64_t widest = maxInt(SLAB / elementsPerIndex, divideUp(LONG_RUN, contiguousPerIndex));
  return divideUp(shape->dims[axis], divideUp(shape->dims[axis], widest));
}

void walkReduction(ThreadPool pool, const Walk *walk, int totals, RunWork *work, void *argument) {
  if (shapeCount(&walk->shape) == 0)
    return;
  int axis = slabAxisOf(walk, totals);
  Slabs slabs = {.walk = walk, .axis = axis, .work = work, .argument = argument};
  parallelFor(pool, walk->shape.dims[axis], slabWidthOf(walk, axis, totals), visitSlab, &slabs);
}
