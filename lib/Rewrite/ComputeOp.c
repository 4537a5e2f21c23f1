// For each role, reads the op's description and calls the function of lib/Numeric that does the
// same. The dialect decides the details through its Formula and its way to cast.
#include "Rewrite/ComputeOp.h"

#include "Dialects/Ports.h"
#include "Numeric/Movement.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"

#include <assert.h>

static DType resultDType(const ConstantOp *call) { return valueDType(resultOf(call->op)); }

// The bounds are read as tensors, since a double cannot hold every i64.
static bool computeClamp(const ConstantOp *call, Formula formula, Tensor *result) {
  enum { DATA, LOW, HIGH, OPERANDS };
  Compute *compute = &call->graph->compute;
  const AttrNames *names = &call->info->names;
  Tensor operands[OPERANDS] = {[DATA] = call->inputs[0]};
  bool success = readConstantAttr(getAttr(call->op, names->low), &operands[LOW], &compute->error);
  if (success)
    success = readConstantAttr(getAttr(call->op, names->high), &operands[HIGH], &compute->error);
  if (success)
    success = tensorElementwise(compute, formula, operands, resultDType(call), result);
  tensorRelease(&operands[LOW]);
  tensorRelease(&operands[HIGH]);
  return success;
}

static bool computeElementwise(const ConstantOp *call, Tensor *result) {
  Formula formula;
  if (!describeFormula(call->graph, call->op, &formula))
    return false;
  if (formula.op == OPERATOR_CLAMP)
    return computeClamp(call, formula, result);
  return tensorElementwise(&call->graph->compute, formula, call->inputs, resultDType(call), result);
}

static bool computeReduction(const ConstantOp *call, Tensor *result) {
  Compute *compute = &call->graph->compute;
  Formula formula;
  AxisSet axes;
  if (!describeFormula(call->graph, call->op, &formula))
    return false;
  if (!describeReducedAxes(call->graph, call->op, &axes))
    return false;
  // Truth values may come and go in any integer type.
  DType dtype = operandLetter(call->info, 0) == PORT_TRUTH ? DTYPE_I1 : call->inputs->dtype;
  Tensor source = {0};
  Tensor reduced = {0};
  bool success = tensorConvert(compute, call->inputs, dtype, CONVERT_ROUND, &source, NULL);
  if (success)
    success =
        tensorReduce(compute, formula, &source, axes, call->info->role == ROLE_MEAN, &reduced);
  if (success)
    success = tensorConvert(compute, &reduced, resultDType(call), CONVERT_ROUND, result, NULL);
  // The op may drop the reduced axes, which tensorReduce keeps.
  if (success && tensorCount(result) == shapeCount(&call->shape))
    result->shape = call->shape;
  tensorRelease(&source);
  tensorRelease(&reduced);
  return success;
}

static bool concatenateInputs(const ConstantOp *call, int axis, Tensor *result) {
  return tensorConcat(&call->graph->compute, call->inputs, (size_t)call->inputCount, axis, result);
}

static bool computeConcat(const ConstantOp *call, Tensor *result) {
  int axis;
  if (!describeAxis(call->graph, call->op, call->inputs->shape.rank, &axis))
    return false;
  return concatenateInputs(call, axis, result);
}

// A concatenation along a new axis of size one.
static bool computePack(const ConstantOp *call, Tensor *result) {
  const char *countName = call->info->names.operandCount;
  if (countName && integerOr(call->op, countName, call->inputCount) != call->inputCount)
    return GRAPH_FAIL(call->graph, "its %s is not the number of its operands", countName);
  int rank = call->inputs->shape.rank;
  int axis;
  if (!describeAxis(call->graph, call->op, rank + 1, &axis))
    return false;
  for (int i = 0; i < call->inputCount; ++i) {
    Shape *shape = &call->inputs[i].shape;
    if (shape->rank != rank || rank == MAX_RANK)
      return GRAPH_FAIL(call->graph, "its operands differ in rank, or have too many axes");
    *shape = shapeInsert(shape, axis, 1);
  }
  return concatenateInputs(call, axis, result);
}

static bool computePad(const ConstantOp *call, Tensor *result) {
  Padding padding;
  Tensor fill;
  if (!describePadding(call->graph, call->op, &padding))
    return false;
  if (!readConstant(call->graph, padding.fill, &fill, NULL))
    return false;
  bool success =
      tensorPad(&call->graph->compute, call->inputs, &padding.before, &call->shape, &fill, result);
  tensorRelease(&fill);
  return success;
}

static bool computeTranspose(const ConstantOp *call, Tensor *result) {
  Shape permutation;
  if (!describePermutation(call->graph, call->op, &permutation))
    return false;
  return tensorTranspose(&call->graph->compute, call->inputs, &permutation, result);
}

static bool computeSlice(const ConstantOp *call, Tensor *result) {
  Slice slice;
  if (!describeSlice(call->graph, call->op, &slice))
    return false;
  return tensorSlice(&call->graph->compute, call->inputs, &slice.start, &call->shape, result);
}

static bool computeReverse(const ConstantOp *call, Tensor *result) {
  int axis;
  if (!describeAxis(call->graph, call->op, call->inputs->shape.rank, &axis))
    return false;
  return tensorReverse(&call->graph->compute, call->inputs, axis, result);
}

// A malformed reshape keeps its input's shape, which the caller then refuses.
static Tensor reshapeInput(const ConstantOp *call) {
  bool fits = tensorCount(call->inputs) == shapeCount(&call->shape);
  return tensorReshape(call->inputs, fits ? &call->shape : &call->inputs->shape);
}

bool computeOp(const ConstantOp *call, Tensor *result) {
  Compute *compute = &call->graph->compute;
  switch (call->info->role) {
  case ROLE_ELEMENTWISE: return computeElementwise(call, result);
  case ROLE_REDUCE:
  case ROLE_MEAN: return computeReduction(call, result);
  case ROLE_CONCAT: return computeConcat(call, result);
  case ROLE_PACK: return computePack(call, result);
  case ROLE_PAD: return computePad(call, result);
  case ROLE_TRANSPOSE: return computeTranspose(call, result);
  case ROLE_SLICE: return computeSlice(call, result);
  case ROLE_REVERSE: return computeReverse(call, result);
  case ROLE_TILE: return tensorTile(compute, call->inputs, &call->shape, result);
  case ROLE_CAST:
    return tensorConvert(compute, call->inputs, resultDType(call),
                         dialectOf(call->graph, call->op)->castMode, result, NULL);
  default:
    assert(call->info->role == ROLE_RESHAPE);
    *result = reshapeInput(call);
    return true;
  }
}
