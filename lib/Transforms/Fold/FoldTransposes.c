// transpose -> relu -> add -> transpose  =>  relu -> add, in the layout of their neighbours
//
// A region is a connected set of ops that work in any layout. It takes the layout from which its
// first transpose comes, if that leaves fewer transposes at its border than there were.
#include "Dialects/Describe.h"
#include "Dialects/Tosa/Tosa.h"
#include "IR/Location.h"
#include "Numeric/Movement.h"
#include "Transforms/Evaluate.h"
#include "Transforms/Passes.h"

static bool hasLayoutOps(Graph *graph, MlirOperation op) {
  const Dialect *dialect = kindOf(graph, op).dialect;
  return dialect->buildReshape && findRole(dialect, ROLE_TRANSPOSE, OPERATOR_NONE);
}

static bool readTranspose(Graph *graph, MlirOperation op, Shape *permutation) {
  return roleOf(graph, op) == ROLE_TRANSPOSE && describePermutation(graph, op, permutation);
}

// Whether buildTranspose would need a real transpose for this.
static bool movesElements(const Shape *shape, const Shape *permutation) {
  return !isIdentityPermutation(permutation) &&
         !(permutationKeepsOrder(shape, permutation) && shapeCount(shape) > 0);
}

static bool replaceLayoutOp(Builder *b, MlirOperation op, MlirValue source, MlirValue value) {
  if (!mlirTypeEqual(mlirValueGetType(value), mlirValueGetType(resultOf(op)))) {
    eraseIfDead(b->graph, definingOp(value));
    return false;
  }
  explain(b->graph, op, value.ptr == source.ptr ? "removed %s" : "simplified %s", opName(op));
  if (value.ptr != source.ptr)
    setAttr(definingOp(value), RANGE_ATTR, getAttr(op, RANGE_ATTR));
  replaceOp(b->graph, op, value);
  return true;
}

// Joins a transpose or a reshape with one of its kind before it, and removes one that does nothing.
static bool mergeLayoutOp(Graph *graph, MlirOperation op) {
  Role role = roleOf(graph, op);
  if ((role != ROLE_TRANSPOSE && role != ROLE_RESHAPE) || !hasLayoutOps(graph, op))
    return false;
  Builder b = builderBefore(graph, op);
  MlirValue source = operandOf(op, 0);
  MlirOperation previous = definingOp(source);
  bool joins = roleOf(graph, previous) == role && hasLayoutOps(graph, previous);
  if (joins) {
    source = operandOf(previous, 0);
    b.location = fuseLocations(mlirOperationGetLocation(previous), b.location);
  }
  Shape from;
  Shape to;
  Shape permutation;
  Shape first;
  if (!valueShape(source, &from) || !valueShape(resultOf(op), &to))
    return false;
  if (role == ROLE_RESHAPE)
    return shapeCount(&to) > 0 && (joins || shapeEqual(&from, &to)) &&
           replaceLayoutOp(&b, op, source, buildReshape(&b, source, &to));
  if (!readTranspose(graph, op, &permutation) || (joins && !readTranspose(graph, previous, &first)))
    return false;
  if (joins)
    permutation = shapePermute(&first, &permutation);
  return (joins || !movesElements(&from, &permutation)) &&
         replaceLayoutOp(&b, op, source, buildTranspose(&b, source, &permutation));
}

typedef struct Region {
  Graph *graph;
  const Options *options;
  Shape permutation, inverse; // a value is the transpose by `permutation` of what it will be
  Map regionOfOp;             // for all regions so far
  int64_t number;
  OpList ops;
  ValueList inputs;
  Map isInput;
} Region;

static bool worksInAnyLayout(const Region *region, MlirOperation op) {
  Graph *graph = region->graph;
  int count = dataOperandCount(graph, op);
  if (!count || !hasLayoutOps(graph, op) || valueRank(resultOf(op)) != region->permutation.rank)
    return false;
  for (int i = 0; i < count; ++i)
    if (valueRank(operandOf(op, i)) != region->permutation.rank && valueCount(operandOf(op, i)) < 0)
      return false;
  Shape list;
  switch (roleOf(graph, op)) {
  case ROLE_ELEMENTWISE:
  case ROLE_CONCAT:
  case ROLE_REVERSE: return true;
  case ROLE_CAST: return !hasAttr(op, COMPRESSED_ATTR);
  case ROLE_REDUCE: return kindOf(graph, op).info->attr != NULL;
  case ROLE_PAD: return readConstantList(graph, operandOf(op, 1), &list);
  case ROLE_SLICE:
    return readConstantList(graph, operandOf(op, 1), &list) &&
           readConstantList(graph, operandOf(op, 2), &list);
  default: return false;
  }
}

static bool isMember(const Region *region, MlirOperation op) {
  return op.ptr && mapGet(&region->regionOfOp, op.ptr, 0) == region->number;
}

static bool isDataUse(Graph *graph, MlirOpOperand use) {
  return (int)mlirOpOperandGetOperandNumber(use) <
         dataOperandCount(graph, mlirOpOperandGetOwner(use));
}

static bool isMemberUse(const Region *region, MlirOpOperand use) {
  return isMember(region, mlirOpOperandGetOwner(use)) && isDataUse(region->graph, use);
}

static void join(Region *region, MlirOperation op) {
  if (op.ptr && !mapGet(&region->regionOfOp, op.ptr, 0) && worksInAnyLayout(region, op))
    allocated(region->graph,
              mapSet(&region->regionOfOp, op.ptr, region->number) && VECTOR_PUSH(&region->ops, op));
}

static void joinUsers(Region *region, MlirValue value) {
  FOR_EACH_USE (use, value)
    if (isDataUse(region->graph, use))
      join(region, mlirOpOperandGetOwner(use));
}

static void grow(Region *region) {
  Graph *graph = region->graph;
  for (size_t next = 0; next < region->ops.count; ++next) {
    MlirOperation op = region->ops.items[next];
    joinUsers(region, resultOf(op));
    for (int i = 0; i < dataOperandCount(graph, op); ++i) {
      MlirValue operand = operandOf(op, i);
      // A single element reads the same in every layout.
      if (valueCount(operand) == 1)
        continue;
      join(region, definingOp(operand));
      if (isMember(region, definingOp(operand)) || mapGet(&region->isInput, operand.ptr, false))
        continue;
      allocated(graph, mapSet(&region->isInput, operand.ptr, true) &&
                           VECTOR_PUSH(&region->inputs, operand));
      // A transpose goes only if all of its users change with it.
      if (roleOf(graph, definingOp(operand)) == ROLE_TRANSPOSE)
        joinUsers(region, operand);
    }
  }
}

static bool hasOutsideUse(const Region *region, MlirValue value) {
  FOR_EACH_USE (use, value)
    if (!isMemberUse(region, use))
      return true;
  return false;
}

static bool transposesNow(const Region *region, MlirValue input) {
  Graph *graph = region->graph;
  MlirAttribute attr = constantAttrOf(graph, definingOp(input));
  if (!isConstant(graph, input) || (attr.ptr && isElided(attr)))
    return false;
  return (attr.ptr ? constantBytes(attr) : bytesFreedWith(graph, input)) <=
             region->options->maxGrowth ||
         !hasOutsideUse(region, input);
}

// Each is how many fewer transposes there would be at one value on the border.
static int gainAtInput(const Region *region, MlirValue input) {
  Shape shape;
  Shape permutation;
  valueShape(input, &shape);
  if (shape.rank == region->inverse.rank &&
      readTranspose(region->graph, definingOp(input), &permutation)) {
    Shape joined = shapePermute(&permutation, &region->inverse);
    valueShape(operandOf(definingOp(input), 0), &shape);
    return !hasOutsideUse(region, input) - movesElements(&shape, &joined);
  }
  shape = shapeWithRank(&shape, region->inverse.rank);
  return -(movesElements(&shape, &region->inverse) && !transposesNow(region, input));
}

static int gainAtResult(const Region *region, MlirValue result) {
  Shape shape;
  valueShape(result, &shape);
  shape = shapePermute(&shape, &region->inverse);
  int gain = 0;
  bool needsOldLayout = false;
  FOR_EACH_USE (use, result) {
    Shape permutation;
    if (readTranspose(region->graph, mlirOpOperandGetOwner(use), &permutation)) {
      Shape joined = shapePermute(&region->permutation, &permutation);
      gain += !movesElements(&shape, &joined);
    } else {
      needsOldLayout |= !isMemberUse(region, use);
    }
  }
  return gain - (needsOldLayout && movesElements(&shape, &region->permutation));
}

// Moves the value's uses on one side of the border to `replacement`, but for that op's own.
static void redirect(const Region *region, MlirValue value, MlirValue replacement, bool inside) {
  MlirOpOperand next;
  for (MlirOpOperand use = mlirValueGetFirstUse(value); use.ptr && value.ptr != replacement.ptr;
       use = next) {
    next = mlirOpOperandGetNextUse(use);
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (isMemberUse(region, use) == inside && user.ptr != definingOp(replacement).ptr)
      mlirOperationSetOperand(user, mlirOpOperandGetOperandNumber(use), replacement);
  }
}

static MlirValue buildTransposedConstant(Builder *b, MlirValue input, const Shape *inverse) {
  Storage storage = STORAGE_INLINE;
  Tensor old;
  Tensor moved = {0};
  MlirValue value = NO_VALUE;
  if (readConstant(b->graph, input, &old, &storage)) {
    old.shape = shapeWithRank(&old.shape, inverse->rank);
    if (tensorTranspose(&b->graph->compute, &old, inverse, &moved))
      value = buildConstantOfType(b, typeWithShape(mlirValueGetType(input), &moved.shape), &moved,
                                  storage);
  }
  tensorRelease(&old);
  tensorRelease(&moved);
  return value;
}

static void transposeInput(const Region *region, MlirValue input) {
  Graph *graph = region->graph;
  Builder b = builderAfterValue(graph, input, kindOf(graph, region->ops.items[0]).dialect);
  MlirValue moved = transposesNow(region, input)
                        ? buildTransposedConstant(&b, input, &region->inverse)
                        : NO_VALUE;
  if (!moved.ptr) {
    Shape shape;
    valueShape(input, &shape);
    shape = shapeWithRank(&shape, region->inverse.rank);
    moved = buildTranspose(&b, buildReshape(&b, input, &shape), &region->inverse);
  }
  redirect(region, input, moved, true);
  eraseIfDead(graph, definingOp(input));
}

// `width` entries of the list belong to each axis.
static void permuteListOperand(const Region *region, MlirOperation op, int index, int width) {
  Shape list;
  if (!readConstantList(region->graph, operandOf(op, index), &list))
    return;
  Shape moved = list;
  for (int i = 0; i < list.rank; ++i)
    moved.dims[i] = list.dims[region->inverse.dims[i / width] * width + i % width];
  Builder b = builderBefore(region->graph, op);
  replaceOperand(region->graph, op, index, buildTosaShape(&b, &moved));
}

static void transposeMember(const Region *region, MlirOperation op) {
  Graph *graph = region->graph;
  const OpInfo *info = kindOf(graph, op).info;
  int axis;
  if (info->attr && describeAxis(info, op, region->inverse.rank, &axis, &graph->compute.error))
    setAttr(op, info->attr, integerAttr(graph->context, 32, region->permutation.dims[axis]));
  if (info->role == ROLE_SLICE || info->role == ROLE_PAD)
    permuteListOperand(region, op, 1, info->role == ROLE_PAD ? 2 : 1);
  if (info->role == ROLE_SLICE)
    permuteListOperand(region, op, 2, 1);
  MlirValue result = resultOf(op);
  Shape shape;
  valueShape(result, &shape);
  shape = shapePermute(&shape, &region->inverse);
  mlirValueSetType(result, typeWithShape(mlirValueGetType(result), &shape));
  if (!hasOutsideUse(region, result))
    return;
  Builder b = builderAfterValue(graph, result, kindOf(graph, op).dialect);
  redirect(region, result, buildTranspose(&b, result, &region->permutation), false);
}

static bool foldRegionAfter(Region *region, MlirOperation transpose) {
  if (!readTranspose(region->graph, transpose, &region->permutation))
    return false;
  region->inverse = invertPermutation(&region->permutation);
  region->ops.count = region->inputs.count = 0;
  mapFree(&region->isInput);
  ++region->number;
  joinUsers(region, resultOf(transpose));
  grow(region);
  int gain = 0;
  FOR_EACH (MlirValue, input, &region->inputs)
    gain += gainAtInput(region, *input);
  FOR_EACH (MlirOperation, op, &region->ops)
    gain += gainAtResult(region, resultOf(*op));
  if (gain <= 0 || region->graph->failed)
    return false;
  explain(region->graph, transpose, "moved %s through %zu op(s), which saves %d transpose(s)",
          opName(transpose), region->ops.count, gain);
  FOR_EACH (MlirValue, input, &region->inputs)
    transposeInput(region, *input);
  FOR_EACH (MlirOperation, op, &region->ops)
    transposeMember(region, *op);
  return true;
}

static bool mergeLayoutOps(Graph *graph) {
  bool changed = false;
  FOR_EACH (MlirOperation, op, &graph->ops)
    changed |= !isErased(*op) && mergeLayoutOp(graph, *op);
  return changed;
}

static bool foldRegions(Graph *graph, const Options *options) {
  Region region = {graph, options};
  bool changed = false;
  FOR_EACH (MlirOperation, op, &graph->ops)
    changed |= !isErased(*op) && foldRegionAfter(&region, *op);
  mapFree(&region.regionOfOp);
  mapFree(&region.isInput);
  VECTOR_FREE(&region.ops);
  VECTOR_FREE(&region.inputs);
  return changed;
}

void foldTransposes(Graph *graph, const Options *options) {
  // Real networks settle in three rounds. The limit keeps any other linear.
  enum { MOST_ROUNDS = 16 };
  for (int round = 0; round < MOST_ROUNDS && !graph->failed; ++round) {
    if (!mergeLayoutOps(graph) && !foldRegions(graph, options))
      break;
    graphRefresh(graph);
  }
}
