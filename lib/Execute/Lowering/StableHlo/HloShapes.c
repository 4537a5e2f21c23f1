// A kernel's shapes follow from those of its arguments, so an op that takes its sizes from an
// operand's elements is evaluated here. Its static twin comes along, and so needs no kernel. So
// does a reversal, which IREE lowers only for static shapes, and so do conversions: IREE leaves a
// float that no integer can hold undefined, and LLVM has no fp8.
#include "Execute/Lowering/StableHlo/HloEvaluators.h"

#include "Numeric/Convert.h"
#include "Numeric/Elements.h"
#include "Numeric/Movement.h"
#include "Support/Checked.h"

#include <math.h>

static DType resultDType(const Evaluation *e) {
  return runtimeDType(mlirValueGetType(resultOf(e->op)));
}

// From the operand if the op has it, and else from the result's type.
static bool readResultShape(const Evaluation *e, int operand, Shape *shape) {
  valueShape(resultOf(e->op), shape);
  if (operand < operandCount(e->op) && !readSizes(e, operand, shape))
    return false;
  if (shapeCount(shape) < 0 || shape->rank != valueRank(resultOf(e->op)))
    return FAIL(evaluationError(e), "its result cannot have the shape %s", shapeText(shape).text);
  return true;
}

static bool evaluateReshape(const Evaluation *e) {
  Shape shape;
  if (!readResultShape(e, 1, &shape))
    return false;
  if (shapeCount(&shape) != tensorCount(e->operands))
    return FAIL(evaluationError(e), "%s does not have as many elements as %s",
                shapeText(&e->operands->shape).text, shapeText(&shape).text);
  return giveResult(e, tensorReshape(e->operands, &shape));
}

static bool evaluateBroadcast(const Evaluation *e) {
  Shape shape;
  if (!readResultShape(e, 1, &shape))
    return false;
  Shape targets = listOr(e->op, "broadcast_dimensions", (Shape){0});
  Tensor spread;
  if (!tensorSpread(e->compute, e->operands, &targets, shape.rank, &spread))
    return false;
  Tensor result;
  bool ok = tensorBroadcast(e->compute, &spread, &shape, &result);
  tensorRelease(&spread);
  return ok && giveResult(e, result);
}

bool makeIota(Compute *compute, DType dtype, const Shape *shape, int axis, Tensor *result) {
  Shape along = shapeAlong(shape->rank, axis, shape->dims[axis]);
  Tensor counts;
  if (!tensorAllocate(&counts, DTYPE_I64, &along, false, &compute->error))
    return false;
  for (int64_t i = 0; i < shape->dims[axis]; ++i)
    ((int64_t *)counts.data)[i] = i;
  Tensor converted = {0};
  bool ok = convertDense(compute, &counts, dtype, &converted);
  if (ok)
    ok = tensorBroadcast(compute, &converted, shape, result);
  tensorRelease(&counts);
  tensorRelease(&converted);
  return ok;
}

static bool evaluateIota(const Evaluation *e) {
  Shape shape;
  if (!readResultShape(e, 0, &shape))
    return false;
  Tensor result;
  int axis = (int)integerOr(e->op, "iota_dimension", 0);
  return makeIota(e->compute, resultDType(e), &shape, axis, &result) && giveResult(e, result);
}

static bool evaluateSize(const Evaluation *e) {
  int64_t size = e->operands->shape.dims[integerOr(e->op, "dimension", 0)];
  if (size > INT32_MAX)
    return FAIL(evaluationError(e), "the size does not fit an i32");
  Tensor result;
  return tensorSplat(&result, DTYPE_I32, &(Shape){0}, (double)size, evaluationError(e)) &&
         giveResult(e, result);
}

// Three operands from `first` on, each with an entry for each axis of operand 0.
static bool readAxisLists(const Evaluation *e, int first, Shape *a, Shape *b, Shape *c) {
  if (!readSizes(e, first, a) || !readSizes(e, first + 1, b) || !readSizes(e, first + 2, c))
    return false;
  int rank = e->operands->shape.rank;
  if (a->rank != rank || b->rank != rank || c->rank != rank)
    return FAIL(evaluationError(e), "its lists must have %d entries", rank);
  return true;
}

static bool evaluateSlice(const Evaluation *e) {
  Shape start;
  Shape size;
  Shape steps;
  if (!readAxisLists(e, 1, &start, &size, &steps))
    return false;
  for (int axis = 0; axis < size.rank; ++axis) {
    int64_t limit = size.dims[axis];
    if (start.dims[axis] < 0 || limit < start.dims[axis] || steps.dims[axis] < 1)
      return FAIL(evaluationError(e), "it does not lie within its operand");
    size.dims[axis] = divideUp(limit - start.dims[axis], steps.dims[axis]);
  }
  Tensor result;
  return tensorSlice(e->compute, e->operands, &start, &size, &steps, &result) &&
         giveResult(e, result);
}

// A negative amount cuts elements off, once the others are added.
static bool padEdges(const Evaluation *e, const Tensor *data, const Shape *low, const Shape *high) {
  Shape before = *low;
  Shape grown = data->shape;
  Shape start = *low;
  Shape size = data->shape;
  for (int axis = 0; axis < size.rank; ++axis) {
    int64_t first = low->dims[axis];
    int64_t last = high->dims[axis];
    if (minInt(first, last) < INT32_MIN || maxInt(first, last) > INT32_MAX)
      return FAIL(evaluationError(e), "its padding is too large");
    before.dims[axis] = maxInt(first, 0);
    grown.dims[axis] += maxInt(first, 0) + maxInt(last, 0);
    start.dims[axis] = maxInt(-first, 0);
    size.dims[axis] += first + last;
  }
  Tensor padded;
  if (!tensorPad(e->compute, data, &before, &grown, &e->operands[1], &padded))
    return false;
  Shape steps = shapeFilled(size.rank, 1);
  Tensor result;
  bool ok = tensorSlice(e->compute, &padded, &start, &size, &steps, &result);
  tensorRelease(&padded);
  return ok && giveResult(e, result);
}

static bool evaluatePad(const Evaluation *e) {
  Shape low;
  Shape high;
  Shape gaps;
  if (opIs(e->op, "stablehlo.pad")) {
    low = listOr(e->op, "edge_padding_low", (Shape){0});
    high = listOr(e->op, "edge_padding_high", (Shape){0});
    gaps = listOr(e->op, "interior_padding", (Shape){0});
  } else if (!readAxisLists(e, 2, &low, &high, &gaps)) {
    return false;
  }
  Tensor dilated;
  if (!tensorDilate(e->compute, e->operands, &gaps, &e->operands[1], &dilated))
    return false;
  bool ok = padEdges(e, &dilated, &low, &high);
  tensorRelease(&dilated);
  return ok;
}

static bool evaluateReversal(const Evaluation *e) {
  Shape list = listOr(e->op, "dimensions", (Shape){0});
  uint32_t axes = 0;
  for (int i = 0; i < list.rank; ++i)
    axes |= (uint32_t)1 << list.dims[i];
  Tensor result;
  return tensorReverse(e->compute, e->operands, axes, &result) && giveResult(e, result);
}

// As in XLA, the fraction goes, a NaN is zero, and the rest saturates.
static bool convertToInteger(Compute *compute, const Tensor *source, DType to, Tensor *result) {
  Tensor whole;
  if (!tensorAllocate(&whole, DTYPE_F64, &source->shape, source->splat, &compute->error))
    return false;
  double *values = whole.data;
  int64_t count = tensorStoredCount(source);
  loadReals(source->dtype, source->data, values, count);
  for (int64_t i = 0; i < count; ++i)
    values[i] = isnan(values[i]) ? 0 : trunc(values[i]);
  bool ok = tensorConvert(compute, &whole, to, CONVERT_ROUND, result, NULL);
  tensorRelease(&whole);
  return ok;
}

static bool evaluateConversion(const Evaluation *e) {
  DType to = resultDType(e);
  bool truncates = dtypeIsFloat(e->operands->dtype) && !dtypeIsFloat(to) && to != DTYPE_I1;
  Tensor result;
  bool ok = truncates ? convertToInteger(e->compute, e->operands, to, &result)
                      : tensorConvert(e->compute, e->operands, to, CONVERT_ROUND, &result, NULL);
  return ok && giveResult(e, result);
}

// The narrower type has a last axis more, for the parts of each wider element.
static bool evaluateBitcast(const Evaluation *e) {
  enum { BYTE_BITS = 8 };
  if (resultCount(e->op) != 1)
    return FAIL(evaluationError(e), "it must have one result");
  int from = dtypeBits(e->operands->dtype);
  int to = dtypeBits(resultDType(e));
  Shape shape = e->operands->shape;
  bool isBytes = from % BYTE_BITS == 0 && to % BYTE_BITS == 0;
  if (isBytes && from > to && from % to == 0 && shape.rank < MAX_RANK)
    shape = shapeInsert(&shape, shape.rank, from / to);
  else if (isBytes && from < to && shape.rank && shape.dims[shape.rank - 1] * from == to)
    --shape.rank;
  else if (from != to)
    return FAIL(evaluationError(e), "it does not split or join elements of whole bytes");
  // A copy is aligned for the wider type.
  if (!giveCopy(e, e->operands))
    return false;
  e->results->items->dtype = resultDType(e);
  e->results->items->shape = shape;
  return true;
}

bool giveOperands(const Evaluation *e) {
  return tensorListShare(e->results, e->operands, (size_t)operandCount(e->op), evaluationError(e));
}

const OpEvaluator HLO_SHAPE_EVALUATORS[] = {
    {.name = "stablehlo.reshape", .evaluate = evaluateReshape, .operands = 1},
    {.name = "stablehlo.dynamic_reshape", .evaluate = evaluateReshape, .operands = 2},
    {.name = "stablehlo.broadcast_in_dim", .evaluate = evaluateBroadcast, .operands = 1},
    {.name = "stablehlo.dynamic_broadcast_in_dim", .evaluate = evaluateBroadcast, .operands = 2},
    {.name = "stablehlo.iota", .evaluate = evaluateIota, .operands = 0},
    {.name = "stablehlo.dynamic_iota", .evaluate = evaluateIota, .operands = 1},
    {.name = "stablehlo.get_dimension_size", .evaluate = evaluateSize, .operands = 1},
    {.name = "stablehlo.real_dynamic_slice", .evaluate = evaluateSlice, .operands = 4},
    {.name = "stablehlo.reverse", .evaluate = evaluateReversal, .operands = 1},
    {.name = "stablehlo.pad", .evaluate = evaluatePad, .operands = 2},
    {.name = "stablehlo.dynamic_pad", .evaluate = evaluatePad, .operands = 5},
    {.name = "stablehlo.convert", .evaluate = evaluateConversion, .operands = 1},
    {.name = "stablehlo.bitcast_convert", .evaluate = evaluateBitcast, .operands = 1},
    {.name = "stablehlo.optimization_barrier", .evaluate = giveOperands, .operands = ANY_NUMBER},
    {0},
};
