// TensorFlow's and TensorFlow Lite's dialects, in generic form. Nobody has verified their ops, so
// the hooks check all that they read. Their rows have no ports, so their ops keep their types.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#include <string.h>

// Null if the attribute is no string.
static const char *dataFormatOf(MlirOperation op) {
  const char *format = "NHWC";
  return readString(op, "data_format", &format) ? format : NULL;
}

// A format has a letter for each axis, and C is the channels.
static bool readChannelAxis(const Query *query, int *axis) {
  static const char *const FORMATS[] = {"NHWC", "NCHW", "NDHWC", "NCDHW"};
  const char *format = dataFormatOf(query->op);
  int rank = valueRank(operandOf(query->op, 0));
  for (size_t i = 0; format && i < COUNT_OF(FORMATS); ++i) {
    if (strcmp(format, FORMATS[i]) == 0 && (rank < 0 || rank == (int)strlen(format))) {
      *axis = (int)strcspn(format, "C");
      return true;
    }
  }
  return FAIL(query->error, "its data_format is not one that fits its input");
}

static bool describeBatchNorm(const Query *query, Norm *norm) {
  bool training = true;
  bool isFlag = readFlag(query->op, "is_training", &training);
  if (!isFlag || training)
    return FAIL(query->error, "it is in training mode");
  if (!describePlainNorm(query, norm))
    return false;
  if (!hasAttr(query->op, "epsilon"))
    norm->epsilon = 1e-4F;
  return readChannelAxis(query, &norm->axis);
}

// The filter is HWIO, or HWIM if it is depthwise. Groups are implied by the input's channels.
static bool describeConvolution(const Query *query, Contraction *convolution) {
  enum { FILTER_INPUTS = 2, FILTER_OUTPUTS = 3, FILTER_RANK = 4 };
  MlirOperation op = query->op;
  int axis;
  if (!readChannelAxis(query, &axis))
    return false;
  Shape filter;
  if (!valueShape(operandOf(op, 1), &filter) || filter.rank != FILTER_RANK ||
      filter.dims[FILTER_INPUTS] <= 0)
    return FAIL(query->error, "its filter is not a tensor of four known dimensions");
  ChannelAxes axes = {
      .input = axis, .output = axis, .weightInput = FILTER_INPUTS, .weightOutput = FILTER_OUTPUTS};
  *convolution = plainConvolution(axes, FILTER_RANK);
  convolution->seesAllTaps = strcmp(stringOr(op, "padding", ""), "VALID") == 0;
  Shape input;
  if (opIs(op, "tf.DepthwiseConv2dNative")) {
    convolution->groups = GROUP_PER_INPUT;
    convolution->outputsPerGroup = true;
  } else if (valueShape(operandOf(op, 0), &input) && input.dims[axis] > 0) {
    convolution->groups = maxInt(1, input.dims[axis] / filter.dims[FILTER_INPUTS]);
  }
  return true;
}

// Its format says only whether the channels come second or last, whatever the rank.
static bool describeBiasAdd(const Query *query, Norm *norm) {
  MlirOperation op = query->op;
  const char *format = dataFormatOf(op);
  int rank = operandCount(op) == 2 && resultCount(op) == 1 ? valueRank(operandOf(op, 0)) : -1;
  if (rank < 2 || !format || format[0] != 'N')
    return FAIL(query->error, "its operands or its data_format are not what tf.BiasAdd takes");
  *norm = (Norm){
      .data = operandOf(op, 0), .beta = operandOf(op, 1), .axis = format[1] == 'C' ? 1 : rank - 1};
  return true;
}

#define OP(name_, role_) .name = (name_), .role = ROLE_##role_

static const OpInfo TF_OPS[] = {
    {OP("tf.Const", CONSTANT), .attr = "value"},
    {OP("tf.Pack", PACK), .attr = "axis"},
    {OP("tf.Reshape", RESHAPE)},
    {OP("tf.FusedBatchNorm", BATCH_NORM), .describeNorm = describeBatchNorm},
    {OP("tf.FusedBatchNormV2", BATCH_NORM), .describeNorm = describeBatchNorm},
    {OP("tf.FusedBatchNormV3", BATCH_NORM), .describeNorm = describeBatchNorm},
    {OP("tf.Conv2D", CONVOLUTION), .describeContraction = describeConvolution},
    {OP("tf.DepthwiseConv2dNative", CONVOLUTION), .describeContraction = describeConvolution},
    {OP("tf.BiasAdd", BIAS_ADD), .describeNorm = describeBiasAdd},
    {OP("tf.AddV2", ELEMENTWISE), .op = OPERATOR_ADD},
    {OP("tf.Add", ELEMENTWISE), .op = OPERATOR_ADD},
    {OP("tf.Sub", ELEMENTWISE), .op = OPERATOR_SUBTRACT},
    {OP("tf.Mul", ELEMENTWISE), .op = OPERATOR_MULTIPLY},
    {OP("tf.RealDiv", ELEMENTWISE), .op = OPERATOR_DIVIDE},
    {OP("tf.Div", ELEMENTWISE), .op = OPERATOR_DIVIDE},
    {OP("tf.Sqrt", ELEMENTWISE), .op = OPERATOR_SQRT},
    {OP("tf.Rsqrt", ELEMENTWISE), .op = OPERATOR_RSQRT},
};

static MlirValue emitCast(Emitter *emitter, MlirValue value, DType to) {
  return emitConversion(emitter, "tf.Cast", value, to);
}

static MlirValue emitBiasAdd(Emitter *emitter, MlirValue data, MlirValue bias, int axis) {
  const char *format = axis == valueRank(data) - 1 ? "NHWC" : "NCHW";
  return emitOp(emitter, "tf.BiasAdd", mlirValueGetType(data), VALUES(data, bias),
                ATTRS({"data_format", stringAttr(emitter->context, format)}));
}

const Dialect TF_DIALECT = {
    .name = "tf",
    .ops = TF_OPS,
    .opCount = COUNT_OF(TF_OPS),
    .looseTypes = true,
    .emitCast = emitCast,
    .emitBiasAdd = emitBiasAdd,
};

static const char ACTIVATION[] = "fused_activation_function";

static bool describeTflFormula(const Query *query, Formula *formula) {
  (void)formula;
  const char *activation = "NONE";
  if (!readString(query->op, ACTIVATION, &activation) || strcmp(activation, "NONE") != 0)
    return FAIL(query->error, "it has a fused activation");
  if (resultCount(query->op) != 1 || !dtypeIsFloat(valueDType(resultOf(query->op))))
    return FAIL(query->error, "it is no arithmetic on floats, and may saturate");
  return true;
}

static const OpInfo TFL_OPS[] = {
    {OP("tfl.pseudo_const", CONSTANT), .attr = "value"},
    {OP("tfl.pack", PACK), .attr = "axis", .names = {.operandCount = "values_count"}},
    {OP("tfl.add", ELEMENTWISE), .op = OPERATOR_ADD},
    {OP("tfl.sub", ELEMENTWISE), .op = OPERATOR_SUBTRACT},
    {OP("tfl.mul", ELEMENTWISE), .op = OPERATOR_MULTIPLY},
    {OP("tfl.div", ELEMENTWISE), .op = OPERATOR_DIVIDE},
};

static MlirValue emitTflElementwise(Emitter *emitter, Operator op, MlirType type,
                                    const MlirValue *operands) {
  return emitOp(emitter, findRole(&TFL_DIALECT, ROLE_ELEMENTWISE, op)->name, type, operands, 2,
                ATTRS({ACTIVATION, stringAttr(emitter->context, "NONE")}));
}

const Dialect TFL_DIALECT = {
    .name = "tfl",
    .ops = TFL_OPS,
    .opCount = COUNT_OF(TFL_OPS),
    .describeFormula = describeTflFormula,
    .emitElementwise = emitTflElementwise,
};
