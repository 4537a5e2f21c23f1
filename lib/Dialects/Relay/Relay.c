// The relay dialect's table and builders.
#include "Dialects/Builder.h"
#include "Dialects/Describe.h"
#include "Dialects/Relay/RelayOps.h"
#include "Dialects/Relay/RelayWindow.h"
#include "Support/Checked.h"

static bool describeRelayNorm(const OpInfo *info, MlirOperation op, Norm *norm, Error *error) {
  bool center = true;
  bool scale = true;
  if (!describePlainNorm(info, op, norm, error))
    return false;
  if (!readFlag(op, "center", &center) || !readFlag(op, "scale", &scale))
    return FAIL(error, "attributes 'center' and 'scale' must be true or false");
  norm->gamma = scale ? norm->gamma : NO_VALUE;
  norm->beta = center ? norm->beta : NO_VALUE;
  return true;
}

static bool describeBiasAdd(const OpInfo *info, MlirOperation op, Norm *norm, Error *error) {
  *norm = (Norm){operandOf(op, 0), .beta = operandOf(op, 1)};
  return describeAxis(info, op, valueRank(norm->data), &norm->axis, error);
}

static bool describeConvolution(const OpInfo *info, MlirOperation op, Linear *linear,
                                Error *error) {
  (void)info;
  Window window;
  if (!readWindow(op, &window, error))
    return false;
  int channels = (int)window.toNhwc.dims[3];
  *linear = (Linear){.input = 0,
                     .weight = 1,
                     .bias = -1,
                     .inputAxis = channels,
                     .outputAxis = channels,
                     .weightInputAxis = (int)window.toOhwi.dims[3],
                     .weightOutputAxis = (int)window.toOhwi.dims[0],
                     .groups = window.groups,
                     .outputsPerGroup = window.transposed,
                     .seesAllTaps = !window.transposed && !windowIsPadded(&window)};
  return true;
}

// [..., K] x [units, K]
static bool describeDense(const OpInfo *info, MlirOperation op, Linear *linear, Error *error) {
  (void)info, (void)error;
  int last = valueRank(operandOf(op, 0)) - 1;
  *linear = (Linear){0, 1, -1, last, last, 1, 0, .groups = 1, .seesAllTaps = true};
  return true;
}

#define AXIS(initial) .attr = "axis", .axis = (initial)
#define NORM(initial) AXIS(initial), .describeNorm = describeRelayNorm
#define LINEAR(describe) .hasAccType = true, .describeLinear = (describe)

static const OpInfo OPS[] = {
#define X(name, verifier, operands, results, role, op, ports, types, ...)                          \
  {"relay." #name, ROLE_##role, OPERATOR_##op, ports, types, __VA_ARGS__},
    FOR_EACH_RELAY_OP(X)
#undef X
};

static int poolChannelAxis(MlirOperation op) {
  Window window;
  return readWindow(op, &window, &(Error){0}) ? (int)window.toNhwc.dims[3] : -1;
}

static const char *limitTypes(Graph *graph, MlirOperation op, DType from, DTypeSet *types) {
  (void)types;
  bool widens = roleIsLinear(roleOf(graph, op)) && valueDType(resultOf(op)) != from;
  return widens && !dtypeIsFloat(from) ? "it is quantised" : NULL;
}

static MlirValue buildRelayCast(Builder *b, MlirValue value, DType to) {
  return buildOp(b, "relay.cast", typeWithDType(mlirValueGetType(value), to), VALUES(value), NULL);
}

static MlirValue buildNotZero(Builder *b, MlirValue value, DType to) {
  return buildOp(b, "relay.not_equal", typeWithDType(mlirValueGetType(value), to),
                 VALUES(value, buildScalarLike(b, value, 0)), NULL);
}

static MlirValue buildRelayReshape(Builder *b, MlirValue value, const Shape *shape) {
  Shape list = shapeWithInferredDims(shape);
  // Only one size can be inferred. Where just the type changes, Relay's 0 copies each of the
  // others.
  for (int axis = 0; shapeDynamicCount(shape) > 1 && axis < list.rank; ++axis)
    list.dims[axis] = maxInt(list.dims[axis], 0);
  return buildOp(b, "relay.reshape", typeWithShape(mlirValueGetType(value), shape), VALUES(value),
                 ATTRS({"newshape", listAttr(b->graph->context, &list)}));
}

static MlirValue buildBiasAdd(Builder *b, MlirValue data, MlirValue bias, int axis) {
  return buildOp(b, "relay.bias_add", mlirValueGetType(data), VALUES(data, bias),
                 ATTRS({"axis", integerAttr(b->graph->context, 64, axis)}));
}

const Dialect RELAY_DIALECT = {"relay",
                               OPS,
                               COUNT_OF(OPS),
                               BROADCAST_NUMPY,
                               CONVERT_TRUNCATE,
                               .poolChannelAxis = poolChannelAxis,
                               .limitTypes = limitTypes,
                               .buildCast = buildRelayCast,
                               .buildNotZero = buildNotZero,
                               .buildReshape = buildRelayReshape,
                               .buildBiasAdd = buildBiasAdd};
