// Most copies go run by run along the walk's last axis. A transposition would then read one element
// from each cache line of the source, so it goes tile by tile instead. Its source is seen as
// matrices, whose columns become runs of the result:
//
//   result[column * resultColumnStride + row] = source[row * sourceRowStride + column]
//
// Those two axes of the walk are changed to count tiles, and the threads share the tiles.
#include "Numeric/Copy.h"

#include "Numeric/Kernels/Kernels.h"
#include "Support/Checked.h"

#include <assert.h>
#include <string.h>

// A tile's rows, read and written, fit in the second-level cache.
enum { TILE_ROWS = 128, TILE_COLUMNS = 128 };

// Inlined for each size, so that the copy becomes a plain load and store.
static inline void copySized(char *result, int64_t resultStep, const char *source,
                             int64_t sourceStep, int64_t count, int64_t size) {
  for (int64_t i = 0; i < count; ++i)
    memcpy(result + i * resultStep * size, source + i * sourceStep * size, (size_t)size);
}

void copyRun(void *result, int64_t resultStep, const void *source, int64_t sourceStep,
             int64_t count, int64_t elementSize) {
  if (resultStep == 1 && sourceStep == 1) {
    memcpy(result, source, (size_t)(count * elementSize));
    return;
  }
  switch (elementSize) {
  case 1: copySized(result, resultStep, source, sourceStep, count, 1); break;
  case 2: copySized(result, resultStep, source, sourceStep, count, 2); break;
  case 4: copySized(result, resultStep, source, sourceStep, count, 4); break;
  case 8: copySized(result, resultStep, source, sourceStep, count, 8); break;
  default: copySized(result, resultStep, source, sourceStep, count, elementSize); break;
  }
}

typedef struct Copy {
  Walk walk;
  char *result;
  const char *source;
  int64_t elementSize;
  // Only for a transposition.
  int64_t rows, columns, sourceRowStride, resultColumnStride;
} Copy;

static void copyOneRun(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  const Copy *copy = opaque;
  char *result = copy->result + offsets[COPY_RESULT] * copy->elementSize;
  const char *source = copy->source + offsets[COPY_SOURCE] * copy->elementSize;
  copyRun(result, walkStep(&copy->walk, COPY_RESULT), source, walkStep(&copy->walk, COPY_SOURCE),
          length, copy->elementSize);
}

// A walk over tiles has two more "tensors", whose offsets are a tile's first row and column.
enum { FIRST_ROW = COPY_SOURCE + 1, FIRST_COLUMN };
static_assert(FIRST_COLUMN + 1 <= WALK_TENSORS, "a walk has room for both");

static void copyTiles(void *opaque, int64_t begin, int64_t end) {
  const Copy *copy = opaque;
  const Kernels *kernels = bestKernels();
  int64_t size = copy->elementSize;
  for (int64_t tile = begin; tile < end; ++tile) {
    int64_t offsets[WALK_TENSORS];
    walkOffsets(&copy->walk, tile, offsets);
    void *result = copy->result + offsets[COPY_RESULT] * size;
    const void *source = copy->source + offsets[COPY_SOURCE] * size;
    int64_t rows = minInt(TILE_ROWS, copy->rows - offsets[FIRST_ROW]);
    int64_t columns = minInt(TILE_COLUMNS, copy->columns - offsets[FIRST_COLUMN]);
    if (size == sizeof(uint32_t)) {
      kernels->transpose32(source, copy->sourceRowStride, result, copy->resultColumnStride, rows,
                           columns);
    } else {
      for (int64_t column = 0; column < columns; ++column)
        copyRun((char *)result + column * copy->resultColumnStride * size, 1,
                (const char *)source + column * size, copy->sourceRowStride, rows, size);
    }
  }
}

// Makes `axis` count tiles, and the offset of `indexTensor` a tile's first index along it.
static void splitIntoTiles(Walk *walk, int axis, int64_t tileSize, int indexTensor) {
  walk->shape.dims[axis] = divideUp(walk->shape.dims[axis], tileSize);
  walk->strides[COPY_RESULT].dims[axis] *= tileSize;
  walk->strides[COPY_SOURCE].dims[axis] *= tileSize;
  walk->strides[indexTensor].dims[axis] = tileSize;
}

static void copyTransposed(ThreadPool pool, Copy *copy, int columnAxis) {
  Walk *walk = &copy->walk;
  int rowAxis = walk->shape.rank - 1;
  copy->rows = walk->shape.dims[rowAxis];
  copy->columns = walk->shape.dims[columnAxis];
  copy->sourceRowStride = walk->strides[COPY_SOURCE].dims[rowAxis];
  copy->resultColumnStride = walk->strides[COPY_RESULT].dims[columnAxis];
  splitIntoTiles(walk, rowAxis, TILE_ROWS, FIRST_ROW);
  splitIntoTiles(walk, columnAxis, TILE_COLUMNS, FIRST_COLUMN);
  int64_t tileElements = minInt(TILE_ROWS, copy->rows) * minInt(TILE_COLUMNS, copy->columns);
  parallelFor(pool, shapeCount(&walk->shape), GRAIN / tileElements, copyTiles, copy);
}

// In a transposition the result is contiguous along the last axis, and the source along another.
// Gives that other axis, or -1 for any other copy.
static int columnAxisOf(const Walk *walk) {
  if (walkStep(walk, COPY_RESULT) != 1 || walkStep(walk, COPY_SOURCE) <= 1)
    return -1;
  for (int axis = 0; axis < walk->shape.rank - 1; ++axis)
    if (walk->strides[COPY_SOURCE].dims[axis] == 1)
      return axis;
  return -1;
}

void copyStrided(ThreadPool pool, Walk walk, void *result, const void *source,
                 int64_t elementSize) {
  if (shapeCount(&walk.shape) == 0)
    return;
  walkSimplify(&walk);
  Copy copy = {.walk = walk, .result = result, .source = source, .elementSize = elementSize};
  int columnAxis = columnAxisOf(&walk);
  if (columnAxis >= 0)
    copyTransposed(pool, &copy, columnAxis);
  else
    walkRuns(pool, &copy.walk, GRAIN, copyOneRun, &copy);
}
