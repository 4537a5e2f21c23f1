#include "Numeric/Copy.h"

#include "Numeric/Kernels/Kernels.h"
#include "Support/Checked.h"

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
  int64_t size;
  // A transposition: rows are contiguous in the result, and columns in the source.
  int64_t rows, columns, sourceRowStride, resultColumnStride;
} Copy;

static void copyOneRun(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  const Copy *copy = opaque;
  copyRun(copy->result + offsets[COPY_RESULT] * copy->size, walkStep(&copy->walk, COPY_RESULT),
          copy->source + offsets[COPY_SOURCE] * copy->size, walkStep(&copy->walk, COPY_SOURCE),
          length, copy->size);
}

// The walk counts tiles, and these two of its tensors give a tile's first row and column.
enum { TILE_ROW = 2, TILE_COLUMN = 3 };

static void copyTiles(void *opaque, int64_t begin, int64_t end) {
  const Copy *copy = opaque;
  const Kernels *kernels = bestKernels();
  for (int64_t tile = begin; tile < end; ++tile) {
    int64_t offsets[WALK_TENSORS];
    walkOffsets(&copy->walk, tile, offsets);
    void *result = copy->result + offsets[COPY_RESULT] * copy->size;
    const void *source = copy->source + offsets[COPY_SOURCE] * copy->size;
    int64_t rows = minInt(TILE_ROWS, copy->rows - offsets[TILE_ROW]);
    int64_t columns = minInt(TILE_COLUMNS, copy->columns - offsets[TILE_COLUMN]);
    if (copy->size == 4) {
      kernels->transpose32(source, copy->sourceRowStride, result, copy->resultColumnStride, rows,
                           columns);
      continue;
    }
    for (int64_t c = 0; c < columns; ++c)
      copyRun((char *)result + c * copy->resultColumnStride * copy->size, 1,
              (const char *)source + c * copy->size, copy->sourceRowStride, rows, copy->size);
  }
}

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
  splitIntoTiles(walk, rowAxis, TILE_ROWS, TILE_ROW);
  splitIntoTiles(walk, columnAxis, TILE_COLUMNS, TILE_COLUMN);
  int64_t tileCount = minInt(TILE_ROWS, copy->rows) * minInt(TILE_COLUMNS, copy->columns);
  parallelFor(pool, shapeCount(&walk->shape), GRAIN / tileCount, copyTiles, copy);
}

void copyStrided(ThreadPool pool, Walk walk, void *result, const void *source,
                 int64_t elementSize) {
  if (shapeCount(&walk.shape) == 0)
    return;
  walkSimplify(&walk);
  Copy copy = {.walk = walk, .result = result, .source = source, .size = elementSize};
  if (walkStep(&walk, COPY_RESULT) == 1 && walkStep(&walk, COPY_SOURCE) > 1) {
    for (int axis = 0; axis < walk.shape.rank - 1; ++axis) {
      if (walk.strides[COPY_SOURCE].dims[axis] == 1) {
        copyTransposed(pool, &copy, axis);
        return;
      }
    }
  }
  walkRuns(pool, &copy.walk, GRAIN, copyOneRun, &copy);
}
