// A scale may be negative, so that a group's peak gets the lowest level, of which there is one
// more. That alone is seldom best. A smaller scale clips the peak and serves the other values
// better, and a larger may hit them by luck. So each group tries several levels for its peak, and
// fits a scale to the levels that each gives.
//
// Sixteen groups are searched at once, as the columns of a tile. They lie side by side in the
// weight, or, where its groups are along its last axis, one after another.
#include "Numeric/Quantize.h"

#include "Numeric/Elements.h"
#include "Numeric/Extent.h"
#include "Support/Checked.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int64_t groupCount(const Grouping *grouping) { return divideUp(grouping->length, grouping->size); }

ScaleSearch scaleSearchFor(int bits, int64_t rows) {
  static const float OF_8_BITS[] = {-128, -127};
  // The last few put the peak on the highest level, for a group that has its like on the other
  // side.
  static const float OF_4_BITS[] = {-8,    -9.2F, -8.9F, -8.6F, -8.4F, -8.2F, -7.8F, -7.6F,
                                    -7.4F, -7.2F, -7,    -6.8F, 7.6F,  7.3F,  7};
  if (bits == 8)
    return (ScaleSearch){
        .rows = rows, .lowest = -128, .reaches = OF_8_BITS, .reachCount = COUNT_OF(OF_8_BITS)};
  return (ScaleSearch){
      .rows = rows, .lowest = -8, .reaches = OF_4_BITS, .reachCount = COUNT_OF(OF_4_BITS)};
}

bool storeScales(DType dtype, const float *scales, int64_t count, void *stored, float *factors) {
  // Rounding one by more would clip too much, or waste levels.
  const float mostError = 0x1p-6F;
  convertFloats(DTYPE_F32, scales, dtype, stored, count, /*saturate=*/true, &(Losses){0});
  loadF32(dtype, stored, factors, count);
  int misfits = 0;
  for (int64_t i = 0; i < count; ++i) {
    misfits += !(fabsf(factors[i] - scales[i]) <= mostError * fabsf(scales[i]) + FLT_MIN);
    factors[i] = fabsf(factors[i]) >= FLT_MIN ? 1 / factors[i] : 0;
  }
  return misfits == 0;
}

// The contents are undefined. Release the result even if this fails.
static bool quantizedAllocate(Quantized *result, const Grouping *grouping, DType scaleType,
                              Error *error) {
  Shape levels = SHAPE(grouping->outer, grouping->length, grouping->inner);
  Shape scales = SHAPE(grouping->outer, groupCount(grouping), grouping->inner);
  *result = (Quantized){0};
  return tensorAllocate(&result->levels, DTYPE_I8, &levels, /*splat=*/false, error) &&
         tensorAllocate(&result->scales, scaleType, &scales, /*splat=*/false, error);
}

void quantizedRelease(Quantized *quantized) {
  tensorRelease(&quantized->levels);
  tensorRelease(&quantized->scales);
}

typedef struct Job {
  const Tensor *weight;
  Grouping grouping;
  int bits;
  Quantized *result;
  atomic_bool hasMisfit, lacksMemory;
} Job;

// One thread's room.
typedef struct Scratch {
  float *tile, *runs;
} Scratch;

// A group by its number, in the order of the scales, where `inner` is left out.
typedef struct Group {
  int64_t first; // row of the weight
  int64_t rows;
} Group;

static Group groupAt(const Grouping *grouping, int64_t number) {
  int64_t groups = groupCount(grouping);
  int64_t start = number % groups * grouping->size;
  return (Group){.first = number / groups * grouping->length + start,
                 .rows = minInt(grouping->size, grouping->length - start)};
}

static void loadSingles(const Tensor *weight, int64_t first, float *values, int64_t count) {
  loadF32(weight->dtype, tensorAt(weight, first), values, count);
}

// The search reads no memory, so that is the time to fetch what it needs next.
static void prefetch(const Tensor *weight, int64_t first, int64_t count) {
  enum { LINE_BYTES = 64 };
  int64_t size = dtypeSize(weight->dtype);
  for (int64_t byte = first * size; byte < (first + count) * size; byte += LINE_BYTES)
    __builtin_prefetch((const char *)weight->data + byte, 0, 2);
}

// Gives the rounding's factors, and the lowest level.
static float scaleTile(Job *job, const float *tile, int64_t rows, int64_t firstScale, int64_t count,
                       float factors[TILE_GROUPS]) {
  ScaleSearch search = scaleSearchFor(job->bits, rows);
  Tensor *stored = &job->result->scales;
  float scales[TILE_GROUPS];
  bestKernels()->searchScales(tile, &search, scales);
  if (!storeScales(stored->dtype, scales, count, tensorAt(stored, firstScale), factors))
    job->hasMisfit = true;
  return search.lowest;
}

// The groups of one run of rows.
static void quantizeSideBySide(Job *job, Scratch scratch, int64_t number) {
  int64_t inner = job->grouping.inner;
  Group group = groupAt(&job->grouping, number);
  for (int64_t column = 0; column < inner; column += TILE_GROUPS) {
    int64_t count = minInt(TILE_GROUPS, inner - column);
    int64_t first = group.first * inner + column;
    for (int64_t row = 0; row < group.rows; ++row)
      loadSingles(job->weight, first + row * inner, scratch.tile + row * TILE_GROUPS, count);
    // As much of the next run of rows as this tile is of its own.
    if (number + 1 < job->grouping.outer * groupCount(&job->grouping)) {
      Group next = groupAt(&job->grouping, number + 1);
      prefetch(job->weight, next.first * inner + column * next.rows, count * next.rows);
    }
    float factors[TILE_GROUPS];
    float lowest =
        scaleTile(job, scratch.tile, group.rows, number * inner + column, count, factors);
    for (int64_t row = 0; row < group.rows; ++row)
      bestKernels()->roundToLevels(scratch.tile + row * TILE_GROUPS, factors, 1, lowest,
                                   tensorAt(&job->result->levels, first + row * inner), count);
  }
}

// Gives the groups one after another. Zeros fill a short one, and change no scale.
static const float *loadRuns(const Job *job, const Group *groups, int64_t count, float *runs) {
  int64_t size = job->grouping.size;
  int64_t end = groups[count - 1].first + groups[count - 1].rows;
  if (end - groups[0].first == count * size && job->weight->dtype == DTYPE_F32)
    return tensorAt(job->weight, groups[0].first);
  for (int64_t i = 0; i < count; ++i) {
    loadSingles(job->weight, groups[i].first, runs + i * size, groups[i].rows);
    memset(runs + i * size + groups[i].rows, 0, (size_t)(size - groups[i].rows) * sizeof(float));
  }
  return runs;
}

static void quantizeInTurn(Job *job, Scratch scratch, int64_t firstNumber, int64_t count) {
  int64_t size = job->grouping.size;
  Group groups[TILE_GROUPS] = {groupAt(&job->grouping, firstNumber)};
  int64_t length = job->grouping.length;
  int64_t start = groups[0].first % length;
  for (int64_t i = 1; i < count; ++i) {
    start = start + size < length ? start + size : 0;
    groups[i] = (Group){.first = groups[i - 1].first + groups[i - 1].rows,
                        .rows = minInt(size, length - start)};
  }
  const float *runs = loadRuns(job, groups, count, scratch.runs);
  bestKernels()->transpose32((const uint32_t *)runs, size, (uint32_t *)scratch.tile, TILE_GROUPS,
                             count, size);
  float factors[TILE_GROUPS];
  float lowest = scaleTile(job, scratch.tile, size, firstNumber, count, factors);
  int8_t *levels = job->result->levels.data;
  for (int64_t i = 0; i < count; ++i)
    bestKernels()->roundToLevels(runs + i * size, &factors[i], 0, lowest, levels + groups[i].first,
                                 groups[i].rows);
}

static void quantizeRange(void *opaque, int64_t begin, int64_t end) {
  Job *job = opaque;
  size_t room = (size_t)job->grouping.size * TILE_GROUPS;
  Scratch scratch = {.tile = calloc(2 * room, sizeof(float))};
  if (!scratch.tile) {
    job->lacksMemory = true;
    return;
  }
  scratch.runs = scratch.tile + room;
  if (job->grouping.inner == 1)
    for (int64_t number = begin; number < end; number += TILE_GROUPS)
      quantizeInTurn(job, scratch, number, minInt(TILE_GROUPS, end - number));
  else
    for (int64_t number = begin; number < end; ++number)
      quantizeSideBySide(job, scratch, number);
  free(scratch.tile);
}

static bool quantizeWith(Compute *compute, Job *job, DType scaleType) {
  const Grouping *grouping = &job->grouping;
  quantizedRelease(job->result);
  job->hasMisfit = false;
  if (!quantizedAllocate(job->result, grouping, scaleType, &compute->error))
    return false;
  int64_t grain = maxInt(GRAIN / 4 / (grouping->size * grouping->inner),
                         grouping->inner == 1 ? TILE_GROUPS : 1);
  parallelFor(compute->pool, grouping->outer * groupCount(grouping), grain, quantizeRange, job);
  return !job->lacksMemory || outOfMemory(&compute->error);
}

bool quantize(Compute *compute, const Tensor *weight, const Grouping *grouping, int bits,
              Quantized *result) {
  Job job = {.weight = weight, .grouping = *grouping, .bits = bits, .result = result};
  *result = (Quantized){0};
  if (weight->dtype != DTYPE_BF16 && !quantizeWith(compute, &job, DTYPE_F16))
    return false;
  // An f16 weight is widened in f16, where no other scale would be better.
  bool needsRange = weight->dtype == DTYPE_BF16 || (job.hasMisfit && weight->dtype != DTYPE_F16);
  if (needsRange && !quantizeWith(compute, &job, DTYPE_BF16))
    return false;
  Span scales = tensorSpan(compute->pool, &result->scales);
  if (scales.hasNan || scales.hasMinusInfinity || scales.hasPlusInfinity)
    return FAIL(&compute->error, "it holds a value that is not finite");
  double reach = -scaleSearchFor(bits, 0).lowest * extentMagnitude(scales.finite);
  if (reach > fmin(dtypeMax(weight->dtype), FLT_MAX))
    return FAIL(&compute->error, "its values are too near the top of their type");
  if (job.hasMisfit && needsRange)
    return FAIL(&compute->error, "a scale does not fit 16 bits");
  return true;
}

int64_t countLostInputs(const Tensor *weight, const Quantized *quantized,
                        const Grouping *grouping) {
  enum { SEEN = 32, MOST_LEFT = 1 };
  int64_t outputs = grouping->outer * grouping->inner;
  const int8_t *levels = quantized->levels.data;
  int64_t lost = 0;
  for (int64_t k = 0; outputs >= SEEN && k < grouping->length; ++k) {
    int left = 0;
    int zeroed = 0;
    for (int64_t i = 0; i < SEEN && left <= MOST_LEFT; ++i) {
      int64_t place = placeInWeight(grouping, i * (outputs / SEEN), k, grouping->length);
      left += levels[place] != 0;
      zeroed += levels[place] == 0 && tensorGetReal(weight, place) != 0;
    }
    lost += left <= MOST_LEFT && zeroed > SEEN / 2;
  }
  return lost;
}

typedef struct Packing {
  const int8_t *levels;
  uint8_t *bytes;
  int64_t half; // of a group's elements
} Packing;

static void packRange(void *opaque, int64_t begin, int64_t end) {
  const Packing *job = opaque;
  int64_t half = job->half;
  for (int64_t group = begin; group < end; ++group) {
    const uint8_t *restrict levels = (const uint8_t *)job->levels + 2 * group * half;
    uint8_t *restrict bytes = job->bytes + group * half;
    for (int64_t i = 0; i < half; ++i)
      bytes[i] = (uint8_t)((levels[i] & 0xF) | levels[half + i] << 4);
  }
}

bool packHalves(Compute *compute, const Tensor *levels, Tensor *packed) {
  Shape shape = levels->shape;
  shape.dims[1] /= 2;
  if (!tensorAllocate(packed, DTYPE_I8, &shape, /*splat=*/false, &compute->error))
    return false;
  Packing job = {
      .levels = levels->data, .bytes = packed->data, .half = shape.dims[1] * shape.dims[2]};
  parallelFor(compute->pool, shape.dims[0], GRAIN / job.half, packRange, &job);
  return true;
}
