// LLVM vectorises only the innermost loop, and not if that is a sum of floats, whose order it must
// keep. So the loop that walks along the result's rows goes innermost:
//
//   for m, n, k: c[m, n] += a[m, k] * b[k, n]   =>   for m, k, n: the same
//
// A linalg.generic's loops nest in the order of their numbers, so this renumbers them, in each
// operand's indexing map and in the list of iterator types.
#include "Execute/Lowering/Speed/LoopOrder.h"

#include <assert.h>
#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>

// The result's initial value counts as an operand. A plain reduction of one tensor has two, and
// already reads it in the order of memory.
enum { MIN_OPERANDS = 3, MAX_OPERANDS = 8 };
enum { NO_LOOP = -1 };

static MlirAffineMap mapAt(MlirAttribute maps, intptr_t index) {
  return mlirAffineMapAttrGetValue(mlirArrayAttrGetElement(maps, index));
}

static MlirWalkResult noteLoopIndex(MlirOperation op, void *opaque) {
  bool *found = opaque;
  if (!opIs(op, "linalg.index"))
    return MlirWalkResultAdvance;
  *found = true;
  return MlirWalkResultInterrupt;
}

bool readsLoopIndices(MlirOperation generic) {
  bool found = false;
  mlirOperationWalk(generic, noteLoopIndex, &found, MlirWalkPreOrder);
  return found;
}

// A tensor that stays within a kernel may have more axes than the runner's own can.
static bool fitsRankLimit(MlirAttribute maps) {
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(maps); ++i) {
    MlirAffineMap map = mapAt(maps, i);
    if (mlirAffineMapGetNumDims(map) > MAX_RANK || mlirAffineMapGetNumResults(map) > MAX_RANK)
      return false;
  }
  return true;
}

static bool isWorthReordering(MlirOperation generic) {
  int operands = operandCount(generic);
  return resultCount(generic) == 1 && operands >= MIN_OPERANDS && operands <= MAX_OPERANDS &&
         attrMentions(generic, "iterator_types", "reduction") && !readsLoopIndices(generic);
}

// The loop over the result's last axis that is longer than one.
static int findVectorLoop(MlirOperation generic, MlirAffineMap resultMap) {
  Shape shape;
  if (!valueShape(resultOf(generic), &shape) || !mlirAffineMapIsProjectedPermutation(resultMap))
    return NO_LOOP;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    MlirAffineExpr index = mlirAffineMapGetResult(resultMap, axis);
    if (shape.dims[axis] != 1 && mlirAffineExprIsADim(index))
      return (int)mlirAffineDimExprGetPosition(index);
  }
  return NO_LOOP;
}

static int positionAfterMove(int loop, int moved, int loops) {
  assert(moved >= 0 && moved < loops);
  if (loop == moved)
    return loops - 1;
  return loop > moved ? loop - 1 : loop;
}

static MlirAttribute renumberMap(MlirAffineMap map, int moved) {
  MlirContext context = mlirAffineMapGetContext(map);
  int loops = (int)mlirAffineMapGetNumDims(map);
  MlirAffineExpr positions[MAX_RANK];
  for (int loop = 0; loop < loops; ++loop)
    positions[loop] = mlirAffineDimExprGet(context, positionAfterMove(loop, moved, loops));
  MlirAffineMap renumbering = mlirAffineMapGet(context, loops, 0, loops, positions);

  intptr_t rank = mlirAffineMapGetNumResults(map);
  MlirAffineExpr indices[MAX_RANK];
  for (intptr_t axis = 0; axis < rank; ++axis)
    indices[axis] = mlirAffineExprCompose(mlirAffineMapGetResult(map, axis), renumbering);
  return mlirAffineMapAttrGet(mlirAffineMapGet(context, loops, 0, rank, indices));
}

void improveLoopOrder(MlirOperation generic) {
  MlirAttribute maps = getAttr(generic, "indexing_maps");
  MlirAttribute kinds = getAttr(generic, "iterator_types");
  int loops = (int)mlirArrayAttrGetNumElements(kinds);
  if (!isWorthReordering(generic) || !fitsRankLimit(maps))
    return;
  int operands = operandCount(generic);
  int moved = findVectorLoop(generic, mapAt(maps, operands - 1));
  if (moved == NO_LOOP)
    return;

  MlirAttribute newMaps[MAX_OPERANDS];
  for (int i = 0; i < operands; ++i)
    newMaps[i] = renumberMap(mapAt(maps, i), moved);
  MlirAttribute newKinds[MAX_RANK];
  for (int loop = 0; loop < loops; ++loop)
    newKinds[positionAfterMove(loop, moved, loops)] = mlirArrayAttrGetElement(kinds, loop);

  MlirContext context = mlirOperationGetContext(generic);
  setAttr(generic, "indexing_maps", mlirArrayAttrGet(context, operands, newMaps));
  setAttr(generic, "iterator_types", mlirArrayAttrGet(context, loops, newKinds));
}
