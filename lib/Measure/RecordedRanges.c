// An op has one range, which covers all of its results. After samples from 3 to 250:
//
//   func.func @main(%x: tensor<4xf32> {precast.observed = array<f64: 3.0, 250.0>,
//                                      precast.range = array<f64: 0.0, 255.0>})
//     %y = tosa.negate %x ... {precast.range = array<f64: -250.0, -3.0>}
//
// The ranges on the ops are of the same samples as those observed at the arguments. So a second
// recording widens both, but ranges that come with no such observation are replaced.
#include "Measure/RecordedRanges.h"

#include "IR/Marks.h"

static MlirAttribute recordAttr(MlirContext context, Extent extent) {
  // Of nothing but NaNs, or no elements at all, nothing is known.
  if (extentIsEmpty(extent))
    extent = (Extent){.low = -INFINITY, .high = INFINITY};
  return rangeAttr(context, extent);
}

static Extent rangeOfOp(const Trace *trace, MlirOperation op) {
  Extent extent = EMPTY_EXTENT;
  for (int i = 0; i < resultCount(op); ++i) {
    const Record *record = traceFind(trace, mlirOperationGetResult(op, i));
    if (record)
      extent = joinExtents(extent, record->extent);
  }
  return extent;
}

static void annotateOps(const Trace *trace, bool widens) {
  FOR_EACH (const Record, record, &trace->records) {
    MlirOperation op = definingOp(record->value);
    if (!op.ptr)
      continue;
    Extent extent = rangeOfOp(trace, op);
    if (widens)
      extent = joinExtents(extent, extentOfAttr(getAttr(op, RANGE_ATTR)));
    setAttr(op, RANGE_ATTR, recordAttr(mlirOperationGetContext(op), extent));
  }
}

// A copy of the dictionary, which may be null, with this OBSERVED_ATTR. Null if memory ran out.
static MlirAttribute withObserved(MlirContext context, MlirAttribute dictionary, Extent extent) {
  intptr_t oldCount = dictionary.ptr ? mlirDictionaryAttrGetNumElements(dictionary) : 0;
  MlirNamedAttribute *entries = calloc((size_t)oldCount + 1, sizeof *entries);
  if (!entries)
    return NO_ATTR;
  MlirIdentifier name = mlirIdentifierGet(context, stringRef(OBSERVED_ATTR));
  entries[0] = mlirNamedAttributeGet(name, recordAttr(context, extent));
  intptr_t count = 1;
  for (intptr_t i = 0; i < oldCount; ++i) {
    MlirNamedAttribute entry = mlirDictionaryAttrGetElement(dictionary, i);
    if (mlirIdentifierEqual(entry.name, name))
      continue;
    entries[count] = entry;
    ++count;
  }
  MlirAttribute result = mlirDictionaryAttrGet(context, count, entries);
  free(entries);
  return result;
}

static bool annotateArguments(MlirOperation function, const SeenArguments *arguments) {
  if (!arguments->count)
    return true;
  MlirContext context = mlirOperationGetContext(function);
  const char *name = argumentAttrsName(function);
  MlirAttribute *dictionaries = calloc(arguments->count, sizeof *dictionaries);
  bool ok = dictionaries != NULL;
  for (size_t i = 0; ok && i < arguments->count; ++i) {
    Extent extent = joinExtents(arguments->items[i].extent, observedAt(function, i));
    dictionaries[i] = withObserved(context, argumentAttrs(function, i), extent);
    ok = dictionaries[i].ptr != NULL;
  }
  if (ok)
    setAttr(function, name, mlirArrayAttrGet(context, (intptr_t)arguments->count, dictionaries));
  free(dictionaries);
  return ok;
}

static bool wasRecorded(MlirOperation function, size_t argumentCount) {
  for (size_t i = 0; i < argumentCount; ++i)
    if (!extentIsEmpty(observedAt(function, i)))
      return true;
  return false;
}

bool annotateRanges(MlirOperation function, const SeenArguments *arguments, const Trace *trace) {
  annotateOps(trace, wasRecorded(function, arguments->count));
  return annotateArguments(function, arguments);
}

const Record *firstRecordWithNaN(const Trace *trace) {
  FOR_EACH (const Record, record, &trace->records)
    if (record->nans)
      return record;
  return NULL;
}
