// The threads each tally parts of the tensor, in runs that the vector kernels scan as f32. Only a
// run with a NaN or an infinity is read again, one element at a time.
#include "Measure/Tally.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

enum { MOST_PARTS = 32, LEAST_PART = 1 << 18, RUN = 8 * BLOCK };

#define EMPTY_TALLY ((Tally){.extent = EMPTY_EXTENT, .finiteExtent = EMPTY_EXTENT})

typedef struct Scan {
  const Tensor *tensor;
  int64_t partSize;
  Tally parts[MOST_PARTS];
} Scan;

static void addEachElement(Tally *tally, const Tensor *tensor, int64_t begin, int64_t end) {
  for (int64_t start = begin; start < end; start += BLOCK) {
    int64_t count = minInt(BLOCK, end - start);
    double values[BLOCK];
    loadReals(tensor->dtype, tensorAt(tensor, start), values, count);
    for (int64_t i = 0; i < count; ++i) {
      double value = values[i];
      if (isnan(value)) {
        ++tally->nans;
      } else if (isinf(value)) {
        ++tally->infinities;
        extentTakeIn(&tally->extent, value, value);
      } else {
        extentTakeIn(&tally->finiteExtent, value, value);
      }
    }
  }
}

// Changes nothing, and gives false, unless the values are finite and f32 holds them.
static bool addFiniteRun(Tally *tally, const Tensor *tensor, int64_t start, int64_t count) {
  if (tensor->dtype == DTYPE_F64)
    return false;
  float widened[RUN];
  const void *values = tensorAt(tensor, start);
  if (tensor->dtype != DTYPE_F32) {
    loadF32(tensor->dtype, values, widened, count);
    values = widened;
  }
  Extent extent = tally->finiteExtent;
  if (!bestKernels()->extentF32(values, count, &extent) || isinf(extent.low) || isinf(extent.high))
    return false;
  tally->finiteExtent = extent;
  return true;
}

static void tallyPart(void *opaque, int64_t begin, int64_t end) {
  Scan *scan = opaque;
  Tally tally = EMPTY_TALLY;
  for (int64_t start = begin; start < end; start += RUN) {
    int64_t count = minInt(RUN, end - start);
    if (!addFiniteRun(&tally, scan->tensor, start, count))
      addEachElement(&tally, scan->tensor, start, start + count);
  }
  scan->parts[begin / scan->partSize] = tally;
}

Tally tallyOf(ThreadPool pool, const Tensor *tensor) {
  Tally whole = EMPTY_TALLY;
  if (!tensorCount(tensor))
    return whole;
  int64_t count = tensorStoredCount(tensor);
  int64_t parts = minInt(maxInt(count / LEAST_PART, 1), MOST_PARTS);
  Scan scan = {.tensor = tensor, .partSize = divideUp(count, parts)};
  parallelFor(pool, count, scan.partSize, tallyPart, &scan);
  int64_t repeats = tensor->splat ? tensorCount(tensor) : 1;
  for (const Tally *part = scan.parts; part < scan.parts + parts; ++part) {
    whole.finiteExtent = joinExtents(whole.finiteExtent, part->finiteExtent);
    whole.extent = joinExtents(whole.extent, part->extent);
    whole.nans += part->nans * repeats;
    whole.infinities += part->infinities * repeats;
  }
  whole.extent = joinExtents(whole.extent, whole.finiteExtent);
  return whole;
}
