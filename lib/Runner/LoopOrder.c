// for m, n, k: c[m, n] += a[m, k] * b[k, n]   =>   for m, k, n: the same
#include "Runner/LoopOrder.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>

enum { OPERANDS = 8 };

static MlirAffineMap mapAt(MlirAttribute maps, intptr_t index) {
  return mlirAffineMapAttrGetValue(mlirArrayAttrGetElement(maps, index));
}

static bool readsLoopIndices(MlirOperation generic) {
  OpList ops = {0};
  bool reads = !collectOps(generic, &ops);
  FOR_EACH (MlirOperation, op, &ops)
    reads = reads || opIs(*op, "linalg.index");
  VECTOR_FREE(&ops);
  return reads;
}

// The loop over the result's last axis that is longer than one, or -1.
static int findVectorLoop(MlirOperation generic, MlirAffineMap resultMap) {
  Shape shape;
  if (!valueShape(resultOf(generic), &shape) || !mlirAffineMapIsProjectedPermutation(resultMap))
    return -1;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    MlirAffineExpr index = mlirAffineMapGetResult(resultMap, axis);
    if (shape.dims[axis] != 1 && mlirAffineExprIsADim(index))
      return (int)mlirAffineDimExprGetPosition(index);
  }
  return -1;
}

static int positionAfterMove(int loop, int moved, int loops) {
  return loop == moved ? loops - 1 : loop - (loop > moved);
}

static MlirAttribute moveInMap(MlirAffineMap map, int moved) {
  MlirContext context = mlirAffineMapGetContext(map);
  int loops = (int)mlirAffineMapGetNumDims(map);
  intptr_t rank = mlirAffineMapGetNumResults(map);
  MlirAffineExpr positions[MAX_RANK];
  MlirAffineExpr indices[MAX_RANK];
  for (int loop = 0; loop < loops; ++loop)
    positions[loop] = mlirAffineDimExprGet(context, positionAfterMove(loop, moved, loops));
  MlirAffineMap renaming = mlirAffineMapGet(context, loops, 0, loops, positions);
  for (intptr_t axis = 0; axis < rank; ++axis)
    indices[axis] = mlirAffineExprCompose(mlirAffineMapGetResult(map, axis), renaming);
  return mlirAffineMapAttrGet(mlirAffineMapGet(context, loops, 0, rank, indices));
}

void improveLoopOrder(MlirOperation generic) {
  MlirContext context = mlirOperationGetContext(generic);
  MlirAttribute maps = getAttr(generic, "indexing_maps");
  MlirAttribute kinds = getAttr(generic, "iterator_types");
  int loops = (int)mlirArrayAttrGetNumElements(kinds);
  int operands = operandCount(generic);
  // A plain reduction of one tensor already reads it in the order of memory.
  if (resultCount(generic) != 1 || operands < 3 || operands > OPERANDS || loops > MAX_RANK ||
      !attrMentions(generic, "iterator_types", "reduction") || readsLoopIndices(generic))
    return;
  int moved = findVectorLoop(generic, mapAt(maps, operands - 1));
  if (moved < 0)
    return;
  MlirAttribute newMaps[OPERANDS];
  MlirAttribute newKinds[MAX_RANK];
  for (int i = 0; i < operands; ++i)
    newMaps[i] = moveInMap(mapAt(maps, i), moved);
  for (int loop = 0; loop < loops; ++loop)
    newKinds[positionAfterMove(loop, moved, loops)] = mlirArrayAttrGetElement(kinds, loop);
  setAttr(generic, "indexing_maps", mlirArrayAttrGet(context, operands, newMaps));
  setAttr(generic, "iterator_types", mlirArrayAttrGet(context, loops, newKinds));
}
