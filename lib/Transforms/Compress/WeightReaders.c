// The search goes forward to each layer, and carries the layer's summed axes back:
//
//   %w = const : [8, 3, 5]                  length 3, inner 5
//   %t = transpose(%w) : [8, 5, 3]          length 3, inner 1
//   %m = reshape(%t) : [40, 3]              length 3, inner 1
//   %y = dense(%x, %m)                      sums along axis 1
//
// Where the summed axes do not lie together, the longest run of them stands for all.
#include "Transforms/Compress/WeightReaders.h"

#include "Rewrite/Bodies.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Layers.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Views.h"

enum { LONGEST_SEARCH = 8 };

static Run longestRunOf(const Shape *shape, AxisSet axes) {
  Run best = {.length = 1, .inner = 1};
  int64_t length = 1;
  for (int axis = 0; axis < shape->rank; ++axis) {
    length = axisIn(axis, axes) || shape->dims[axis] == 1 ? length * shape->dims[axis] : 1;
    if (length > best.length)
      best = (Run){.length = length, .inner = shapeProduct(shape, axis + 1, shape->rank)};
  }
  return best;
}

// The axes that lie wholly within the run.
static AxisSet axesOfRun(const Shape *shape, Run run) {
  AxisSet axes = 0;
  for (int axis = 0; axis < shape->rank; ++axis)
    if (shapeProduct(shape, axis + 1, shape->rank) >= run.inner &&
        shapeProduct(shape, axis, shape->rank) <= run.inner * run.length)
      axes |= onlyAxis(axis);
  return axes;
}

// A depthwise layer lists its channels as summed, but adds up only its taps.
static bool findSummedRun(Graph *graph, MlirOperation layer, int operand, const Shape *own,
                          Run *run) {
  Contraction contraction;
  if (!describeContraction(graph, layer, &contraction))
    return false;
  if (contraction.symmetric && operand == contraction.input)
    contraction = swapOperands(&contraction);
  if (operand != contraction.weight)
    return false;
  Shape view = viewOfWeight(&contraction, own);
  AxisSet axes = 0;
  for (int i = 0; i < contraction.summed.count - (contraction.groups == GROUP_PER_INPUT); ++i)
    axes |= onlyAxis(contraction.summed.items[i].weight);
  *run = longestRunOf(&view, axes);
  return shapeCount(&view) == shapeCount(own);
}

static void noteLayer(Graph *graph, MlirOpOperand use, const Shape *own, WeightReaders *readers) {
  WeightReader reader = {
      .layer = mlirOpOperandGetOwner(use),
      .operand = (int)mlirOpOperandGetOperandNumber(use),
      .summed = {.length = shapeProduct(own, own->rank - 1, own->rank), .inner = 1},
      .isInOrder = true};
  bool readsWeight = isLookUp(graph, reader.layer)
                         ? reader.operand == 0
                         : findSummedRun(graph, reader.layer, reader.operand, own, &reader.summed);
  if (readsWeight)
    checkMemory(graph, VECTOR_PUSH(readers, reader));
}

static void carryBack(WeightReader *reader, const Shape *before, const Shape *after,
                      const Shape *targets) {
  AxisSet summed = axesOfRun(after, reader->summed);
  AxisSet own = 0;
  for (int axis = 0; axis < targets->rank; ++axis)
    if (targets->dims[axis] != NO_AXIS && axisIn((int)targets->dims[axis], summed))
      own |= onlyAxis(axis);
  reader->summed = longestRunOf(before, own);
  reader->isInOrder = false;
}

// A batch that is repeated any number of times counts as one.
static bool staticShapeOf(MlirValue value, Shape *shape) {
  if (!valueShape(value, shape))
    return false;
  for (int axis = 0; axis < shape->rank; ++axis)
    shape->dims[axis] = shape->dims[axis] == DYNAMIC ? 1 : shape->dims[axis];
  return true;
}

static void followUses(Graph *graph, MlirValue value, int depth, WeightReaders *readers);

// A tile of a batch of one.
static bool repeatsWhole(Graph *graph, MlirOperation op) {
  Shape before;
  Shape after;
  return roleOf(graph, op) == ROLE_TILE && valueShape(operandOf(op, 0), &before) &&
         valueShape(resultOf(op), &after) && before.rank == after.rank && before.rank > 1 &&
         shapeProduct(&after, 1, after.rank) == shapeCount(&before);
}

static bool castsToFloat(Graph *graph, MlirOperation op) {
  if (!dtypeIsFloat(valueDType(resultOf(op))))
    return false;
  if (!isStructured(graph, op))
    return roleOf(graph, op) == ROLE_CAST;
  MlirOperation last = definingOp(yieldedFor(resultOf(op)));
  return inputCountOf(op) == 1 && infoOf(graph, op)->body.isParallel &&
         roleOf(graph, last) == ROLE_CAST && inputBehind(graph, operandOf(last, 0)) == 0 &&
         valueCount(operandOf(op, 0)) == valueCount(resultOf(op));
}

// The layer finds the same runs in what it reads, but that is not the weight itself.
static void followCopy(Graph *graph, MlirOperation op, int depth, WeightReaders *readers) {
  size_t first = readers->count;
  followUses(graph, resultOf(op), depth + 1, readers);
  int64_t count = valueCount(operandOf(op, 0));
  for (size_t i = first; i < readers->count; ++i) {
    WeightReader *reader = &readers->items[i];
    reader->isInOrder = false;
    if (reader->summed.length * reader->summed.inner > count)
      reader->summed = (Run){.length = 1, .inner = 1};
  }
}

static void followMove(Graph *graph, MlirOperation op, int depth, WeightReaders *readers) {
  if (resultCount(op) == 1 && (castsToFloat(graph, op) || repeatsWhole(graph, op))) {
    followCopy(graph, op, depth, readers);
    return;
  }
  bool reshapes = keepsElementOrder(infoOf(graph, op));
  Shape targets;
  if (resultCount(op) != 1 || (!reshapes && !describeRearrangement(graph, op, &targets)))
    return;
  size_t first = readers->count;
  followUses(graph, resultOf(op), depth + 1, readers);
  Shape before;
  Shape after;
  if (reshapes || !staticShapeOf(operandOf(op, 0), &before) || !staticShapeOf(resultOf(op), &after))
    return;
  for (size_t i = first; i < readers->count; ++i)
    carryBack(&readers->items[i], &before, &after, &targets);
}

static void followUses(Graph *graph, MlirValue value, int depth, WeightReaders *readers) {
  Shape own;
  if (!staticShapeOf(value, &own) || own.rank == 0)
    return;
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (isLayer(graph, user))
      noteLayer(graph, use, &own, readers);
    else if (depth < LONGEST_SEARCH && mlirOpOperandGetOperandNumber(use) == 0)
      followMove(graph, user, depth, readers);
  }
}

void findWeightReaders(Graph *graph, MlirValue constant, WeightReaders *readers) {
  followUses(graph, constant, 0, readers);
}
