// A copy goes line by line, along whichever side has its elements closer together. The innermost
// loop of that side divides a line into runs, which are the same for all lines. In an image with
// its channels last, a line is a window and a run is one row of it.
#include "Execute/Runtime/Block.h"

#include "Numeric/Copy.h"
#include "Numeric/Elements.h"
#include "Support/Checked.h"

enum { FLOATS_IN_CACHE_LINE = BUFFER_ALIGNMENT / sizeof(float) };

static int64_t wholeCacheLines(int64_t floats) {
  return divideUp(floats, FLOATS_IN_CACHE_LINE) * FLOATS_IN_CACHE_LINE;
}

int64_t roomForBlock(int64_t rows, int64_t columns) {
  return wholeCacheLines(rows) * wholeCacheLines(columns);
}

static int64_t offsetAt(const Stretch *stretch, int64_t step) {
  int64_t offsets[WALK_TENSORS];
  walkOffsets(stretch->loops, stretch->begin + step, offsets);
  return offsets[0];
}

static int64_t strideOf(const Stretch *stretch) { return walkStep(stretch->loops, 0); }

typedef struct Lines {
  const Stretch *across, *along;
  bool areColumns;
} Lines;

// A side that does not move has a stride of zero, and makes poor lines.
static Lines linesOf(const Block *block) {
  int64_t rowStride = strideOf(&block->rows);
  int64_t columnStride = strideOf(&block->columns);
  if (rowStride && (rowStride < columnStride || !columnStride))
    return (Lines){.across = &block->columns, .along = &block->rows, .areColumns = true};
  return (Lines){.across = &block->rows, .along = &block->columns};
}

static bool isMatrix(const Block *block, Lines lines) {
  if (block->dtype != DTYPE_F32 || lines.across->loops->shape.rank > 1 ||
      lines.along->loops->shape.rank > 1)
    return false;
  return strideOf(lines.along) == 1 && strideOf(lines.across) >= lines.along->count;
}

typedef struct Run {
  int64_t offset, count;
} Run;

// Returns how many there are.
static int findRuns(const Stretch *along, Run runs[LONGEST_BLOCK]) {
  const Shape *sizes = &along->loops->shape;
  int64_t innermost = sizes->dims[sizes->rank - 1];
  int count = 0;
  for (int64_t step = 0; step < along->count; ++count) {
    int64_t length = minInt(innermost - (along->begin + step) % innermost, along->count - step);
    runs[count] = (Run){.offset = offsetAt(along, step), .count = length};
    step += length;
  }
  return count;
}

static void readRun(DType dtype, const char *source, int64_t stride, float *result, int64_t count) {
  if (dtype == DTYPE_F32) {
    copyRun(result, 1, source, stride, count, sizeof(float));
    return;
  }
  uint16_t dense[LONGEST_BLOCK];
  if (stride != 1) {
    copyRun(dense, 1, source, stride, count, dtypeSize(dtype));
    source = (const char *)dense;
  }
  convertFloats(dtype, source, DTYPE_F32, result, count, /*saturate=*/false, &(Losses){0});
}

typedef enum Direction { INTO_ROOM, OUT_OF_ROOM } Direction;

static void copyLines(const Block *block, Lines lines, float *room, Direction direction) {
  Run runs[LONGEST_BLOCK];
  int runCount = findRuns(lines.along, runs);
  int64_t stride = strideOf(lines.along);
  int64_t elementSize = dtypeSize(block->dtype);
  for (int64_t line = 0; line < lines.across->count; ++line) {
    char *start = block->data + offsetAt(lines.across, line) * elementSize;
    float *copy = room + line * wholeCacheLines(lines.along->count);
    for (const Run *run = runs; run < runs + runCount; ++run) {
      char *elements = start + run->offset * elementSize;
      if (direction == INTO_ROOM)
        readRun(block->dtype, elements, stride, copy, run->count);
      else
        copyRun(elements, stride, copy, 1, run->count, sizeof(float));
      copy += run->count;
    }
  }
}

Matrix readBlock(const Block *block, float *room) {
  Lines lines = linesOf(block);
  Matrix matrix = {
      .rows = block->rows.count, .columns = block->columns.count, .byColumns = lines.areColumns};
  if (isMatrix(block, lines)) {
    matrix.data = (float *)block->data + offsetAt(lines.across, 0) + offsetAt(lines.along, 0);
    matrix.lineStride = strideOf(lines.across);
    return matrix;
  }
  copyLines(block, lines, room, INTO_ROOM);
  matrix.data = room;
  matrix.lineStride = wholeCacheLines(lines.along->count);
  return matrix;
}

void writeBlock(const Block *block, float *room) {
  copyLines(block, linesOf(block), room, OUT_OF_ROOM);
}
