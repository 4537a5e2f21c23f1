// IREE lowers sorts and scatters only to ops of its own, and a dynamic gather not at all, and it
// takes a large ui64 index for a negative one. So the ops with indices are evaluated here.
#include "Execute/Lowering/StableHlo/HloEvaluators.h"

#include "Dialects/StableHlo/StableHloAttributes.h"
#include "Execute/Sort.h"
#include "Execute/Windows.h"
#include "Numeric/Movement.h"
#include "Support/Checked.h"

#include <assert.h>
#include <string.h>

// A gather and a scatter have the same fields under different names.
typedef struct LayoutNames {
  const char *attr, *windowAxes, *collapsedAxes, *dataBatches, *indexBatches, *indexedAxes;
} LayoutNames;

static bool readLayout(const Evaluation *e, const LayoutNames *names, WindowLayout *layout) {
  Text text = attrText(e->op, names->attr);
  bool isRead = !text.failed && strstr(textString(&text), "#stablehlo") &&
                readHloListField(&text, names->windowAxes, &layout->windowAxes) &&
                readHloListField(&text, names->collapsedAxes, &layout->collapsedAxes) &&
                readHloListField(&text, names->dataBatches, &layout->dataBatches) &&
                readHloListField(&text, names->indexBatches, &layout->indexBatches) &&
                readHloListField(&text, names->indexedAxes, &layout->indexedAxes) &&
                readHloNumberField(&text, "index_vector_dim", &layout->vectorAxis);
  textFree(&text);
  if (!isRead)
    return FAIL(evaluationError(e), "its %s are missing or malformed", names->attr);
  return true;
}

static bool evaluateGather(const Evaluation *e) {
  enum { DATA, INDICES, SIZES };
  static const LayoutNames NAMES = {.attr = "dimension_numbers",
                                    .windowAxes = "offset_dims",
                                    .collapsedAxes = "collapsed_slice_dims",
                                    .dataBatches = "operand_batching_dims",
                                    .indexBatches = "start_indices_batching_dims",
                                    .indexedAxes = "start_index_map"};
  WindowLayout layout;
  if (!readLayout(e, &NAMES, &layout))
    return false;
  Shape sizes = {0};
  if (!readList(e->op, "slice_sizes", &sizes))
    return FAIL(evaluationError(e), "attribute 'slice_sizes' must be a list of integers");
  if (operandCount(e->op) > SIZES && !readSizes(e, SIZES, &sizes))
    return false;
  return gatherWindows(e, &layout, &e->operands[DATA], &e->operands[INDICES], &sizes);
}

// The operands are the data, the indices and the updates.
static bool evaluateScatter(const Evaluation *e) {
  static const LayoutNames NAMES = {.attr = "scatter_dimension_numbers",
                                    .windowAxes = "update_window_dims",
                                    .collapsedAxes = "inserted_window_dims",
                                    .dataBatches = "input_batching_dims",
                                    .indexBatches = "scatter_indices_batching_dims",
                                    .indexedAxes = "scatter_dims_to_operand_dims"};
  int count = resultCount(e->op);
  if (!count || operandCount(e->op) != 2 * count + 1)
    return FAIL(evaluationError(e), "it must have indices, and data and updates for each result");
  Scatter scatter = {.data = e->operands,
                     .indices = &e->operands[count],
                     .updates = &e->operands[count + 1],
                     .count = (size_t)count,
                     .dropsOutside = true};
  return readLayout(e, &NAMES, &scatter.layout) && scatterWindows(e, &scatter);
}

// The operands from `first` on are where a window of that size starts. It is moved inside the data.
static bool readStart(const Evaluation *e, int first, const Shape *size, Shape *start) {
  const Shape *data = &e->operands->shape;
  if (size->rank != data->rank || operandCount(e->op) != first + data->rank)
    return FAIL(evaluationError(e), "it must have a start and a size for each axis");
  *start = *size;
  for (int axis = 0; axis < data->rank; ++axis) {
    const Tensor *index = &e->operands[first + axis];
    if (index->shape.rank || size->dims[axis] < 0 || size->dims[axis] > data->dims[axis])
      return FAIL(evaluationError(e), "its window does not suit data of shape %s",
                  shapeText(data).text);
    start->dims[axis] = minInt(maxInt(readIndex(index, 0), 0), data->dims[axis] - size->dims[axis]);
  }
  return true;
}

static bool evaluateSlice(const Evaluation *e) {
  Shape size = {0};
  if (!readList(e->op, "slice_sizes", &size))
    return FAIL(evaluationError(e), "attribute 'slice_sizes' must be a list of integers");
  Shape start;
  if (!readStart(e, 1, &size, &start))
    return false;
  Shape steps = shapeFilled(size.rank, 1);
  Tensor result;
  return tensorSlice(e->compute, e->operands, &start, &size, &steps, &result) &&
         giveResult(e, result);
}

static bool evaluateUpdate(const Evaluation *e) {
  if (operandCount(e->op) < 2)
    return FAIL(evaluationError(e), "it has no update");
  const Tensor *update = &e->operands[1];
  const Shape *size = &update->shape;
  Shape start;
  if (!readStart(e, 2, size, &start) || !giveCopy(e, e->operands))
    return false;
  const Tensor *result = e->results->items;
  Shape strides = shapeStrides(&result->shape);
  assert(size->rank >= 0 && size->rank <= MAX_RANK);
  int64_t run = size->rank && !update->splat ? size->dims[size->rank - 1] : 1;
  for (int64_t first = 0, count = tensorCount(update); first < count; first += run) {
    int64_t place = 0;
    int64_t rest = first;
    for (int axis = size->rank - 1; axis >= 0; --axis) {
      place += (start.dims[axis] + rest % size->dims[axis]) * strides.dims[axis];
      rest /= size->dims[axis];
    }
    memcpy(tensorAt(result, place), tensorAt(update, first),
           (size_t)(run * dtypeSize(result->dtype)));
  }
  return true;
}

static bool evaluateSort(const Evaluation *e) {
  int64_t axis = -1;
  if (!readInteger(e->op, "dimension", &axis))
    return FAIL(evaluationError(e), "attribute 'dimension' must be an integer");
  return sortTensors(e, e->operands, (size_t)operandCount(e->op), axis, ORDER_REGION_PRECEDES);
}

static bool cutResults(const Evaluation *e, const Shape *size) {
  Shape start = shapeFilled(size->rank, 0);
  Shape steps = shapeFilled(size->rank, 1);
  FOR_EACH (Tensor, result, e->results) {
    Tensor cut;
    if (!tensorSlice(e->compute, result, &start, size, &steps, &cut))
      return false;
    tensorRelease(result);
    *result = cut;
  }
  return true;
}

bool giveTopK(const Evaluation *e, int64_t k) {
  Shape shape = e->operands->shape;
  int axis = shape.rank - 1;
  if (axis < 0 || k < 0 || k > shape.dims[axis])
    return FAIL(evaluationError(e), "its k does not suit an operand of shape %s",
                shapeText(&shape).text);
  Tensor valuesAndPlaces[2] = {*e->operands};
  if (!makeIota(e->compute, DTYPE_I32, &shape, axis, &valuesAndPlaces[1]))
    return false;
  bool ok = sortTensors(e, valuesAndPlaces, 2, axis, ORDER_GREATEST_FIRST);
  tensorRelease(&valuesAndPlaces[1]);
  shape.dims[axis] = k;
  return ok && cutResults(e, &shape);
}

static bool evaluateTopK(const Evaluation *e) {
  int64_t k = -1;
  return giveTopK(e, readInteger(e->op, "k", &k) ? k : -1);
}

const OpEvaluator HLO_INDEXING_EVALUATORS[] = {
    {.name = "stablehlo.gather", .evaluate = evaluateGather, .operands = 2},
    {.name = "stablehlo.dynamic_gather", .evaluate = evaluateGather, .operands = 3},
    {.name = "stablehlo.dynamic_slice", .evaluate = evaluateSlice, .operands = ANY_NUMBER},
    {.name = "stablehlo.dynamic_update_slice", .evaluate = evaluateUpdate, .operands = ANY_NUMBER},
    {.name = "stablehlo.scatter",
     .evaluate = evaluateScatter,
     .operands = ANY_NUMBER,
     .callsRegion = true},
    {.name = "stablehlo.sort",
     .evaluate = evaluateSort,
     .operands = ANY_NUMBER,
     .callsRegion = true},
    {.name = "chlo.top_k", .evaluate = evaluateTopK, .operands = 1},
    {0},
};
