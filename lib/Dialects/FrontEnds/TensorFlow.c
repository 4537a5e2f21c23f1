// TensorFlow's and TensorFlow Lite's dialects, in generic form.
#include "Dialects/Builder.h"
#include "Dialects/Describe.h"
#include "Support/Checked.h"

#include <string.h>

// "NHWC" and "NDHWC" have their channels last, "NCHW" and "NCDHW" second.
static bool readChannelAxis(MlirOperation op, int *axis, Error *error) {
  static const char *const FORMATS[] = {"NHWC", "NCHW", "NDHWC", "NCDHW"};
  const char *format = "NHWC";
  int rank = valueRank(operandOf(op, 0));
  for (size_t i = 0; readString(op, "data_format", &format) && i < COUNT_OF(FORMATS); ++i) {
    if (strcmp(format, FORMATS[i]) == 0 && (rank < 0 || rank == (int)strlen(format))) {
      *axis = (int)strcspn(format, "C");
      return true;
    }
  }
  return FAIL(error, "its data_format is not one that fits its input");
}

static bool describeBatchNorm(const OpInfo *info, MlirOperation op, Norm *norm, Error *error) {
  bool training = true;
  if (!readFlag(op, "is_training", &training) || training)
    return FAIL(error, "it is in training mode");
  if (!describePlainNorm(info, op, norm, error))
    return false;
  if (!hasAttr(op, "epsilon"))
    norm->epsilon = 1e-4F;
  return readChannelAxis(op, &norm->axis, error);
}

// The filter is HWIO, or HWIM if it is depthwise. Groups are implied by the input's channels.
static bool describeConvolution(const OpInfo *info, MlirOperation op, Linear *linear,
                                Error *error) {
  (void)info;
  int axis;
  Shape input;
  Shape filter;
  if (!readChannelAxis(op, &axis, error))
    return false;
  if (!valueShape(operandOf(op, 1), &filter) || filter.rank != 4 || filter.dims[2] <= 0)
    return FAIL(error, "its filter is not a tensor of four known dimensions");
  *linear = (Linear){0, 1, -1, axis, axis, 2, 3, .groups = 1};
  linear->seesAllTaps = strcmp(stringOr(op, "padding", ""), "VALID") == 0;
  if (opIs(op, "tf.DepthwiseConv2dNative")) {
    linear->groups = 0;
    linear->outputsPerGroup = true;
  } else if (valueShape(operandOf(op, 0), &input) && input.dims[axis] > 0) {
    linear->groups = maxInt(1, input.dims[axis] / filter.dims[2]);
  }
  return true;
}

static bool describeBiasAdd(const OpInfo *info, MlirOperation op, Norm *norm, Error *error) {
  (void)info;
  const char *format = "NHWC";
  int rank = operandCount(op) == 2 && resultCount(op) == 1 ? valueRank(operandOf(op, 0)) : -1;
  if (rank < 2 || !readString(op, "data_format", &format) || format[0] != 'N')
    return FAIL(error, "its operands or its data_format are not what tf.BiasAdd takes");
  *norm =
      (Norm){operandOf(op, 0), .beta = operandOf(op, 1), .axis = format[1] == 'C' ? 1 : rank - 1};
  return true;
}

#define BATCH_NORM(name) {name, ROLE_BATCH_NORM, .describeNorm = describeBatchNorm}
#define CONVOLUTION(name) {name, ROLE_CONVOLUTION, .describeLinear = describeConvolution}

static const OpInfo TF_OPS[] = {
    {"tf.Const", ROLE_CONSTANT, .attr = "value"},
    {"tf.Pack", ROLE_PACK, .attr = "axis"},
    {"tf.Reshape", ROLE_RESHAPE},
    BATCH_NORM("tf.FusedBatchNorm"),
    BATCH_NORM("tf.FusedBatchNormV2"),
    BATCH_NORM("tf.FusedBatchNormV3"),
    CONVOLUTION("tf.Conv2D"),
    CONVOLUTION("tf.DepthwiseConv2dNative"),
    {"tf.BiasAdd", ROLE_BIAS_ADD, .describeNorm = describeBiasAdd},
    {"tf.AddV2", ROLE_ELEMENTWISE, OPERATOR_ADD},
    {"tf.Sub", ROLE_ELEMENTWISE, OPERATOR_SUBTRACT},
    {"tf.Mul", ROLE_ELEMENTWISE, OPERATOR_MULTIPLY},
    {"tf.RealDiv", ROLE_ELEMENTWISE, OPERATOR_DIVIDE},
    {"tf.Sqrt", ROLE_ELEMENTWISE, OPERATOR_SQRT},
};

static MlirValue buildTfCast(Builder *b, MlirValue value, DType to) {
  return buildOp(b, "tf.Cast", typeWithDType(mlirValueGetType(value), to), VALUES(value), NULL);
}

static MlirValue buildTfReshape(Builder *b, MlirValue value, const Shape *shape) {
  Shape list = shapeWithInferredDims(shape);
  return buildOp(b, "tf.Reshape", typeWithShape(mlirValueGetType(value), shape),
                 VALUES(value, buildList(b, &list)), NULL);
}

static MlirValue buildTfBiasAdd(Builder *b, MlirValue data, MlirValue bias, int axis) {
  MlirAttribute format =
      stringAttr(b->graph->context, axis == valueRank(data) - 1 ? "NHWC" : "NCHW");
  return buildOp(b, "tf.BiasAdd", mlirValueGetType(data), VALUES(data, bias),
                 ATTRS({"data_format", format}));
}

const Dialect TF_DIALECT = {"tf",
                            TF_OPS,
                            COUNT_OF(TF_OPS),
                            .looseTypes = true,
                            .buildCast = buildTfCast,
                            .buildReshape = buildTfReshape,
                            .buildBiasAdd = buildTfBiasAdd};

static const OpInfo TFL_OPS[] = {
    {"tfl.pseudo_const", ROLE_CONSTANT, .attr = "value"},
    {"tfl.pack", ROLE_PACK, .attr = "axis"},
};

const Dialect TFL_DIALECT = {"tfl", TFL_OPS, COUNT_OF(TFL_OPS)};
