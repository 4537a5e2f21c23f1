// Reads one op as a scale and a shift of its data x. The parameter p is a constant expression that
// varies along one axis at most.
//
//                  scale                               shift
//   x + p, x - p   1                                   p, -p
//   p - x          -1                                  p
//   x * p, x / p   p, 1 / p                            0
//   batch norm     gamma / sqrt(variance + epsilon)    beta - mean * scale
//
// A structured op is read as the steps by which its body takes x to the value that it yields.
#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Views.h"
#include "Support/Checked.h"
#include "Transforms/Fold/ScaleShift.h"

#include <assert.h>

enum { LEFT = 0, RIGHT = 1 };

// The operand that an elementwise op combines its data with.
typedef struct Parameter {
  MlirValue value;
  int axis; // of the data; NO_AXIS for a single value
} Parameter;

// Where broadcasts are explicit, the parameter has the data's shape, or is a scalar of the same
// body.
static bool findAxisBehindBroadcast(Graph *graph, const Shape *data, Parameter *parameter) {
  Shape axes = listOfAxes(varyingAxesOf(graph, parameter->value));
  if (axes.rank == 0)
    return true;
  parameter->axis = (int)axes.dims[0];
  return axes.rank == 1 && parameter->axis < data->rank && data->dims[parameter->axis] > 0;
}

static bool findParameter(Graph *graph, MlirOperation op, int dataOperand, Parameter *parameter) {
  assert(dataOperand == LEFT || dataOperand == RIGHT);
  MlirValue value = operandOf(op, dataOperand == LEFT ? RIGHT : LEFT);
  MlirOperation around = structuredOpAround(graph, op);
  Shape data;
  Shape shape;
  *parameter = (Parameter){.value = value, .axis = NO_AXIS};
  if (!valueShape(around.ptr ? resultOf(around) : operandOf(op, dataOperand), &data))
    return false;
  if (dialectOf(graph, op)->broadcasting == BROADCAST_EXPLICIT)
    return findAxisBehindBroadcast(graph, &data, parameter);
  if (!valueShape(value, &shape) || shape.rank > data.rank || shapeCount(&shape) <= 0)
    return false;
  shape = shapeWithRank(&shape, data.rank);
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

ChainStep onlyUser(Graph *graph, MlirValue value) {
  MlirOpOperand use = onlyReader(graph, value);
  if (!use.ptr)
    return (ChainStep){.op = NO_OP};
  return (ChainStep){.op = mlirOpOperandGetOwner(use),
                     .dataOperand = (int)mlirOpOperandGetOperandNumber(use)};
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

static bool isArithmeticStep(Graph *graph, ChainStep step, Parameter *parameter) {
  const OpInfo *info = infoOf(graph, step.op);
  return info->role == ROLE_ELEMENTWISE && isAffineIn(info->op, step.dataOperand) &&
         dataOperandCount(graph, step.op) == 2 &&
         dtypeIn(valueDType(resultOf(step.op)), REAL_DTYPES) &&
         findParameter(graph, step.op, step.dataOperand, parameter);
}

// The plain ops that one op comes down to.
enum { MOST_PARTS = 8 };
typedef struct Parts {
  int count;
  ChainStep steps[MOST_PARTS];
  int axis; // along which any of their parameters varies
} Parts;

static bool addPart(Graph *graph, ChainStep step, Parts *parts) {
  Parameter parameter;
  if (parts->count == MOST_PARTS || !isArithmeticStep(graph, step, &parameter))
    return false;
  if (parameter.axis != NO_AXIS && parts->axis != NO_AXIS && parameter.axis != parts->axis)
    return false;
  if (parameter.axis != NO_AXIS)
    parts->axis = parameter.axis;
  parts->steps[parts->count++] = step;
  return true;
}

// An axis of size one may be read at a fixed index.
static bool followsLoopsInOrder(Graph *graph, MlirOperation op, int operand) {
  Shape loops;
  Shape result;
  if (!describeLoopsOfAxes(graph, op, operand, &loops) || !valueShape(resultOf(op), &result) ||
      loops.rank != result.rank)
    return false;
  for (int axis = 0; axis < loops.rank; ++axis)
    if (loops.dims[axis] != axis && (loops.dims[axis] != NO_AXIS || result.dims[axis] != 1))
      return false;
  return true;
}

// Each value on the way has one use, so no parameter and no assertion depends on the data.
static bool findPartsOfBody(Graph *graph, MlirOperation op, int dataOperand, Parts *parts) {
  Loops loops;
  if (resultCount(op) != 1 || dataOperand >= inputCountOf(op) ||
      !describeLoops(graph, op, &loops) || loops.reduced ||
      !followsLoopsInOrder(graph, op, dataOperand) ||
      !followsLoopsInOrder(graph, op, inputCountOf(op)))
    return false;
  MlirBlock body = entryBlock(op, 0);
  MlirValue value = mlirBlockGetArgument(body, dataOperand);
  while (onlyUse(value).ptr && value.ptr != yieldedFor(resultOf(op)).ptr) {
    ChainStep step = onlyUser(graph, value);
    if (mlirOperationGetBlock(step.op).ptr != body.ptr || !addPart(graph, step, parts))
      return false;
    value = resultOf(step.op);
  }
  return parts->count > 0 && onlyUse(value).ptr;
}

static bool findParts(Graph *graph, ChainStep step, Parts *parts) {
  *parts = (Parts){.axis = NO_AXIS};
  if (isStructured(graph, step.op))
    return findPartsOfBody(graph, step.op, step.dataOperand, parts);
  return !structuredOpAround(graph, step.op).ptr && addPart(graph, step, parts);
}

static bool isNormOp(Graph *graph, MlirOperation op) {
  return roleOf(graph, op) == ROLE_BATCH_NORM || roleOf(graph, op) == ROLE_BIAS_ADD;
}

bool looksLikeScaleShift(Graph *graph, MlirOperation op, int dataOperand) {
  if (isNormOp(graph, op))
    return dataOperand == NORM_DATA && operandCount(op) > 0;
  Parts parts;
  return findParts(graph, (ChainStep){.op = op, .dataOperand = dataOperand}, &parts);
}

static bool multiplies(Graph *graph, MlirOperation op) {
  return isOperator(graph, op, OPERATOR_MULTIPLY) || isOperator(graph, op, OPERATOR_DIVIDE);
}

StepLook lookAtStep(Graph *graph, ChainStep step) {
  bool isBatchNorm = roleOf(graph, step.op) == ROLE_BATCH_NORM;
  StepLook look = {.isWholeNorm = isBatchNorm,
                   .scalesByChannel = isBatchNorm,
                   .shifts = true,
                   .takesParameters = true};
  Parts parts;
  if (isNormOp(graph, step.op) || !findParts(graph, step, &parts))
    return look;
  look = (StepLook){.isWholeNorm = parts.count > 2, .takesParameters = true};
  for (int i = 0; i < parts.count; ++i) {
    Parameter parameter;
    findParameter(graph, parts.steps[i].op, parts.steps[i].dataOperand, &parameter);
    look.scalesByChannel |= multiplies(graph, parts.steps[i].op) && parameter.axis != NO_AXIS;
    look.divides |= isOperator(graph, parts.steps[i].op, OPERATOR_DIVIDE);
    look.shifts |= !multiplies(graph, parts.steps[i].op);
    look.takesParameters &= isParameterExpression(graph, parameter.value);
  }
  return look;
}

// Each user reads its parameter into a pair of its own. Without a limit, a small file could take
// any time.
static bool checkNotOverused(Graph *graph, MlirValue parameter) {
  enum { LARGEST_UNLIMITED = 1 << 14, MOST_ELEMENTS_READ = 1 << 22, MOST_VIEWS = 4 };
  for (int i = 0; i < MOST_VIEWS && dataOperandCount(graph, definingOp(parameter)) == 1; ++i)
    parameter = operandOf(definingOp(parameter), 0);
  int64_t count = valueCount(parameter);
  if (count <= LARGEST_UNLIMITED || !isConstant(graph, parameter) ||
      isSplatConstant(graph, parameter))
    return true;
  int64_t usersLeft = maxInt(MOST_ELEMENTS_READ / count, 2);
  FOR_EACH_USE (use, parameter)
    if (usersLeft-- == 0)
      return GRAPH_FAIL(graph, "its constant is too long to work into each of so many users");
  return true;
}

// Applies `*vector = *vector op parameter`. A null parameter changes nothing.
static bool applyParameter(Evaluator *evaluator, Tensor *vector, Operator op, MlirValue parameter) {
  if (!parameter.ptr)
    return true;
  Tensor values;
  if (!checkNotOverused(evaluator->graph, parameter) ||
      !evaluateCompact(evaluator, parameter, &values))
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
  if (formula.op == OPERATOR_MULTIPLY || formula.op == OPERATOR_DIVIDE)
    return applyParameter(evaluator, &pair->scale, formula.op, parameter.value);
  return readSum(evaluator, formula.op, dataOperand, parameter.value, pair);
}

static bool appendArithmetic(Evaluator *evaluator, ChainStep step, ScaleShift *pair) {
  ScaleShift next;
  bool success = scaleShiftInit(evaluator->graph, &next);
  if (success)
    success = readArithmetic(evaluator, step.op, step.dataOperand, &next);
  if (success)
    success = scaleShiftAppend(evaluator->graph, pair, &next);
  scaleShiftRelease(&next);
  return success;
}

static bool readParts(Evaluator *evaluator, ChainStep step, ScaleShift *pair) {
  Graph *graph = evaluator->graph;
  Parts parts;
  if (!findParts(graph, step, &parts))
    return GRAPH_FAIL(graph, "it is not a scale or a shift by channel");
  pair->axis = parts.axis;
  if (!readArithmetic(evaluator, parts.steps[0].op, parts.steps[0].dataOperand, pair))
    return false;
  for (int i = 1; i < parts.count; ++i)
    if (!appendArithmetic(evaluator, parts.steps[i], pair))
      return false;
  return !isStructured(graph, step.op) || checkAssertions(evaluator, step.op);
}

static void shrinkIfUniform(Tensor *vector) {
  if (tensorIsUniform(vector))
    vector->shape = SHAPE(1);
}

bool readScaleShift(Evaluator *evaluator, MlirOperation op, int dataOperand, ScaleShift *pair) {
  Graph *graph = evaluator->graph;
  if (!scaleShiftInit(graph, pair))
    return false;
  bool isRead = isNormOp(graph, op)
                    ? readNorm(evaluator, op, pair)
                    : readParts(evaluator, (ChainStep){.op = op, .dataOperand = dataOperand}, pair);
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
