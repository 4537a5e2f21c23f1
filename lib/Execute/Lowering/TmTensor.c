// MLIR does not know this dialect, so its ops come in generic form and nobody has verified them.
// As in linalg, their last operands are what their results start from.
#include "Execute/Lowering/TmTensor.h"

#include "Dialects/Descriptions.h"
#include "Execute/Sort.h"
#include "Execute/Windows.h"
#include "Numeric/Movement.h"

static int64_t axisOf(MlirOperation op) {
  int64_t axis = DYNAMIC;
  return readInteger(op, "dimension", &axis) ? axis : DYNAMIC;
}

static bool evaluateSort(const Evaluation *e) {
  return sortTensors(e, e->operands, (size_t)operandCount(e->op), axisOf(e->op),
                     ORDER_REGION_MAY_STAY);
}

// The updates are a list of windows, each of which spans the data's last axes.
static bool evaluateScatter(const Evaluation *e) {
  enum { UPDATES, INDICES, DATA };
  Scatter scatter = {.layout = {.vectorAxis = 1},
                     .data = &e->operands[DATA],
                     .updates = &e->operands[UPDATES],
                     .count = 1,
                     .indices = &e->operands[INDICES],
                     .updatesComeFirst = true};
  int spanned = scatter.updates->shape.rank - 1;
  int collapsed = scatter.data->shape.rank - spanned;
  if (spanned < 0 || collapsed < 0 ||
      !readList(e->op, "dimension_map", &scatter.layout.indexedAxes))
    return FAIL(evaluationError(e), "its updates or its dimension_map are malformed");
  scatter.layout.windowAxes = listOfAxes(allAxes(spanned) << 1);
  scatter.layout.collapsedAxes = listOfAxes(allAxes(collapsed));
  return scatterWindows(e, &scatter);
}

// A scan's second result is the last of its first along the axis.
static bool giveTotals(const Evaluation *e, int axis) {
  const Tensor *running = e->results->items;
  Shape start = shapeFilled(running->shape.rank, 0);
  Shape size = running->shape;
  Shape steps = shapeFilled(size.rank, 1);
  start.dims[axis] = size.dims[axis] - 1;
  size.dims[axis] = 1;
  Tensor last;
  if (!tensorSlice(e->compute, running, &start, &size, &steps, &last))
    return false;
  last.shape = shapeOfAxes(&size, ~onlyAxis(axis));
  return giveResult(e, last);
}

static bool evaluateScan(const Evaluation *e) {
  const Tensor *input = e->operands;
  int axis = normalizeAxis(axisOf(e->op), input->shape.rank);
  bool isInclusive = false;
  if (axis < 0 || !readFlag(e->op, "inclusive", &isInclusive) || !isInclusive)
    return FAIL(evaluationError(e), "only an inclusive scan along an axis of its input runs");
  if (!giveCopy(e, input))
    return false;
  int64_t stride = shapeProduct(&input->shape, axis + 1, input->shape.rank);
  for (int64_t place = 0, count = tensorCount(input); place < count; ++place) {
    if (place / stride % input->shape.dims[axis] == 0)
      continue;
    Tensor pair[] = {elementOf(e->results->items, place - stride), elementOf(input, place)};
    if (!combineInto(e, &(TensorList){.items = pair, .count = 2}, 1, place))
      return false;
  }
  return giveTotals(e, axis);
}

static bool refuseAttention(const Evaluation *e) {
  return FAIL(evaluationError(e),
              "export the model with its attention as matmuls and a softmax, as the torch-mlir of "
              "tools/model-env writes it, and transformers with attn_implementation=\"eager\"");
}

const OpEvaluator TM_TENSOR_EVALUATORS[] = {
    {.name = "tm_tensor.sort",
     .evaluate = evaluateSort,
     .operands = ANY_NUMBER,
     .callsRegion = true},
    {.name = "tm_tensor.scatter", .evaluate = evaluateScatter, .operands = 3, .callsRegion = true},
    {.name = "tm_tensor.scan", .evaluate = evaluateScan, .operands = 3, .callsRegion = true},
    {.name = "tm_tensor.attention", .evaluate = refuseAttention, .operands = ANY_NUMBER},
    {0},
};
