// Norms become arithmetic, and dropout goes.
#include "Dialects/Describe.h"
#include "Support/Checked.h"
#include "Transforms/Fold/ScaleShift.h"
#include "Transforms/Passes.h"

#include <math.h>

// Gives the reason for declining, and no value.
#define REFUSE(b, ...) (errorSet(&(b)->graph->compute.error, __VA_ARGS__), NO_VALUE)

// An epsilon that rounded to zero would no longer guard its division.
static MlirValue buildEpsilon(Builder *b, MlirValue like, double epsilon) {
  return buildScalarLike(b, like,
                         epsilon > 0 ? fmax(epsilon, dtypeMinSubnormal(valueDType(like))) : 0);
}

static MlirValue buildParameter(Builder *b, MlirValue vector, MlirValue data, int axis) {
  return buildAlong(b, buildCast(b, vector, valueDType(data)), data, axis);
}

// The narrowest type that holds both.
static DType commonType(DType a, DType b) {
  if (dtypeHolds(a, b))
    return a;
  return dtypeHolds(b, a) ? b : DTYPE_F32;
}

// batch_norm(x, gamma, beta, mean, variance)  =>  x * scale + shift
static MlirValue expandBatchNorm(Builder *b, const Norm *norm) {
  DType wide = valueDType(norm->data);
  const MlirValue parameters[] = {norm->gamma, norm->beta, norm->mean, norm->variance};
  for (size_t i = 0; i < COUNT_OF(parameters); ++i)
    wide = parameters[i].ptr ? commonType(wide, valueDType(parameters[i])) : wide;
  MlirValue variance = buildCast(b, norm->variance, wide);
  MlirValue deviation =
      buildSqrt(b, buildAdd(b, variance, buildEpsilon(b, variance, norm->epsilon)));
  MlirValue gamma =
      norm->gamma.ptr ? buildCast(b, norm->gamma, wide) : buildScalarLike(b, variance, 1);
  MlirValue scale = buildDivide(b, gamma, deviation);
  MlirValue beta =
      norm->beta.ptr ? buildCast(b, norm->beta, wide) : buildScalarLike(b, variance, 0);
  MlirValue mean = buildCast(b, norm->mean, wide);
  MlirValue shift = buildSubtract(b, beta, buildMultiply(b, mean, scale));
  MlirValue scaled = buildMultiply(b, norm->data, buildParameter(b, scale, norm->data, norm->axis));
  return buildAdd(b, scaled, buildParameter(b, shift, norm->data, norm->axis));
}

// Null if the parameters are not constants. A pair that the data's type cannot hold is applied in
// a wider one.
static MlirValue expandConstantBatchNorm(Builder *b, const Options *options, MlirOperation op) {
  MlirValue data = operandOf(op, 0);
  DType dtype = valueDType(data);
  const DType candidates[] = {dtype, commonType(dtype, DTYPE_F32)};
  Evaluator evaluator = {b->graph, options->maxGrowth};
  ScaleShift pair;
  MlirValue result = NO_VALUE;
  bool isKnown = readScaleShift(&evaluator, op, 0, &pair);
  for (size_t i = 0; isKnown && !result.ptr && i < (b->dialect->buildCast ? 2 : 1); ++i) {
    ScaleShift rounded;
    if (roundScaleShift(b->graph, &pair, candidates[i], &rounded)) {
      MlirValue wide = buildCast(b, data, candidates[i]);
      result = buildCast(b, buildScaleShift(b, wide, &rounded, evaluator.storage), dtype);
    }
    scaleShiftRelease(&rounded);
  }
  scaleShiftRelease(&pair);
  return result;
}

static bool canExpandBatchNorm(const Dialect *dialect, const Norm *norm) {
  return canBuild(dialect, OPERATOR_SQRT, norm->variance) &&
         canBuild(dialect, OPERATOR_DIVIDE, norm->variance) &&
         canBuild(dialect, OPERATOR_SUBTRACT, norm->variance) && dialect->buildCast;
}

static MlirValue simplifyBatchNorm(Builder *b, const Options *options, MlirOperation op) {
  Norm norm;
  if (!describeNorm(b->graph, op, &norm))
    return NO_VALUE;
  if (!canBuild(b->dialect, OPERATOR_MULTIPLY, norm.data) ||
      !canBuild(b->dialect, OPERATOR_ADD, norm.data))
    return REFUSE(b, "its dialect cannot broadcast a vector over data of this type");
  MlirValue result = expandConstantBatchNorm(b, options, op);
  if (result.ptr || b->graph->compute.error.fatal || !canExpandBatchNorm(b->dialect, &norm))
    return result;
  return expandBatchNorm(b, &norm);
}

static MlirValue buildReduction(Builder *b, Role role, MlirValue x, uint32_t axes) {
  Shape shape;
  Shape list = {0};
  valueShape(x, &shape);
  for (int axis = 0; axis < shape.rank; ++axis) {
    if ((axes >> axis) & 1) {
      list.dims[list.rank++] = axis;
      shape.dims[axis] = 1;
    }
  }
  MlirContext context = b->graph->context;
  return buildOp(
      b, findRole(b->dialect, role, OPERATOR_ADD)->name, typeWithShape(mlirValueGetType(x), &shape),
      VALUES(x),
      ATTRS({"axis", listAttr(context, &list)}, {"keepdims", mlirBoolAttrGet(context, true)}));
}

// Squares overflow f16 at 256, and bf16 has too few digits for a mean.
static MlirValue buildWidened(Builder *b, MlirValue x) {
  return buildCast(b, x, commonType(valueDType(x), DTYPE_F32));
}

// (x - mean) / sqrt(variance + epsilon) over the axes
static MlirValue buildStandardized(Builder *b, MlirValue x, uint32_t axes, double epsilon) {
  MlirValue centred = buildSubtract(b, x, buildReduction(b, ROLE_MEAN, x, axes));
  MlirValue variance = buildReduction(b, ROLE_MEAN, buildMultiply(b, centred, centred), axes);
  return buildDivide(b, centred,
                     buildSqrt(b, buildAdd(b, variance, buildEpsilon(b, variance, epsilon))));
}

static MlirValue simplifyStatisticsNorm(Builder *b, MlirOperation op) {
  Norm norm;
  Shape shape;
  if (!describeNorm(b->graph, op, &norm) || !valueShape(norm.data, &shape))
    return NO_VALUE;
  Role role = roleOf(b->graph, op);
  Shape grouped = shape;
  if (role == ROLE_GROUP_NORM) {
    if (shape.rank == MAX_RANK || shape.dims[norm.axis] == DYNAMIC)
      return REFUSE(b, "its channels cannot be split into groups");
    if (shapeDynamicCount(&shape) > 1)
      return REFUSE(b, "a reshape into groups can work out only one dynamic dimension");
    int64_t groups = integerOr(op, "num_groups", 1);
    grouped.dims[norm.axis] /= groups;
    grouped = shapeInsert(&grouped, norm.axis, groups);
  }
  uint32_t channel = 1U << norm.axis;
  uint32_t axes = role == ROLE_LAYER_NORM ? channel : ((1U << grouped.rank) - 1) & ~(channel | 1);
  MlirValue x = buildReshape(b, buildWidened(b, norm.data), &grouped);
  x = buildReshape(b, buildStandardized(b, x, axes, norm.epsilon), &shape);
  if (norm.gamma.ptr)
    x = buildMultiply(b, x, buildParameter(b, norm.gamma, x, norm.axis));
  if (norm.beta.ptr)
    x = buildAdd(b, x, buildParameter(b, norm.beta, x, norm.axis));
  return buildCast(b, x, valueDType(norm.data));
}

// x / sqrt(max(sum(x * x), eps))
static MlirValue simplifyL2Normalize(Builder *b, MlirOperation op) {
  uint32_t axes;
  double epsilon = 0;
  if (!describeReducedAxes(op, &axes, &b->graph->compute.error))
    return NO_VALUE;
  readReal(op, "eps", &epsilon);
  MlirValue x = buildWidened(b, operandOf(op, 0));
  MlirValue sum = buildReduction(b, ROLE_REDUCE, buildMultiply(b, x, x), axes);
  MlirValue guarded =
      buildElementwise(b, OPERATOR_MAXIMUM, VALUES(sum, buildEpsilon(b, sum, epsilon)));
  return buildCast(b, buildDivide(b, x, buildSqrt(b, guarded)), valueDType(resultOf(op)));
}

// The result's type may fix dimensions that the operands leave open, or the reverse.
static MlirValue withTypeOf(Builder *b, MlirValue value, MlirValue result) {
  Shape shape;
  if (mlirTypeEqual(mlirValueGetType(value), mlirValueGetType(result)))
    return value;
  if (!b->dialect->looseTypes && valueShape(result, &shape) && b->dialect->buildReshape)
    return b->dialect->buildReshape(b, value, &shape);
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
  // A constant cannot have a dynamic shape, but a broadcast can.
  MlirValue one = buildScalarLike(b, x, 1);
  return buildElementwise(b, OPERATOR_SELECT,
                          VALUES(buildElementwise(b, OPERATOR_EQUAL, VALUES(x, x)), one, one));
}

static MlirValue simplifyDropout(Builder *b, MlirOperation op) {
  MlirValue mask = mlirOperationGetResult(op, resultCount(op) - 1);
  if (resultCount(op) > 1 && isUsed(mask)) {
    if (!valueDType(mask))
      return REFUSE(b, "a mask of ones cannot be made in its type");
    mlirValueReplaceAllUsesOfWith(mask, withTypeOf(b, buildOnesLike(b, operandOf(op, 0)), mask));
  }
  return operandOf(op, 0);
}

bool simplifyOp(Graph *graph, const Options *options, MlirOperation op) {
  Builder b = builderBefore(graph, op);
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
  if (!result.ptr)
    return decline(graph, op);
  explain(graph, op, role == ROLE_DROPOUT ? "removed %s" : "expanded %s into arithmetic",
          opName(op));
  result = withTypeOf(&b, result, resultOf(op));
  if (result.ptr != operandOf(op, 0).ptr)
    setAttr(definingOp(result), RANGE_ATTR, getAttr(op, RANGE_ATTR));
  replaceNorm(graph, op, result);
  eraseIfDead(graph, definingOp(result));
  return true;
}

void simplifyInference(Graph *graph, const Options *options) {
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (!graph->failed && !isErased(*op))
      simplifyOp(graph, options, *op);
}
