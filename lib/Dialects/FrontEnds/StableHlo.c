// StableHLO, in generic form. MLIR does not know the dialect, so its own attributes arrive as text,
// and the hooks check all that they read. Its rows have no ports, so its ops keep their types.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#include <string.h>

static bool describeBatchNorm(const Query *query, Norm *norm) {
  if (!hasAttr(query->op, "epsilon"))
    return FAIL(query->error, "it has no epsilon");
  return describePlainNorm(query, norm);
}

// The position of `letter` in the bracketed list that starts at `list`, or NO_AXIS.
static int positionIn(const char *list, char letter) {
  int position = 0;
  for (const char *at = list; at && *at && *at != ']'; ++at) {
    if (*at == letter)
      return position;
    if (*at == ',')
      ++position;
  }
  return NO_AXIS;
}

static const char *nextList(const char *text) { return text ? strchr(text + 1, '[') : NULL; }

// Reads #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>.
static bool readDimensionNumbers(MlirOperation op, ChannelAxes *axes) {
  MlirAttribute attr = getAttr(op, "dimension_numbers");
  Text text = {0};
  if (attr.ptr)
    mlirAttributePrint(attr, appendToText, &text);
  const char *input = nextList(strstr(textString(&text), "conv<["));
  const char *kernel = nextList(input);
  const char *output = nextList(kernel);
  *axes = (ChannelAxes){.input = positionIn(input, 'f'),
                        .output = positionIn(output, 'f'),
                        .weightInput = positionIn(kernel, 'i'),
                        .weightOutput = positionIn(kernel, 'o')};
  textFree(&text);
  return axes->input != NO_AXIS && axes->output != NO_AXIS && axes->weightInput != NO_AXIS &&
         axes->weightOutput != NO_AXIS;
}

static bool readGroups(MlirOperation op, int64_t *groups) {
  int64_t batchGroups = 1;
  if (!readInteger(op, "feature_group_count", groups))
    return false;
  if (!readInteger(op, "batch_group_count", &batchGroups))
    return false;
  return *groups >= 1 && batchGroups == 1;
}

static bool describeConvolution(const Query *query, Contraction *convolution) {
  MlirOperation op = query->op;
  ChannelAxes axes;
  if (!readDimensionNumbers(op, &axes))
    return FAIL(query->error,
                "its dimension_numbers are not of the form [b, 0, f]x[0, i, o]->[b, 0, f]");
  *convolution = plainConvolution(axes, valueRank(operandOf(op, 1)));
  if (!readGroups(op, &convolution->groups))
    return FAIL(query->error, "it has batch groups, or a malformed group count");
  convolution->seesAllTaps = listIsAll(op, "padding", 0) && listIsAll(op, "lhs_dilation", 1);
  return true;
}

#define OP(name_, role_) .name = "stablehlo." name_, .role = ROLE_##role_

static const OpInfo OPS[] = {
    {OP("constant", CONSTANT), .attr = "value"},
    {OP("concatenate", CONCAT), .attr = "dimension", .axis = NO_DEFAULT_AXIS},
    {OP("broadcast_in_dim", BROADCAST), .attr = "broadcast_dimensions"},
    {OP("batch_norm_inference", BATCH_NORM), .attr = "feature_index", .axis = NO_DEFAULT_AXIS,
     .describeNorm = describeBatchNorm},
    {OP("convolution", CONVOLUTION), .describeContraction = describeConvolution},
    {OP("add", ELEMENTWISE), .op = OPERATOR_ADD},
    {OP("subtract", ELEMENTWISE), .op = OPERATOR_SUBTRACT},
    {OP("multiply", ELEMENTWISE), .op = OPERATOR_MULTIPLY},
    {OP("divide", ELEMENTWISE), .op = OPERATOR_DIVIDE},
    {OP("sqrt", ELEMENTWISE), .op = OPERATOR_SQRT},
};

static MlirValue emitCast(Emitter *emitter, MlirValue value, DType to) {
  return emitConversion(emitter, "stablehlo.convert", value, to);
}

const Dialect STABLEHLO_DIALECT = {
    .name = "stablehlo",
    .ops = OPS,
    .opCount = COUNT_OF(OPS),
    .broadcasting = BROADCAST_EXPLICIT,
    .emitCast = emitCast,
};
