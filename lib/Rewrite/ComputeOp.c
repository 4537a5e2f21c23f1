// For each role, reads the op's description and calls the function of lib/Numeric that does the
// same. The dialect decides the details through its Formula and its way to cast.
#include "Rewrite/ComputeOp.h"

#include "Dialects/Ports.h"
#include "Numeric/Extent.h"
#include "Numeric/Movement.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Views.h"
#include "Support/Checked.h"

#include <assert.h>

DType computingDTypeOf(MlirValue value) {
  return mlirTypeIsAIndex(mlirValueGetType(value)) ? DTYPE_I64 : valueDType(value);
}

bool keepsViews(Graph *graph, MlirOperation op) {
  OpKind kind = kindOf(graph, op);
  Role role = kind.info->role;
  if (kind.info->looksUp || kind.info->body.isStructured || role == ROLE_BROADCAST)
    return true;
  bool reshapesView = keepsElementOrder(kind.info) && operandCount(op) > 0 &&
                      repeatsOperand(graph, definingOp(operandOf(op, 0)));
  return reshapesView || (kind.dialect->broadcasting == BROADCAST_EXPLICIT &&
                          (role == ROLE_ELEMENTWISE || role == ROLE_CAST ||
                           role == ROLE_TRANSPOSE || kind.info->converts));
}

static DType resultDType(const ConstantOp *call) { return computingDTypeOf(resultOf(call->op)); }

// An op that reads a signless integer as unsigned agrees with Precast where the top bit is clear.
static bool checkReading(const ConstantOp *call) {
  for (int i = 0; call->info->reading == READ_UNSIGNED && i < call->inputCount; ++i)
    if (tensorExtent(call->graph->compute.pool, &call->inputs[i]).low < 0)
      return GRAPH_FAIL(call->graph, "it reads a negative number as unsigned");
  return true;
}

static bool computeCast(const ConstantOp *call, Tensor *result) {
  const Dialect *dialect = dialectOf(call->graph, call->op);
  const char *rounding = call->info->names.rounding;
  bool readsSignOfTruth = call->inputs->dtype == DTYPE_I1 && call->info->reading == READ_SIGNED;
  bool keepsLowestBit = resultDType(call) == DTYPE_I1 && dialect->readsTrueAsMinusOne;
  if (readsSignOfTruth || keepsLowestBit || (rounding && hasAttr(call->op, rounding)))
    return GRAPH_FAIL(call->graph, "it is not a plain conversion");
  return tensorConvert(&call->graph->compute, call->inputs, resultDType(call), dialect->castMode,
                       result, NULL);
}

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
  if (!describeFormulaOf(call->graph, call->op, call->inputs[call->inputCount - 1].dtype, &formula))
    return false;
  if (formula.op == OPERATOR_CLAMP)
    return computeClamp(call, formula, result);
  return tensorElementwise(&call->graph->compute, formula, call->inputs, resultDType(call), result);
}

// A sum that starts from zero is never -0.
static bool addToZero(Compute *compute, Tensor *sums) {
  Tensor zero;
  if (!tensorSplat(&zero, DTYPE_F64, &(Shape){0}, 0, &compute->error))
    return false;
  bool success = tensorUpdate(compute, sums, OPERATOR_ADD, &zero);
  tensorRelease(&zero);
  return success;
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
  if (success && call->info->startsFromIdentity && formula.op == OPERATOR_ADD &&
      dtypeIsFloat(dtype))
    success = addToZero(compute, &reduced);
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

// Spreads the elements apart, and cuts off what a negative padding takes away.
static bool spreadAndCut(Compute *compute, const Tensor *data, const Tensor *fill,
                         const Padding *padding, Tensor *result) {
  int rank = data->shape.rank;
  Shape gaps = padding->between.rank ? padding->between : shapeFilled(rank, 0);
  Shape start = shapeFilled(rank, 0);
  Shape steps = shapeFilled(rank, 1);
  Tensor spread;
  if (!tensorDilate(compute, data, &gaps, fill, &spread))
    return false;
  Shape size = spread.shape;
  for (int axis = 0; axis < minInt(rank, padding->before.rank); ++axis) {
    int64_t length = size.dims[axis];
    start.dims[axis] = -maxInt(minInt(padding->before.dims[axis], 0), -length);
    size.dims[axis] = maxInt(length - start.dims[axis] + minInt(padding->after.dims[axis], 0), 0);
  }
  if (shapeEqual(&size, &spread.shape)) {
    *result = spread;
    return true;
  }
  bool success = tensorSlice(compute, &spread, &start, &size, &steps, result);
  tensorRelease(&spread);
  return success;
}

static bool computePad(const ConstantOp *call, Tensor *result) {
  Compute *compute = &call->graph->compute;
  Padding padding;
  Tensor fill;
  if (!describePadding(call->graph, call->op, &padding))
    return false;
  if (!readConstant(call->graph, padding.fill, &fill, NULL))
    return false;
  Tensor inner = {0};
  bool success = spreadAndCut(compute, call->inputs, &fill, &padding, &inner);
  for (int axis = 0; axis < padding.before.rank; ++axis)
    padding.before.dims[axis] = tensorCount(&inner) ? maxInt(padding.before.dims[axis], 0) : 0;
  if (success)
    success = tensorPad(compute, &inner, &padding.before, &call->shape, &fill, result);
  tensorRelease(&inner);
  tensorRelease(&fill);
  return success;
}

static bool computeTranspose(const ConstantOp *call, Tensor *result) {
  Shape permutation;
  if (!describePermutation(call->graph, call->op, &permutation))
    return false;
  return tensorTranspose(&call->graph->compute, call->inputs, &permutation, result);
}

static bool computeRearrangement(const ConstantOp *call, Tensor *result) {
  Shape targets;
  return describeRearrangement(call->graph, call->op, &targets) &&
         tensorSpread(&call->graph->compute, call->inputs, &targets, valueRank(resultOf(call->op)),
                      result);
}

// A slice may drop axes of size one.
static bool computeSlice(const ConstantOp *call, Tensor *result) {
  int rank = call->inputs->shape.rank;
  Slice slice;
  if (!describeSlice(call->graph, call->op, &slice))
    return false;
  bool dropsAxes = call->shape.rank < rank && slice.hasConstantSize &&
                   shapeCount(&slice.size) == shapeCount(&call->shape);
  Shape steps = slice.steps.rank ? slice.steps : shapeFilled(call->shape.rank, 1);
  if (dropsAxes && !slice.steps.rank)
    steps = shapeFilled(rank, 1);
  if (!tensorSlice(&call->graph->compute, call->inputs, &slice.start,
                   dropsAxes ? &slice.size : &call->shape, &steps, result))
    return false;
  result->shape = call->shape;
  return true;
}

static bool describeReversedAxes(const ConstantOp *call, AxisSet *axes) {
  if (!call->info->attr)
    return describeReducedAxes(call->graph, call->op, axes);
  int axis;
  if (!describeAxis(call->graph, call->op, call->inputs->shape.rank, &axis))
    return false;
  *axes = onlyAxis(axis);
  return true;
}

static bool computeReverse(const ConstantOp *call, Tensor *result) {
  AxisSet axes;
  if (!describeReversedAxes(call, &axes))
    return false;
  return tensorReverse(&call->graph->compute, call->inputs, axes, result);
}

// A malformed reshape keeps its input's shape, which the caller then refuses.
static Tensor reshapeInput(const ConstantOp *call) {
  bool fits = tensorCount(call->inputs) == shapeCount(&call->shape);
  return tensorReshape(call->inputs, fits ? &call->shape : &call->inputs->shape);
}

bool computeOp(const ConstantOp *call, Tensor *result) {
  Compute *compute = &call->graph->compute;
  if (!checkReading(call))
    return false;
  if (call->info->converts)
    return computeCast(call, result);
  if (call->info->looksUp)
    return tensorLookUp(compute, call->inputs, call->inputs + 1, result);
  if (call->info->body.isStructured)
    return computeRearrangement(call, result);
  switch (call->info->role) {
  case ROLE_ELEMENTWISE: return computeElementwise(call, result);
  case ROLE_REDUCE:
  case ROLE_MEAN: return computeReduction(call, result);
  case ROLE_CONCAT: return computeConcat(call, result);
  case ROLE_PACK: return computePack(call, result);
  case ROLE_PAD: return computePad(call, result);
  case ROLE_TRANSPOSE: return computeTranspose(call, result);
  case ROLE_BROADCAST: return computeRearrangement(call, result);
  case ROLE_SLICE: return computeSlice(call, result);
  case ROLE_REVERSE: return computeReverse(call, result);
  case ROLE_TILE: return tensorTile(compute, call->inputs, &call->shape, result);
  case ROLE_CAST: return computeCast(call, result);
  default:
    assert(keepsElementOrder(call->info));
    *result = reshapeInput(call);
    return true;
  }
}
