// A tally gives a tensor's extents and counts. A sketch reads only SKETCH_SIZE elements, at
// places spread over the flattened tensor. To read it as if its channels had been moved, each item
// of the batch is taken for a matrix and read transposed:
//
//   [N, C, H, W] with its channels last:    C rows and H * W columns
//   [N, H, W, C] with its channels first:   H * W rows and C columns
#include "Measure/Trace.h"

#include "Dialects/Dialect.h"
#include "Execute/Ops.h"

enum { ABSENT = -1 };

static const double GOLDEN_FRACTION = 0.6180339887498949;

// Steps of the golden ratio spread evenly, and fall in with no axis.
static int64_t sketchPlace(int64_t index, int64_t count) {
  if (count <= SKETCH_SIZE)
    return index % count;
  return (int64_t)(fmod((double)index * GOLDEN_FRACTION, 1) * (double)count);
}

// A matrix of one column is its own transpose.
static int64_t columnsOf(const Shape *shape, SketchLayout layout) {
  // In [N, C, H, W]. Without such an axis, the channels have nothing to change places with.
  enum { FIRST_SPATIAL_AXIS = 2 };
  if (layout == SKETCH_AS_IS || shape->rank <= FIRST_SPATIAL_AXIS)
    return 1;
  if (layout == SKETCH_CHANNELS_LAST)
    return shapeProduct(shape, FIRST_SPATIAL_AXIS, shape->rank);
  return shape->dims[shape->rank - 1];
}

// The tensor has elements.
static void takeSketch(const Tensor *tensor, SketchLayout layout, double *sketch) {
  const Shape *shape = &tensor->shape;
  int64_t count = tensorCount(tensor);
  int64_t itemSize = shape->rank ? shapeProduct(shape, 1, shape->rank) : 1;
  int64_t columns = columnsOf(shape, layout);
  int64_t rows = itemSize / columns;
  for (int64_t i = 0; i < SKETCH_SIZE; ++i) {
    int64_t place = sketchPlace(i, count);
    int64_t withinItem = place % itemSize;
    int64_t itemStart = place - withinItem;
    int64_t row = withinItem % rows;
    int64_t column = withinItem / rows;
    sketch[i] = tensorGetReal(tensor, itemStart + row * columns + column);
  }
}

// Null if memory ran out.
static Record *findOrAddRecord(Trace *trace, MlirValue value) {
  int64_t index = mapGet(&trace->indices, value.ptr, ABSENT);
  if (index != ABSENT)
    return &trace->records.items[index];
  index = (int64_t)trace->records.count;
  Record blank = {.value = value, .extent = EMPTY_EXTENT, .finiteExtent = EMPTY_EXTENT};
  if (!VECTOR_PUSH(&trace->records, blank))
    return NULL;
  if (!mapSet(&trace->indices, value.ptr, index))
    return NULL;
  return &trace->records.items[index];
}

// Whether the op computes nothing: its elements are stored, or made up as an empty tensor's are.
static bool isGiven(MlirOperation op) {
  Action action = actionOf(op);
  return action == ACTION_CONSTANT || action == ACTION_EMPTY;
}

// A translated program does not show its constants.
static bool isKnownConstant(const Trace *trace, MlirValue value) {
  return mapGet(&trace->constants, value.ptr, false) || isConstantOp(definingOp(value));
}

// A function's values may be constant in one call and not in the next.
static void noteConstancy(Trace *trace, MlirValue value, bool isConstant) {
  if (isConstant != mapGet(&trace->constants, value.ptr, false) &&
      !mapSet(&trace->constants, value.ptr, isConstant))
    trace->failed = true;
}

// A null op stands for an argument.
static bool isFromConstants(const Trace *trace, MlirOperation op) {
  if (!op.ptr || !operandCount(op))
    return isGiven(op) || actionOf(op) == ACTION_EVALUATE;
  // The sizes of a broadcast change none of its elements.
  int operands = rowByName(op)->role == ROLE_BROADCAST ? 1 : operandCount(op);
  for (int i = 0; i < operands; ++i)
    if (!isKnownConstant(trace, operandOf(op, i)))
      return false;
  return !mayCaptureValues(op);
}

// JAX spreads a NaN for a selection to put where an index is out of range, or a count is zero.
static bool spreadsGivenValue(MlirOperation op, const Tensor *tensor) {
  Role role = rowByName(op)->role;
  return (role == ROLE_BROADCAST || role == ROLE_CAST) && tensorStoredCount(tensor) == 1;
}

// Such an op's result shares its operand's data. In a recursion the operand's record may be of an
// inner call's tensor, but that was alive at the same time, and so had another address.
static Tally findTally(const Trace *trace, MlirOperation op, const Tensor *tensor) {
  Action action = actionOf(op);
  if (action == ACTION_RESHAPE || action == ACTION_IDENTITY) {
    const Record *source = traceFind(trace, operandOf(op, 0));
    if (source && source->talliedData == tensor->data && !tensor->splat)
      return source->tally;
  }
  return tallyOf(trace->pool, tensor);
}

static void addTally(Record *record, Tally tally) {
  record->extent = joinExtents(record->extent, tally.extent);
  record->finiteExtent = joinExtents(record->finiteExtent, tally.finiteExtent);
  record->nans += tally.nans;
  record->infinities += tally.infinities;
}

static void takeSketches(Trace *trace, Record *record, const Tensor *tensor) {
  if (!record->sketches)
    record->sketches = malloc(SKETCH_LAYOUT_COUNT * sizeof *record->sketches);
  if (!record->sketches) {
    trace->failed = true;
    return;
  }
  for (SketchLayout layout = 0; layout < SKETCH_LAYOUT_COUNT; ++layout)
    takeSketch(tensor, layout, record->sketches[layout]);
}

void tracePassing(Trace *trace, MlirValue operand, MlirValue parameter) {
  noteConstancy(trace, parameter, isKnownConstant(trace, operand));
}

void traceValue(Trace *trace, MlirValue value, const Tensor *tensor) {
  MlirOperation op = definingOp(value);
  bool fromConstants = isFromConstants(trace, op);
  noteConstancy(trace, value, fromConstants);
  if (!dtypeIsFloat(tensor->dtype) || !mlirTypeIsATensor(mlirValueGetType(value)) || isGiven(op))
    return;
  Record *record = findOrAddRecord(trace, value);
  if (!record) {
    trace->failed = true;
    return;
  }
  record->fromConstants = fromConstants;
  record->elementCount = tensorCount(tensor);
  if (recordIsFinite(record))
    record->time = trace->clock++;
  int64_t earlierNans = record->nans;
  record->tally = findTally(trace, op, tensor);
  record->talliedData = tensor->data;
  addTally(record, record->tally);
  if (fromConstants && spreadsGivenValue(op, tensor))
    record->nans = earlierNans;
  if (trace->takesSketches && record->elementCount)
    takeSketches(trace, record, tensor);
}

static int compareTimes(const void *a, const void *b) {
  int64_t first = ((const Record *)a)->time;
  int64_t second = ((const Record *)b)->time;
  return (first > second) - (first < second);
}

void traceEndRun(Trace *trace) {
  if (!trace->records.count)
    return;
  qsort(trace->records.items, trace->records.count, sizeof(Record), compareTimes);
  for (size_t i = 0; i < trace->records.count; ++i)
    if (!mapSet(&trace->indices, trace->records.items[i].value.ptr, (int64_t)i))
      trace->failed = true;
}

const Record *traceFind(const Trace *trace, MlirValue value) {
  int64_t index = mapGet(&trace->indices, value.ptr, ABSENT);
  return index == ABSENT ? NULL : &trace->records.items[index];
}

void traceMerge(Trace *total, const Trace *next) {
  if (next->failed)
    total->failed = true;
  FOR_EACH (const Record, record, &next->records) {
    Record *sum = findOrAddRecord(total, record->value);
    if (!sum) {
      total->failed = true;
      return;
    }
    sum->extent = joinExtents(sum->extent, record->extent);
    sum->finiteExtent = joinExtents(sum->finiteExtent, record->finiteExtent);
    sum->fromConstants = record->fromConstants;
    sum->nans += record->nans;
    sum->infinities += record->infinities;
  }
}

void traceFree(Trace *trace) {
  FOR_EACH (Record, record, &trace->records)
    free(record->sketches);
  VECTOR_FREE(&trace->records);
  mapFree(&trace->indices);
  mapFree(&trace->constants);
  trace->failed = false;
}
