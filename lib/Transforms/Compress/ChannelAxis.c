// A short search goes forward from the weight to a layer, and carries that layer's axis back.
#include "Transforms/Compress/ChannelAxis.h"

#include "Rewrite/Describe.h"
#include "Rewrite/Views.h"

// The search for a layer goes this many ops deep.
enum { LONGEST_SEARCH = 8 };

// The axis of `before` that a reshape leaves as this axis of `after`; the first if there is none.
static int axisBeforeReshape(const Shape *before, const Shape *after, int axis) {
  for (int own = 0; own < before->rank; ++own)
    if (before->dims[own] == after->dims[axis] &&
        shapeProduct(before, 0, own) == shapeProduct(after, 0, axis))
      return own;
  return 0;
}

// The axis that a rearrangement takes to this one; the first if it repeats the value along it.
static int axisBeforeRearrangement(const Shape *targets, int axis) {
  for (int own = 0; own < targets->rank; ++own)
    if (targets->dims[own] == axis)
      return own;
  return 0;
}

// Where a layer's view of its weight joins groups and outputs, this is the axis of the groups.
static int axisBehindView(const Shape *weight, const Shape *view, int axis) {
  if (shapeEqual(weight, view))
    return axis;
  for (int own = 0; own < weight->rank; ++own)
    if (weight->dims[own] > 1 && shapeProduct(weight, 0, own) == shapeProduct(view, 0, axis))
      return own;
  return 0;
}

static int outputAxisInLayer(Graph *graph, MlirOpOperand use, const Shape *own) {
  Contraction contraction;
  if (!describeContraction(graph, mlirOpOperandGetOwner(use), &contraction))
    return 0;
  int operand = (int)mlirOpOperandGetOperandNumber(use);
  if (contraction.symmetric && operand == contraction.input)
    contraction = swapOperands(&contraction);
  if (operand != contraction.weight || !hasChannelAxes(&contraction))
    return 0;
  // A depthwise weight has few outputs for each input, so its inputs are the better channels.
  ChannelAxes axes = channelAxesOf(&contraction);
  int axis = contraction.groups == GROUP_PER_INPUT ? axes.weightInput : axes.weightOutput;
  Shape view = viewOfWeight(&contraction, own);
  return axis < view.rank ? axisBehindView(own, &view, axis) : 0;
}

static int findOutputAxis(Graph *graph, MlirValue weight, int depth) {
  MlirOperation user = firstUser(weight);
  Role role = roleOf(graph, user);
  Shape own;
  valueShape(weight, &own);
  // A table has a scale for each row. With three axes, the first is a batch.
  if (role == ROLE_GATHER)
    return own.rank > 2 ? 1 : 0;
  if (roleContracts(role))
    return outputAxisInLayer(graph, mlirValueGetFirstUse(weight), &own);
  Shape targets;
  bool reshapes = role == ROLE_RESHAPE || infoOf(graph, user)->reshapes;
  if (depth == LONGEST_SEARCH || (!reshapes && !describeRearrangement(graph, user, &targets)))
    return 0;
  Shape moved;
  if (resultCount(user) != 1 || operandOf(user, 0).ptr != weight.ptr)
    return 0;
  if (!valueShape(resultOf(user), &moved) || moved.rank == 0)
    return 0;
  int axis = findOutputAxis(graph, resultOf(user), depth + 1);
  return reshapes ? axisBeforeReshape(&own, &moved, axis) : axisBeforeRearrangement(&targets, axis);
}

int outputAxisOf(Graph *graph, MlirValue weight) { return findOutputAxis(graph, weight, 0); }
