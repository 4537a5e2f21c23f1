// The threads scan parts of the tensor, each into a span of its own, and those are joined at the
// end. There are few enough parts for their spans to lie on the stack, so a scan cannot fail.
#include "Numeric/Extent.h"

#include "Numeric/Elements.h"
#include "Support/Checked.h"

enum { MAX_PARTS = 32 };
// A run with an infinity or a NaN is read again, slowly.
enum { RUN = 8 * BLOCK };

typedef struct Scan {
  const Tensor *tensor;
  int64_t partSize;
  Span parts[MAX_PARTS];
} Scan;

static void takeIn(Span *span, double value) {
  if (isfinite(value))
    extentTakeIn(&span->finite, value, value);
  else if (isnan(value))
    span->hasNan = true;
  else if (value < 0)
    span->hasMinusInfinity = true;
  else
    span->hasPlusInfinity = true;
}

static void scanAnyType(const Tensor *tensor, int64_t begin, int64_t end, Span *span) {
  double values[BLOCK];
  Span seen = *span; // a copy, which can stay in registers
  for (int64_t start = begin; start < end; start += BLOCK) {
    int64_t count = minInt(BLOCK, end - start);
    loadReals(tensor->dtype, tensorAt(tensor, start), values, count);
    for (int64_t i = 0; i < count; ++i)
      takeIn(&seen, values[i]);
  }
  *span = seen;
}

// Changes nothing, and gives false, if a value is not finite.
static bool scanFiniteF32(const float *values, int64_t count, Span *span) {
  Extent extent = span->finite;
  bool areNumbers = bestKernels()->extentF32(values, count, &extent);
  if (!areNumbers || isinf(extent.low) || isinf(extent.high))
    return false;
  span->finite = extent;
  return true;
}

static void scanPart(void *opaque, int64_t begin, int64_t end) {
  Scan *scan = opaque;
  const Tensor *tensor = scan->tensor;
  Span span = {.finite = EMPTY_EXTENT};
  for (int64_t start = begin; start < end; start += RUN) {
    int64_t count = minInt(RUN, end - start);
    bool isScanned =
        tensor->dtype == DTYPE_F32 && scanFiniteF32(tensorAt(tensor, start), count, &span);
    if (!isScanned)
      scanAnyType(tensor, start, start + count, &span);
  }
  scan->parts[begin / scan->partSize] = span;
}

Span tensorSpan(ThreadPool pool, const Tensor *tensor) {
  int64_t count = tensorStoredCount(tensor);
  Scan scan = {.tensor = tensor, .partSize = maxInt(GRAIN / 4, divideUp(count, MAX_PARTS))};
  parallelFor(pool, count, scan.partSize, scanPart, &scan);
  Span whole = {.finite = EMPTY_EXTENT};
  for (int64_t i = 0; i < divideUp(count, scan.partSize); ++i) {
    const Span *part = &scan.parts[i];
    whole.finite = joinExtents(whole.finite, part->finite);
    whole.hasNan |= part->hasNan;
    whole.hasMinusInfinity |= part->hasMinusInfinity;
    whole.hasPlusInfinity |= part->hasPlusInfinity;
  }
  return whole;
}

Extent tensorExtent(ThreadPool pool, const Tensor *tensor) {
  Span span = tensorSpan(pool, tensor);
  if (span.hasMinusInfinity)
    extentTakeIn(&span.finite, -INFINITY, -INFINITY);
  if (span.hasPlusInfinity)
    extentTakeIn(&span.finite, INFINITY, INFINITY);
  return span.finite;
}

double tensorLeastMagnitude(const Tensor *tensor) {
  double least = INFINITY;
  double values[BLOCK];
  for (int64_t start = 0, total = tensorStoredCount(tensor); start < total; start += BLOCK) {
    int64_t count = minInt(BLOCK, total - start);
    loadReals(tensor->dtype, tensorAt(tensor, start), values, count);
    for (int64_t i = 0; i < count; ++i)
      least = values[i] != 0 && fabs(values[i]) < least ? fabs(values[i]) : least;
  }
  return least;
}
