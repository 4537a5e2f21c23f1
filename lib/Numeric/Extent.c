// The threads scan parts of the tensor, each into an extent of its own, and those are joined at the
// end. There are few enough parts for their extents to lie on the stack, so a scan cannot fail.
#include "Numeric/Extent.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

enum { MAX_PARTS = 32 };

typedef struct Scan {
  const Tensor *tensor;
  int64_t partSize;
  Extent parts[MAX_PARTS];
} Scan;

static Extent scanAnyType(const Tensor *tensor, int64_t begin, int64_t end) {
  Extent extent = EMPTY_EXTENT;
  double values[BLOCK];
  for (int64_t start = begin; start < end; start += BLOCK) {
    int64_t count = minInt(BLOCK, end - start);
    loadReals(tensor->dtype, tensorAt(tensor, start), values, count);
    for (int64_t i = 0; i < count; ++i)
      extentTakeIn(&extent, values[i], values[i]);
  }
  return extent;
}

static void scanPart(void *opaque, int64_t begin, int64_t end) {
  Scan *scan = opaque;
  Extent extent = EMPTY_EXTENT;
  if (scan->tensor->dtype == DTYPE_F32)
    bestKernels()->extentF32(tensorAt(scan->tensor, begin), end - begin, &extent);
  else
    extent = scanAnyType(scan->tensor, begin, end);
  scan->parts[begin / scan->partSize] = extent;
}

Extent tensorExtent(ThreadPool pool, const Tensor *tensor) {
  int64_t count = tensorStoredCount(tensor);
  Scan scan = {.tensor = tensor, .partSize = maxInt(GRAIN, divideUp(count, MAX_PARTS))};
  parallelFor(pool, count, scan.partSize, scanPart, &scan);
  Extent extent = EMPTY_EXTENT;
  for (int64_t part = 0; part < divideUp(count, scan.partSize); ++part)
    extent = joinExtents(extent, scan.parts[part]);
  return extent;
}
