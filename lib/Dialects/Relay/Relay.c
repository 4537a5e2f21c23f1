// The relay dialect's table and hooks. The verifier asks some of these hooks too, so they check the
// attributes that they read; they may rely on the number and the ranks of the operands.
#include "Dialects/Known.h"
#include "Dialects/Relay/RelayOps.h"
#include "Dialects/Relay/RelayWindow.h"
#include "Support/Checked.h"

#include <string.h>

// Where NHWC data and an OHWI weight have their channels.
enum { NHWC_CHANNELS = 3, OHWI_OUTPUTS = 0, OHWI_INPUTS = 3, WINDOW_RANK = 4 };

static bool describeRelayNorm(const Query *query, Norm *norm) {
  if (!describePlainNorm(query, norm))
    return false;
  bool center = true;
  bool scale = true;
  if (!readFlag(query->op, "center", &center) || !readFlag(query->op, "scale", &scale))
    return FAIL(query->error, "attributes 'center' and 'scale' must be true or false");
  if (!scale)
    norm->gamma = NO_VALUE;
  if (!center)
    norm->beta = NO_VALUE;
  norm->groups = integerOr(query->op, "num_groups", 1);
  return true;
}

static bool describeBiasAdd(const Query *query, Norm *norm) {
  *norm = (Norm){.data = operandOf(query->op, 0), .beta = operandOf(query->op, 1)};
  return readRowAxis(query, valueRank(norm->data), &norm->axis);
}

static bool describeConvolution(const Query *query, Contraction *convolution) {
  Window window;
  if (!readWindow(query->op, &window, query->error))
    return false;
  ChannelAxes axes = {.input = (int)window.toNhwc.dims[NHWC_CHANNELS],
                      .output = (int)window.resultToNhwc.dims[NHWC_CHANNELS],
                      .weightInput = (int)window.toOhwi.dims[OHWI_INPUTS],
                      .weightOutput = (int)window.toOhwi.dims[OHWI_OUTPUTS]};
  if (window.hasMultiplier) {
    axes.weightInput = (int)window.toOhwi.dims[OHWI_OUTPUTS];
    axes.weightOutput = (int)window.toOhwi.dims[OHWI_INPUTS];
  }
  *convolution = plainConvolution(axes, WINDOW_RANK);
  convolution->groups = window.groups;
  convolution->outputsPerGroup = window.transposed || window.hasMultiplier;
  convolution->seesAllTaps = !window.transposed && !windowIsPadded(&window);
  return true;
}

// [..., K] x [units, K] -> [..., units]
static bool describeDense(const Query *query, Contraction *product) {
  int last = valueRank(operandOf(query->op, 0)) - 1;
  *product = plainProduct();
  for (int axis = 0; axis < last; ++axis)
    addInputFreeAxis(product, axis, axis);
  addSummedAxis(product, last, 1);
  addWeightFreeAxis(product, 0, last);
  return true;
}

// The number of boundaries, or of scores.
static int64_t lengthOfSecondOperand(const Query *query) {
  int64_t count = valueCount(operandOf(query->op, 1));
  return count < 0 ? DYNAMIC : count;
}

#define INDICES(greatest) .greatestIndex = (greatest)
#define AXIS(initial) .attr = "axis", .axis = (initial)
#define NORM(initial) AXIS(initial), .names.epsilon = "epsilon", .describeNorm = describeRelayNorm
#define ACCUMULATES .names.accumulator = "acc_type"
#define LAYER(describe) ACCUMULATES, .describeContraction = (describe), .refine = refineLayer
#define CASTING(name_, cast) {.name = "relay." name_, .role = ROLE_OTHER, .operandCast = (cast)}

static DType castOfLayer(MlirOperation op, int operand) {
  (void)operand;
  return valueDType(resultOf(op));
}

// A layer casts both operands to its result's type. It keeps its row if they have one type, and the
// cast changes no value. The precision passes keep it so.
static const OpInfo *refineLayer(MlirOperation op) {
  static const OpInfo ROWS[] = {CASTING("conv2d", castOfLayer),
                                CASTING("conv2d_transpose", castOfLayer),
                                CASTING("dense", castOfLayer)};
  DType data = valueDType(operandOf(op, 0));
  bool isPlain = data == valueDType(operandOf(op, 1)) && widens(valueDType(resultOf(op)), data);
  for (size_t i = 0; !isPlain && i < COUNT_OF(ROWS); ++i)
    if (opIs(op, ROWS[i].name))
      return &ROWS[i];
  return rowByName(op);
}

static DType castOfWhere(MlirOperation op, int operand) {
  return operand == 0 ? DTYPE_I1 : valueDType(operandOf(op, operand));
}

static const OpInfo *refineWhere(MlirOperation op) {
  static const OpInfo ON_FLOATS = CASTING("where", castOfWhere);
  return dtypeIsFloat(valueDType(operandOf(op, 0))) ? &ON_FLOATS : rowByName(op);
}

// With both results, it keeps its row.
static const OpInfo *refineTopK(MlirOperation op) {
  static const OpInfo VALUES_ALONE = {
      .name = "relay.topk", .role = ROLE_MOVE, .ports = "T:T", .types = NUMBERS, AXIS(-1)};
  static const OpInfo INDICES_ALONE = {.name = "relay.topk",
                                       .role = ROLE_OTHER,
                                       .ports = "T:I",
                                       .types = NUMBERS,
                                       AXIS(-1),
                                       INDICES(lastIndexOfRowAxis)};
  const char *wanted = stringOr(op, "ret_type", "both");
  if (strcmp(wanted, "values") == 0)
    return &VALUES_ALONE;
  return strcmp(wanted, "indices") == 0 ? &INDICES_ALONE : rowByName(op);
}

static const OpInfo OPS[] = {
#define X(name_, verifier, operands, results, role_, op_, ports_, types_, ...)                     \
  {.name = "relay." #name_,                                                                        \
   .role = ROLE_##role_,                                                                           \
   .op = OPERATOR_##op_,                                                                           \
   .ports = (ports_),                                                                              \
   .types = (types_),                                                                              \
   __VA_ARGS__},
    FOR_EACH_RELAY_OP(X)
#undef X
};

// One axis stands for a list of one.
static bool readAxisList(MlirOperation op, Shape *list) {
  *list = SHAPE(0);
  if (readInteger(op, "axis", &list->dims[0]))
    return true;
  return readList(op, "axis", list);
}

// In relay IR 0.1 an empty list meant no axis. That holds where the result may have the data's
// shape.
static bool showsNoReduction(MlirOperation op) {
  Shape data;
  Shape result;
  return valueShape(operandOf(op, 0), &data) && valueShape(resultOf(op), &result) &&
         shapeCompatible(&data, &result);
}

bool describeRelayReducedAxes(const Query *query, AxisSet *axes) {
  MlirOperation op = query->op;
  int rank = valueRank(operandOf(op, 0));
  Shape list;
  bool exclude = false;
  if (!readAxisList(op, &list))
    return FAIL(query->error, "attribute 'axis' must be a list of integers");
  if (!readFlag(op, "exclude", &exclude))
    return FAIL(query->error, "attribute 'exclude' must be true or false");
  if (!hasAttr(op, "axis") || (list.rank == 0 && !showsNoReduction(op))) {
    *axes = allAxes(rank);
    return true;
  }
  AxisSet listed = 0;
  for (int i = 0; i < list.rank; ++i) {
    int axis = normalizeAxis(list.dims[i], rank);
    if (axis < 0 || axisIn(axis, listed))
      return FAIL(query->error,
                  "attribute 'axis' is %s, which repeats an axis or lies outside [%d, %d]",
                  shapeText(&list).text, -rank, rank - 1);
    listed |= onlyAxis(axis);
  }
  *axes = exclude ? allAxes(rank) & ~listed : listed;
  return true;
}

static int poolChannelAxis(const Query *query) {
  Window window;
  if (!readWindow(query->op, &window, query->error))
    return NO_AXIS;
  return (int)window.toNhwc.dims[NHWC_CHANNELS];
}

static const char *limitTypes(const Query *query, DType from, DTypeSet *types) {
  (void)types;
  bool widens = roleContracts(query->info->role) && valueDType(resultOf(query->op)) != from;
  return widens && !dtypeIsFloat(from) ? "it is quantised" : NULL;
}

static bool takesShapeOf(MlirType tensor) {
  Shape shape;
  return shapeOf(tensor, &shape);
}

static MlirValue emitCast(Emitter *emitter, MlirValue value, DType to) {
  return emitConversion(emitter, "relay.cast", value, to);
}

static MlirValue emitNotZero(Emitter *emitter, MlirValue value, DType to) {
  MlirType scalar = tensorType(emitter->context, valueDType(value), &(Shape){0});
  MlirValue zero = emitSmallConstant(emitter, "relay.const", scalar,
                                     (NamedAttr){"value", splatElements(scalar, 0)});
  return emitOp(emitter, "relay.not_equal", typeWithDType(mlirValueGetType(value), to),
                VALUES(value, zero), NULL);
}

static MlirValue emitBiasAdd(Emitter *emitter, MlirValue data, MlirValue bias, int axis) {
  return emitOp(emitter, "relay.bias_add", mlirValueGetType(data), VALUES(data, bias),
                ATTRS({"axis", integerAttr(emitter->context, 64, axis)}));
}

static MlirValue emitReduction(Emitter *emitter, const OpInfo *info, MlirValue value,
                               AxisSet axes) {
  Shape shape;
  valueShape(value, &shape);
  Shape list = listOfAxes(axes & allAxes(shape.rank));
  for (int i = 0; i < list.rank; ++i)
    shape.dims[list.dims[i]] = 1;
  return emitOp(emitter, info->name, typeWithShape(mlirValueGetType(value), &shape), VALUES(value),
                ATTRS({"axis", listAttr(emitter->context, &list)},
                      {"keepdims", mlirBoolAttrGet(emitter->context, true)}));
}

const Dialect RELAY_DIALECT = {
    .name = "relay",
    .ops = OPS,
    .opCount = COUNT_OF(OPS),
    .broadcasting = BROADCAST_NUMPY,
    .castMode = CONVERT_TRUNCATE,
    .zeroCopiesSize = true,
    .describeReducedAxes = describeRelayReducedAxes,
    .poolChannelAxis = poolChannelAxis,
    .limitTypes = limitTypes,
    .takesShapeOf = takesShapeOf,
    .emitCast = emitCast,
    .emitNotZero = emitNotZero,
    .emitBiasAdd = emitBiasAdd,
    .emitReduction = emitReduction,
};
