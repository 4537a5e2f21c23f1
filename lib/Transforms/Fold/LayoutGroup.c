// A group is a connected set of ops that work in any layout: elementwise ops, casts, slices, pads,
// concatenations, reversals, and reductions that keep their axis. It takes the layout from which
// its first transpose comes, if that leaves fewer transposes on its border than there were.
//
// Grow the group from the users of a transpose T. Count what would happen on its border. If that is
// a gain, put the inverse of T before each input and T after each result that is used outside:
//
//   %b = T(%a)                       %b = inverse(T(%a))
//   %c = add(%b, const k)     =>     %c = add(%b, const inverse(k))
//   %d = inverse(%c)                 %d = inverse(T(%c))
//
// The next round of the pass cancels the pairs.
#include "Transforms/Fold/LayoutGroup.h"

#include "IR/Marks.h"
#include "Numeric/Movement.h"
#include "Rewrite/Builder.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Growth.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Views.h"

enum { NO_GROUP = 0 };

typedef struct Group {
  Graph *graph;
  int64_t maxGrowth;
  Map groupOfOp; // for all groups so far, so that no op is tried twice in a round
  int64_t number;
  Shape permutation, inverse; // a value is the transpose by `permutation` of what it will be
  OpList ops;
  ValueList inputs; // the data that its ops take from outside
  Map isInput;
} Group;

bool canChangeLayout(Graph *graph, MlirOperation op) {
  const Dialect *dialect = dialectOf(graph, op);
  return canBuildReshape(dialect) && findRole(dialect, ROLE_TRANSPOSE, OPERATOR_NONE);
}

static bool readTranspose(Graph *graph, MlirOperation op, Shape *permutation) {
  return roleOf(graph, op) == ROLE_TRANSPOSE && describePermutation(graph, op, permutation);
}

// Whether all that the op says about its axes can be said again in another order.
static bool canPermuteAxes(Graph *graph, MlirOperation op) {
  const Dialect *dialect = dialectOf(graph, op);
  Slice slice;
  Padding padding;
  switch (roleOf(graph, op)) {
  case ROLE_ELEMENTWISE:
  case ROLE_CONCAT: return true;
  case ROLE_CAST: return !hasAttr(op, COMPRESSED_ATTR);
  case ROLE_REVERSE:
  case ROLE_REDUCE: return infoOf(graph, op)->attr != NULL;
  case ROLE_PAD: return dialect->writePadding && describePadding(graph, op, &padding);
  case ROLE_SLICE:
    return dialect->writeSlice && describeSlice(graph, op, &slice) && slice.hasConstantSize;
  default: return false;
  }
}

static bool worksInAnyLayout(const Group *group, MlirOperation op) {
  Graph *graph = group->graph;
  int rank = group->permutation.rank;
  int operands = dataOperandCount(graph, op);
  if (operands == 0 || !canChangeLayout(graph, op) || valueRank(resultOf(op)) != rank)
    return false;
  // An operand of lower rank will need a reshape, and that needs its sizes.
  for (int i = 0; i < operands; ++i)
    if (valueRank(operandOf(op, i)) != rank && valueCount(operandOf(op, i)) < 0)
      return false;
  return canPermuteAxes(graph, op);
}

static bool isMember(const Group *group, MlirOperation op) {
  return op.ptr && mapGet(&group->groupOfOp, op.ptr, NO_GROUP) == group->number;
}

static bool isDataUse(Graph *graph, MlirOpOperand use) {
  int operand = (int)mlirOpOperandGetOperandNumber(use);
  return operand < dataOperandCount(graph, mlirOpOperandGetOwner(use));
}

static bool isMemberUse(const Group *group, MlirOpOperand use) {
  return isMember(group, mlirOpOperandGetOwner(use)) && isDataUse(group->graph, use);
}

static bool hasOutsideUse(const Group *group, MlirValue value) {
  FOR_EACH_USE (use, value)
    if (!isMemberUse(group, use))
      return true;
  return false;
}

static void join(Group *group, MlirOperation op) {
  if (!op.ptr || mapGet(&group->groupOfOp, op.ptr, NO_GROUP) != NO_GROUP ||
      !worksInAnyLayout(group, op))
    return;
  if (checkMemory(group->graph, mapSet(&group->groupOfOp, op.ptr, group->number)))
    checkMemory(group->graph, VECTOR_PUSH(&group->ops, op));
}

static void joinUsers(Group *group, MlirValue value) {
  FOR_EACH_USE (use, value)
    if (isDataUse(group->graph, use))
      join(group, mlirOpOperandGetOwner(use));
}

// The operand's op joins the group, or else the operand becomes one of its inputs.
static void joinSource(Group *group, MlirValue operand) {
  Graph *graph = group->graph;
  // A single element reads the same in every layout.
  if (valueCount(operand) == 1)
    return;
  MlirOperation source = definingOp(operand);
  join(group, source);
  if (isMember(group, source) || mapGet(&group->isInput, operand.ptr, false))
    return;
  if (checkMemory(graph, mapSet(&group->isInput, operand.ptr, true)))
    checkMemory(graph, VECTOR_PUSH(&group->inputs, operand));
  // A transpose goes only if all of its users change with it.
  if (roleOf(graph, source) == ROLE_TRANSPOSE)
    joinUsers(group, operand);
}

// The list of ops is the work list.
static void growFrom(Group *group, MlirValue start) {
  group->ops.count = 0;
  group->inputs.count = 0;
  mapFree(&group->isInput);
  ++group->number;
  joinUsers(group, start);
  for (size_t next = 0; next < group->ops.count; ++next) {
    MlirOperation op = group->ops.items[next];
    joinUsers(group, resultOf(op));
    for (int i = 0; i < dataOperandCount(group->graph, op); ++i)
      joinSource(group, operandOf(op, i));
  }
}

// Whether the input is a constant to store in the new layout, so that it needs no transpose op.
static bool isTransposedNow(const Group *group, MlirValue input) {
  Graph *graph = group->graph;
  if (!isConstant(graph, input) || isElidedConstant(graph, input))
    return false;
  MlirAttribute attr = constantAttrOf(graph, definingOp(input));
  int64_t bytes = attr.ptr ? constantBytes(attr) : bytesFreedWith(graph, input);
  bool mayBeCopied =
      bytes <= group->maxGrowth && checkCopies(graph, input, bytes, group->maxGrowth);
  return mayBeCopied || !hasOutsideUse(group, input);
}

// A broadcast that has its shape only in its type can give any layout. `targets` has, for each axis
// of its operand, the axis in the new one.
static bool isBroadcastAnew(const Group *group, MlirValue input, Shape *targets) {
  MlirOperation source = definingOp(input);
  if (roleOf(group->graph, source) != ROLE_BROADCAST || operandCount(source) != 1 ||
      valueRank(input) != group->permutation.rank ||
      !describeRearrangement(group->graph, source, targets))
    return false;
  for (int axis = 0; axis < targets->rank; ++axis)
    targets->dims[axis] = group->permutation.dims[targets->dims[axis]];
  return true;
}

// Each of these two is how many fewer transposes there would be at one value on the border.
static int gainAtInput(const Group *group, MlirValue input) {
  MlirOperation source = definingOp(input);
  Shape shape;
  Shape permutation;
  Shape targets;
  if (isBroadcastAnew(group, input, &targets))
    return 0;
  valueShape(input, &shape);
  if (shape.rank != group->inverse.rank || !readTranspose(group->graph, source, &permutation)) {
    shape = shapeWithRank(&shape, group->inverse.rank);
    bool needsOne =
        transposeMovesElements(&shape, &group->inverse) && !isTransposedNow(group, input);
    return needsOne ? -1 : 0;
  }
  // The transpose that is there goes, unless others use it, and the two joined take its place.
  int gain = hasOutsideUse(group, input) ? 0 : 1;
  Shape joined = shapePermute(&permutation, &group->inverse);
  valueShape(operandOf(source, 0), &shape);
  return transposeMovesElements(&shape, &joined) ? gain - 1 : gain;
}

static Shape newShapeOf(const Group *group, MlirValue result) {
  Shape shape;
  valueShape(result, &shape);
  return shapePermute(&shape, &group->inverse);
}

static int gainAtResult(const Group *group, MlirValue result) {
  Shape shape = newShapeOf(group, result);
  int gain = 0;
  bool needsOldLayout = false;
  FOR_EACH_USE (use, result) {
    Shape permutation;
    if (!readTranspose(group->graph, mlirOpOperandGetOwner(use), &permutation)) {
      needsOldLayout |= !isMemberUse(group, use);
      continue;
    }
    Shape joined = shapePermute(&group->permutation, &permutation);
    if (!transposeMovesElements(&shape, &joined))
      ++gain;
  }
  if (needsOldLayout && transposeMovesElements(&shape, &group->permutation))
    --gain;
  return gain;
}

static int gainOf(const Group *group) {
  int gain = 0;
  FOR_EACH (MlirValue, input, &group->inputs)
    gain += gainAtInput(group, *input);
  FOR_EACH (MlirOperation, op, &group->ops)
    gain += gainAtResult(group, resultOf(*op));
  return gain;
}

typedef enum BorderSide { INSIDE, OUTSIDE } BorderSide;

// Moves the value's uses on one side of the border to `replacement`, but for that op's own.
static void redirect(const Group *group, MlirValue value, MlirValue replacement, BorderSide side) {
  if (value.ptr == replacement.ptr)
    return;
  MlirOpOperand use = mlirValueGetFirstUse(value);
  while (use.ptr) {
    MlirOpOperand next = mlirOpOperandGetNextUse(use);
    MlirOperation user = mlirOpOperandGetOwner(use);
    BorderSide sideOfUse = isMemberUse(group, use) ? INSIDE : OUTSIDE;
    if (sideOfUse == side && user.ptr != definingOp(replacement).ptr)
      mlirOperationSetOperand(user, mlirOpOperandGetOperandNumber(use), replacement);
    use = next;
  }
}

// Null if the constant cannot be read.
static MlirValue buildTransposedConstant(Builder *b, MlirValue input, const Shape *permutation) {
  Storage storage = STORAGE_INLINE;
  Tensor old;
  if (!readConstant(b->graph, input, &old, &storage))
    return NO_VALUE;
  old.shape = shapeWithRank(&old.shape, permutation->rank);
  Tensor moved = {0};
  MlirValue value = NO_VALUE;
  if (tensorTranspose(&b->graph->compute, &old, permutation, &moved)) {
    MlirType type = typeWithShape(mlirValueGetType(input), &moved.shape);
    value = buildConstantOfType(b, type, &moved, storage);
  }
  tensorRelease(&old);
  tensorRelease(&moved);
  return value;
}

static MlirValue buildBroadcastAnew(Builder *b, const Group *group, MlirValue input,
                                    const Shape *targets) {
  MlirOperation source = definingOp(input);
  Shape shape = newShapeOf(group, input);
  return emitOp(&b->emitter, opName(source), typeWithShape(mlirValueGetType(input), &shape),
                VALUES(operandOf(source, 0)),
                ATTRS({infoOf(b->graph, source)->attr, listAttr(b->graph->context, targets)}));
}

static void transposeInput(const Group *group, MlirValue input) {
  Graph *graph = group->graph;
  Builder b = builderAfterValue(graph, input, dialectOf(graph, group->ops.items[0]));
  b.keepsConstants = isKeptConstant(graph, definingOp(input));
  MlirValue moved = NO_VALUE;
  Shape targets;
  if (isBroadcastAnew(group, input, &targets))
    moved = buildBroadcastAnew(&b, group, input, &targets);
  else if (isTransposedNow(group, input))
    moved = buildTransposedConstant(&b, input, &group->inverse);
  if (!moved.ptr) {
    Shape shape;
    valueShape(input, &shape);
    shape = shapeWithRank(&shape, group->inverse.rank);
    moved = buildTranspose(&b, buildReshape(&b, input, &shape), &group->inverse);
  }
  redirect(group, input, moved, INSIDE);
  eraseIfDead(graph, definingOp(input));
}

// The op's one axis, its slice or its padding, in the new layout.
static void permuteAxes(const Group *group, MlirOperation op) {
  Graph *graph = group->graph;
  const OpInfo *info = infoOf(graph, op);
  Builder b = builderBefore(graph, op);
  int axis;
  Slice slice;
  Padding padding;
  if (info->attr && describeAxis(graph, op, group->inverse.rank, &axis)) {
    rewriteAxis(&b, op, (int)group->permutation.dims[axis]);
  } else if (info->role == ROLE_SLICE && describeSlice(graph, op, &slice)) {
    slice.start = shapePermute(&slice.start, &group->inverse);
    slice.size = shapePermute(&slice.size, &group->inverse);
    rewriteSlice(&b, op, &slice);
  } else if (info->role == ROLE_PAD && describePadding(graph, op, &padding)) {
    padding.before = shapePermute(&padding.before, &group->inverse);
    padding.after = shapePermute(&padding.after, &group->inverse);
    rewritePadding(&b, op, &padding);
  }
}

static void transposeMember(const Group *group, MlirOperation op) {
  permuteAxes(group, op);
  MlirValue result = resultOf(op);
  Shape shape = newShapeOf(group, result);
  mlirValueSetType(result, typeWithShape(mlirValueGetType(result), &shape));
  if (!hasOutsideUse(group, result))
    return;
  Builder b = builderAfterValue(group->graph, result, dialectOf(group->graph, op));
  redirect(group, result, buildTranspose(&b, result, &group->permutation), OUTSIDE);
}

static bool findGroupAfter(Group *group, MlirOperation op) {
  if (!isLive(group->graph, op) || !readTranspose(group->graph, op, &group->permutation))
    return false;
  group->inverse = invertPermutation(&group->permutation);
  growFrom(group, resultOf(op));
  return true;
}

static void releaseGroup(Group *group) {
  mapFree(&group->groupOfOp);
  mapFree(&group->isInput);
  VECTOR_FREE(&group->ops);
  VECTOR_FREE(&group->inputs);
}

static bool moveThroughGroup(Group *group, MlirOperation transpose) {
  int gain = gainOf(group);
  if (gain <= 0 || group->graph->failed)
    return false;
  explain(group->graph, transpose, "moved %s through %zu op(s), which saves %d transpose(s)",
          opName(transpose), group->ops.count, gain);
  FOR_EACH (MlirValue, input, &group->inputs)
    transposeInput(group, *input);
  FOR_EACH (MlirOperation, op, &group->ops)
    transposeMember(group, *op);
  return true;
}

bool moveTransposesThroughGroups(Graph *graph, int64_t maxGrowth) {
  Group group = {.graph = graph, .maxGrowth = maxGrowth, .number = NO_GROUP};
  bool changed = false;
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (findGroupAfter(&group, *op))
      changed |= moveThroughGroup(&group, *op);
  releaseGroup(&group);
  return changed;
}

void explainUnmovedTransposes(Graph *graph, int64_t maxGrowth) {
  Group group = {.graph = graph, .maxGrowth = maxGrowth, .number = NO_GROUP};
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (findGroupAfter(&group, *op) && group.ops.count > 0 && gainOf(&group) <= 0)
      explainLeft(graph, *op, DTYPE_NONE,
                  "left %s: a move through %zu op(s) would save no transpose", opName(*op),
                  group.ops.count);
  releaseGroup(&group);
}
