#include "Transforms/Evaluate.h"

#include "Dialects/Describe.h"
#include "Numeric/Movement.h"
#include "Support/Checked.h"

#include <inttypes.h>

// An exporter's batch norm parameters are a handful of ops deep. The limit keeps the cost of a
// look at any value constant, and the recursion shallow.
enum { MOST_OPS = 24 };

int dataOperandCount(Graph *graph, MlirOperation op) {
  const OpInfo *info = kindOf(graph, op).info;
  int needed = 1;
  switch (info->role) {
  case ROLE_ELEMENTWISE: needed = info->op == OPERATOR_CLAMP ? 1 : operatorArity(info->op); break;
  case ROLE_CONCAT:
  case ROLE_PACK: needed = operandCount(op); break;
  // A dialect whose arithmetic is not folded keeps its casts too.
  case ROLE_CAST:
    return findRole(kindOf(graph, op).dialect, ROLE_ELEMENTWISE, OPERATOR_ADD) != NULL;
  case ROLE_REDUCE:
  case ROLE_MEAN:
  case ROLE_RESHAPE:
  case ROLE_TRANSPOSE:
  case ROLE_SLICE:
  case ROLE_PAD:
  case ROLE_TILE:
  case ROLE_REVERSE: break;
  default: return 0;
  }
  return operandCount(op) >= needed && resultCount(op) == 1 ? needed : 0;
}

// One op with the values of its data operands.
typedef struct Fold {
  Graph *graph;
  MlirOperation op;
  const OpInfo *info;
  Tensor *inputs;
  int count;
  Shape shape; // of the result
} Fold;

static bool readAxis(const Fold *fold, int rank, int *axis) {
  return describeAxis(fold->info, fold->op, rank, axis, &fold->graph->compute.error);
}

static bool foldElementwise(const Fold *fold, Tensor *result) {
  Compute *compute = &fold->graph->compute;
  DType dtype = valueDType(resultOf(fold->op));
  Formula formula;
  if (!describeFormula(fold->graph, fold->op, &formula))
    return false;
  if (formula.op != OPERATOR_CLAMP)
    return tensorElementwise(compute, formula, fold->inputs, dtype, result);
  Tensor operands[3] = {fold->inputs[0]};
  bool success = readConstantAttr(getAttr(fold->op, "min_val"), &operands[1], &compute->error) &&
                 readConstantAttr(getAttr(fold->op, "max_val"), &operands[2], &compute->error) &&
                 tensorElementwise(compute, formula, operands, dtype, result);
  tensorRelease(&operands[1]);
  tensorRelease(&operands[2]);
  return success;
}

static bool foldReduction(const Fold *fold, Tensor *result) {
  Compute *compute = &fold->graph->compute;
  Formula formula;
  uint32_t axes;
  Tensor source = {0};
  Tensor reduced = {0};
  // Truth values may come and go in any integer type.
  DType dtype = portLetter(fold->info, false, 0) == 'B' ? DTYPE_I1 : fold->inputs->dtype;
  bool success =
      describeFormula(fold->graph, fold->op, &formula) &&
      describeReducedAxes(fold->op, &axes, &compute->error) &&
      tensorConvert(compute, fold->inputs, dtype, CONVERT_ROUND, &source, NULL) &&
      tensorReduce(compute, formula, &source, axes, fold->info->role == ROLE_MEAN, &reduced) &&
      tensorConvert(compute, &reduced, valueDType(resultOf(fold->op)), CONVERT_ROUND, result, NULL);
  if (success && tensorCount(result) == shapeCount(&fold->shape))
    result->shape = fold->shape;
  tensorRelease(&source);
  tensorRelease(&reduced);
  return success;
}

static bool foldJoin(const Fold *fold, Tensor *result) {
  bool packs = fold->info->role == ROLE_PACK;
  int rank = fold->inputs[0].shape.rank;
  int axis;
  if (integerOr(fold->op, "values_count", fold->count) != fold->count)
    return GRAPH_FAIL(fold->graph, "its values_count is not the number of its operands");
  if (!readAxis(fold, rank + packs, &axis))
    return false;
  for (int i = 0; packs && i < fold->count; ++i) {
    if (fold->inputs[i].shape.rank != rank || rank == MAX_RANK)
      return GRAPH_FAIL(fold->graph, "its operands differ in rank, or have too many axes");
    fold->inputs[i].shape = shapeInsert(&fold->inputs[i].shape, axis, 1);
  }
  return tensorConcat(&fold->graph->compute, fold->inputs, (size_t)fold->count, axis, result);
}

// tosa.pad (data, [before, after, ...], value)
static bool foldPad(const Fold *fold, Tensor *result) {
  Shape padding;
  Tensor fill;
  if (!readConstantList(fold->graph, operandOf(fold->op, 1), &padding) ||
      !readConstant(fold->graph, operandOf(fold->op, 2), &fill, NULL))
    return false;
  Shape before = {.rank = padding.rank / 2};
  for (int64_t axis = 0; axis < before.rank; ++axis)
    before.dims[axis] = padding.dims[2 * axis];
  bool success =
      tensorPad(&fold->graph->compute, fold->inputs, &before, &fold->shape, &fill, result);
  tensorRelease(&fill);
  return success;
}

static bool computeFold(const Fold *fold, Tensor *result) {
  Graph *graph = fold->graph;
  const Tensor *input = fold->inputs;
  Shape list;
  int axis;
  switch (fold->info->role) {
  case ROLE_ELEMENTWISE: return foldElementwise(fold, result);
  case ROLE_REDUCE:
  case ROLE_MEAN: return foldReduction(fold, result);
  case ROLE_CONCAT:
  case ROLE_PACK: return foldJoin(fold, result);
  case ROLE_PAD: return foldPad(fold, result);
  case ROLE_TILE: return tensorTile(&graph->compute, input, &fold->shape, result);
  case ROLE_CAST:
    return tensorConvert(&graph->compute, input, valueDType(resultOf(fold->op)),
                         kindOf(graph, fold->op).dialect->castMode, result, NULL);
  case ROLE_TRANSPOSE:
    return describePermutation(graph, fold->op, &list) &&
           tensorTranspose(&graph->compute, input, &list, result);
  case ROLE_SLICE:
    return readConstantList(graph, operandOf(fold->op, 1), &list) &&
           tensorSlice(&graph->compute, input, &list, &fold->shape, result);
  case ROLE_REVERSE:
    return readAxis(fold, input->shape.rank, &axis) &&
           tensorReverse(&graph->compute, input, axis, result);
  default:
    *result = tensorReshape(input, tensorCount(input) == shapeCount(&fold->shape) ? &fold->shape
                                                                                  : &input->shape);
    return true;
  }
}

static bool checkTypes(const Fold *fold) {
  MlirType result = elementTypeOf(mlirValueGetType(resultOf(fold->op)));
  // Only a table with ports vouches for operands and results of different types.
  bool mustAgree = roleMovesData(fold->info->role) || !fold->info->ports;
  for (int i = 0; i < fold->count; ++i) {
    MlirType operand = elementTypeOf(mlirValueGetType(operandOf(fold->op, i)));
    if (mustAgree && !mlirTypeEqual(operand, result))
      return GRAPH_FAIL(fold->graph, "its operands and its result differ in element type");
    if (!roleMovesData(fold->info->role) && !(dtypeOf(operand) && dtypeOf(result)))
      return GRAPH_FAIL(fold->graph, "Precast has no arithmetic for %s", typeText(operand).text);
  }
  return true;
}

static bool staysSplat(const Fold *fold) {
  if (fold->info->role == ROLE_PAD) {
    Tensor pair[2] = {fold->inputs[0]};
    bool same = readConstant(fold->graph, operandOf(fold->op, 2), &pair[1], NULL) &&
                pair[1].dtype == pair[0].dtype && tensorsAreOneSplat(pair, 2);
    tensorRelease(&pair[1]);
    return same;
  }
  if (roleMovesData(fold->info->role))
    return tensorsAreOneSplat(fold->inputs, (size_t)fold->count);
  bool splat = true;
  for (int i = 0; i < fold->count; ++i)
    splat &= tensorStoredCount(&fold->inputs[i]) == 1;
  return splat;
}

// Whether the op is the only user of this operand, and this the first of its uses.
static bool ownsOperand(MlirOperation op, int index) {
  MlirValue value = operandOf(op, index);
  if ((int)mlirOpOperandGetOperandNumber(mlirValueGetFirstUse(value)) != index)
    return false;
  FOR_EACH_USE (use, value)
    if (mlirOpOperandGetOwner(use).ptr != op.ptr)
      return false;
  return true;
}

bool checkGrowth(Evaluator *evaluator, int64_t made, int64_t freed) {
  return made - freed <= evaluator->maxGrowth ||
         GRAPH_FAIL(evaluator->graph,
                    "folding would add %" PRId64 " bytes, and max-growth is %" PRId64, made - freed,
                    evaluator->maxGrowth);
}

static bool checkFoldGrowth(Evaluator *evaluator, const Fold *fold) {
  Graph *graph = fold->graph;
  int64_t made;
  int64_t freed = 0;
  if (staysSplat(fold) || (fold->info->role == ROLE_RESHAPE &&
                           storeWouldShare(&graph->constants, fold->inputs, evaluator->storage)))
    return true;
  if (!checkedMultiply(shapeCount(&fold->shape),
                       dtypeSize(carrierDTypeOf(mlirValueGetType(resultOf(fold->op)))), &made))
    made = INT64_MAX;
  for (int i = 0; i < fold->count; ++i) {
    MlirValue operand = operandOf(fold->op, i);
    if (ownsOperand(fold->op, i))
      freed += isConstant(graph, operand) ? bytesFreedWith(graph, operand)
                                          : tensorBytes(&fold->inputs[i]);
  }
  return checkGrowth(evaluator, made, freed);
}

// Before shape inference, a front end's pack or concatenation does not say its result's shape.
static bool evaluateOpenJoin(Evaluator *evaluator, Fold *fold, Tensor *result) {
  Role role = fold->info->role;
  if ((role != ROLE_PACK && role != ROLE_CONCAT) ||
      !kindOf(fold->graph, fold->op).dialect->looseTypes)
    return GRAPH_FAIL(fold->graph, "its result has no static shape");
  fold->shape = SHAPE(0);
  for (int i = 0; i < fold->count; ++i)
    if (!checkedAdd(fold->shape.dims[0], tensorCount(&fold->inputs[i]), &fold->shape.dims[0]))
      return GRAPH_FAIL(fold->graph, "its result has too many elements");
  return checkTypes(fold) && checkFoldGrowth(evaluator, fold) && foldJoin(fold, result);
}

static bool evaluateOp(Evaluator *evaluator, Fold *fold, Tensor *result) {
  Graph *graph = fold->graph;
  if (hasAttr(fold->op, COMPRESSED_ATTR))
    return GRAPH_FAIL(graph, "its weight is stored compressed");
  Shape declared;
  bool isRanked = valueShape(resultOf(fold->op), &declared);
  if (!isRanked && !mlirTypeIsAUnrankedTensor(mlirValueGetType(resultOf(fold->op))))
    return GRAPH_FAIL(graph, "its result is not a tensor of at most %d axes", MAX_RANK);
  if (isRanked && shapeCount(&declared) >= 0) {
    fold->shape = declared;
    if (!checkTypes(fold) || !checkFoldGrowth(evaluator, fold) || !computeFold(fold, result))
      return false;
  } else if (!evaluateOpenJoin(evaluator, fold, result)) {
    return false;
  }
  if (!isRanked || shapeCompatible(&result->shape, &declared))
    return true;
  errorSet(&graph->compute.error, "its operands give shape %s, not that of its result",
           shapeText(&result->shape).text);
  tensorRelease(result);
  return false;
}

// What an expression rests on, from the least to the greatest obstacle.
typedef enum Leaves { LEAVES_KNOWN, LEAVES_ELIDED, LEAVES_ARGUMENT, LEAVES_COMPUTED } Leaves;

static Leaves leavesOf(Graph *graph, MlirValue value, int *budget) {
  MlirOperation op = definingOp(value);
  if (!op.ptr) {
    MlirOperation parent = mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value));
    return roleOf(graph, parent) == ROLE_FUNCTION ? LEAVES_ARGUMENT : LEAVES_COMPUTED;
  }
  if (isConstant(graph, value)) {
    MlirAttribute attr = constantAttrOf(graph, op);
    return attr.ptr && isElided(attr) ? LEAVES_ELIDED : LEAVES_KNOWN;
  }
  int count = dataOperandCount(graph, op);
  Leaves leaves = count && --*budget >= 0 ? LEAVES_KNOWN : LEAVES_COMPUTED;
  for (int i = 0; i < count && leaves != LEAVES_COMPUTED; ++i)
    leaves = (Leaves)maxInt(leaves, leavesOf(graph, operandOf(op, i), budget));
  return leaves;
}

bool isConstantExpression(Graph *graph, MlirValue value) {
  return leavesOf(graph, value, &(int){MOST_OPS}) <= LEAVES_ELIDED;
}

static bool evaluateKnown(Evaluator *evaluator, MlirValue value, Tensor *result) {
  Graph *graph = evaluator->graph;
  if (isConstant(graph, value))
    return readConstant(graph, value, result, &evaluator->storage);
  MlirOperation op = definingOp(value);
  Fold fold = {graph, op, kindOf(graph, op).info, .count = dataOperandCount(graph, op)};
  fold.inputs = calloc((size_t)maxInt(fold.count, 1), sizeof *fold.inputs);
  if (!fold.inputs)
    return outOfMemory(&graph->compute.error);
  bool success = true;
  for (int i = 0; success && i < fold.count; ++i)
    success = evaluateKnown(evaluator, operandOf(op, i), &fold.inputs[i]);
  success = success && evaluateOp(evaluator, &fold, result);
  for (int i = 0; i < fold.count; ++i)
    tensorRelease(&fold.inputs[i]);
  free(fold.inputs);
  return success;
}

bool evaluate(Evaluator *evaluator, MlirValue value, Tensor *result) {
  *result = (Tensor){0};
  Leaves leaves = leavesOf(evaluator->graph, value, &(int){MOST_OPS});
  if (leaves == LEAVES_KNOWN)
    return evaluateKnown(evaluator, value, result);
  if (leaves == LEAVES_COMPUTED)
    return GRAPH_FAIL(evaluator->graph, "an operand is not a constant");
  evaluator->missesWeights = true;
  return GRAPH_FAIL(evaluator->graph, "a weight is %s, so its values are unknown",
                    leaves == LEAVES_ELIDED ? "elided" : "an argument");
}
