// Reads one op as a scale and a shift of its data x. The parameter p is a constant expression that
// varies along one axis at most.
//
//                  scale                               shift
//   x + p, x - p   1                                   p, -p
//   p - x          -1                                  p
//   x * p, x / p   p, 1 / p                            0
//   batch norm     gamma / sqrt(variance + epsilon)    beta - mean * scale
#include "Numeric/Weights.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Transforms/Fold/ScaleShift.h"

#include <assert.h>

enum { LEFT = 0, RIGHT = 1 };

// The operand that an elementwise op combines its data with.
typedef struct Parameter {
  MlirValue value;
  int axis; // of the data; NO_AXIS for a single value
} Parameter;

static bool isSplatConstant(Graph *graph, MlirValue value) {
  MlirAttribute attr = constantAttrOf(graph, definingOp(value));
  return attr.ptr && mlirAttributeIsADenseElements(attr) && mlirDenseElementsAttrIsSplat(attr);
}

// Looks through an explicit broadcast of a vector or a scalar.
static bool findBroadcastParameter(Graph *graph, MlirOperation broadcast, const Shape *data,
                                   Parameter *parameter) {
  const char *axesName = infoOf(graph, broadcast)->attr;
  Shape axes;
  Shape shape;
  if (operandCount(broadcast) != 1 || !hasAttr(broadcast, axesName))
    return false;
  if (!readList(broadcast, axesName, &axes) || !valueShape(operandOf(broadcast, 0), &shape))
    return false;
  if (shape.rank != axes.rank || shape.rank > 1)
    return false;
  *parameter = (Parameter){.value = operandOf(broadcast, 0), .axis = NO_AXIS};
  if (shapeCount(&shape) == 1)
    return true;
  parameter->axis = normalizeAxis(axes.dims[0], data->rank);
  return parameter->axis >= 0 && shape.dims[0] == data->dims[parameter->axis];
}

static bool findParameter(Graph *graph, MlirOperation op, int dataOperand, Parameter *parameter) {
  assert(dataOperand == LEFT || dataOperand == RIGHT);
  MlirValue value = operandOf(op, dataOperand == LEFT ? RIGHT : LEFT);
  Shape data;
  Shape shape;
  if (!valueShape(operandOf(op, dataOperand), &data) || !valueShape(value, &shape))
    return false;
  if (shape.rank > data.rank || shapeCount(&shape) <= 0)
    return false;
  if (roleOf(graph, definingOp(value)) == ROLE_BROADCAST)
    return findBroadcastParameter(graph, definingOp(value), &data, parameter);
  shape = shapeWithRank(&shape, data.rank);
  *parameter = (Parameter){.value = value, .axis = NO_AXIS};
  int varyingAxes = 0;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape.dims[axis] == 1)
      continue;
    // Otherwise the parameter would, or at run time could, broadcast the data.
    if (shape.dims[axis] != data.dims[axis])
      return false;
    parameter->axis = axis;
    ++varyingAxes;
  }
  return varyingAxes <= 1 || isSplatConstant(graph, value);
}

static bool isAffineIn(Operator op, int operand) {
  switch (op) {
  case OPERATOR_ADD:
  case OPERATOR_SUBTRACT:
  case OPERATOR_MULTIPLY: return operand == LEFT || operand == RIGHT;
  case OPERATOR_DIVIDE: return operand == LEFT;
  default: return false;
  }
}

bool looksLikeScaleShift(Graph *graph, MlirOperation op, int dataOperand) {
  const OpInfo *info = infoOf(graph, op);
  if (info->role == ROLE_BATCH_NORM || info->role == ROLE_BIAS_ADD)
    return dataOperand == NORM_DATA && operandCount(op) > 0;
  if (info->role != ROLE_ELEMENTWISE || !isAffineIn(info->op, dataOperand) ||
      dataOperandCount(graph, op) != 2 || !dtypeIn(valueDType(resultOf(op)), REAL_DTYPES))
    return false;
  Parameter parameter;
  return findParameter(graph, op, dataOperand, &parameter);
}

bool isScaling(Graph *graph, MlirOperation op) {
  return isOperator(graph, op, OPERATOR_MULTIPLY) || isOperator(graph, op, OPERATOR_DIVIDE);
}

// Applies `*vector = *vector op parameter`. A null parameter changes nothing.
static bool applyParameter(Evaluator *evaluator, Tensor *vector, Operator op, MlirValue parameter) {
  if (!parameter.ptr)
    return true;
  Tensor values;
  if (!evaluate(evaluator, parameter, &values))
    return false;
  // A splat of several axes has no channels to count. A norm's vector keeps its length.
  bool isOneValue = values.splat && values.shape.rank != 1;
  values.shape = SHAPE(isOneValue ? 1 : tensorCount(&values));
  bool success = tensorUpdate(&evaluator->graph->compute, vector, op, &values);
  tensorRelease(&values);
  return success;
}

static bool divideByDeviation(Evaluator *evaluator, const Norm *norm, Tensor *scale) {
  Compute *compute = &evaluator->graph->compute;
  Tensor deviation;
  if (!tensorSplat(&deviation, DTYPE_F64, &SHAPE(1), norm->epsilon, &compute->error))
    return false;
  bool success = applyParameter(evaluator, &deviation, OPERATOR_ADD, norm->variance);
  if (success)
    success = tensorUpdate(compute, &deviation, OPERATOR_SQRT, NULL);
  if (success)
    success = tensorUpdate(compute, scale, OPERATOR_DIVIDE, &deviation);
  tensorRelease(&deviation);
  return success;
}

// Keeps the mean, and how many deviations it lies from zero.
static bool readCentring(Evaluator *evaluator, const Norm *norm, ScaleShift *pair) {
  Compute *compute = &evaluator->graph->compute;
  if (!tensorSplat(&pair->mean, DTYPE_F64, &SHAPE(1), 0, &compute->error))
    return false;
  if (!applyParameter(evaluator, &pair->mean, OPERATOR_ADD, norm->mean))
    return false;
  Tensor distance = tensorShare(&pair->mean);
  bool success = divideByDeviation(evaluator, norm, &distance);
  if (success)
    pair->centring = extentMagnitude(tensorExtent(compute->pool, &distance));
  tensorRelease(&distance);
  return success;
}

static bool readNorm(Evaluator *evaluator, MlirOperation op, ScaleShift *pair) {
  Norm norm;
  if (!describeNorm(evaluator->graph, op, &norm))
    return false;
  pair->axis = norm.axis;
  if (!applyParameter(evaluator, &pair->scale, OPERATOR_MULTIPLY, norm.gamma))
    return false;
  if (norm.variance.ptr && !divideByDeviation(evaluator, &norm, &pair->scale))
    return false;
  if (norm.mean.ptr && !readCentring(evaluator, &norm, pair))
    return false;
  if (!applyParameter(evaluator, &pair->shift, OPERATOR_SUBTRACT, norm.mean))
    return false;
  if (!tensorUpdate(&evaluator->graph->compute, &pair->shift, OPERATOR_MULTIPLY, &pair->scale))
    return false;
  return applyParameter(evaluator, &pair->shift, OPERATOR_ADD, norm.beta);
}

static bool readSum(Evaluator *evaluator, Operator op, int dataOperand, MlirValue parameter,
                    ScaleShift *pair) {
  Graph *graph = evaluator->graph;
  bool negatesData = op == OPERATOR_SUBTRACT && dataOperand == RIGHT;
  if (!applyParameter(evaluator, &pair->shift, negatesData ? OPERATOR_ADD : op, parameter))
    return false;
  if (negatesData && !tensorUpdate(&graph->compute, &pair->scale, OPERATOR_NEGATE, NULL))
    return false;
  // Masks, and the trick that rounds by adding and subtracting 1.5 * 2^23, rely on this loss.
  double absorbing = ldexp(1, DTYPES[valueDType(parameter)].mantissaBits);
  if (extentMagnitude(tensorExtent(graph->compute.pool, &pair->shift)) >= absorbing)
    return GRAPH_FAIL(graph, "it adds a value so large that it rounds the data");
  return true;
}

static bool readArithmetic(Evaluator *evaluator, MlirOperation op, int dataOperand,
                           ScaleShift *pair) {
  Graph *graph = evaluator->graph;
  Formula formula;
  if (!describeFormula(graph, op, &formula))
    return false;
  Parameter parameter;
  if (!findParameter(graph, op, dataOperand, &parameter) ||
      valueDType(parameter.value) != valueDType(resultOf(op)))
    return GRAPH_FAIL(graph, "its operands differ in element type");
  pair->axis = parameter.axis;
  if (formula.op == OPERATOR_MULTIPLY || formula.op == OPERATOR_DIVIDE)
    return applyParameter(evaluator, &pair->scale, formula.op, parameter.value);
  return readSum(evaluator, formula.op, dataOperand, parameter.value, pair);
}

static void shrinkIfUniform(Tensor *vector) {
  if (tensorIsUniform(vector))
    vector->shape = SHAPE(1);
}

bool readScaleShift(Evaluator *evaluator, MlirOperation op, int dataOperand, ScaleShift *pair) {
  Graph *graph = evaluator->graph;
  if (!scaleShiftInit(graph, pair))
    return false;
  bool isRead = roleOf(graph, op) == ROLE_ELEMENTWISE
                    ? readArithmetic(evaluator, op, dataOperand, pair)
                    : readNorm(evaluator, op, pair);
  if (!isRead)
    return false;
  if (tensorCount(&pair->scale) == 0 || tensorCount(&pair->shift) == 0)
    return GRAPH_FAIL(graph, "it has no channels");
  if (!isAllFinite(&pair->scale) || !isAllFinite(&pair->shift))
    return GRAPH_FAIL(graph, "its scale or shift is not finite");
  // Without a rank, only the length of the vectors can show that they fit the data.
  if (valueRank(operandOf(op, dataOperand)) >= 0) {
    shrinkIfUniform(&pair->scale);
    shrinkIfUniform(&pair->shift);
  }
  if (pair->mean.dtype)
    shrinkIfUniform(&pair->mean);
  // Means that differ need an axis, which a uniform pair has lost.
  if (tensorCount(&pair->mean) > scaleShiftChannels(pair))
    tensorRelease(&pair->mean);
  if (scaleShiftChannels(pair) == 1)
    pair->axis = NO_AXIS;
  return true;
}
