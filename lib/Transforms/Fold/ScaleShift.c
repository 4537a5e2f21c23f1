#include "Transforms/Fold/ScaleShift.h"

#include "Dialects/Describe.h"
#include "Numeric/Weights.h"
#include "Support/Checked.h"

bool scaleShiftInit(Graph *graph, ScaleShift *pair) {
  *pair = (ScaleShift){.axis = -1};
  return tensorSplat(&pair->scale, DTYPE_F64, &SHAPE(1), 1, &graph->compute.error) &&
         tensorSplat(&pair->shift, DTYPE_F64, &SHAPE(1), 0, &graph->compute.error);
}

void scaleShiftRelease(ScaleShift *pair) {
  tensorRelease(&pair->scale);
  tensorRelease(&pair->shift);
}

int64_t scaleShiftChannels(const ScaleShift *pair) {
  return maxInt(tensorCount(&pair->scale), tensorCount(&pair->shift));
}

bool scaleShiftAppend(Graph *graph, ScaleShift *pair, const ScaleShift *next) {
  return tensorUpdate(&graph->compute, &pair->scale, OPERATOR_MULTIPLY, &next->scale) &&
         tensorUpdate(&graph->compute, &pair->shift, OPERATOR_MULTIPLY, &next->scale) &&
         tensorUpdate(&graph->compute, &pair->shift, OPERATOR_ADD, &next->shift);
}

// The operand that an elementwise op combines its data with.
typedef struct Parameter {
  MlirValue value;
  int axis; // of the data; negative for a single value
} Parameter;

static bool isSplatConstant(Graph *graph, MlirValue value) {
  MlirAttribute attr = constantAttrOf(graph, definingOp(value));
  return attr.ptr && mlirAttributeIsADenseElements(attr) && mlirDenseElementsAttrIsSplat(attr);
}

// Looks through an explicit broadcast of a vector or a scalar.
static bool findBroadcastParameter(Graph *graph, MlirOperation op, const Shape *data,
                                   Parameter *parameter) {
  Shape axes = SHAPE(-1, -1);
  Shape shape;
  if (operandCount(op) != 1 || !readList(op, kindOf(graph, op).info->attr, &axes) ||
      !valueShape(operandOf(op, 0), &shape) || shape.rank != axes.rank || shape.rank > 1)
    return false;
  *parameter = (Parameter){operandOf(op, 0), -1};
  if (shapeCount(&shape) == 1)
    return true;
  parameter->axis = normalizeAxis(axes.dims[0], data->rank);
  return parameter->axis >= 0 && shape.dims[0] == data->dims[parameter->axis];
}

static bool findParameter(Graph *graph, MlirOperation op, int dataOperand, Parameter *parameter) {
  MlirValue value = operandOf(op, 1 - dataOperand);
  Shape data;
  Shape shape;
  if (!valueShape(operandOf(op, dataOperand), &data) || !valueShape(value, &shape) ||
      shape.rank > data.rank || shapeCount(&shape) <= 0)
    return false;
  if (roleOf(graph, definingOp(value)) == ROLE_BROADCAST)
    return findBroadcastParameter(graph, definingOp(value), &data, parameter);
  shape = shapeWithRank(&shape, data.rank);
  *parameter = (Parameter){value, -1};
  int varying = 0;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape.dims[axis] == 1)
      continue;
    // Otherwise the parameter would, or at run time could, broadcast the data.
    if (shape.dims[axis] != data.dims[axis])
      return false;
    parameter->axis = axis;
    ++varying;
  }
  return varying <= 1 || isSplatConstant(graph, value);
}

bool looksLikeScaleShift(Graph *graph, MlirOperation op, int dataOperand) {
  const OpInfo *info = kindOf(graph, op).info;
  if (info->role == ROLE_BATCH_NORM || info->role == ROLE_BIAS_ADD)
    return dataOperand == 0 && operandCount(op) > 0;
  bool isAffine = info->op == OPERATOR_ADD || info->op == OPERATOR_SUBTRACT ||
                  info->op == OPERATOR_MULTIPLY ||
                  (info->op == OPERATOR_DIVIDE && dataOperand == 0);
  return info->role == ROLE_ELEMENTWISE && isAffine && dataOperand < 2 &&
         dataOperandCount(graph, op) == 2 && dtypeIn(valueDType(resultOf(op)), REAL_DTYPES) &&
         findParameter(graph, op, dataOperand, &(Parameter){0});
}

// Applies `*vector = *vector op parameter`. A null parameter changes nothing.
static bool applyParameter(Evaluator *evaluator, Tensor *vector, Operator op, MlirValue parameter) {
  Tensor values;
  if (!parameter.ptr)
    return true;
  if (!evaluate(evaluator, parameter, &values))
    return false;
  values.shape = SHAPE(values.splat && values.shape.rank != 1 ? 1 : tensorCount(&values));
  bool success = tensorUpdate(&evaluator->graph->compute, vector, op, &values);
  tensorRelease(&values);
  return success;
}

// scale = gamma / sqrt(variance + epsilon), shift = beta - mean * scale
static bool readNorm(Evaluator *evaluator, MlirOperation op, ScaleShift *pair) {
  Compute *compute = &evaluator->graph->compute;
  Norm norm;
  if (!describeNorm(evaluator->graph, op, &norm))
    return false;
  pair->axis = norm.axis;
  Tensor deviation = {0};
  bool success = applyParameter(evaluator, &pair->scale, OPERATOR_MULTIPLY, norm.gamma) &&
                 (!norm.variance.ptr ||
                  (tensorSplat(&deviation, DTYPE_F64, &SHAPE(1), norm.epsilon, &compute->error) &&
                   applyParameter(evaluator, &deviation, OPERATOR_ADD, norm.variance) &&
                   tensorUpdate(compute, &deviation, OPERATOR_SQRT, NULL) &&
                   tensorUpdate(compute, &pair->scale, OPERATOR_DIVIDE, &deviation))) &&
                 applyParameter(evaluator, &pair->shift, OPERATOR_SUBTRACT, norm.mean) &&
                 tensorUpdate(compute, &pair->shift, OPERATOR_MULTIPLY, &pair->scale) &&
                 applyParameter(evaluator, &pair->shift, OPERATOR_ADD, norm.beta);
  tensorRelease(&deviation);
  return success;
}

static bool readArithmetic(Evaluator *evaluator, MlirOperation op, int dataOperand,
                           ScaleShift *pair) {
  Graph *graph = evaluator->graph;
  DType dtype = valueDType(resultOf(op));
  Parameter parameter;
  Formula formula;
  if (!describeFormula(graph, op, &formula))
    return false;
  if (!findParameter(graph, op, dataOperand, &parameter) || valueDType(parameter.value) != dtype)
    return GRAPH_FAIL(graph, "its operands differ in element type");
  pair->axis = parameter.axis;
  if (formula.op == OPERATOR_MULTIPLY || formula.op == OPERATOR_DIVIDE)
    return applyParameter(evaluator, &pair->scale, formula.op, parameter.value);
  bool negatesData = formula.op == OPERATOR_SUBTRACT && dataOperand == 1;
  if (!applyParameter(evaluator, &pair->shift, negatesData ? OPERATOR_ADD : formula.op,
                      parameter.value) ||
      (negatesData && !tensorUpdate(&graph->compute, &pair->scale, OPERATOR_NEGATE, NULL)))
    return false;
  // Masks, and the trick that rounds by adding and subtracting 1.5 * 2^23, rely on this loss.
  double absorbing = ldexp(1, DTYPES[dtype].mantissaBits);
  return extentMagnitude(tensorExtent(graph->compute.pool, &pair->shift)) < absorbing ||
         GRAPH_FAIL(graph, "it adds a value so large that it rounds the data");
}

static bool isFinite(const Tensor *vector) {
  for (int64_t i = 0, count = tensorStoredCount(vector); i < count; ++i)
    if (!isfinite(tensorGetReal(vector, i)))
      return false;
  return true;
}

static void shrinkIfUniform(Tensor *vector) {
  if (tensorIsUniform(vector))
    vector->shape = SHAPE(1);
}

bool readScaleShift(Evaluator *evaluator, MlirOperation op, int dataOperand, ScaleShift *pair) {
  Graph *graph = evaluator->graph;
  if (!scaleShiftInit(graph, pair) ||
      !(roleOf(graph, op) == ROLE_ELEMENTWISE ? readArithmetic(evaluator, op, dataOperand, pair)
                                              : readNorm(evaluator, op, pair)))
    return false;
  if (!tensorCount(&pair->scale) || !tensorCount(&pair->shift))
    return GRAPH_FAIL(graph, "it has no channels");
  if (!isFinite(&pair->scale) || !isFinite(&pair->shift))
    return GRAPH_FAIL(graph, "its scale or shift is not finite");
  // Without a rank, only the length of the vectors can show that they fit the data.
  if (valueRank(operandOf(op, dataOperand)) >= 0) {
    shrinkIfUniform(&pair->scale);
    shrinkIfUniform(&pair->shift);
  }
  if (scaleShiftChannels(pair) == 1)
    pair->axis = -1;
  return true;
}

bool isAllPositive(const Tensor *vector) { return tensorExtent((ThreadPool){0}, vector).low > 0; }

bool roundVector(Graph *graph, const Tensor *vector, DType dtype, bool isScale, Tensor *rounded) {
  double magnitude = extentMagnitude(tensorExtent(graph->compute.pool, vector));
  *rounded = (Tensor){0};
  if (!isFinite(vector) || magnitude > dtypeMax(dtype) ||
      (isScale && magnitude > 0 && magnitude < dtypeMinNormal(dtype)))
    return GRAPH_FAIL(graph, "a %s of %g does not fit %s", isScale ? "scale" : "shift", magnitude,
                      dtypeName(dtype));
  return tensorConvert(&graph->compute, vector, dtype, CONVERT_ROUND, rounded, NULL);
}

bool roundScaleShift(Graph *graph, const ScaleShift *pair, DType dtype, ScaleShift *rounded) {
  *rounded = (ScaleShift){.axis = pair->axis};
  return roundVector(graph, &pair->scale, dtype, true, &rounded->scale) &&
         roundVector(graph, &pair->shift, dtype, false, &rounded->shift);
}

MlirValue buildScaleShift(Builder *b, MlirValue data, const ScaleShift *rounded, Storage sources) {
  if (!tensorIsAll(&rounded->scale, 1))
    data = buildMultiply(b, data,
                         buildConstantAlong(b, &rounded->scale, sources, data, rounded->axis));
  if (!tensorIsAll(&rounded->shift, 0))
    data = buildAdd(b, data, buildConstantAlong(b, &rounded->shift, sources, data, rounded->axis));
  return data;
}

void replaceNorm(Graph *graph, MlirOperation op, MlirValue value) {
  for (int i = 1; roleOf(graph, op) == ROLE_BATCH_NORM && i < minInt(resultCount(op), 3); ++i)
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, i), operandOf(op, i + 2));
  replaceOp(graph, op, value);
}
