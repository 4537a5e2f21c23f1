// A constant's bound is the span of its elements. A vector, such as a bias, also has a channel for
// each. A sparse constant holds its listed values and zero, and an elided one anything.
#include "Rewrite/Constants.h"
#include "Analysis/Bounds/IntegerInterval.h"
#include "Analysis/Rules/Rule.h"
#include "Numeric/Elements.h"
#include "Rewrite/Measures.h"
#include "Support/Checked.h"

// Constants up to this many elements are always read.
enum { SMALL_CONSTANT = 1 << 16 };

// The one axis that is longer than one, or NO_AXIS.
static int axisOfVector(const Tensor *tensor) {
  for (int axis = 0; axis < tensor->shape.rank; ++axis)
    if (tensor->shape.dims[axis] > 1 && tensor->shape.dims[axis] == tensorCount(tensor))
      return axis;
  return NO_AXIS;
}

static void addChannels(Bounds *bounds, const Tensor *tensor, Bound *bound) {
  int axis = axisOfVector(tensor);
  int64_t count = tensorStoredCount(tensor);
  if (axis == NO_AXIS || tensor->splat || count > SMALL_CONSTANT || bound->specials)
    return;
  Channel *channels = newChannels(bounds, count);
  double values[BLOCK];
  for (int64_t i = 0; channels && i < count; ++i) {
    if (i % BLOCK == 0)
      loadReals(tensor->dtype, tensorAt(tensor, i), values, minInt(BLOCK, count - i));
    channels[i].extent = interval(values[i % BLOCK], values[i % BLOCK]);
  }
  setChannels(bound, channels, count, axis);
}

static Bound floatsBound(Bounds *bounds, const Tensor *tensor, Span span) {
  Bound bound = statedBound(span.finite, tensor->dtype);
  if (span.hasNan)
    bound.specials |= MAY_BE_NAN;
  if (span.hasMinusInfinity)
    bound.specials |= MAY_BE_MINUS_INFINITY;
  if (span.hasPlusInfinity)
    bound.specials |= MAY_BE_PLUS_INFINITY;
  addChannels(bounds, tensor, &bound);
  return bound;
}

// The tensor has the carrier dtype of `type`, which says nothing of the numbers in an odd float.
// `constant` may be null.
static Bound tensorBound(Bounds *bounds, Tensor *tensor, MlirType type, MlirValue constant) {
  if (mlirTypeIsAIndex(elementTypeOf(type)))
    tensor->dtype = DTYPE_I64;
  else if (!dtypeOf(type))
    return boundOfType(DTYPE_NONE);
  Span span;
  if (!constant.ptr || !dtypeOf(type) || !constantSpan(bounds->graph, constant, &span))
    span = tensorSpan(bounds->graph->compute.pool, tensor);
  if (dtypeIsFloat(tensor->dtype))
    return floatsBound(bounds, tensor, span);
  Extent extent = span.finite;
  return boundWithin(extentIsEmpty(extent) ? extent : integersRound(extent), 0);
}

Bound attributeBound(Bounds *bounds, MlirAttribute attr) {
  if (mlirAttributeIsASparseElements(attr)) {
    Bound listed = attributeBound(bounds, mlirSparseElementsAttrGetValues(attr));
    Bound zero = exactBound(0);
    return joinBounds(&listed, &zero);
  }
  MlirType type = mlirAttributeGetType(attr);
  Tensor tensor;
  if (!readAttribute(bounds->graph, attr, &tensor))
    return boundOfType(dtypeOf(type));
  Bound bound = tensorBound(bounds, &tensor, type, NO_VALUE);
  tensorRelease(&tensor);
  return bound;
}

Bound constantBound(Bounds *bounds, MlirValue constant, Effort effort) {
  MlirAttribute attr = constantAttrOf(bounds->graph, definingOp(constant));
  if (attr.ptr && mlirAttributeIsASparseElements(attr))
    return attributeBound(bounds, attr);
  bool isLarge = valueCount(constant) > SMALL_CONSTANT && !isSplatConstant(bounds->graph, constant);
  Tensor tensor;
  if ((isLarge && effort != READ_ALL_WEIGHTS) ||
      !readConstant(bounds->graph, constant, &tensor, NULL))
    return anyValueLike(constant);
  MlirType type = attr.ptr ? mlirAttributeGetType(attr) : mlirValueGetType(constant);
  Bound bound = tensorBound(bounds, &tensor, type, constant);
  tensorRelease(&tensor);
  return bound;
}
