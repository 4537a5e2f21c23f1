// Most functions here only put a Query to a hook. Those for contractions and norms then check that
// the description fits the op's shapes, so that a rewrite may index by it without a test.
#include "Rewrite/Describe.h"

#include "Rewrite/Constants.h"
#include "Rewrite/Views.h"
#include "Support/Checked.h"

#include <assert.h>
#include <math.h>

static bool readConstantOfGraph(void *graph, MlirValue value, Tensor *tensor) {
  return readConstant(graph, value, tensor, NULL);
}

Query queryAbout(Graph *graph, MlirOperation op) {
  return (Query){.op = op,
                 .info = infoOf(graph, op),
                 .error = graphError(graph),
                 .readConstant = readConstantOfGraph,
                 .reader = graph};
}

static int dataOperandsOfRole(OpKind kind, MlirOperation op) {
  if (kind.info->looksUp)
    return operandCount(op);
  if (kind.info->converts || keepsElementOrder(kind.info))
    return 1;
  switch (kind.info->role) {
  case ROLE_ELEMENTWISE: return operandsOfOperator(kind.info->op);
  // A dialect whose arithmetic is not folded keeps its casts too.
  case ROLE_CAST: return findRole(kind.dialect, ROLE_ELEMENTWISE, OPERATOR_ADD) ? 1 : 0;
  case ROLE_CONCAT:
  case ROLE_PACK: return operandCount(op);
  case ROLE_REDUCE:
  case ROLE_MEAN:
  case ROLE_TRANSPOSE:
  case ROLE_BROADCAST:
  case ROLE_SLICE:
  case ROLE_PAD:
  case ROLE_TILE:
  case ROLE_REVERSE: return 1;
  default: return 0;
  }
}

int dataOperandCount(Graph *graph, MlirOperation op) {
  OpKind kind = kindOf(graph, op);
  Shape targets;
  if (kind.info->body.isStructured)
    return describeRearrangement(graph, op, &targets) ? 1 : 0;
  int count = dataOperandsOfRole(kind, op);
  return count > 0 && operandCount(op) >= count && resultCount(op) == 1 ? count : 0;
}

bool describeContraction(Graph *graph, MlirOperation op, Contraction *contraction) {
  Query query = queryAbout(graph, op);
  if (!query.info->describeContraction)
    return GRAPH_FAIL(graph, "Precast does not know where its channels are");
  if (operandCount(op) < 2 || resultCount(op) != 1)
    return GRAPH_FAIL(graph, "it has the wrong number of operands or results");
  if (!query.info->describeContraction(&query, contraction))
    return false;
  if (maxInt(contraction->bias, maxInt(contraction->input, contraction->weight)) >=
      operandCount(op))
    return GRAPH_FAIL(graph, "it has too few operands");
  return true;
}

static bool mayHaveSize(MlirValue value, int axis, int64_t size) {
  Shape shape;
  if (!valueShape(value, &shape))
    return mlirTypeIsAUnrankedTensor(mlirValueGetType(value));
  return axis < shape.rank && dimsCompatible(shape.dims[axis], size);
}

bool countChannels(Graph *graph, MlirOperation op, const Contraction *contraction,
                   const Shape *weight, Channels *channels) {
  if (!hasChannelAxes(contraction))
    return GRAPH_FAIL(graph, "its weight has no axis of input channels, or none of outputs");
  ChannelAxes axes = channelAxesOf(contraction);
  if (maxInt(axes.weightInput, axes.weightOutput) >= weight->rank || shapeCount(weight) <= 0)
    return GRAPH_FAIL(graph, "its weight has the unexpected shape %s", shapeText(weight).text);
  *channels = (Channels){.axes = axes,
                         .inputs = weight->dims[axes.weightInput],
                         .outputs = weight->dims[axes.weightOutput],
                         .groups = contraction->groups};
  if (channels->groups == GROUP_PER_INPUT)
    channels->groups = channels->inputs;
  // The weight holds all channels of one side, and one group's of the other.
  int64_t whole = contraction->outputsPerGroup ? channels->inputs : channels->outputs;
  if (channels->groups < 1 || whole % channels->groups != 0)
    return GRAPH_FAIL(graph, "its groups do not divide its channels");
  if (contraction->outputsPerGroup)
    channels->outputs *= channels->groups;
  else
    channels->inputs *= channels->groups;
  // A view comes from an op's maps, which MLIR has held against its shapes.
  if (contraction->weightView.rank)
    return true;
  if (!mayHaveSize(operandOf(op, contraction->input), axes.input, channels->inputs) ||
      !mayHaveSize(resultOf(op), axes.output, channels->outputs))
    return GRAPH_FAIL(graph, "its weight does not match the channels of its input and result");
  return true;
}

static double contractedLength(Graph *graph, MlirOperation op) {
  Contraction contraction;
  Shape weight;
  if (!describeContraction(graph, op, &contraction))
    return INFINITY;
  if (!valueShape(operandOf(op, contraction.weight), &weight))
    return INFINITY;
  // The size of a batch does not count.
  for (int i = 0; i < contraction.batch.count; ++i)
    if (contraction.batch.items[i].weight < weight.rank)
      weight.dims[contraction.batch.items[i].weight] = 1;
  if (shapeCount(&weight) <= 0)
    return INFINITY;
  Channels channels = {.groups = 1};
  if (hasChannelAxes(&contraction) && !countChannels(graph, op, &contraction, &weight, &channels))
    return INFINITY;
  double length = 1;
  for (int i = 0; i < contraction.summed.count; ++i)
    length *= (double)weight.dims[contraction.summed.items[i].weight];
  // An output sums only its own group's inputs.
  return contraction.outputsPerGroup ? length / (double)channels.groups : length;
}

bool describeLoops(Graph *graph, MlirOperation op, Loops *loops) {
  Query query = queryAbout(graph, op);
  const Dialect *dialect = dialectOf(graph, op);
  if (!query.info->body.isStructured || !dialect->describeLoops)
    return GRAPH_FAIL(graph, "Precast does not know its loops");
  return dialect->describeLoops(&query, loops);
}

bool describeOperandMap(Graph *graph, MlirOperation op, int operand, Shape *map) {
  Query query = queryAbout(graph, op);
  const Dialect *dialect = dialectOf(graph, op);
  if (!query.info->body.isStructured || !dialect->describeOperandMap)
    return GRAPH_FAIL(graph, "Precast does not know its loops");
  return dialect->describeOperandMap(&query, operand, map);
}

double countAlong(const Shape *shape, AxisSet axes) {
  double length = 1;
  for (int axis = 0; axis < shape->rank; ++axis) {
    if (!axisIn(axis, axes))
      continue;
    if (shape->dims[axis] == DYNAMIC)
      return INFINITY;
    length *= (double)shape->dims[axis];
  }
  return length;
}

static double reducedLength(Graph *graph, MlirOperation op) {
  Shape shape;
  AxisSet axes;
  if (!valueShape(operandOf(op, 0), &shape))
    return INFINITY;
  return describeReducedAxes(graph, op, &axes) ? countAlong(&shape, axes) : INFINITY;
}

static double loopedLength(Graph *graph, MlirOperation op) {
  Loops loops;
  return describeLoops(graph, op, &loops) ? countAlong(&loops.sizes, loops.reduced) : INFINITY;
}

double summedLength(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  if (info->body.isStructured)
    return loopedLength(graph, op);
  if (info->windowSize) {
    Query query = queryAbout(graph, op);
    return info->windowSize(&query);
  }
  return roleContracts(info->role) ? contractedLength(graph, op) : reducedLength(graph, op);
}

static bool hasFloatDataAndResult(MlirOperation op, const Norm *norm) {
  if (!mlirTypeIsATensor(mlirValueGetType(norm->data)) ||
      !dtypeIn(valueDType(norm->data), REAL_DTYPES) ||
      valueDType(resultOf(op)) != valueDType(norm->data))
    return false;
  Shape data;
  Shape result;
  bool areRanked = valueShape(norm->data, &data) && valueShape(resultOf(op), &result);
  return !areRanked || shapeCompatible(&data, &result);
}

// Where the data does not say how many channels there are, the vectors must agree with each other.
static bool hasVectorParameters(const Norm *norm) {
  Shape data;
  int64_t channels = valueShape(norm->data, &data) ? data.dims[norm->axis] : DYNAMIC;
  const MlirValue parameters[] = {norm->gamma, norm->beta, norm->mean, norm->variance};
  for (size_t i = 0; i < COUNT_OF(parameters); ++i) {
    if (!parameters[i].ptr)
      continue;
    Shape shape;
    if (!dtypeIn(valueDType(parameters[i]), REAL_DTYPES) || !valueShape(parameters[i], &shape) ||
        !shapeCompatible(&shape, &SHAPE(channels)))
      return false;
    if (shape.dims[0] != DYNAMIC)
      channels = shape.dims[0];
  }
  return true;
}

// The operand that a result after the first repeats. Null for one that only training has.
static MlirValue statisticBehind(const Norm *norm, int result) {
  switch (result) {
  case NORM_RESULT_MEAN: return norm->mean;
  case NORM_RESULT_VARIANCE: return norm->variance;
  default: return NO_VALUE;
  }
}

static bool canServeResults(MlirOperation op, const Norm *norm) {
  for (int i = 1; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    MlirValue source = statisticBehind(norm, i);
    bool isServed = source.ptr && mlirTypeEqual(mlirValueGetType(result), mlirValueGetType(source));
    if (isUsed(result) && !isServed)
      return false;
  }
  return true;
}

bool describeNorm(Graph *graph, MlirOperation op, Norm *norm) {
  Query query = queryAbout(graph, op);
  assert(query.info->describeNorm);
  if (!query.info->describeNorm(&query, norm))
    return false;
  if (norm->epsilon < 0 || !isfinite(norm->epsilon))
    return GRAPH_FAIL(graph, "its epsilon is negative or not finite");
  if (!hasFloatDataAndResult(op, norm))
    return GRAPH_FAIL(graph, "its data and result are not float tensors of one type");
  if (!hasVectorParameters(norm))
    return GRAPH_FAIL(graph, "its parameters are not float vectors with a value for each channel");
  if (!canServeResults(op, norm))
    return GRAPH_FAIL(graph, "a result that only training has is used");
  return true;
}

bool describeFormula(Graph *graph, MlirOperation op, Formula *formula) {
  Query query = queryAbout(graph, op);
  const Dialect *dialect = dialectOf(graph, op);
  *formula = (Formula){.op = query.info->op, .ignoreNan = query.info->ignoresNan};
  return dialect->describeFormula ? dialect->describeFormula(&query, formula) : true;
}

static bool treatsBitsAlike(Operator op) {
  return op == OPERATOR_BITWISE_AND || op == OPERATOR_BITWISE_OR || op == OPERATOR_BITWISE_XOR ||
         op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL || op == OPERATOR_SELECT;
}

bool describeFormulaOf(Graph *graph, MlirOperation op, DType data, Formula *formula) {
  if (!describeFormula(graph, op, formula))
    return false;
  if (data == DTYPE_I1 && dialectOf(graph, op)->readsTrueAsMinusOne &&
      !treatsBitsAlike(formula->op))
    return GRAPH_FAIL(graph, "it does arithmetic on truth values");
  return true;
}

Extent clampBoundsOf(Graph *graph, MlirOperation op) {
  const AttrNames *names = &infoOf(graph, op)->names;
  assert(names->low && names->high);
  Extent bounds = {.low = -INFINITY, .high = INFINITY};
  readReal(op, names->low, &bounds.low);
  readReal(op, names->high, &bounds.high);
  return bounds;
}

bool describeAxis(Graph *graph, MlirOperation op, int rank, int *axis) {
  Query query = queryAbout(graph, op);
  return readRowAxis(&query, rank, axis);
}

bool describeReducedAxes(Graph *graph, MlirOperation op, AxisSet *axes) {
  Query query = queryAbout(graph, op);
  return dialectOf(graph, op)->describeReducedAxes(&query, axes);
}

bool describePermutation(Graph *graph, MlirOperation op, Shape *permutation) {
  Query query = queryAbout(graph, op);
  return readRowPermutation(&query, permutation);
}

bool describeSlice(Graph *graph, MlirOperation op, Slice *slice) {
  Query query = queryAbout(graph, op);
  return dialectOf(graph, op)->describeSlice(&query, slice);
}

bool describePadding(Graph *graph, MlirOperation op, Padding *padding) {
  Query query = queryAbout(graph, op);
  return dialectOf(graph, op)->describePadding(&query, padding);
}

int poolChannelAxisOf(Graph *graph, MlirOperation op) {
  Query query = queryAbout(graph, op);
  const Dialect *dialect = dialectOf(graph, op);
  return dialect->poolChannelAxis ? dialect->poolChannelAxis(&query) : (int)query.info->axis;
}
