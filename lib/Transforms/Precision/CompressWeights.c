// weight  =>  cast(narrow weight)              for f16 and bf16
// weight  =>  cast(fp8 weight) * scale         with a power of two for each output channel
#include "Dialects/Describe.h"
#include "Numeric/Weights.h"
#include "Transforms/Passes.h"
#include "Transforms/Precision/RetypeCast.h"

enum { FEWEST_ELEMENTS = 1024, LONGEST_SEARCH = 8 };

// The share of a weight's values that may round to zero.
static const double MOST_FLUSHED = 0.05;

// An angle needs all of its digits. `budget` bounds the search.
static bool feedsExactUser(Graph *graph, MlirValue value, int depth, int *budget) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    Operator op = kindOf(graph, user).info->op;
    if (op == OPERATOR_SIN || op == OPERATOR_COS || (depth == 0 && hasAttr(user, KEEP_ATTR)))
      return true;
    if (depth < LONGEST_SEARCH && --*budget > 0 && resultCount(user) == 1 &&
        feedsExactUser(graph, resultOf(user), depth + 1, budget))
      return true;
  }
  return false;
}

// The axis of the weight that its layer's outputs lie along; the first, where there is no layer.
static int outputAxisOf(Graph *graph, MlirValue weight, int depth) {
  MlirOpOperand use = mlirValueGetFirstUse(weight);
  MlirOperation user = use.ptr ? mlirOpOperandGetOwner(use) : NO_OP;
  Role role = roleOf(graph, user);
  Linear linear;
  Shape own;
  Shape other;
  valueShape(weight, &own);
  if (role == ROLE_GATHER)
    return own.rank > 2;
  if (roleIsLinear(role) && describeLinear(graph, user, &linear)) {
    if (linear.symmetric && mlirOpOperandGetOperandNumber(use) == 0)
      linear = swapLinear(&linear);
    int axis = linear.groups ? linear.weightOutputAxis : linear.weightInputAxis;
    return axis < own.rank ? axis : 0;
  }
  if (depth == LONGEST_SEARCH || (role != ROLE_TRANSPOSE && role != ROLE_RESHAPE) ||
      resultCount(user) != 1 || !valueShape(resultOf(user), &other) || !other.rank)
    return 0;
  int after = outputAxisOf(graph, resultOf(user), depth + 1);
  Shape permutation;
  if (role == ROLE_TRANSPOSE)
    return describePermutation(graph, user, &permutation) ? (int)permutation.dims[after] : 0;
  for (int axis = 0; axis < own.rank; ++axis)
    if (own.dims[axis] == other.dims[after] &&
        shapeProduct(&own, 0, axis) == shapeProduct(&other, 0, after))
      return axis;
  return 0;
}

typedef struct Compressed {
  Tensor narrow;
  Tensor scales; // a vector in the weight's type, for fp8
  int axis;
} Compressed;

static bool compressToHalf(Graph *graph, const Tensor *weight, DType to, Compressed *result) {
  Losses losses;
  if (!tensorConvert(&graph->compute, weight, to, CONVERT_SATURATE, &result->narrow, &losses))
    return false;
  if (losses.overflowed)
    return GRAPH_FAIL(graph, "some of its values are too large for %s", dtypeName(to));
  // Most values lie well below the largest, and a subnormal has lost digits.
  double magnitude = extentMagnitude(tensorExtent(graph->compute.pool, weight));
  if ((double)losses.flushed > MOST_FLUSHED * (double)tensorCount(weight) ||
      (magnitude > 0 && magnitude < 8 * dtypeMinNormal(to)))
    return GRAPH_FAIL(graph, "its values are too small for %s", dtypeName(to));
  return true;
}

// Turns each channel's largest magnitude into the factor that brings it to the top of the type.
static bool chooseFactors(Graph *graph, Tensor *factors, DType wide, DType to) {
  double *values = factors->data;
  for (int64_t i = 0; i < tensorCount(factors); ++i) {
    if (!isfinite(values[i]))
      return GRAPH_FAIL(graph, "it holds an infinity, which no scale brings into range");
    double scale = values[i] > 0 ? exp2(ceil(log2(values[i] / dtypeMax(to)))) : 1;
    values[i] = 1 / fmax(scale, dtypeMinNormal(wide));
  }
  return true;
}

static bool compressToFp8(Graph *graph, const Tensor *weight, DType to, Compressed *result) {
  Compute *compute = &graph->compute;
  int64_t channels = weight->shape.dims[result->axis];
  Shape shape = shapeAlong(weight->shape.rank, result->axis, channels);
  if (channels * 4 > tensorCount(weight))
    return GRAPH_FAIL(graph, "its scales would take the space that fp8 saves");
  Tensor factors = {0};
  int64_t flushed = 0;
  bool success =
      tensorReduceWeights(compute, REDUCE_MAX_MAGNITUDE, weight, NULL, &shape, &factors) &&
      chooseFactors(graph, &factors, weight->dtype, to) &&
      tensorScale(compute, weight, &factors, to, &result->narrow, &flushed) &&
      tensorUpdate(compute, &factors, OPERATOR_RECIPROCAL, NULL) &&
      tensorConvert(compute, &factors, weight->dtype, CONVERT_ROUND, &result->scales, NULL);
  tensorRelease(&factors);
  result->scales.shape = SHAPE(channels);
  return success && ((double)flushed <= MOST_FLUSHED * (double)tensorCount(weight) ||
                     GRAPH_FAIL(graph, "outliers would turn too many of its values to zero"));
}

static void replaceWeight(Builder *b, MlirOperation op, const Compressed *compressed,
                          Storage storage) {
  Builder own = builderBefore(b->graph, op);
  MlirValue value = buildConstant(&own, &compressed->narrow, storage);
  value = buildCast(b, value, valueDType(resultOf(op)));
  // The cast may take two steps, and folding must not undo the first.
  for (MlirOperation cast = definingOp(value); operandCount(cast);
       cast = definingOp(operandOf(cast, 0)))
    setAttr(cast, COMPRESSED_ATTR, mlirUnitAttrGet(b->graph->context));
  if (compressed->scales.dtype)
    value = buildMultiply(
        b, value, buildConstantAlong(b, &compressed->scales, storage, value, compressed->axis));
  explain(b->graph, op, "compressed %s to %s", opName(op), dtypeName(compressed->narrow.dtype));
  replaceOp(b->graph, op, value);
}

static bool isLargeWeight(Graph *graph, MlirOperation op, DType to) {
  MlirAttribute attr = constantAttrOf(graph, op);
  if (!attr.ptr || !isUsed(resultOf(op)))
    return false;
  DType dtype = valueDType(resultOf(op));
  return dtypeIn(dtype, REAL_DTYPES) && dtypeBits(dtype) > dtypeBits(to) &&
         valueCount(resultOf(op)) > 0 &&
         constantBytes(attr) >= FEWEST_ELEMENTS * dtypeSize(dtype) &&
         !hasAttr(mlirOpOperandGetOwner(mlirValueGetFirstUse(resultOf(op))), COMPRESSED_ATTR) &&
         !hasAttr(op, COMPRESSED_ATTR);
}

static bool compress(Builder *b, MlirOperation op, DType to, Compressed *result, Storage *storage) {
  Graph *graph = b->graph;
  MlirValue value = resultOf(op);
  bool isFp8 = dtypeIn(to, FP8_DTYPES);
  if (hasAttr(op, KEEP_ATTR) || feedsExactUser(graph, value, 0, &(int){256}))
    return GRAPH_FAIL(graph, "it feeds an angle, or it or its user is marked " KEEP_ATTR);
  if (isFp8 && !canBuild(b->dialect, OPERATOR_MULTIPLY, value))
    return GRAPH_FAIL(graph, "its dialect has no broadcasting multiply for the scales");
  Tensor weight;
  result->axis = outputAxisOf(graph, value, 0);
  bool success = readConstant(graph, value, &weight, storage) &&
                 (isFp8 ? compressToFp8 : compressToHalf)(graph, &weight, to, result);
  tensorRelease(&weight);
  return success;
}

void compressWeights(Graph *graph, const Options *options) {
  const Dialect *usual = usualCastDialect(graph);
  FOR_EACH (MlirOperation, op, &graph->ops) {
    if (graph->failed || isErased(*op) || !isLargeWeight(graph, *op, options->target))
      continue;
    Builder b = builderBefore(graph, *op);
    b.dialect = castDialect(graph, resultOf(*op),
                            mlirOpOperandGetOwner(mlirValueGetFirstUse(resultOf(*op))), usual);
    Compressed compressed = {0};
    Storage storage = STORAGE_INLINE;
    if (compress(&b, *op, options->target, &compressed, &storage))
      replaceWeight(&b, *op, &compressed, storage);
    else
      (isElided(constantAttrOf(graph, *op)) ? declineForMissingWeights : decline)(graph, *op);
    tensorRelease(&compressed.narrow);
    tensorRelease(&compressed.scales);
  }
}
