// Reads a structured op's maps, and from them its loops. Named ops have maps too.
#include "Dialects/Upstream/Linalg.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/Dialect/Linalg.h>

static bool readIndexingMap(const Query *query, int operand, MlirAffineMap *map) {
  MlirAttribute maps = mlirLinalgGetIndexingMapsAttribute(query->op);
  if (!maps.ptr || mlirArrayAttrGetNumElements(maps) != operandCount(query->op) ||
      operand >= operandCount(query->op))
    return FAIL(query->error, "it has no map for each operand");
  *map = mlirAffineMapAttrGetValue(mlirArrayAttrGetElement(maps, operand));
  if (mlirAffineMapGetNumDims(*map) > MAX_RANK || mlirAffineMapGetNumResults(*map) > MAX_RANK)
    return FAIL(query->error, "it has too many loops");
  return true;
}

static int64_t loopOfIndex(MlirAffineExpr index) {
  if (mlirAffineExprIsADim(index))
    return mlirAffineDimExprGetPosition(index);
  bool isZero = mlirAffineExprIsAConstant(index) && mlirAffineConstantExprGetValue(index) == 0;
  return isZero ? INDEX_ZERO : INDEX_COMPUTED;
}

bool describeLinalgMap(const Query *query, int operand, Shape *map) {
  MlirAffineMap indices;
  if (!readIndexingMap(query, operand, &indices))
    return false;
  *map = (Shape){.rank = (int)mlirAffineMapGetNumResults(indices)};
  for (int axis = 0; axis < map->rank; ++axis)
    map->dims[axis] = loopOfIndex(mlirAffineMapGetResult(indices, axis));
  return true;
}

AxisSet loopsInComputedIndices(const Query *query, int operand) {
  MlirAffineMap indices;
  if (!readIndexingMap(query, operand, &indices))
    return 0;
  AxisSet loops = 0;
  for (intptr_t axis = 0; axis < mlirAffineMapGetNumResults(indices); ++axis) {
    MlirAffineExpr index = mlirAffineMapGetResult(indices, axis);
    for (int loop = 0; loop < mlirAffineMapGetNumDims(indices); ++loop)
      if (!mlirAffineExprIsADim(index) && mlirAffineExprIsFunctionOfDim(index, loop))
        loops |= onlyAxis(loop);
  }
  return loops;
}

static void takeLoopSizes(MlirValue operand, const Shape *map, Shape *sizes) {
  Shape shape;
  if (!valueShape(operand, &shape) || shape.rank != map->rank)
    return;
  for (int axis = 0; axis < map->rank; ++axis)
    if (map->dims[axis] >= 0 && shape.dims[axis] != DYNAMIC)
      sizes->dims[map->dims[axis]] = shape.dims[axis];
}

// False if an index is computed, so that two steps may meet at one element.
static bool findUnusedLoops(const Shape *map, int loopCount, AxisSet *unused) {
  *unused = allAxes(loopCount);
  for (int axis = 0; axis < map->rank; ++axis) {
    if (map->dims[axis] == INDEX_COMPUTED)
      return false;
    if (map->dims[axis] >= 0)
      *unused &= ~onlyAxis((int)map->dims[axis]);
  }
  return true;
}

bool describeLinalgLoops(const Query *query, Loops *loops) {
  MlirOperation op = query->op;
  if (resultCount(op) == 0)
    return FAIL(query->error, "its outputs are not tensors");
  MlirAffineMap first;
  if (!readIndexingMap(query, 0, &first))
    return false;
  *loops = (Loops){.sizes = shapeFilled((int)mlirAffineMapGetNumDims(first), DYNAMIC)};
  int firstOutput = operandCount(op) - resultCount(op);
  for (int i = 0; i < operandCount(op); ++i) {
    Shape map;
    if (!describeLinalgMap(query, i, &map))
      return false;
    takeLoopSizes(operandOf(op, i), &map, &loops->sizes);
    if (i < firstOutput)
      continue;
    AxisSet unused;
    if (!findUnusedLoops(&map, loops->sizes.rank, &unused))
      return FAIL(query->error, "it computes where an output's elements go");
    if (i > firstOutput && unused != loops->reduced)
      return FAIL(query->error, "its outputs reduce different loops");
    loops->reduced = unused;
  }
  return true;
}
