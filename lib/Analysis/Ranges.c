#include "Analysis/Ranges.h"

#include "Dialects/Describe.h"
#include "Support/Checked.h"

#include <string.h>

#define UNBOUNDED ((Extent){-INFINITY, INFINITY})

static const Range UNKNOWN_RANGE = {{-INFINITY, INFINITY}, {-INFINITY, INFINITY}, -1};

static void setRange(Ranges *ranges, MlirValue value, Range range) {
  allocated(ranges->graph,
            VECTOR_PUSH(&ranges->all, range) &&
                mapSet(&ranges->indexOfValue, value.ptr, (int64_t)ranges->all.count - 1));
}

Range rangeOf(Ranges *ranges, MlirValue value) {
  int64_t index = mapGet(&ranges->indexOfValue, value.ptr, -1);
  if (index >= 0)
    return ranges->all.items[index];
  DType dtype = valueDType(value);
  Range range = UNKNOWN_RANGE;
  Tensor tensor;
  if (dtype && isConstant(ranges->graph, value) &&
      readConstant(ranges->graph, value, &tensor, NULL)) {
    range.proved = tensorExtent(ranges->graph->compute.pool, &tensor);
    range.observed = range.proved =
        range.proved.low > range.proved.high ? (Extent){0, 0} : range.proved;
    tensorRelease(&tensor);
    setRange(ranges, value, range);
  } else if (dtype && !dtypeIsFloat(dtype)) {
    range.observed = range.proved = (Extent){(double)dtypeMinInteger(dtype), dtypeMax(dtype)};
  }
  return range;
}

static Extent hull(Extent a, Extent b) {
  return (Extent){fmin(a.low, b.low), fmax(a.high, b.high)};
}
static Extent negated(Extent a) { return (Extent){-a.high, -a.low}; }
static Extent symmetric(double magnitude) { return (Extent){-magnitude, magnitude}; }
static Extent sum(Extent a, Extent b) { return (Extent){a.low + b.low, a.high + b.high}; }
static Extent absolute(Extent a) {
  return (Extent){fmax(0, fmax(a.low, -a.high)), extentMagnitude(a)};
}

// An infinite end stands for values without bound, and zero times any of those is zero.
static double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

static Extent product(Extent a, Extent b) {
  Extent byLow = {times(a.low, b.low), times(a.high, b.low)};
  Extent byHigh = {times(a.low, b.high), times(a.high, b.high)};
  return hull(hull(byLow, (Extent){byLow.high, byLow.low}),
              hull(byHigh, (Extent){byHigh.high, byHigh.low}));
}

static Extent reciprocal(Extent a) {
  return a.low > 0 || a.high < 0 ? (Extent){1 / a.high, 1 / a.low} : UNBOUNDED;
}

static Extent increasing(double (*function)(double), Extent a) {
  return (Extent){function(a.low), function(a.high)};
}

static Extent root(Extent a) { return increasing(sqrt, (Extent){fmax(a.low, 0), fmax(a.high, 0)}); }

static Extent power(Extent base, Extent exponent) {
  if (exponent.low != exponent.high || exponent.low <= 0)
    return UNBOUNDED;
  double most = pow(extentMagnitude(base), exponent.low);
  bool isPositive = base.low >= 0 || fmod(exponent.low, 2) == 0;
  return isPositive ? (Extent){pow(absolute(base).low, exponent.low), most} : symmetric(most);
}

// One op, with one of the two kinds of interval.
typedef struct Transfer {
  Ranges *ranges;
  MlirOperation op;
  bool observed;
  double gain; // of a layer: the most that it can multiply a magnitude by
} Transfer;

static Extent input(const Transfer *transfer, int index) {
  if (index >= operandCount(transfer->op))
    return UNBOUNDED;
  Range range = rangeOf(transfer->ranges, operandOf(transfer->op, index));
  return transfer->observed ? range.observed : range.proved;
}

static Extent clampBounds(MlirOperation op, Extent a) {
  Extent bounds = UNBOUNDED;
  readReal(op, "min_val", &bounds.low);
  readReal(op, "max_val", &bounds.high);
  return (Extent){fmin(fmax(a.low, bounds.low), bounds.high),
                  fmin(fmax(a.high, bounds.low), bounds.high)};
}

// x - max(x), as in a softmax
static bool subtractsOwnMaximum(Graph *graph, MlirOperation op) {
  MlirOperation maximum = definingOp(operandOf(op, 1));
  return roleOf(graph, maximum) == ROLE_REDUCE &&
         kindOf(graph, maximum).info->op == OPERATOR_MAXIMUM &&
         operandOf(maximum, 0).ptr == operandOf(op, 0).ptr &&
         valueRank(resultOf(maximum)) == valueRank(operandOf(op, 0));
}

static Extent transferElementwise(const Transfer *transfer, Operator which) {
  MlirOperation op = transfer->op;
  Extent a = input(transfer, 0);
  if (which != OPERATOR_CLAMP && operandCount(op) < operatorArity(which))
    return UNBOUNDED;
  Extent b = operatorArity(which) > 1 ? input(transfer, 1) : UNBOUNDED;
  switch (which) {
  case OPERATOR_ABS: return absolute(a);
  case OPERATOR_NEGATE: return negated(a);
  case OPERATOR_CEIL: return increasing(ceil, a);
  case OPERATOR_FLOOR: return increasing(floor, a);
  case OPERATOR_EXP: return increasing(exp, a);
  case OPERATOR_LOG: return increasing(log, (Extent){fmax(a.low, 0), a.high});
  case OPERATOR_SQRT: return root(a);
  case OPERATOR_RSQRT: return reciprocal(root(a));
  case OPERATOR_RECIPROCAL: return reciprocal(a);
  case OPERATOR_TANH: return increasing(tanh, a);
  case OPERATOR_ERF: return increasing(erf, a);
  case OPERATOR_SIGMOID: return (Extent){0, 1};
  case OPERATOR_SIN:
  case OPERATOR_COS: return symmetric(1);
  case OPERATOR_RELU: return (Extent){fmax(a.low, 0), fmax(a.high, 0)};
  case OPERATOR_CLAMP: return clampBounds(op, a);
  case OPERATOR_ADD: return sum(a, b);
  case OPERATOR_SUBTRACT:
    a = sum(a, negated(b));
    return subtractsOwnMaximum(transfer->ranges->graph, op) ? (Extent){a.low, 0} : a;
  case OPERATOR_MULTIPLY:
    return operandOf(op, 0).ptr == operandOf(op, 1).ptr ? power(a, (Extent){2, 2}) : product(a, b);
  case OPERATOR_DIVIDE: return product(a, reciprocal(b));
  case OPERATOR_POW: return power(a, b);
  case OPERATOR_MAXIMUM: return (Extent){fmax(a.low, b.low), fmax(a.high, b.high)};
  case OPERATOR_MINIMUM: return (Extent){fmin(a.low, b.low), fmin(a.high, b.high)};
  case OPERATOR_SELECT: return hull(b, input(transfer, 2));
  default: return UNBOUNDED;
  }
}

// Worked out from sizes alone: [M, K] x [K, N] has M * K * K * N over M * N, which is K squared.
static double structuredLength(MlirOperation op, Role role) {
  Shape result;
  double left = (double)valueCount(operandOf(op, 0));
  double right = (double)valueCount(operandOf(op, 1));
  if (resultCount(op) != 1 || !valueShape(resultOf(op), &result) || left < 0 || right < 0 ||
      shapeCount(&result) <= 0)
    return INFINITY;
  if (role == ROLE_MATMUL) {
    double batches = result.rank > 2 ? (double)shapeProduct(&result, 0, result.rank - 2) : 1;
    return sqrt(left * right / (double)shapeCount(&result) / batches);
  }
  int channelAxis = result.rank > 1 && strstr(opName(op), "_nc") ? 1 : result.rank - 1;
  return result.rank ? right / (double)result.dims[channelAxis] : right;
}

double summedLength(Graph *graph, MlirOperation op) {
  const OpInfo *info = kindOf(graph, op).info;
  Linear linear;
  Channels channels;
  Shape shape;
  uint32_t axes;
  if (info->structured)
    return structuredLength(op, info->role);
  if (roleIsLinear(info->role)) {
    if (!describeLinear(graph, op, &linear) || !valueShape(operandOf(op, linear.weight), &shape) ||
        !countChannels(graph, op, &linear, &shape, &channels))
      return INFINITY;
    return linear.symmetric ? (double)channels.inputs
                            : (double)shapeCount(&shape) / (double)channels.outputs;
  }
  if (!valueShape(operandOf(op, 0), &shape) ||
      !describeReducedAxes(op, &axes, &graph->compute.error))
    return INFINITY;
  double length = 1;
  for (int axis = 0; axis < shape.rank; ++axis)
    if ((axes >> axis) & 1)
      length *= shape.dims[axis] < 0 ? INFINITY : (double)shape.dims[axis];
  return length;
}

// The greatest sum of magnitudes of the weights behind one output.
static double gainOf(Ranges *ranges, MlirOperation op) {
  Graph *graph = ranges->graph;
  Range data = rangeOf(ranges, operandOf(op, 0));
  Linear linear;
  Channels channels;
  Tensor weight = {0};
  Tensor sums = {0};
  double gain = INFINITY;
  if (isfinite(extentMagnitude(data.observed)) &&
      (ranges->provesAll || data.layersFromStated == 0) && describeLinear(graph, op, &linear) &&
      linear.weight == 1 && valueDType(operandOf(op, 1)) &&
      readConstant(graph, operandOf(op, 1), &weight, NULL) && !weight.splat &&
      countChannels(graph, op, &linear, &weight.shape, &channels)) {
    Shape shape = shapeAlong(weight.shape.rank, linear.weightOutputAxis,
                             weight.shape.dims[linear.weightOutputAxis]);
    if (!linear.groups)
      shape.dims[linear.weightInputAxis] = channels.inputs;
    if (tensorReduceWeights(&graph->compute, REDUCE_SUM_OF_MAGNITUDES, &weight, NULL, &shape,
                            &sums))
      gain = tensorExtent(graph->compute.pool, &sums).high;
  }
  tensorRelease(&weight);
  tensorRelease(&sums);
  return gain;
}

static Extent transferLayer(const Transfer *transfer) {
  Graph *graph = transfer->ranges->graph;
  Linear linear;
  if (!describeLinear(graph, transfer->op, &linear))
    return UNBOUNDED;
  double gain = fmin(transfer->gain,
                     times(summedLength(graph, transfer->op), extentMagnitude(input(transfer, 1))));
  Extent result = symmetric(times(gain, extentMagnitude(input(transfer, 0))));
  return linear.bias < 0 ? result : sum(result, input(transfer, linear.bias));
}

// The hull of the operands that have the result's element type.
static Extent transferMovement(const Transfer *transfer, Role role) {
  Extent result = input(transfer, 0);
  bool onlyFirst =
      role != ROLE_CONCAT && role != ROLE_PACK && role != ROLE_PAD && role != ROLE_MOVE;
  for (int i = 1; !onlyFirst && i < operandCount(transfer->op); ++i)
    if (valueDType(operandOf(transfer->op, i)) == valueDType(resultOf(transfer->op)))
      result = hull(result, input(transfer, i));
  return mlirOperationGetNumRegions(transfer->op) ? UNBOUNDED : result;
}

static Extent transferOp(const Transfer *transfer) {
  Graph *graph = transfer->ranges->graph;
  const OpInfo *info = kindOf(graph, transfer->op).info;
  Extent a = input(transfer, 0);
  switch (info->role) {
  case ROLE_ELEMENTWISE: return transferElementwise(transfer, info->op);
  case ROLE_BIAS_ADD: return sum(a, input(transfer, 1));
  case ROLE_CAST:
  case ROLE_MEAN: return a;
  case ROLE_AVERAGE: return hull(a, (Extent){0, 0});
  case ROLE_SOFTMAX: return (Extent){0, 1};
  case ROLE_L2_NORMALIZE: return symmetric(1);
  case ROLE_CONVOLUTION:
  case ROLE_MATMUL: return transferLayer(transfer);
  case ROLE_REDUCE:
    if (info->op == OPERATOR_ADD)
      return hull(a, product(a, (Extent){0, summedLength(graph, transfer->op)}));
    return info->op == OPERATOR_MULTIPLY ? UNBOUNDED : a;
  default: return roleMovesData(info->role) ? transferMovement(transfer, info->role) : UNBOUNDED;
  }
}

static Extent withoutNan(Extent a) {
  return (Extent){isnan(a.low) ? -INFINITY : a.low, isnan(a.high) ? INFINITY : a.high};
}

static int countLayersFromStated(Ranges *ranges, MlirOperation op) {
  Graph *graph = ranges->graph;
  int most = -1;
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue operand = operandOf(op, i);
    if (!dtypeIsFloat(valueDType(operand)) || isConstant(graph, operand))
      continue;
    int layers = rangeOf(ranges, operand).layersFromStated;
    if (layers < 0)
      return -1;
    most = (int)maxInt(most, layers);
  }
  return most < 0 ? -1
                  : most + (roleIsLinear(roleOf(graph, op)) || roleOf(graph, op) == ROLE_REDUCE);
}

static bool readStated(Graph *graph, MlirOperation op, MlirAttribute attr, Extent *extent) {
  if (!mlirAttributeIsADenseF64Array(attr) || mlirDenseArrayGetNumElements(attr) != 2) {
    errorSet(&graph->compute.error, RANGE_ATTR " must be array<f64: low, high>");
    return reportError(graph, op);
  }
  *extent = (Extent){mlirDenseF64ArrayGetElement(attr, 0), mlirDenseF64ArrayGetElement(attr, 1)};
  if (extent->low <= extent->high)
    return true;
  errorSet(&graph->compute.error, RANGE_ATTR " is [%g, %g], but its low must not exceed its high",
           extent->low, extent->high);
  return reportError(graph, op);
}

static void readArgumentRanges(Ranges *ranges, MlirOperation function) {
  MlirAttribute all = getAttr(function, "arg_attrs");
  MlirBlock body = entryBlock(function, 0);
  for (intptr_t i = 0; all.ptr && i < mlirArrayAttrGetNumElements(all); ++i) {
    MlirAttribute attr =
        mlirDictionaryAttrGetElementByName(mlirArrayAttrGetElement(all, i), stringRef(RANGE_ATTR));
    Extent extent;
    if (attr.ptr && readStated(ranges->graph, function, attr, &extent) && body.ptr)
      setRange(ranges, mlirBlockGetArgument(body, i), (Range){extent, extent, 0});
  }
}

static void analyzeOp(Ranges *ranges, MlirOperation op) {
  Graph *graph = ranges->graph;
  Role role = roleOf(graph, op);
  MlirAttribute attr = getAttr(op, RANGE_ATTR);
  Extent stated = UNBOUNDED;
  if (role == ROLE_FUNCTION)
    readArgumentRanges(ranges, op);
  if ((attr.ptr && !readStated(graph, op, attr, &stated)) || !resultCount(op) ||
      role == ROLE_CONSTANT)
    return;
  // Integers wrap, so only a widening cast tells more of one than its type does.
  DType dtype = valueDType(resultOf(op));
  bool widens = role == ROLE_CAST && dtype && valueDType(operandOf(op, 0)) &&
                dtypeHolds(dtype, valueDType(operandOf(op, 0)));
  if (!dtypeIsFloat(dtype) && !widens)
    return;
  Range range = UNKNOWN_RANGE;
  if (operandCount(op)) {
    Transfer transfer = {ranges, op, false, roleIsLinear(role) ? gainOf(ranges, op) : 0};
    range.proved = withoutNan(transferOp(&transfer));
    transfer.observed = true;
    range.observed = withoutNan(transferOp(&transfer));
    range.layersFromStated =
        isfinite(extentMagnitude(range.observed)) ? countLayersFromStated(ranges, op) : -1;
  }
  if (attr.ptr)
    range = (Range){range.proved, stated, 0};
  setRange(ranges, resultOf(op), range);
}

bool analyzeRanges(Ranges *ranges, Graph *graph, bool provesAll) {
  *ranges = (Ranges){graph, .provesAll = provesAll};
  for (size_t i = 0; i < graph->ops.count && !graph->failed; ++i)
    analyzeOp(ranges, graph->ops.items[i]);
  return !graph->failed;
}

void rangesRelease(Ranges *ranges) {
  VECTOR_FREE(&ranges->all);
  mapFree(&ranges->indexOfValue);
}

Evidence evidenceOfFit(Ranges *ranges, MlirOperation op, DType own, DType narrow) {
  // Leaves room for the rounding that exact arithmetic ignores.
  const double margin = 1.02;
  Evidence weakest = EVIDENCE_PROVED;
  for (int i = -resultCount(op); i < operandCount(op); ++i) {
    MlirValue value = i < 0 ? mlirOperationGetResult(op, -i - 1) : operandOf(op, i);
    if (valueDType(value) != own)
      continue;
    Range range = rangeOf(ranges, value);
    if (extentMagnitude(range.proved) * margin <= dtypeMax(narrow))
      continue;
    if (extentMagnitude(range.observed) * HEADROOM > dtypeMax(narrow))
      return EVIDENCE_ASSUMED;
    weakest = EVIDENCE_OBSERVED;
  }
  return weakest;
}
