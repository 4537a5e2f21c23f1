// A constant is known by its attribute, which several ops may share, or while it is pending by its
// op. Neither is freed before the pass ends.
#include "Rewrite/Measures.h"

#include "Rewrite/Constants.h"

enum { NO_MEASURES = -1 };

static const void *keyOf(Graph *graph, MlirValue constant) {
  MlirAttribute attr = constantAttrOf(graph, definingOp(constant));
  return attr.ptr ? attr.ptr : constant.ptr;
}

static Measures recall(Graph *graph, MlirValue constant) {
  int64_t index = mapGet(&graph->measuresOfConstant, keyOf(graph, constant), NO_MEASURES);
  return index == NO_MEASURES ? (Measures){0} : graph->measures.items[index];
}

// Without memory, the constant is only read again next time.
static void remember(Graph *graph, MlirValue constant, const Tensor *tensor, Measures measures) {
  if (tensorStoredCount(tensor) > BLOCK && VECTOR_PUSH(&graph->measures, measures))
    mapSet(&graph->measuresOfConstant, keyOf(graph, constant), (int64_t)graph->measures.count - 1);
}

bool recallSpan(Graph *graph, MlirValue constant, Span *span) {
  Measures measures = recall(graph, constant);
  *span = measures.span;
  return measures.hasSpan;
}

bool constantSpan(Graph *graph, MlirValue constant, Span *span) {
  Tensor tensor;
  if (recallSpan(graph, constant, span))
    return true;
  if (!readConstant(graph, constant, &tensor, NULL))
    return false;
  Measures measures = recall(graph, constant);
  measures.span = *span = tensorSpan(graph->compute.pool, &tensor);
  measures.hasSpan = true;
  remember(graph, constant, &tensor, measures);
  tensorRelease(&tensor);
  return true;
}

bool constantLeastMagnitude(Graph *graph, MlirValue constant, double *least) {
  Measures measures = recall(graph, constant);
  Tensor tensor;
  if (!measures.hasLeastMagnitude) {
    if (!readConstant(graph, constant, &tensor, NULL))
      return false;
    measures.leastMagnitude = tensorLeastMagnitude(&tensor);
    measures.hasLeastMagnitude = true;
    remember(graph, constant, &tensor, measures);
    tensorRelease(&tensor);
  }
  *least = measures.leastMagnitude;
  return true;
}
