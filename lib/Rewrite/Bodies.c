// A body has an argument for each operand, and yields a scalar for each result.
#include "Rewrite/Bodies.h"

#include "IR/Regions.h"
#include "Rewrite/Describe.h"

MlirOperation structuredOpAround(Graph *graph, MlirOperation op) {
  MlirOperation parent = mlirOperationGetParentOperation(op);
  return isStructured(graph, parent) ? parent : NO_OP;
}

MlirOperation structuredOpDefining(Graph *graph, MlirValue value) {
  if (mlirTypeIsAShaped(mlirValueGetType(value)) || !definingBlock(value).ptr)
    return NO_OP;
  MlirOperation parent = mlirBlockGetParentOperation(definingBlock(value));
  return isStructured(graph, parent) ? parent : NO_OP;
}

int inputBehind(Graph *graph, MlirValue value) {
  MlirOperation op = definingOp(value).ptr ? NO_OP : structuredOpDefining(graph, value);
  if (!op.ptr || resultCount(op) == 0)
    return NO_OPERAND;
  int argument = (int)mlirBlockArgumentGetArgNumber(value);
  return argument < inputCountOf(op) ? argument : NO_OPERAND;
}

MlirValue yieldedFor(MlirValue result) {
  MlirOperation yield = terminatorOf(entryBlock(definingOp(result), 0));
  return operandOf(yield, (int)mlirOpResultGetResultNumber(result));
}

bool describeLoopsOfAxes(Graph *graph, MlirOperation op, int operand, Shape *loops) {
  Shape shape = {0};
  if (!describeOperandMap(graph, op, operand, loops))
    return false;
  if (loops->rank > 0 && !valueShape(operandOf(op, operand), &shape))
    return GRAPH_FAIL(graph, "an operand is not a tensor");
  AxisSet taken = 0;
  for (int axis = 0; axis < loops->rank; ++axis) {
    int64_t loop = loops->dims[axis];
    if (loop == INDEX_ZERO && shape.dims[axis] == 1) {
      loops->dims[axis] = NO_AXIS;
      continue;
    }
    if (loop < 0 || axisIn((int)loop, taken))
      return GRAPH_FAIL(graph, "its maps do more than transpose and broadcast");
    taken |= onlyAxis((int)loop);
  }
  return true;
}

bool describeAxesOfLoops(Graph *graph, MlirValue result, Shape *axes) {
  MlirOperation op = definingOp(result);
  int output = outputBehind(result);
  Loops loops;
  Shape map;
  if (!describeLoops(graph, op, &loops) || !describeLoopsOfAxes(graph, op, output, &map))
    return false;
  *axes = shapeFilled(loops.sizes.rank, NO_AXIS);
  for (int axis = 0; axis < map.rank; ++axis)
    if (map.dims[axis] != NO_AXIS)
      axes->dims[map.dims[axis]] = axis;
  return true;
}
