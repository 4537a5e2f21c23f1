// A copy goes line by line, along whichever side has its elements closer together. All lines have
// the same pattern of places. In an image with its channels last, a line is a window, and each row
// of that is one run of neighbours. Where the runs are short, the elements are picked one by one.
#include "Execute/Runtime/Block.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <string.h>

enum { FLOATS_IN_CACHE_LINE = BUFFER_ALIGNMENT / sizeof(float), LONG_RUN = 16 };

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

typedef struct Pattern {
  int64_t count;
  int64_t places[LONGEST_BLOCK];
  int64_t firstRun, run; // their lengths; the last may be cut short too. Zero if they are short
} Pattern;

static void findPattern(const Stretch *along, Pattern *pattern) {
  const Shape *sizes = &along->loops->shape;
  int64_t run = sizes->dims[sizes->rank - 1];
  int64_t stride = strideOf(along);
  pattern->count = along->count;
  pattern->run = stride == 1 && run >= LONG_RUN ? run : 0;
  pattern->firstRun = run - along->begin % run;
  for (int64_t i = 0, end = pattern->firstRun; i < along->count; end += run)
    for (int64_t place = offsetAt(along, i); i < minInt(end, along->count); ++i, place += stride)
      pattern->places[i] = place;
}

// Inlined for each size, so that the copy becomes a plain load and store.
static inline void pick(const Pattern *pattern, const char *line, char *restrict result,
                        int64_t size) {
  for (int64_t i = 0; i < pattern->count; ++i)
    memcpy(result + i * size, line + pattern->places[i] * size, (size_t)size);
}

static void readLine(const Pattern *pattern, DType dtype, const char *line, float *result) {
  int64_t size = dtypeSize(dtype);
  if (pattern->run) {
    for (int64_t i = 0, end = pattern->firstRun; i < pattern->count; i = end, end += pattern->run)
      loadF32(dtype, line + pattern->places[i] * size, result + i, minInt(end, pattern->count) - i);
    return;
  }
  if (dtype == DTYPE_F32) {
    pick(pattern, line, (char *)result, sizeof(float));
    return;
  }
  uint16_t narrow[LONGEST_BLOCK];
  if (size == sizeof(uint16_t))
    pick(pattern, line, (char *)narrow, sizeof(uint16_t));
  else
    pick(pattern, line, (char *)narrow, sizeof(uint8_t));
  loadF32(dtype, narrow, result, pattern->count);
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
  matrix.data = room;
  matrix.lineStride = wholeCacheLines(lines.along->count);
  Pattern pattern;
  findPattern(lines.along, &pattern);
  for (int64_t i = 0; i < lines.across->count; ++i) {
    const char *line = block->data + offsetAt(lines.across, i) * dtypeSize(block->dtype);
    readLine(&pattern, block->dtype, line, room + i * matrix.lineStride);
  }
  return matrix;
}

void writeBlock(const Block *block, Matrix copy) {
  Lines lines = linesOf(block);
  Pattern pattern;
  findPattern(lines.along, &pattern);
  for (int64_t i = 0; i < lines.across->count; ++i) {
    float *line = (float *)block->data + offsetAt(lines.across, i);
    for (int64_t j = 0; j < pattern.count; ++j)
      line[pattern.places[j]] = copy.data[i * copy.lineStride + j];
  }
}
