// Gives each value two intervals, so that mixed precision can say what an op's fit rests on.
//
// One walk in program order applies each op's rule (RangeRules.c) twice: to its operands' proved
// intervals, and to their observed ones. The walk starts from the constants and from the promises
// on arguments. A range that was recorded on an op replaces its observed interval only.
//
//                                           proved      observed    layersFromStated
//   %x {precast.range = [0, 1]}             [0, 1]      [0, 1]      0
//   %a = matmul(%x, const [[3], [-5]])      [-8, 8]     [-8, 8]     1
//   %b = relu(%a) {precast.range = [0, 2]}  [0, 8]      [0, 2]      0
//   %c = mul(%b, %b)                        [0, 64]     [0, 4]      0
//
// Block arguments and the results of control flow are unbounded.
#include "Analysis/Ranges.h"

#include "Analysis/RangeRules.h"
#include "IR/Marks.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"

static Range rangeWithin(Extent extent, int layersFromStated) {
  return (Range){.proved = extent, .observed = extent, .layersFromStated = layersFromStated};
}

static void setRange(Ranges *ranges, MlirValue value, Range range) {
  int64_t index = (int64_t)ranges->all.count;
  if (checkMemory(ranges->graph, VECTOR_PUSH(&ranges->all, range)))
    checkMemory(ranges->graph, mapSet(&ranges->indexOfValue, value.ptr, index));
}

// False if the value is no constant whose elements can be read.
static bool measureConstant(Graph *graph, MlirValue value, Extent *extent) {
  Tensor tensor;
  if (!valueDType(value) || !isConstant(graph, value))
    return false;
  if (!readConstant(graph, value, &tensor, NULL))
    return false;
  *extent = tensorExtent(graph->compute.pool, &tensor);
  tensorRelease(&tensor);
  // It is empty, or all NaN.
  if (extent->low > extent->high)
    *extent = interval(0, 0);
  return true;
}

static Extent extentOfType(DType dtype) {
  if (!dtype || dtypeIsFloat(dtype))
    return UNBOUNDED;
  return interval((double)dtypeMinInteger(dtype), dtypeMax(dtype));
}

// A constant is measured when it is first asked for.
Range rangeOf(Ranges *ranges, MlirValue value) {
  int64_t index = mapGet(&ranges->indexOfValue, value.ptr, -1);
  if (index >= 0)
    return ranges->all.items[index];
  Extent extent;
  if (!measureConstant(ranges->graph, value, &extent))
    return rangeWithin(extentOfType(valueDType(value)), FAR_FROM_STATED);
  Range range = rangeWithin(extent, FAR_FROM_STATED);
  setRange(ranges, value, range);
  return range;
}

static int countLayersFromStated(Ranges *ranges, MlirOperation op) {
  Graph *graph = ranges->graph;
  int most = FAR_FROM_STATED;
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue operand = operandOf(op, i);
    if (!dtypeIsFloat(valueDType(operand)) || isConstant(graph, operand))
      continue;
    int layers = rangeOf(ranges, operand).layersFromStated;
    if (layers == FAR_FROM_STATED)
      return FAR_FROM_STATED;
    most = (int)maxInt(most, layers);
  }
  bool sums = roleContracts(roleOf(graph, op)) || roleOf(graph, op) == ROLE_REDUCE;
  return most != FAR_FROM_STATED && sums ? most + 1 : most;
}

// Fails the pass if the attribute is no range.
static bool readStated(Graph *graph, MlirOperation op, MlirAttribute attr, Extent *extent) {
  if (!mlirAttributeIsADenseF64Array(attr) || mlirDenseArrayGetNumElements(attr) != 2) {
    failPass(graph, op, RANGE_ATTR " must be array<f64: low, high>");
    return false;
  }
  *extent = interval(mlirDenseF64ArrayGetElement(attr, 0), mlirDenseF64ArrayGetElement(attr, 1));
  bool isOrdered = extent->low <= extent->high;
  if (!isOrdered)
    failPass(graph, op, RANGE_ATTR " is [%g, %g], but its low must not exceed its high",
             extent->low, extent->high);
  return isOrdered;
}

static void readPromises(Ranges *ranges, MlirOperation function) {
  MlirAttribute arguments = getAttr(function, infoOf(ranges->graph, function)->names.arguments);
  if (!arguments.ptr)
    return;
  MlirBlock body = entryBlock(function, 0);
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(arguments); ++i) {
    MlirAttribute own = mlirArrayAttrGetElement(arguments, i);
    MlirAttribute promise = mlirDictionaryAttrGetElementByName(own, stringRef(RANGE_ATTR));
    Extent extent;
    if (!promise.ptr || !readStated(ranges->graph, function, promise, &extent))
      continue;
    if (body.ptr)
      setRange(ranges, mlirBlockGetArgument(body, i), rangeWithin(extent, 0));
  }
}

// Integers wrap, so only a widening cast tells more of one than its type does.
static bool hasRangeOfItsOwn(Graph *graph, MlirOperation op) {
  Role role = roleOf(graph, op);
  if (resultCount(op) == 0 || role == ROLE_CONSTANT)
    return false;
  DType dtype = valueDType(resultOf(op));
  if (dtypeIsFloat(dtype))
    return true;
  DType source = role == ROLE_CAST ? valueDType(operandOf(op, 0)) : DTYPE_NONE;
  return dtype && source && dtypeHolds(dtype, source);
}

static Range inferRange(Ranges *ranges, MlirOperation op) {
  Range range = rangeWithin(UNBOUNDED, FAR_FROM_STATED);
  if (operandCount(op) == 0)
    return range;
  applyRangeRule(ranges, op, &range);
  if (isfinite(extentMagnitude(range.observed)))
    range.layersFromStated = countLayersFromStated(ranges, op);
  return range;
}

static void analyzeOp(Ranges *ranges, MlirOperation op) {
  Graph *graph = ranges->graph;
  if (roleOf(graph, op) == ROLE_FUNCTION)
    readPromises(ranges, op);
  MlirAttribute attr = getAttr(op, RANGE_ATTR);
  Extent recorded = UNBOUNDED;
  if (attr.ptr && !readStated(graph, op, attr, &recorded))
    return;
  if (!hasRangeOfItsOwn(graph, op))
    return;
  Range range = inferRange(ranges, op);
  if (attr.ptr) {
    range.observed = recorded;
    range.layersFromStated = 0;
  }
  setRange(ranges, resultOf(op), range);
}

bool analyzeRanges(Ranges *ranges, Graph *graph, RangeEffort effort) {
  *ranges = (Ranges){.graph = graph, .effort = effort};
  for (size_t i = 0; i < graph->ops.count && !graph->failed; ++i)
    analyzeOp(ranges, graph->ops.items[i]);
  return !graph->failed;
}

void rangesRelease(Ranges *ranges) {
  VECTOR_FREE(&ranges->all);
  mapFree(&ranges->indexOfValue);
}

static Evidence evidenceForValue(Ranges *ranges, MlirValue value, DType narrow) {
  // Leaves room for the rounding that exact arithmetic ignores.
  const double margin = 1.02;
  Range range = rangeOf(ranges, value);
  if (extentMagnitude(range.proved) * margin <= dtypeMax(narrow))
    return EVIDENCE_PROVED;
  if (extentMagnitude(range.observed) * HEADROOM <= dtypeMax(narrow))
    return EVIDENCE_OBSERVED;
  return EVIDENCE_ASSUMED;
}

Evidence evidenceOfFit(Ranges *ranges, MlirOperation op, DType own, DType narrow) {
  Evidence weakest = EVIDENCE_PROVED;
  for (int i = 0; i < touchedValueCount(op); ++i) {
    MlirValue value = touchedValue(op, i);
    if (valueDType(value) != own)
      continue;
    Evidence evidence = evidenceForValue(ranges, value, narrow);
    if (evidence == EVIDENCE_ASSUMED)
      return EVIDENCE_ASSUMED;
    if (evidence == EVIDENCE_OBSERVED)
      weakest = EVIDENCE_OBSERVED;
  }
  return weakest;
}
