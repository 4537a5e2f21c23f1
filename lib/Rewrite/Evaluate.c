// Exporters leave a batch norm's parameters, and often a weight, behind a few ops:
//
//   %v = const [3, 15]
//   %e = const 1
//   %r = rsqrt(add(%v, %e))        evaluate(%r) gives [0.5, 0.25]
//
// A first walk looks only at the ops, and finds out whether every leaf is a constant with values.
// The second computes from the leaves up. Before it computes an op (ComputeOp.c), it checks the
// op's types, and that the result would not make the model grow too much.
#include "Rewrite/Evaluate.h"

#include "IR/Marks.h"
#include "Numeric/Movement.h"
#include "Rewrite/ComputeOp.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Support/Checked.h"

#include <assert.h>
#include <inttypes.h>

// An exporter's batch norm parameters are a handful of ops deep. The limit keeps the cost of a
// look at any value constant, and the recursion shallow.
enum { MOST_OPS = 24 };

// What stands in the way of computing an expression.
typedef struct Obstacles {
  bool elided;
  bool argument; // of a function
  bool computed; // a leaf is the result of some other op, or the expression is too large
  int opsSeen;
} Obstacles;

static void findObstacles(Graph *graph, MlirValue value, Obstacles *obstacles) {
  MlirOperation op = definingOp(value);
  if (!op.ptr) {
    MlirOperation parent = mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value));
    if (roleOf(graph, parent) == ROLE_FUNCTION)
      obstacles->argument = true;
    else
      obstacles->computed = true;
    return;
  }
  if (isConstant(graph, value)) {
    obstacles->elided |= isElidedConstant(graph, value);
    return;
  }
  int count = dataOperandCount(graph, op);
  ++obstacles->opsSeen;
  obstacles->computed |= count == 0 || obstacles->opsSeen > MOST_OPS;
  for (int i = 0; i < count && !obstacles->computed; ++i)
    findObstacles(graph, operandOf(op, i), obstacles);
}

bool isConstantExpression(Graph *graph, MlirValue value) {
  Obstacles obstacles = {0};
  findObstacles(graph, value, &obstacles);
  return !obstacles.computed && !obstacles.argument;
}

static bool checkTypes(const ConstantOp *call) {
  MlirType result = elementTypeOf(mlirValueGetType(resultOf(call->op)));
  bool onlyMoves = roleMovesData(call->info->role);
  // Only a table with ports vouches for operands and results of different types.
  bool mustAgree = onlyMoves || !call->info->ports;
  for (int i = 0; i < call->inputCount; ++i) {
    MlirType operand = elementTypeOf(mlirValueGetType(operandOf(call->op, i)));
    if (mustAgree && !mlirTypeEqual(operand, result))
      return GRAPH_FAIL(call->graph, "its operands and its result differ in element type");
    if (!onlyMoves && (!dtypeOf(operand) || !dtypeOf(result)))
      return GRAPH_FAIL(call->graph, "Precast has no arithmetic for %s", typeText(operand).text);
  }
  return true;
}

static bool padsWithOwnValue(const ConstantOp *pad) {
  Padding padding;
  Tensor dataAndFill[2] = {pad->inputs[0]};
  if (!describePadding(pad->graph, pad->op, &padding))
    return false;
  if (!readConstant(pad->graph, padding.fill, &dataAndFill[1], NULL))
    return false;
  bool same = dataAndFill[1].dtype == dataAndFill[0].dtype && tensorsAreOneSplat(dataAndFill, 2);
  tensorRelease(&dataAndFill[1]);
  return same;
}

static bool staysSplat(const ConstantOp *call) {
  if (call->info->role == ROLE_PAD)
    return padsWithOwnValue(call);
  if (roleMovesData(call->info->role))
    return tensorsAreOneSplat(call->inputs, (size_t)call->inputCount);
  for (int i = 0; i < call->inputCount; ++i)
    if (tensorStoredCount(&call->inputs[i]) != 1)
      return false;
  return true;
}

// Whether the op is the only user of this operand. Of several uses by the op, just one counts.
static bool ownsOperand(MlirOperation op, int index) {
  MlirValue value = operandOf(op, index);
  if ((int)mlirOpOperandGetOperandNumber(mlirValueGetFirstUse(value)) != index)
    return false;
  FOR_EACH_USE (use, value)
    if (mlirOpOperandGetOwner(use).ptr != op.ptr)
      return false;
  return true;
}

static int64_t bytesOfResult(const ConstantOp *call) {
  int64_t size = dtypeSize(carrierDTypeOf(mlirValueGetType(resultOf(call->op))));
  int64_t bytes;
  return checkedMultiply(shapeCount(&call->shape), size, &bytes) ? bytes : INT64_MAX;
}

static int64_t bytesOfOwnedInputs(const ConstantOp *call) {
  int64_t bytes = 0;
  for (int i = 0; i < call->inputCount; ++i) {
    MlirValue operand = operandOf(call->op, i);
    if (ownsOperand(call->op, i))
      bytes += isConstant(call->graph, operand) ? bytesFreedWith(call->graph, operand)
                                                : tensorBytes(&call->inputs[i]);
  }
  return bytes;
}

bool checkGrowth(Evaluator *evaluator, int64_t made, int64_t freed) {
  if (made - freed > evaluator->maxGrowth)
    return GRAPH_FAIL(evaluator->graph,
                      "folding would add %" PRId64 " bytes, and max-growth is %" PRId64,
                      made - freed, evaluator->maxGrowth);
  return true;
}

static bool checkGrowthOfOp(Evaluator *evaluator, const ConstantOp *call) {
  bool sharesBlob = call->info->role == ROLE_RESHAPE &&
                    storeWouldShare(&call->graph->constants, call->inputs, evaluator->storage);
  if (sharesBlob || staysSplat(call))
    return true;
  return checkGrowth(evaluator, bytesOfResult(call), bytesOfOwnedInputs(call));
}

// Before shape inference, a front end's pack or concatenation does not say its result's shape. It
// does not need to: the number of elements is enough to judge its growth.
static bool assumeShapeOfJoin(ConstantOp *call) {
  if (!roleJoins(call->info->role) || !dialectOf(call->graph, call->op)->looseTypes)
    return GRAPH_FAIL(call->graph, "its result has no static shape");
  int64_t count = 0;
  for (int i = 0; i < call->inputCount; ++i)
    if (!checkedAdd(count, tensorCount(&call->inputs[i]), &count))
      return GRAPH_FAIL(call->graph, "its result has too many elements");
  call->shape = SHAPE(count);
  return true;
}

static bool evaluateOp(Evaluator *evaluator, ConstantOp *call, Tensor *result) {
  Graph *graph = call->graph;
  if (hasAttr(call->op, COMPRESSED_ATTR))
    return GRAPH_FAIL(graph, "its weight is stored compressed");
  MlirType type = mlirValueGetType(resultOf(call->op));
  Shape declared;
  bool isRanked = shapeOf(type, &declared);
  if (!isRanked && !mlirTypeIsAUnrankedTensor(type))
    return GRAPH_FAIL(graph, "its result is not a tensor of at most %d axes", MAX_RANK);
  if (isRanked && shapeCount(&declared) >= 0)
    call->shape = declared;
  else if (!assumeShapeOfJoin(call))
    return false;
  if (!checkTypes(call) || !checkGrowthOfOp(evaluator, call))
    return false;
  if (!computeOp(call, result))
    return false;
  if (isRanked && !shapeCompatible(&result->shape, &declared)) {
    Shape computed = result->shape;
    tensorRelease(result);
    return GRAPH_FAIL(graph, "its operands give shape %s, not that of its result",
                      shapeText(&computed).text);
  }
  return true;
}

static bool evaluateKnown(Evaluator *evaluator, MlirValue value, Tensor *result) {
  Graph *graph = evaluator->graph;
  if (isConstant(graph, value))
    return readConstant(graph, value, result, &evaluator->storage);
  MlirOperation op = definingOp(value);
  ConstantOp call = {.graph = graph,
                     .op = op,
                     .info = infoOf(graph, op),
                     .inputCount = dataOperandCount(graph, op)};
  assert(call.inputCount > 0);
  call.inputs = calloc((size_t)call.inputCount, sizeof *call.inputs);
  if (!call.inputs)
    return outOfMemory(graphError(graph));
  bool success = true;
  for (int i = 0; success && i < call.inputCount; ++i)
    success = evaluateKnown(evaluator, operandOf(op, i), &call.inputs[i]);
  if (success)
    success = evaluateOp(evaluator, &call, result);
  for (int i = 0; i < call.inputCount; ++i)
    tensorRelease(&call.inputs[i]);
  free(call.inputs);
  return success;
}

bool evaluate(Evaluator *evaluator, MlirValue value, Tensor *result) {
  *result = (Tensor){0};
  Obstacles obstacles = {0};
  findObstacles(evaluator->graph, value, &obstacles);
  if (obstacles.computed)
    return GRAPH_FAIL(evaluator->graph, "an operand is not a constant");
  if (obstacles.argument || obstacles.elided) {
    evaluator->missesWeights = true;
    return GRAPH_FAIL(evaluator->graph, "a weight is %s, so its values are unknown",
                      obstacles.argument ? "an argument" : "elided");
  }
  return evaluateKnown(evaluator, value, result);
}
