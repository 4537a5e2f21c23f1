#include "Runner/Trace.h"

#include "Numeric/Elements.h"
#include "Numeric/Weights.h"
#include "Support/Checked.h"

enum { NONE = -1 };

static Extent join(Extent a, Extent b) {
  return (Extent){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static void measure(Record *record, const Tensor *tensor) {
  Extent finite = record->finiteExtent;
  int64_t weight = tensor->splat ? tensorCount(tensor) : 1;
  int64_t count = tensorCount(tensor) ? tensorStoredCount(tensor) : 0;
  for (int64_t start = 0; start < count; start += BLOCK) {
    int64_t length = minInt(BLOCK, count - start);
    double values[BLOCK];
    loadReals(tensor->dtype, tensorAt(tensor, start), values, length);
    for (int64_t i = 0; i < length; ++i) {
      double value = values[i];
      if (value >= finite.low && value <= finite.high)
        continue;
      if (isnan(value)) {
        record->nans += weight;
      } else if (isinf(value)) {
        record->infinities += weight;
        record->extent = join(record->extent, (Extent){value, value});
      } else {
        finite = join(finite, (Extent){value, value});
      }
    }
  }
  record->finiteExtent = finite;
  record->extent = join(record->extent, finite);
}

// Steps of the golden ratio spread evenly, and fall in with no axis.
static int64_t sketchPlace(int64_t index, int64_t count) {
  if (count <= SKETCH_SIZE)
    return index % count;
  return (int64_t)(fmod((double)index * 0.6180339887498949, 1) * (double)count);
}

// A change of layout swaps the rows and columns of each item in the batch.
static int64_t columnsOf(const Shape *shape, Layout layout) {
  if (layout == LAYOUT_SAME || shape->rank < 3)
    return 1;
  return layout == LAYOUT_CHANNELS_LAST ? shapeProduct(shape, 2, shape->rank)
                                        : shape->dims[shape->rank - 1];
}

static void takeSketch(const Tensor *tensor, Layout layout, double *sketch) {
  int64_t item = shapeProduct(&tensor->shape, tensor->shape.rank > 0, tensor->shape.rank);
  int64_t columns = columnsOf(&tensor->shape, layout);
  int64_t rows = item / columns;
  for (int64_t i = 0; i < SKETCH_SIZE; ++i) {
    int64_t place = sketchPlace(i, tensorCount(tensor));
    int64_t within = place % item;
    sketch[i] = tensorGetReal(tensor, place - within + within % rows * columns + within / rows);
  }
}

static Record *findOrAdd(Trace *trace, MlirValue value) {
  int64_t index = mapGet(&trace->indices, value.ptr, NONE);
  if (index != NONE)
    return &trace->records.items[index];
  if (VECTOR_PUSH(&trace->records, (Record){value, EMPTY_EXTENT, EMPTY_EXTENT}) &&
      mapSet(&trace->indices, value.ptr, (int64_t)trace->records.count - 1))
    return &trace->records.items[trace->records.count - 1];
  trace->failed = true;
  return NULL;
}

static bool isFromConstants(const Trace *trace, MlirOperation op) {
  if (!op.ptr || !operandCount(op))
    return isConstantOp(op) || opIs(op, "tensor.empty");
  for (int i = 0; i < operandCount(op); ++i)
    if (!isConstantOp(definingOp(operandOf(op, i))) &&
        !mapGet(&trace->constants, operandOf(op, i).ptr, false))
      return false;
  // Other regions may use values from outside.
  return !mlirOperationGetNumRegions(op) || inDialect(op, "linalg");
}

void traceValue(Trace *trace, MlirValue value, const Tensor *tensor) {
  MlirOperation op = definingOp(value);
  bool fromConstants = isFromConstants(trace, op);
  if (fromConstants && !mapSet(&trace->constants, value.ptr, true))
    trace->failed = true;
  // The elements of an empty tensor are made up.
  if (isConstantOp(op) || opIs(op, "tensor.empty") || !dtypeIsFloat(tensor->dtype) ||
      !mlirTypeIsATensor(mlirValueGetType(value)))
    return;
  Record *record = findOrAdd(trace, value);
  if (!record)
    return;
  record->fromConstants = fromConstants;
  record->count = tensorCount(tensor);
  measure(record, tensor);
  for (Layout layout = 0; record->count && layout < LAYOUTS; ++layout)
    takeSketch(tensor, layout, record->sketch[layout]);
}

const Record *traceFind(const Trace *trace, MlirValue value) {
  int64_t index = mapGet(&trace->indices, value.ptr, NONE);
  return index == NONE ? NULL : &trace->records.items[index];
}

void traceMerge(Trace *total, const Trace *next) {
  total->failed = total->failed || next->failed;
  FOR_EACH (const Record, record, &next->records) {
    Record *sum = findOrAdd(total, record->value);
    if (!sum)
      return;
    sum->extent = join(sum->extent, record->extent);
    sum->finiteExtent = join(sum->finiteExtent, record->finiteExtent);
    sum->nans += record->nans;
    sum->infinities += record->infinities;
  }
}

void traceFree(Trace *trace) {
  VECTOR_FREE(&trace->records);
  mapFree(&trace->indices);
  mapFree(&trace->constants);
  trace->failed = false;
}

// An op has one range, which covers all of its results.
static Extent extentOfOp(const Trace *trace, MlirOperation op) {
  Extent extent = EMPTY_EXTENT;
  for (int i = 0; i < resultCount(op); ++i) {
    const Record *record = traceFind(trace, mlirOperationGetResult(op, i));
    if (record)
      extent = join(extent, record->extent);
  }
  return extent;
}

void annotateRanges(const Trace *trace) {
  FOR_EACH (const Record, record, &trace->records) {
    MlirOperation op = definingOp(record->value);
    if (!op.ptr)
      continue;
    Extent extent = extentOfOp(trace, op);
    // Of nothing but NaNs, or no elements at all, nothing is known.
    if (extent.low > extent.high)
      extent = (Extent){-INFINITY, INFINITY};
    setAttr(
        op, "precast.range",
        mlirDenseF64ArrayGet(mlirOperationGetContext(op), 2, (double[]){extent.low, extent.high}));
  }
}
