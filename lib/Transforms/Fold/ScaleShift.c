// Pairs compose into pairs, so a chain of any length rounds only once:
//
//   (x * s + t) * u + v  =  x * (s * u) + (t * u + v)
#include "Transforms/Fold/ScaleShift.h"

#include "Numeric/Weights.h"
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
}

int64_t scaleShiftChannels(const ScaleShift *pair) {
  return maxInt(tensorCount(&pair->scale), tensorCount(&pair->shift));
}

bool scaleShiftAppend(Graph *graph, ScaleShift *pair, const ScaleShift *next) {
  if (!tensorUpdate(&graph->compute, &pair->scale, OPERATOR_MULTIPLY, &next->scale))
    return false;
  if (!tensorUpdate(&graph->compute, &pair->shift, OPERATOR_MULTIPLY, &next->scale))
    return false;
  return tensorUpdate(&graph->compute, &pair->shift, OPERATOR_ADD, &next->shift);
}

bool isAllPositive(const Tensor *vector) { return tensorExtent((ThreadPool){0}, vector).low > 0; }

bool isAllFinite(const Tensor *vector) {
  for (int64_t i = 0, count = tensorStoredCount(vector); i < count; ++i)
    if (!isfinite(tensorGetReal(vector, i)))
      return false;
  return true;
}

// The vector's largest magnitude must be zero or at least `least`.
static bool roundVector(Graph *graph, const Tensor *vector, const char *name, double least,
                        DType dtype, Tensor *rounded) {
  double magnitude = extentMagnitude(tensorExtent(graph->compute.pool, vector));
  *rounded = (Tensor){0};
  if (!isAllFinite(vector) || magnitude > dtypeMax(dtype) || (magnitude > 0 && magnitude < least))
    return GRAPH_FAIL(graph, "a %s of %g does not fit %s", name, magnitude, dtypeName(dtype));
  return tensorConvert(&graph->compute, vector, dtype, CONVERT_ROUND, rounded, NULL);
}

bool roundShift(Graph *graph, const Tensor *shift, DType dtype, Tensor *rounded) {
  return roundVector(graph, shift, "shift", 0, dtype, rounded);
}

bool roundScaleShift(Graph *graph, const ScaleShift *pair, DType dtype, ScaleShift *rounded) {
  *rounded = (ScaleShift){.axis = pair->axis};
  if (!roundVector(graph, &pair->scale, "scale", dtypeMinNormal(dtype), dtype, &rounded->scale))
    return false;
  return roundShift(graph, &pair->shift, dtype, &rounded->shift);
}

MlirValue buildScaleShift(Builder *b, MlirValue data, const ScaleShift *rounded, Storage sources) {
  int axis = rounded->axis;
  if (!isNoScale(&rounded->scale))
    data = buildMultiply(b, data, buildConstantAlong(b, &rounded->scale, sources, data, axis));
  if (!isNoShift(&rounded->shift))
    data = buildAdd(b, data, buildConstantAlong(b, &rounded->shift, sources, data, axis));
  return data;
}
