// Turns the ops that mean something special in training into the plain arithmetic of inference.
//
//   %y = batch_norm(%x, gamma, beta, mean, variance)   =>   %y = add(mul(%x, scale), shift)
//   %y = layer_norm(%x, gamma, beta)                   =>   its means, differences and root
//   %y = dropout(%x)                                   =>   %x
//   %y = where(%float, %a, %b)                         =>   where(cast(%float), %a, %b)
//
// Each op is handled alone, by its role, and its formula is built in its own dialect. A batch norm
// with constant parameters has its scale and shift worked out here, in f64, and keeps its mean
// apart if that is large (Affine.c). With other parameters, ops that compute them are built.
//
// Before that, it undoes what exporters leave in the way of the other passes (Flatten.h,
// CentreNorms.h).
#include "Analysis/Folds/FoldSafety.h"
#include "IR/Marks.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"
#include "Transforms/Fold/CentreNorms.h"
#include "Transforms/Fold/Flatten.h"
#include "Transforms/Fold/ScaleShift.h"
#include "Transforms/Passes.h"

#include <math.h>

// An epsilon that rounded to zero would no longer guard its division.
static MlirValue buildEpsilon(Builder *b, MlirValue like, double epsilon) {
  double kept = epsilon > 0 ? fmax(epsilon, dtypeMinSubnormal(valueDType(like))) : 0;
  return buildScalarLike(b, like, kept);
}

// sqrt(variance + epsilon)
static MlirValue buildDeviation(Builder *b, MlirValue variance, double epsilon) {
  MlirValue guarded = buildAdd(b, variance, buildEpsilon(b, variance, epsilon));
  return buildSqrt(b, guarded);
}

// A vector in the data's type, along its channels.
static MlirValue buildParameter(Builder *b, MlirValue vector, MlirValue data, int axis) {
  return buildAlong(b, buildCast(b, vector, valueDType(data)), data, axis);
}

// The narrowest type that holds both.
static DType commonType(DType a, DType b) {
  if (dtypeHolds(a, b))
    return a;
  return dtypeHolds(b, a) ? b : DTYPE_F32;
}

static DType widestTypeIn(const Norm *norm) {
  DType widest = valueDType(norm->data);
  const MlirValue parameters[] = {norm->gamma, norm->beta, norm->mean, norm->variance};
  for (size_t i = 0; i < COUNT_OF(parameters); ++i)
    if (parameters[i].ptr)
      widest = commonType(widest, valueDType(parameters[i]));
  return widest;
}

// A parameter in the type of `like`, or `absent` if the norm has none.
static MlirValue buildOptional(Builder *b, MlirValue parameter, MlirValue like, double absent) {
  if (!parameter.ptr)
    return buildScalarLike(b, like, absent);
  return buildCast(b, parameter, valueDType(like));
}

// (x - mean) * scale + beta, where scale = gamma / deviation. Nothing shows that the mean is small,
// so it is taken away first. Beta makes up for what the mean loses in the data's type.
static MlirValue expandBatchNorm(Builder *b, const Norm *norm) {
  DType dtype = valueDType(norm->data);
  DType wide = widestTypeIn(norm);
  MlirValue variance = buildCast(b, norm->variance, wide);
  MlirValue deviation = buildDeviation(b, variance, norm->epsilon);
  MlirValue gamma = buildOptional(b, norm->gamma, variance, 1);
  MlirValue scale = buildDivide(b, gamma, deviation);
  MlirValue centre = buildCast(b, norm->mean, dtype);
  MlirValue shift = norm->beta;
  if (!dtypeHolds(dtype, valueDType(norm->mean))) {
    MlirValue lost = buildSubtract(b, buildCast(b, centre, wide), buildCast(b, norm->mean, wide));
    MlirValue beta = buildOptional(b, norm->beta, variance, 0);
    shift = buildAdd(b, beta, buildMultiply(b, lost, scale));
  }
  MlirValue y = buildSubtract(b, norm->data, buildAlong(b, centre, norm->data, norm->axis));
  y = buildMultiply(b, y, buildParameter(b, scale, norm->data, norm->axis));
  return shift.ptr ? buildAdd(b, y, buildParameter(b, shift, norm->data, norm->axis)) : y;
}

// Null if the pair does not fit that type.
static MlirValue applyPairIn(Builder *b, DType dtype, MlirValue data, const ScaleShift *pair,
                             Storage sources) {
  Affine affine;
  MlirValue result = NO_VALUE;
  if (roundScaleShift(b->graph, pair, dtype, &affine)) {
    MlirValue applied = buildAffine(b, buildCast(b, data, dtype), &affine, sources);
    result = buildCast(b, applied, valueDType(data));
  }
  affineRelease(&affine);
  return result;
}

// Null if the parameters are not constants. A pair that the data's type cannot hold is applied in
// a wider one.
static MlirValue expandConstantBatchNorm(Builder *b, const Options *options, MlirOperation op) {
  MlirValue data = operandOf(op, NORM_DATA);
  DType dtype = valueDType(data);
  Evaluator evaluator = {.graph = b->graph, .maxGrowth = options->maxGrowth};
  ScaleShift pair;
  MlirValue result = NO_VALUE;
  if (readScaleShift(&evaluator, op, NORM_DATA, &pair)) {
    result = applyPairIn(b, dtype, data, &pair, evaluator.storage);
    if (!result.ptr && hasCast(b->dialect))
      result = applyPairIn(b, commonType(dtype, DTYPE_F32), data, &pair, evaluator.storage);
  }
  scaleShiftRelease(&pair);
  // The norm's add of beta makes any zero +0, even where there is nothing to add.
  bool lacksAdd = result.ptr && !isOperator(b->graph, definingOp(result), OPERATOR_ADD);
  if (lacksAdd && signOfZeroMatters(b->graph, resultOf(op)))
    result = buildAdd(b, result, buildScalarLike(b, result, 0));
  return result;
}

static bool canExpandBatchNorm(const Dialect *dialect, const Norm *norm) {
  return canBuild(dialect, OPERATOR_SQRT, norm->variance) &&
         canBuild(dialect, OPERATOR_DIVIDE, norm->variance) &&
         canBuild(dialect, OPERATOR_SUBTRACT, norm->variance) && hasCast(dialect);
}

static MlirValue simplifyBatchNorm(Builder *b, const Options *options, MlirOperation op) {
  Norm norm;
  if (!describeNorm(b->graph, op, &norm))
    return NO_VALUE;
  if (!canBuild(b->dialect, OPERATOR_MULTIPLY, norm.data) ||
      !canBuild(b->dialect, OPERATOR_ADD, norm.data))
    return CANNOT_BUILD(b, "its dialect cannot broadcast a vector over data of this type");
  MlirValue result = expandConstantBatchNorm(b, options, op);
  if (result.ptr || graphError(b->graph)->fatal || !canExpandBatchNorm(b->dialect, &norm))
    return result;
  return expandBatchNorm(b, &norm);
}

// Squares overflow f16 at 256, and bf16 has too few digits for a mean.
static MlirValue buildWidened(Builder *b, MlirValue x) {
  return buildCast(b, x, commonType(valueDType(x), DTYPE_F32));
}

// (x - mean) / sqrt(variance + epsilon) over the axes
static MlirValue buildStandardized(Builder *b, MlirValue x, AxisSet axes, double epsilon) {
  MlirValue centred = buildSubtract(b, x, buildMean(b, x, axes));
  MlirValue variance = buildMean(b, buildMultiply(b, centred, centred), axes);
  return buildDivide(b, centred, buildDeviation(b, variance, epsilon));
}

// [N, C, H, W] becomes [N, groups, C / groups, H, W], which makes a group norm an instance norm.
static bool splitIntoGroups(Graph *graph, const Norm *norm, Shape *shape) {
  if (shape->rank == MAX_RANK || shape->dims[norm->axis] == DYNAMIC)
    return GRAPH_FAIL(graph, "its channels cannot be split into groups");
  if (shapeDynamicCount(shape) > 1)
    return GRAPH_FAIL(graph, "a reshape into groups can work out only one dynamic dimension");
  shape->dims[norm->axis] /= norm->groups;
  *shape = shapeInsert(shape, norm->axis, norm->groups);
  return true;
}

// A layer norm takes its statistics along the channels. The others take theirs along every axis
// but the batch and the channels.
static AxisSet axesOfStatistics(Role role, int rank, int channelAxis) {
  enum { BATCH_AXIS = 0 };
  if (role == ROLE_LAYER_NORM)
    return onlyAxis(channelAxis);
  return allAxes(rank) & ~onlyAxis(BATCH_AXIS) & ~onlyAxis(channelAxis);
}

static MlirValue simplifyStatisticsNorm(Builder *b, MlirOperation op) {
  Norm norm;
  Shape shape;
  if (!describeNorm(b->graph, op, &norm) || !valueShape(norm.data, &shape))
    return NO_VALUE;
  Role role = roleOf(b->graph, op);
  Shape grouped = shape;
  if (role == ROLE_GROUP_NORM && !splitIntoGroups(b->graph, &norm, &grouped))
    return NO_VALUE;
  MlirValue x = buildReshape(b, buildWidened(b, norm.data), &grouped);
  x = buildStandardized(b, x, axesOfStatistics(role, grouped.rank, norm.axis), norm.epsilon);
  x = buildReshape(b, x, &shape);
  if (norm.gamma.ptr)
    x = buildMultiply(b, x, buildParameter(b, norm.gamma, x, norm.axis));
  if (norm.beta.ptr)
    x = buildAdd(b, x, buildParameter(b, norm.beta, x, norm.axis));
  return buildCast(b, x, valueDType(norm.data));
}

// x / sqrt(max(sum(x * x), epsilon))
static MlirValue simplifyL2Normalize(Builder *b, MlirOperation op) {
  AxisSet axes;
  if (!describeReducedAxes(b->graph, op, &axes))
    return NO_VALUE;
  double epsilon = 0;
  readReal(op, infoOf(b->graph, op)->names.epsilon, &epsilon);
  MlirValue x = buildWidened(b, operandOf(op, 0));
  MlirValue sum = buildSum(b, buildMultiply(b, x, x), axes);
  MlirValue least = buildEpsilon(b, sum, epsilon);
  MlirValue length = buildSqrt(b, buildElementwise(b, OPERATOR_MAXIMUM, VALUES(sum, least)));
  return buildCast(b, buildDivide(b, x, length), valueDType(resultOf(op)));
}

// The result's type may fix dimensions that the operands leave open, or the reverse.
static MlirValue withTypeOf(Builder *b, MlirValue value, MlirValue result) {
  if (mlirTypeEqual(mlirValueGetType(value), mlirValueGetType(result)))
    return value;
  Shape shape;
  if (!b->dialect->looseTypes && canBuildReshape(b->dialect) && valueShape(result, &shape))
    return buildReshapeOp(b, value, &shape);
  // Only a value that was just built, and so has no user, may change its type.
  if (isUsed(value))
    value = buildMultiply(b, value, buildScalarLike(b, value, 1));
  mlirValueSetType(value, mlirValueGetType(result));
  return value;
}

static MlirValue buildOnesLike(Builder *b, MlirValue x) {
  Shape shape;
  if (valueShape(x, &shape) && shapeCount(&shape) >= 0)
    return buildSplat(b, valueDType(x), &shape, 1);
  // A constant cannot have a dynamic shape, but a selection broadcasts one to its condition's.
  MlirValue one = buildScalarLike(b, x, 1);
  MlirValue condition = buildElementwise(b, OPERATOR_EQUAL, VALUES(x, x));
  return buildElementwise(b, OPERATOR_SELECT, VALUES(condition, one, one));
}

// Its second result, if it has one, is the mask of the elements that it kept.
static MlirValue simplifyDropout(Builder *b, MlirOperation op) {
  MlirValue data = operandOf(op, 0);
  MlirValue mask = resultCount(op) > 1 ? mlirOperationGetResult(op, 1) : NO_VALUE;
  if (!mask.ptr || !isUsed(mask))
    return data;
  if (!valueDType(mask))
    return CANNOT_BUILD(b, "a mask of ones cannot be made in its type");
  mlirValueReplaceAllUsesOfWith(mask, withTypeOf(b, buildOnesLike(b, data), mask));
  return data;
}

static void spellOutCasts(Builder *b, MlirOperation op) {
  const OpInfo *info = infoOf(b->graph, op);
  for (int i = 0; i < operandCount(op); ++i)
    mlirOperationSetOperand(op, i, buildCast(b, operandOf(op, i), info->operandCast(op, i)));
  forgetKind(b->graph, op);
  explain(b->graph, op, "spelled out the casts of %s", opName(op));
}

bool simplifyOp(Graph *graph, const Options *options, MlirOperation op) {
  Builder b = builderBefore(graph, op);
  // A marked parameter may not outlast the norm, but its new ops do.
  b.emitter.keep |= roleNormalizes(roleOf(graph, op)) && !isMarkedKeep(op) && whyKept(graph, op);
  if (infoOf(graph, op)->operandCast)
    spellOutCasts(&b, op);
  Role role = roleOf(graph, op);
  MlirValue result;
  switch (role) {
  case ROLE_BATCH_NORM: result = simplifyBatchNorm(&b, options, op); break;
  case ROLE_LAYER_NORM:
  case ROLE_INSTANCE_NORM:
  case ROLE_GROUP_NORM: result = simplifyStatisticsNorm(&b, op); break;
  case ROLE_L2_NORMALIZE: result = simplifyL2Normalize(&b, op); break;
  case ROLE_DROPOUT: result = simplifyDropout(&b, op); break;
  default: return true;
  }
  if (!result.ptr) {
    decline(graph, op);
    return false;
  }
  explain(graph, op, role == ROLE_DROPOUT ? "removed %s" : "expanded %s into arithmetic",
          opName(op));
  result = withTypeOf(&b, result, resultOf(op));
  if (result.ptr != operandOf(op, 0).ptr)
    copyMark(definingOp(result), op, RANGE_ATTR);
  replaceNorm(graph, op, result);
  eraseIfDead(graph, definingOp(result));
  return true;
}

void simplifyInference(Graph *graph, const Options *options) {
  inlineHelpers(graph);
  dropLoopInvariants(graph);
  centreNorms(graph);
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLive(graph, *op))
      simplifyOp(graph, options, *op);
}
