// Pairs compose into pairs, so a chain of any length rounds only once:
//
//   (x * s + t) * u + v  =  x * (s * u) + (t * u + v)
#include "Transforms/Fold/ScaleShift.h"

#include "Support/Checked.h"

bool scaleShiftInit(Graph *graph, ScaleShift *pair) {
  *pair = (ScaleShift){.axis = NO_AXIS};
  if (!tensorSplat(&pair->scale, DTYPE_F64, &SHAPE(1), 1, graphError(graph)))
    return false;
  return tensorSplat(&pair->shift, DTYPE_F64, &SHAPE(1), 0, graphError(graph));
}

void scaleShiftRelease(ScaleShift *pair) {
  tensorRelease(&pair->scale);
  tensorRelease(&pair->shift);
  tensorRelease(&pair->mean);
}

int64_t scaleShiftChannels(const ScaleShift *pair) {
  return maxInt(tensorCount(&pair->scale), tensorCount(&pair->shift));
}

bool scaleShiftAppend(Graph *graph, ScaleShift *pair, const ScaleShift *next) {
  if (isNoScale(&pair->scale) && isNoShift(&pair->shift) && next->mean.dtype) {
    tensorRelease(&pair->mean);
    pair->mean = tensorShare(&next->mean);
  }
  if (!tensorUpdate(&graph->compute, &pair->scale, OPERATOR_MULTIPLY, &next->scale))
    return false;
  if (!tensorUpdate(&graph->compute, &pair->shift, OPERATOR_MULTIPLY, &next->scale))
    return false;
  double earlierShift = extentMagnitude(tensorExtent(graph->compute.pool, &pair->shift));
  pair->centring = fmax(pair->centring, fmax(earlierShift, next->centring));
  pair->endsWithScale = isNoShift(&next->shift) && !next->mean.dtype;
  return tensorUpdate(&graph->compute, &pair->shift, OPERATOR_ADD, &next->shift);
}

bool isAllPositive(const Tensor *vector) { return tensorExtent((ThreadPool){0}, vector).low > 0; }

bool isAllFinite(const Tensor *vector) {
  Span span = tensorSpan((ThreadPool){0}, vector);
  return !span.hasNan && !span.hasMinusInfinity && !span.hasPlusInfinity;
}

bool roundShift(Graph *graph, const Tensor *shift, DType dtype, Tensor *rounded) {
  double magnitude = extentMagnitude(tensorExtent(graph->compute.pool, shift));
  *rounded = (Tensor){0};
  if (!isAllFinite(shift) || magnitude > dtypeMax(dtype))
    return GRAPH_FAIL(graph, "a shift of %g does not fit %s", magnitude, dtypeName(dtype));
  return tensorConvert(&graph->compute, shift, dtype, CONVERT_ROUND, rounded, NULL);
}
