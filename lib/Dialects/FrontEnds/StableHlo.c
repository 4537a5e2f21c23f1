// StableHLO, in generic form.
#include "Dialects/Builder.h"
#include "Dialects/Describe.h"
#include "Support/Checked.h"

#include <string.h>

static bool describeBatchNorm(const OpInfo *info, MlirOperation op, Norm *norm, Error *error) {
  if (!hasAttr(op, "epsilon"))
    return FAIL(error, "it has no epsilon");
  return describePlainNorm(info, op, norm, error);
}

// The position of `letter` in the bracketed list that starts at `list`, or -1.
static int positionIn(const char *list, char letter) {
  int position = 0;
  for (const char *at = list; at && *at && *at != ']'; ++at) {
    if (*at == letter)
      return position;
    position += *at == ',';
  }
  return -1;
}

static const char *nextList(const char *text) { return text ? strchr(text + 1, '[') : NULL; }

// Reads #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>.
static bool readDimensionNumbers(MlirOperation op, Linear *linear) {
  MlirAttribute attr = getAttr(op, "dimension_numbers");
  Text text = {0};
  if (attr.ptr)
    mlirAttributePrint(attr, appendToText, &text);
  const char *input = strstr(textString(&text), "conv<[");
  input = nextList(input);
  const char *kernel = nextList(input);
  linear->inputAxis = positionIn(input, 'f');
  linear->weightInputAxis = positionIn(kernel, 'i');
  linear->weightOutputAxis = positionIn(kernel, 'o');
  linear->outputAxis = positionIn(nextList(kernel), 'f');
  textFree(&text);
  return minInt(minInt(linear->inputAxis, linear->outputAxis),
                minInt(linear->weightInputAxis, linear->weightOutputAxis)) >= 0;
}

static bool listIsAll(MlirOperation op, const char *name, int64_t value) {
  Shape list = {0};
  if (!readList(op, name, &list))
    return false;
  Shape expected = shapeFilled(list.rank, value);
  return shapeEqual(&list, &expected);
}

static bool describeConvolution(const OpInfo *info, MlirOperation op, Linear *linear,
                                Error *error) {
  (void)info;
  int64_t batchGroups = 1;
  *linear = (Linear){0, 1, -1, .groups = 1};
  if (!readDimensionNumbers(op, linear))
    return FAIL(error, "its dimension_numbers are not of the form [b, 0, f]x[0, i, o]->[b, 0, f]");
  if (!readInteger(op, "feature_group_count", &linear->groups) || linear->groups < 1 ||
      !readInteger(op, "batch_group_count", &batchGroups) || batchGroups != 1)
    return FAIL(error, "it has batch groups, or a malformed group count");
  linear->seesAllTaps = listIsAll(op, "padding", 0) && listIsAll(op, "lhs_dilation", 1);
  return true;
}

static const OpInfo OPS[] = {
    {"stablehlo.constant", ROLE_CONSTANT, .attr = "value"},
    {"stablehlo.concatenate", ROLE_CONCAT, .attr = "dimension", .axis = NO_DEFAULT_AXIS},
    {"stablehlo.broadcast_in_dim", ROLE_BROADCAST, .attr = "broadcast_dimensions"},
    {"stablehlo.batch_norm_inference", ROLE_BATCH_NORM, .attr = "feature_index",
     .axis = NO_DEFAULT_AXIS, .describeNorm = describeBatchNorm},
    {"stablehlo.convolution", ROLE_CONVOLUTION, .describeLinear = describeConvolution},
    {"stablehlo.add", ROLE_ELEMENTWISE, OPERATOR_ADD},
    {"stablehlo.subtract", ROLE_ELEMENTWISE, OPERATOR_SUBTRACT},
    {"stablehlo.multiply", ROLE_ELEMENTWISE, OPERATOR_MULTIPLY},
    {"stablehlo.divide", ROLE_ELEMENTWISE, OPERATOR_DIVIDE},
    {"stablehlo.sqrt", ROLE_ELEMENTWISE, OPERATOR_SQRT},
};

static MlirValue buildConvert(Builder *b, MlirValue value, DType to) {
  return buildOp(b, "stablehlo.convert", typeWithDType(mlirValueGetType(value), to), VALUES(value),
                 NULL);
}

const Dialect STABLEHLO_DIALECT = {"stablehlo", OPS, COUNT_OF(OPS), BROADCAST_EXPLICIT,
                                   .buildCast = buildConvert};
