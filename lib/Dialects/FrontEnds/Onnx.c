// onnx-mlir's dialect, in generic form.
#include "Dialects/Builder.h"
#include "Dialects/Describe.h"
#include "Support/Checked.h"

#include <string.h>

static MlirAttribute elementsOf(MlirAttribute list, DType dtype, bool isScalar) {
  if (!isScalar && !mlirAttributeIsAArray(list))
    return NO_ATTR;
  intptr_t count = isScalar ? 1 : mlirArrayAttrGetNumElements(list);
  int64_t *data = malloc((size_t)(count + 1) * sizeof *data);
  bool valid = data != NULL;
  for (intptr_t i = 0; valid && i < count; ++i) {
    MlirAttribute item = isScalar ? list : mlirArrayAttrGetElement(list, i);
    valid = dtype == DTYPE_F32 ? mlirAttributeIsAFloat(item) : integerOfAttr(item, &data[i]);
    if (valid && dtype == DTYPE_F32)
      memcpy((float *)data + i, &(float){(float)mlirFloatAttrGetValueDouble(item)}, sizeof(float));
  }
  Tensor tensor = {dtype, isScalar ? (Shape){0} : SHAPE(count), false, data};
  MlirType type = tensorType(mlirAttributeGetContext(list), dtype, &tensor.shape);
  MlirAttribute elements =
      valid ? makeConstantAttr(type, &tensor, STORAGE_INLINE, "", &(Error){0}) : NO_ATTR;
  free(data);
  return elements;
}

static MlirAttribute readOtherValue(MlirOperation op) {
  static const struct {
    const char *name;
    DType dtype;
    bool isScalar;
  } FORMS[] = {{"value_int", DTYPE_I64, true},
               {"value_ints", DTYPE_I64, false},
               {"value_float", DTYPE_F32, true},
               {"value_floats", DTYPE_F32, false}};
  for (size_t i = 0; i < COUNT_OF(FORMS); ++i)
    if (hasAttr(op, FORMS[i].name))
      return elementsOf(getAttr(op, FORMS[i].name), FORMS[i].dtype, FORMS[i].isScalar);
  return NO_ATTR;
}

static bool describeBatchNorm(const OpInfo *info, MlirOperation op, Norm *norm, Error *error) {
  bool training = false;
  if (!readFlag(op, "training_mode", &training) || training)
    return FAIL(error, "it is in training mode");
  return describePlainNorm(info, op, norm, error);
}

// The data is NC..., and the weight OI.... A missing bias is an operand of type none.
static bool describeConvolution(const OpInfo *info, MlirOperation op, Linear *linear,
                                Error *error) {
  (void)info;
  Shape pads = {0};
  const char *autoPad = "NOTSET";
  *linear = (Linear){0, 1, operandCount(op) > 2 ? 2 : -1, 1, 1, 1, 0, .groups = 1};
  if (!readInteger(op, "group", &linear->groups) || linear->groups < 1 ||
      !readList(op, "pads", &pads) || !readString(op, "auto_pad", &autoPad))
    return FAIL(error, "its group, pads or auto_pad attribute is malformed");
  Shape none = shapeFilled(pads.rank, 0);
  linear->seesAllTaps =
      shapeEqual(&pads, &none) && (strcmp(autoPad, "NOTSET") == 0 || strcmp(autoPad, "VALID") == 0);
  return true;
}

static const OpInfo OPS[] = {
    {"onnx.Constant", ROLE_CONSTANT, .attr = "value", .readOtherValue = readOtherValue},
    {"onnx.NoValue", ROLE_OTHER},
    {"onnx.Concat", ROLE_CONCAT, .attr = "axis", .axis = NO_DEFAULT_AXIS},
    {"onnx.Reshape", ROLE_RESHAPE},
    {"onnx.BatchNormalizationInferenceMode", ROLE_BATCH_NORM, .axis = 1,
     .describeNorm = describeBatchNorm},
    {"onnx.Conv", ROLE_CONVOLUTION, .describeLinear = describeConvolution},
    {"onnx.Add", ROLE_ELEMENTWISE, OPERATOR_ADD},
    {"onnx.Sub", ROLE_ELEMENTWISE, OPERATOR_SUBTRACT},
    {"onnx.Mul", ROLE_ELEMENTWISE, OPERATOR_MULTIPLY},
    {"onnx.Div", ROLE_ELEMENTWISE, OPERATOR_DIVIDE},
    {"onnx.Sqrt", ROLE_ELEMENTWISE, OPERATOR_SQRT},
};

static bool describeOnnxFormula(Graph *graph, MlirOperation op, Formula *formula) {
  (void)formula;
  return !hasAttr(op, "axis") || GRAPH_FAIL(graph, "it broadcasts by the rules before opset 7");
}

static MlirValue buildOnnxCast(Builder *b, MlirValue value, DType to) {
  return buildOp(b, "onnx.Cast", typeWithDType(mlirValueGetType(value), to), VALUES(value),
                 ATTRS({"to", mlirTypeAttrGet(scalarType(b->graph->context, to))}));
}

static MlirValue buildOnnxReshape(Builder *b, MlirValue value, const Shape *shape) {
  Shape list = shapeWithInferredDims(shape);
  return buildOp(b, "onnx.Reshape", typeWithShape(mlirValueGetType(value), shape),
                 VALUES(value, buildList(b, &list)), NULL);
}

const Dialect ONNX_DIALECT = {"onnx",
                              OPS,
                              COUNT_OF(OPS),
                              .looseTypes = true,
                              .describeFormula = describeOnnxFormula,
                              .buildCast = buildOnnxCast,
                              .buildReshape = buildOnnxReshape};
