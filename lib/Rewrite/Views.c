// Where broadcasts are explicit, a vector reaches the op that applies it in the data's whole shape:
//
//                                       varies along
//   %v = const : [8]                    0
//   %a = broadcast(%v) : [1, 1, 8]      2
//   %b = broadcast(%a) : [4, 4, 8]      2
//
// These functions see through that, so that nothing is ever stored repeated.
#include "Rewrite/Views.h"

#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"

// Exporters leave a few such ops in a row. The limit ends a search in a cyclic graph.
enum { MOST_STEPS = 48 };

static bool describeCopyByLoops(Graph *graph, MlirOperation op, Shape *targets) {
  Shape axesOfLoops;
  if (operandCount(op) != 2 || resultCount(op) != 1 ||
      inputBehind(graph, yieldedFor(resultOf(op))) != 0 ||
      !describeAxesOfLoops(graph, resultOf(op), &axesOfLoops) ||
      !describeLoopsOfAxes(graph, op, 0, targets))
    return false;
  for (int axis = 0; axis < targets->rank; ++axis) {
    if (targets->dims[axis] == NO_AXIS)
      continue;
    targets->dims[axis] = axesOfLoops.dims[targets->dims[axis]];
    if (targets->dims[axis] == NO_AXIS)
      return false;
  }
  return true;
}

bool describeRearrangement(Graph *graph, MlirOperation op, Shape *targets) {
  const OpInfo *info = infoOf(graph, op);
  if (info->body.isStructured)
    return info->role == ROLE_MOVE && describeCopyByLoops(graph, op, targets);
  if (info->role == ROLE_BROADCAST)
    return readList(op, info->attr, targets);
  if (info->role != ROLE_TRANSPOSE || !describePermutation(graph, op, targets))
    return false;
  *targets = invertPermutation(targets);
  return true;
}

bool repeatsOperand(Graph *graph, MlirOperation op) {
  Shape targets;
  Shape result;
  if (roleOf(graph, op) == ROLE_TRANSPOSE || !describeRearrangement(graph, op, &targets))
    return false;
  Shape source = {0};
  valueShape(operandOf(op, 0), &source);
  valueShape(resultOf(op), &result);
  AxisSet added = longAxesOf(&result);
  for (int axis = 0; axis < source.rank; ++axis)
    if (source.dims[axis] != 1)
      added &= ~onlyAxis((int)targets.dims[axis]);
  return added != 0;
}

MlirValue constantBehind(Graph *graph, MlirValue value) {
  for (int step = 0; step < MOST_STEPS && !isConstant(graph, value); ++step) {
    Shape targets;
    if (inputBehind(graph, value) != NO_OPERAND)
      value = operandOf(structuredOpDefining(graph, value), inputBehind(graph, value));
    else if (describeRearrangement(graph, definingOp(value), &targets))
      value = operandOf(definingOp(value), 0);
    else
      break;
  }
  return isConstant(graph, value) ? value : NO_VALUE;
}

static AxisSet moveAxes(AxisSet axes, const Shape *targets) {
  AxisSet moved = 0;
  for (int axis = 0; axis < targets->rank; ++axis)
    if (axisIn(axis, axes) && targets->dims[axis] >= 0)
      moved |= onlyAxis((int)targets->dims[axis]);
  return moved;
}

static AxisSet findVaryingAxes(Graph *graph, MlirValue value, int *stepsLeft);

static AxisSet findVaryingLoops(Graph *graph, MlirValue scalar, MlirOperation around,
                                int *stepsLeft) {
  int input = inputBehind(graph, scalar);
  Shape loops;
  if (input != NO_OPERAND && describeLoopsOfAxes(graph, around, input, &loops))
    return moveAxes(findVaryingAxes(graph, operandOf(around, input), stepsLeft), &loops);
  MlirOperation op = definingOp(scalar);
  if (isConstant(graph, scalar))
    return 0;
  if (!op.ptr || dataOperandCount(graph, op) == 0 || infoOf(graph, op)->looksUp)
    return allAxes(MAX_RANK);
  AxisSet varying = 0;
  for (int i = 0; i < operandCount(op); ++i)
    varying |= findVaryingAxes(graph, operandOf(op, i), stepsLeft);
  return varying;
}

static AxisSet findVaryingAxes(Graph *graph, MlirValue value, int *stepsLeft) {
  if (*stepsLeft == 0)
    return allAxes(MAX_RANK);
  --*stepsLeft;
  MlirOperation around = structuredOpDefining(graph, value);
  if (around.ptr)
    return findVaryingLoops(graph, value, around, stepsLeft);
  Shape shape = {0};
  Shape targets;
  if (!valueShape(value, &shape) || isSplatConstant(graph, value))
    return 0;
  MlirOperation op = definingOp(value);
  if (describeRearrangement(graph, op, &targets))
    return moveAxes(findVaryingAxes(graph, operandOf(op, 0), stepsLeft), &targets);
  return longAxesOf(&shape);
}

AxisSet varyingAxesOf(Graph *graph, MlirValue value) {
  int stepsLeft = MOST_STEPS;
  return findVaryingAxes(graph, value, &stepsLeft);
}

// A loop without steps would leave the output as it was, so no loop may reduce.
static bool overwritesOutput(Graph *graph, MlirOperation op, int operand) {
  Loops loops;
  Shape map;
  return operand >= inputCountOf(op) && describeLoops(graph, op, &loops) && !loops.reduced &&
         !isUsed(mlirBlockGetArgument(entryBlock(op, 0), operand)) &&
         describeLoopsOfAxes(graph, op, operand, &map);
}

MlirOpOperand onlyReader(Graph *graph, MlirValue value) {
  MlirOpOperand reader = {NULL};
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    int operand = (int)mlirOpOperandGetOperandNumber(use);
    if (roleOf(graph, user) == ROLE_AXIS_SIZE ||
        (isStructured(graph, user) && overwritesOutput(graph, user, operand)))
      continue;
    if (reader.ptr)
      return (MlirOpOperand){NULL};
    reader = use;
  }
  return reader;
}

// One dynamic size is the same on both sides if the rest agrees, so any large prime stands for it.
static bool sizesForMatching(MlirValue value, Shape *sizes) {
  enum { PRIME = 1000003 };
  if (!valueShape(value, sizes) || shapeDynamicCount(sizes) > 1)
    return false;
  for (int axis = 0; axis < sizes->rank; ++axis) {
    if (sizes->dims[axis] % PRIME == 0)
      return false;
    if (sizes->dims[axis] == DYNAMIC)
      sizes->dims[axis] = PRIME;
  }
  return shapeCount(sizes) > 0;
}

bool followViewThroughReshape(MlirOperation reshape, Shape *compact, Shape *reshaped) {
  Shape from;
  Shape to;
  if (!sizesForMatching(operandOf(reshape, 0), &from) ||
      !sizesForMatching(resultOf(reshape), &to) || shapeCount(&from) != shapeCount(&to) ||
      compact->rank != from.rank)
    return false;
  Shape whole;
  valueShape(operandOf(reshape, 0), &whole);
  *reshaped = shapeFilled(to.rank, 1);
  int first = 0;
  int firstOfResult = 0;
  for (int end = 1; end <= from.rank; ++end) {
    int endOfResult = firstOfResult;
    while (shapeProduct(&to, 0, endOfResult) < shapeProduct(&from, 0, end))
      ++endOfResult;
    if (shapeProduct(&to, 0, endOfResult) != shapeProduct(&from, 0, end))
      continue;
    bool varies = shapeProduct(compact, first, end) > 1;
    for (; first < end; ++first)
      compact->dims[first] = varies ? whole.dims[first] : 1;
    for (; firstOfResult < endOfResult; ++firstOfResult)
      reshaped->dims[firstOfResult] = varies ? to.dims[firstOfResult] : 1;
  }
  return true;
}
