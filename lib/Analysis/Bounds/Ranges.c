// The ranges that a module states. Only a promise can carry a proof:
//
//   func @main(%x {precast.range = [0, 1],           the user's promise
//                  precast.observed = [0.1, 0.8]})   a record, of samples
//     %y = relu(%x) {precast.range = [0.1, 0.8]}     a record
#include "Analysis/Bounds/Interpreter.h"
#include "IR/Marks.h"
#include "Rewrite/Remarks.h"

static void checkRange(Graph *graph, MlirOperation op, const char *name, MlirAttribute attr) {
  if (!isRange(attr)) {
    failPass(graph, op, "%s must be array<f64: low, high>", name);
    return;
  }
  Extent extent = extentOfRange(attr);
  if (!(extent.low <= extent.high))
    failPass(graph, op, "%s is [%g, %g], but its low must not exceed its high", name, extent.low,
             extent.high);
}

static MlirAttribute argumentAttrsOf(Graph *graph, MlirOperation function) {
  return getAttr(function, infoOf(graph, function)->names.arguments);
}

static void checkArguments(Bounds *bounds, MlirOperation function) {
  MlirAttribute all = argumentAttrsOf(bounds->graph, function);
  for (intptr_t i = 0; all.ptr && i < mlirArrayAttrGetNumElements(all); ++i) {
    MlirAttribute promise = markOfArgument(all, i, RANGE_ATTR);
    MlirAttribute record = markOfArgument(all, i, OBSERVED_ATTR);
    if (promise.ptr)
      checkRange(bounds->graph, function, RANGE_ATTR, promise);
    if (record.ptr) {
      checkRange(bounds->graph, function, OBSERVED_ATTR, record);
      bounds->hasRecords = true;
    }
  }
}

void checkStatedRanges(Bounds *bounds) {
  FOR_EACH (MlirOperation, op, &bounds->graph->ops) {
    if (isErased(*op))
      continue;
    if (roleOf(bounds->graph, *op) == ROLE_FUNCTION)
      checkArguments(bounds, *op);
    MlirAttribute record = getAttr(*op, RANGE_ATTR);
    if (record.ptr) {
      checkRange(bounds->graph, *op, RANGE_ATTR, record);
      bounds->hasRecords = true;
    }
  }
}

// As [0, 255] does of an i8. The analysis reads those bits as signed, and so they may be anything.
static bool meansUnsigned(Extent extent, DType dtype) {
  Extent own = boundOfType(dtype).extent;
  return own.low < 0 && extent.low >= 0 && extent.high > own.high &&
         extent.high <= own.high - own.low;
}

// An end such as 0.1 stands for the nearest value of the type.
static bool readRange(MlirAttribute attr, MlirValue value, Bound *bound) {
  DType dtype = valueDType(value);
  if (!attr.ptr || !dtype)
    return false;
  Extent extent = extentOfRange(attr);
  if (dtypeIsFloat(dtype)) {
    Precision precision = precisionOf(dtype, DTYPE_NONE);
    extent = roundExtent(&precision, extent);
  } else {
    extent = interval(floor(extent.low), ceil(extent.high));
    if (meansUnsigned(extent, dtype))
      return false;
  }
  *bound = statedBound(extent, dtype);
  return true;
}

Bound argumentBound(Interpreter *interpreter, MlirOperation function, int argument) {
  MlirAttribute all = argumentAttrsOf(interpreter->graph, function);
  MlirValue value = mlirBlockGetArgument(entryBlock(function, 0), argument);
  Bound bound = anyValueLike(value);
  readRange(markOfArgument(all, argument, RANGE_ATTR), value, &bound);
  if (interpreter->bounds->options.trustsRecords)
    readRange(markOfArgument(all, argument, OBSERVED_ATTR), value, &bound);
  return bound;
}

bool readRecordedRange(Interpreter *interpreter, MlirOperation op, Bound *bound) {
  return interpreter->bounds->options.trustsRecords &&
         readRange(getAttr(op, RANGE_ATTR), resultOf(op), bound);
}
