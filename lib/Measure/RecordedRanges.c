// An op has one range, which covers all of its results.
#include "Measure/RecordedRanges.h"

#include "IR/Marks.h"
#include "Support/Checked.h"

static Extent rangeOfOp(const Trace *trace, MlirOperation op) {
  Extent extent = EMPTY_EXTENT;
  for (int i = 0; i < resultCount(op); ++i) {
    const Record *record = traceFind(trace, mlirOperationGetResult(op, i));
    if (record)
      extent = joinExtents(extent, record->extent);
  }
  // Of nothing but NaNs, or no elements at all, nothing is known.
  if (extent.low > extent.high)
    return (Extent){.low = -INFINITY, .high = INFINITY};
  return extent;
}

void annotateRanges(const Trace *trace) {
  FOR_EACH (const Record, record, &trace->records) {
    MlirOperation op = definingOp(record->value);
    if (!op.ptr)
      continue;
    Extent range = rangeOfOp(trace, op);
    double bounds[] = {range.low, range.high};
    setAttr(op, RANGE_ATTR,
            mlirDenseF64ArrayGet(mlirOperationGetContext(op), COUNT_OF(bounds), bounds));
  }
}

const Record *firstRecordWithNaN(const Trace *trace) {
  FOR_EACH (const Record, record, &trace->records)
    if (record->nans)
      return record;
  return NULL;
}
