#include "Dialects/Describe.h"

#include "Support/Checked.h"

#include <math.h>

bool describeLinear(Graph *graph, MlirOperation op, Linear *linear) {
  const OpInfo *info = kindOf(graph, op).info;
  if (!info->describeLinear)
    return GRAPH_FAIL(graph, "Precast does not know where its channels are");
  if (operandCount(op) < 2 || resultCount(op) != 1)
    return GRAPH_FAIL(graph, "it has the wrong number of operands or results");
  if (!info->describeLinear(info, op, linear, &graph->compute.error))
    return false;
  if (maxInt(linear->bias, maxInt(linear->input, linear->weight)) >= operandCount(op))
    return GRAPH_FAIL(graph, "it has too few operands");
  return true;
}

Linear swapLinear(const Linear *symmetric) {
  int rows = symmetric->outputAxis - 1;
  return (Linear){.input = symmetric->weight,
                  .weight = symmetric->input,
                  .bias = symmetric->bias,
                  .inputAxis = rows,
                  .outputAxis = rows,
                  .weightInputAxis = rows + 1,
                  .weightOutputAxis = rows,
                  .groups = 1,
                  .seesAllTaps = symmetric->seesAllTaps};
}

static bool hasChannels(MlirValue value, int axis, int64_t count) {
  Shape shape;
  if (!valueShape(value, &shape))
    return mlirTypeIsAUnrankedTensor(mlirValueGetType(value));
  return axis < shape.rank && dimsCompatible(shape.dims[axis], count);
}

bool countChannels(Graph *graph, MlirOperation op, const Linear *linear, const Shape *weight,
                   Channels *channels) {
  if (maxInt(linear->weightInputAxis, linear->weightOutputAxis) >= weight->rank ||
      shapeCount(weight) <= 0)
    return GRAPH_FAIL(graph, "its weight has the unexpected shape %s", shapeText(weight).text);
  int64_t inputs = weight->dims[linear->weightInputAxis];
  int64_t outputs = weight->dims[linear->weightOutputAxis];
  int64_t groups = linear->groups ? linear->groups : inputs;
  if (groups < 1 || (linear->outputsPerGroup ? inputs : outputs) % groups != 0)
    return GRAPH_FAIL(graph, "its groups do not divide its channels");
  *channels = linear->outputsPerGroup ? (Channels){inputs, outputs * groups, groups}
                                      : (Channels){inputs * groups, outputs, groups};
  return (hasChannels(operandOf(op, linear->input), linear->inputAxis, channels->inputs) &&
          hasChannels(resultOf(op), linear->outputAxis, channels->outputs)) ||
         GRAPH_FAIL(graph, "its weight does not match the channels of its input and result");
}

bool describeAxis(const OpInfo *info, MlirOperation op, int rank, int *axis, Error *error) {
  int64_t written = info->axis;
  if (info->attr && !readInteger(op, info->attr, &written))
    return FAIL(error, "attribute '%s' must be an integer", info->attr);
  if (written == NO_DEFAULT_AXIS)
    return FAIL(error, "attribute '%s' is missing", info->attr ? info->attr : "axis");
  if (rank < 0 && written < 0)
    return FAIL(error, "a negative axis needs an operand of known rank");
  *axis = normalizeAxis(written, rank < 0 ? MAX_RANK : rank);
  return *axis >= 0 || FAIL(error, "attribute '%s' is %lld, outside [%d, %d]",
                            info->attr ? info->attr : "axis", (long long)written, -rank, rank - 1);
}

bool describePlainNorm(const OpInfo *info, MlirOperation op, Norm *norm, Error *error) {
  bool hasStatistics = info->role == ROLE_BATCH_NORM;
  if (operandCount(op) != (hasStatistics ? 5 : 3) || resultCount(op) < 1)
    return FAIL(error, "it has the wrong number of operands or results");
  *norm = (Norm){operandOf(op, 0),
                 operandOf(op, 1),
                 operandOf(op, 2),
                 hasStatistics ? operandOf(op, 3) : NO_VALUE,
                 hasStatistics ? operandOf(op, 4) : NO_VALUE,
                 .epsilon = 1e-5};
  if (!readReal(op, "epsilon", &norm->epsilon))
    return FAIL(error, "attribute 'epsilon' must be a number");
  return describeAxis(info, op, valueRank(norm->data), &norm->axis, error);
}

// The results after the first are the mean, the variance, and what only training needs.
static bool canServeResults(MlirOperation op, const Norm *norm) {
  for (int i = 1; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    MlirValue source = i == 1 ? norm->mean : norm->variance;
    if (isUsed(result) && (i > 2 || !source.ptr ||
                           !mlirTypeEqual(mlirValueGetType(result), mlirValueGetType(source))))
      return false;
  }
  return true;
}

bool describeNorm(Graph *graph, MlirOperation op, Norm *norm) {
  const OpInfo *info = kindOf(graph, op).info;
  if (!info->describeNorm(info, op, norm, &graph->compute.error))
    return false;
  if (!(norm->epsilon >= 0 && isfinite(norm->epsilon)))
    return GRAPH_FAIL(graph, "its epsilon is negative or not finite");
  Shape data;
  Shape result;
  bool ranked = valueShape(norm->data, &data);
  if (!mlirTypeIsATensor(mlirValueGetType(norm->data)) ||
      !dtypeIn(valueDType(norm->data), REAL_DTYPES) ||
      valueDType(resultOf(op)) != valueDType(norm->data) ||
      (ranked && valueShape(resultOf(op), &result) && !shapeCompatible(&data, &result)))
    return GRAPH_FAIL(graph, "its data and result are not float tensors of one type");
  int64_t length = ranked ? data.dims[norm->axis] : DYNAMIC;
  const MlirValue parameters[] = {norm->gamma, norm->beta, norm->mean, norm->variance};
  for (size_t i = 0; i < COUNT_OF(parameters); ++i) {
    Shape shape;
    if (!parameters[i].ptr)
      continue;
    if (!dtypeIn(valueDType(parameters[i]), REAL_DTYPES) || !valueShape(parameters[i], &shape) ||
        !shapeCompatible(&shape, &SHAPE(length)))
      return GRAPH_FAIL(graph,
                        "its parameters are not float vectors with a value for each channel");
    length = shape.dims[0] == DYNAMIC ? length : shape.dims[0];
  }
  return canServeResults(op, norm) || GRAPH_FAIL(graph, "a result that only training has is used");
}

bool describeFormula(Graph *graph, MlirOperation op, Formula *formula) {
  OpKind kind = kindOf(graph, op);
  *formula = (Formula){kind.info->op};
  return !kind.dialect->describeFormula || kind.dialect->describeFormula(graph, op, formula);
}

bool describeReducedAxes(MlirOperation op, uint32_t *axes, Error *error) {
  int rank = valueRank(operandOf(op, 0));
  if (rank < 0)
    return FAIL(error, "its operand has no known rank");
  uint32_t all = (1U << rank) - 1;
  Shape list = SHAPE(0);
  bool exclude = false;
  if (!readInteger(op, "axis", &list.dims[0]) && !readList(op, "axis", &list))
    return FAIL(error, "attribute 'axis' must be a list of integers");
  if (!readFlag(op, "exclude", &exclude))
    return FAIL(error, "attribute 'exclude' must be true or false");
  *axes = 0;
  if (!hasAttr(op, "axis")) {
    *axes = all;
    return true;
  }
  for (int i = 0; i < list.rank; ++i) {
    int axis = normalizeAxis(list.dims[i], rank);
    if (axis < 0 || ((*axes >> axis) & 1))
      return FAIL(error, "attribute 'axis' is %s, which repeats an axis or lies outside [%d, %d]",
                  shapeText(&list).text, -rank, rank - 1);
    *axes |= 1U << axis;
  }
  *axes ^= exclude ? all : 0;
  return true;
}

bool readPermutation(MlirOperation op, const char *name, Shape *permutation, Error *error) {
  int rank = valueRank(operandOf(op, 0));
  if (rank < 0)
    return FAIL(error, "its operand has no known rank");
  permutation->rank = rank;
  for (int axis = 0; axis < rank; ++axis)
    permutation->dims[axis] = rank - 1 - axis;
  bool isList = readList(op, name, permutation);
  for (int axis = 0; axis < permutation->rank; ++axis)
    permutation->dims[axis] = normalizeAxis(permutation->dims[axis], rank);
  return (isList && permutation->rank == rank && isPermutation(permutation)) ||
         FAIL(error, "attribute '%s' must be a permutation of %d axes", name, rank);
}

bool describePermutation(Graph *graph, MlirOperation op, Shape *permutation) {
  return readPermutation(op, kindOf(graph, op).info->attr, permutation, &graph->compute.error);
}
