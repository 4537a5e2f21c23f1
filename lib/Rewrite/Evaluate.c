// Exporters leave a batch norm's parameters, and often a weight, behind a few ops:
//
//   %v = const [3, 15]
//   %e = const 1
//   %r = rsqrt(add(%v, %e))        evaluate(%r) gives [0.5, 0.25]
//
// A first walk looks only at the ops, and finds out whether every leaf is a constant with values.
// The second computes from the leaves up. Before it computes an op (ComputeOp.c), it checks the
// op's types, and that the result would not make the model grow too much. A broadcast is only a
// view, so what lies behind one is computed at its own size.
#include "Rewrite/Evaluate.h"

#include "IR/Marks.h"
#include "Numeric/Movement.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/ComputeOp.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/EvaluateBody.h"
#include "Rewrite/Growth.h"
#include "Rewrite/Layers.h"
#include "Rewrite/Views.h"
#include "Support/Checked.h"

#include <assert.h>
#include <inttypes.h>

// An exporter's batch norm parameters are a handful of ops deep. The limit keeps the cost of a
// look at any value constant, and the recursion shallow.
enum { MOST_OPS = 48 };

// What stands in the way of computing an expression.
typedef struct Obstacles {
  bool elided;
  bool argument;          // of a function
  bool computed;          // a leaf is the result of some other op, or the expression is too large
  const char *unreadable; // why that op is no constant, if it looks like one
  int opsSeen;
} Obstacles;

static void findObstacles(Graph *graph, MlirValue value, Obstacles *obstacles);

static void findObstaclesOfArgument(Graph *graph, MlirValue argument, Obstacles *obstacles) {
  MlirOperation parent = mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(argument));
  int input = inputBehind(graph, argument);
  if (input != NO_OPERAND)
    findObstacles(graph, operandOf(parent, input), obstacles);
  else if (roleOf(graph, parent) == ROLE_FUNCTION)
    obstacles->argument = true;
  else
    obstacles->computed = true;
}

static void findObstaclesInBody(Graph *graph, MlirValue result, Obstacles *obstacles) {
  Recipe recipe;
  obstacles->computed |= !findRecipe(graph, result, &recipe);
  if (obstacles->computed)
    return;
  findObstacles(graph, recipe.term, obstacles);
  if (recipe.start.ptr)
    findObstacles(graph, recipe.start, obstacles);
  FOR_EACH_OP_IN (op, entryBlock(definingOp(result), 0))
    if (roleOf(graph, op) == ROLE_ASSERT)
      findObstacles(graph, operandOf(op, 0), obstacles);
}

static void findObstacles(Graph *graph, MlirValue value, Obstacles *obstacles) {
  MlirOperation op = definingOp(value);
  if (obstacles->computed || infoOf(graph, op)->countsLoop)
    return;
  if (!op.ptr) {
    findObstaclesOfArgument(graph, value, obstacles);
    return;
  }
  if (isConstant(graph, value)) {
    obstacles->elided |= isElidedConstant(graph, value);
    return;
  }
  obstacles->unreadable = whyUnreadable(graph, op);
  int count = dataOperandCount(graph, op);
  ++obstacles->opsSeen;
  obstacles->computed |= obstacles->opsSeen > MOST_OPS;
  if (count == 0 && isStructured(graph, op))
    findObstaclesInBody(graph, value, obstacles);
  else if (count == 0)
    obstacles->computed = true;
  for (int i = 0; i < count; ++i)
    findObstacles(graph, operandOf(op, i), obstacles);
}

bool isConstantExpression(Graph *graph, MlirValue value) {
  Obstacles obstacles = {0};
  findObstacles(graph, value, &obstacles);
  return !obstacles.computed && !obstacles.argument;
}

bool isParameterExpression(Graph *graph, MlirValue value) {
  Obstacles obstacles = {0};
  findObstacles(graph, value, &obstacles);
  return !obstacles.computed;
}

static bool checkTypes(const ConstantOp *call) {
  MlirValue result = resultOf(call->op);
  bool onlyMoves = roleMovesData(call->info->role);
  // Only a table with ports vouches for operands and results of different types.
  bool mustAgree = onlyMoves || !call->info->ports;
  for (int i = 0; i < (call->info->looksUp ? 1 : call->inputCount); ++i) {
    MlirValue operand = operandOf(call->op, i);
    MlirType element = elementTypeOf(mlirValueGetType(operand));
    if (mustAgree && !mlirTypeEqual(element, elementTypeOf(mlirValueGetType(result))))
      return GRAPH_FAIL(call->graph, "its operands and its result differ in element type");
    if (!onlyMoves && (!computingDTypeOf(operand) || !computingDTypeOf(result)))
      return GRAPH_FAIL(call->graph, "Precast has no arithmetic for %s", typeText(element).text);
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
  if (roleMovesData(call->info->role) && !call->info->looksUp)
    return tensorsAreOneSplat(call->inputs, (size_t)call->inputCount);
  for (int i = 0; i < call->inputCount; ++i)
    if (tensorStoredCount(&call->inputs[i]) != 1)
      return false;
  return true;
}

// The op's body counts as the op.
static bool isOnlyUser(MlirOperation op, MlirValue value) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (user.ptr != op.ptr && mlirOperationGetParentOperation(user).ptr != op.ptr)
      return false;
  }
  return true;
}

int64_t bytesOwnedBy(Graph *graph, MlirOperation op, MlirValue value) {
  bool isOwned = isOnlyUser(op, value);
  // A view of a constant goes with its only user, and takes the constant along.
  if (isOwned && repeatsOperand(graph, definingOp(value))) {
    value = operandOf(definingOp(value), 0);
    isOwned = onlyUse(value).ptr != NULL;
  }
  return isOwned && isConstant(graph, value) ? bytesFreedWith(graph, value) : 0;
}

// Whether the op is the only user of this operand. Of several uses by the op, just one counts.
static bool ownsOperand(MlirOperation op, int index) {
  MlirValue value = operandOf(op, index);
  return (int)mlirOpOperandGetOperandNumber(mlirValueGetFirstUse(value)) == index &&
         isOnlyUser(op, value);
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

bool checkNotWidened(Evaluator *evaluator, MlirOperation op, const Tensor *tensor) {
  Graph *graph = evaluator->graph;
  if (!repeatsExplicitly(graph, op) || evaluator->mostElementsRead < FEWEST_IN_WEIGHT ||
      listOfAxes(longAxesOf(&tensor->shape)).rank < 2 ||
      tensorStoredCount(tensor) < evaluator->mostElementsRead ||
      dtypeSize(tensor->dtype) <= dtypeSize(evaluator->dtypeOfMost))
    return true;
  return GRAPH_FAIL(graph, "its weight is stored as %s, and would grow",
                    dtypeName(evaluator->dtypeOfMost));
}

static bool checkGrowthOfOp(Evaluator *evaluator, const ConstantOp *call) {
  bool sharesBlob = keepsElementOrder(call->info) &&
                    storeWouldShare(&call->graph->constants, call->inputs, evaluator->storage);
  if (sharesBlob || staysSplat(call))
    return true;
  int largest = 0;
  for (int i = 1; i < call->inputCount; ++i)
    if (tensorCount(&call->inputs[i]) > tensorCount(&call->inputs[largest]))
      largest = i;
  int64_t made = bytesOfResult(call);
  int64_t freed = bytesOfOwnedInputs(call);
  return checkGrowth(evaluator, made, freed) &&
         checkDescendants(call->graph, operandOf(call->op, largest), made - freed,
                          evaluator->maxGrowth);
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

void compactSplat(Tensor *tensor) {
  if (tensor->splat && tensorCount(tensor) > 0)
    tensor->shape = shapeFilled(tensor->shape.rank, 1);
}

bool expandCompact(Evaluator *evaluator, const Shape *shape, Tensor *tensor) {
  if (shapeEqual(&tensor->shape, shape))
    return true;
  if (shapeCount(shape) < 0)
    return GRAPH_FAIL(evaluator->graph, "it repeats a constant along an axis of no static size");
  int64_t bytes;
  if (!checkedMultiply(shapeCount(shape), dtypeSize(tensor->dtype), &bytes))
    bytes = INT64_MAX;
  if (tensorStoredCount(tensor) > 1 && !checkGrowth(evaluator, bytes, tensorBytes(tensor)))
    return false;
  Tensor whole;
  if (!tensorBroadcast(&evaluator->graph->compute, tensor, shape, &whole))
    return false;
  tensorRelease(tensor);
  *tensor = whole;
  return true;
}

// A constant, or the result of an op that knows no views, has its whole shape already. That may say
// more than a front end's type does.
static bool expandValue(Evaluator *evaluator, MlirValue value, Tensor *tensor) {
  Shape shape;
  MlirOperation op = definingOp(value);
  bool mayBeCompact =
      op.ptr && (isStructured(evaluator->graph, op) || keepsViews(evaluator->graph, op));
  return !mayBeCompact || !valueShape(value, &shape) || expandCompact(evaluator, &shape, tensor);
}

// Two vectors along different axes must not become a table.
static bool findCompactShape(ConstantOp *call) {
  int64_t largest = tensorCount(call->inputs);
  call->shape = (Shape){0};
  for (int i = call->info->looksUp ? 1 : 0; i < call->inputCount; ++i) {
    if (!shapeBroadcast(&call->shape, &call->inputs[i].shape, &call->shape))
      return GRAPH_FAIL(call->graph, "its operands' shapes do not broadcast");
    largest = maxInt(largest, tensorCount(&call->inputs[i]));
  }
  if (shapeCount(&call->shape) < 0 || shapeCount(&call->shape) > largest)
    return GRAPH_FAIL(call->graph, "its result would be larger than what it is made from");
  return true;
}

static bool evaluateReshapeOfView(Evaluator *evaluator, ConstantOp *call, Tensor *result) {
  Shape widened = call->inputs->shape;
  if (!followViewThroughReshape(call->op, &widened, &call->shape))
    return GRAPH_FAIL(call->graph, "it reshapes a broadcast along axes of no static size");
  if (!checkTypes(call) || !expandCompact(evaluator, &widened, call->inputs))
    return false;
  *result = tensorReshape(call->inputs, &call->shape);
  return true;
}

static bool evaluateOnViews(Evaluator *evaluator, ConstantOp *call, Tensor *result) {
  for (int i = call->info->looksUp ? 1 : 0; i < call->inputCount; ++i)
    compactSplat(&call->inputs[i]);
  if (keepsElementOrder(call->info))
    return evaluateReshapeOfView(evaluator, call, result);
  if (call->info->looksUp && !expandValue(evaluator, operandOf(call->op, 0), call->inputs))
    return false;
  if (!findCompactShape(call) || !checkTypes(call))
    return false;
  // The op that holds a body answers for its growth.
  bool isTensor = mlirTypeIsATensor(mlirValueGetType(resultOf(call->op)));
  return (!isTensor || checkGrowthOfOp(evaluator, call)) && computeOp(call, result);
}

static bool evaluateOnWholes(Evaluator *evaluator, ConstantOp *call, Tensor *result) {
  Graph *graph = call->graph;
  MlirType type = mlirValueGetType(resultOf(call->op));
  Shape declared;
  bool isRanked = shapeOf(type, &declared);
  if (!isRanked && !mlirTypeIsAUnrankedTensor(type))
    return GRAPH_FAIL(graph, "its result is not a tensor of at most %d axes", MAX_RANK);
  if (isRanked && shapeCount(&declared) >= 0)
    call->shape = declared;
  else if (!assumeShapeOfJoin(call))
    return false;
  for (int i = 0; i < call->inputCount; ++i)
    if (!expandValue(evaluator, operandOf(call->op, i), &call->inputs[i]))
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

static bool evaluateOp(Evaluator *evaluator, MlirOperation op, Tensor *result) {
  Graph *graph = evaluator->graph;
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
    success = keepsViews(graph, op) ? evaluateOnViews(evaluator, &call, result)
                                    : evaluateOnWholes(evaluator, &call, result);
  for (int i = 0; i < call.inputCount; ++i)
    tensorRelease(&call.inputs[i]);
  free(call.inputs);
  return success;
}

static bool evaluateConstant(Evaluator *evaluator, MlirValue value, Tensor *result) {
  if (!readConstant(evaluator->graph, value, result, &evaluator->storage))
    return false;
  evaluator->hasReadKept |= isKeptConstant(evaluator->graph, definingOp(value));
  if (computingDTypeOf(value))
    result->dtype = computingDTypeOf(value);
  if (tensorStoredCount(result) > evaluator->mostElementsRead) {
    evaluator->mostElementsRead = tensorStoredCount(result);
    evaluator->dtypeOfMost = result->dtype;
  }
  return true;
}

bool evaluateKnown(Evaluator *evaluator, MlirValue value, Tensor *tensor) {
  Graph *graph = evaluator->graph;
  MlirOperation op = definingOp(value);
  if (!op.ptr)
    return evaluateArgument(evaluator, value, tensor);
  if (isConstant(graph, value))
    return evaluateConstant(evaluator, value, tensor);
  if (hasAttr(op, COMPRESSED_ATTR))
    return GRAPH_FAIL(graph, "its weight is stored compressed");
  if (infoOf(graph, op)->countsLoop)
    return evaluateLoopCounter(evaluator, op, tensor);
  return dataOperandCount(graph, op) ? evaluateOp(evaluator, op, tensor)
                                     : evaluateStructured(evaluator, value, tensor);
}

bool evaluateCompact(Evaluator *evaluator, MlirValue value, Tensor *result) {
  *result = (Tensor){0};
  Obstacles obstacles = {0};
  findObstacles(evaluator->graph, value, &obstacles);
  if (obstacles.computed)
    return GRAPH_FAIL(evaluator->graph, "%s",
                      obstacles.unreadable ? obstacles.unreadable : "an operand is not a constant");
  if (obstacles.argument || obstacles.elided) {
    evaluator->missing = obstacles.elided ? MISSING_ELIDED : MISSING_ARGUMENT;
    return GRAPH_FAIL(evaluator->graph, "a weight is %s, so its values are unknown",
                      obstacles.argument ? "an argument" : "elided");
  }
  return evaluateKnown(evaluator, value, result);
}

bool evaluate(Evaluator *evaluator, MlirValue value, Tensor *result) {
  if (!evaluateCompact(evaluator, value, result))
    return false;
  if (expandValue(evaluator, value, result))
    return true;
  tensorRelease(result);
  return false;
}
