// Worst first means:
//
//   1. the first value to go non-finite, and then the others in the order computed;
//   2. values that drifted, and then the rest, each by their error;
//   3. among equals, and so without a reference, by how near they come to their type's limit.
#include "Rows.h"

#include "Measure/NonFinite.h"

static void addMatch(Row *row, const Match *match, double tolerance) {
  row->match = *match;
  if (match->nonFinite)
    row->fault = FAULT_NON_FINITE;
  else if (match->drifted)
    row->fault = FAULT_DRIFT;
  if (match->reference && (match->drifted || match->error <= tolerance))
    row->rankingError = match->error;
}

// Null if the value has none.
static Row *findRow(const Trace *ranges, RowList *rows, MlirValue value) {
  const Record *record = value.ptr && rows->count ? traceFind(ranges, value) : NULL;
  return record ? &rows->items[record - ranges->records.items] : NULL;
}

static MlirValue firstFaultyValue(const Measurement *measurement) {
  const Match *match = firstNonFinite(&measurement->matches);
  return match ? match->model->value : measurement->accident.record.value;
}

bool collectRows(const Measurement *measurement, double tolerance, RowList *rows) {
  const Trace *ranges = &measurement->ranges;
  bool hasAccident = measurement->accident.record.value.ptr != NULL;
  FOR_EACH (const Record, record, &ranges->records) {
    DType dtype = valueDType(record->value);
    Row row = {
        .position = rows->count,
        .record = record,
        .dtype = dtype,
        .magnitude = record->nans ? INFINITY : extentMagnitude(record->extent),
        .shareOfLimit = extentMagnitude(record->finiteExtent) / dtypeMax(dtype),
        .fault = hasAccident && isPlainAccident(record) ? FAULT_NON_FINITE : FAULT_NONE,
    };
    if (!VECTOR_PUSH(rows, row))
      return false;
  }
  FOR_EACH (const Match, match, &measurement->matches) {
    Row *row = findRow(ranges, rows, match->model->value);
    if (row)
      addMatch(row, match, tolerance);
  }
  Row *first = findRow(ranges, rows, firstFaultyValue(measurement));
  if (first) {
    first->fault = FAULT_NON_FINITE;
    first->isFirstFault = true;
  }
  return true;
}

static bool isWorse(const Row *a, const Row *b) {
  if (a->isFirstFault != b->isFirstFault)
    return a->isFirstFault;
  if (a->fault != b->fault)
    return a->fault == FAULT_NON_FINITE || b->fault == FAULT_NONE;
  if (a->fault != FAULT_NON_FINITE && a->rankingError != b->rankingError)
    return a->rankingError > b->rankingError;
  if (a->fault != FAULT_NON_FINITE && a->shareOfLimit != b->shareOfLimit)
    return a->shareOfLimit > b->shareOfLimit;
  return a->position < b->position;
}

static int compareRows(const void *a, const void *b) {
  if (isWorse(a, b))
    return -1;
  return isWorse(b, a) ? 1 : 0;
}

void sortWorstFirst(RowList *rows) {
  if (rows->count)
    qsort(rows->items, rows->count, sizeof *rows->items, compareRows);
}
