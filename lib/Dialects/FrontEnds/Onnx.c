// onnx-mlir's dialect, in generic form. Nobody has verified its ops, so the hooks check all that
// they read. Its rows have no ports, so its ops keep their types.
#include "Dialects/Known.h"
#include "IR/Constant.h"
#include "Support/Checked.h"

#include <string.h>

// One of the attributes in which onnx.Constant may hold plain numbers instead of elements.
typedef struct ValueForm {
  const char *name;
  DType dtype;
  bool isScalar;
} ValueForm;

static const ValueForm VALUE_FORMS[] = {
    {.name = "value_int", .dtype = DTYPE_I64, .isScalar = true},
    {.name = "value_ints", .dtype = DTYPE_I64},
    {.name = "value_float", .dtype = DTYPE_F32, .isScalar = true},
    {.name = "value_floats", .dtype = DTYPE_F32},
};

static bool storeNumber(MlirAttribute number, Tensor *tensor, int64_t index) {
  if (tensor->dtype == DTYPE_I64)
    return integerOfAttr(number, tensorAt(tensor, index));
  if (!mlirAttributeIsAFloat(number))
    return false;
  float *element = tensorAt(tensor, index);
  *element = (float)mlirFloatAttrGetValueDouble(number);
  return true;
}

// Null if the attribute is not of that form.
static MlirAttribute elementsOf(MlirAttribute attr, const ValueForm *form) {
  if (!form->isScalar && !mlirAttributeIsAArray(attr))
    return NO_ATTR;
  Shape shape = form->isScalar ? (Shape){0} : SHAPE(mlirArrayAttrGetNumElements(attr));
  Tensor tensor;
  Error ignored;
  if (!tensorAllocate(&tensor, form->dtype, &shape, false, &ignored))
    return NO_ATTR;
  bool valid = true;
  for (int64_t i = 0; valid && i < tensorCount(&tensor); ++i)
    valid = storeNumber(form->isScalar ? attr : mlirArrayAttrGetElement(attr, i), &tensor, i);
  MlirType type = tensorType(mlirAttributeGetContext(attr), form->dtype, &shape);
  MlirAttribute elements =
      valid ? makeConstantAttr(type, &tensor, STORAGE_INLINE, "", &ignored) : NO_ATTR;
  tensorRelease(&tensor);
  return elements;
}

static MlirAttribute readOtherValue(MlirOperation op) {
  for (size_t i = 0; i < COUNT_OF(VALUE_FORMS); ++i)
    if (hasAttr(op, VALUE_FORMS[i].name))
      return elementsOf(getAttr(op, VALUE_FORMS[i].name), &VALUE_FORMS[i]);
  return NO_ATTR;
}

static const char *explainValue(MlirOperation op) {
  static const char DISPOSABLE[] = "dense_disposable";
  MlirAttribute value = getAttr(op, "value");
  if (!value.ptr || !mlirAttributeIsAOpaque(value))
    return NULL;
  MlirStringRef text = mlirOpaqueAttrGetData(value);
  if (text.length < strlen(DISPOSABLE) || memcmp(text.data, DISPOSABLE, strlen(DISPOSABLE)) != 0)
    return NULL;
  return "onnx-mlir's dense_disposable cannot be read; print the model with "
         "onnx-mlir-opt --scrub-disposable --mlir-print-op-generic";
}

static bool describeBatchNorm(const Query *query, Norm *norm) {
  bool training = false;
  bool isFlag = readFlag(query->op, "training_mode", &training);
  if (!isFlag || training)
    return FAIL(query->error, "it is in training mode");
  return describePlainNorm(query, norm);
}

// The data is NC..., and the weight OI.... A missing bias is an operand of type none.
static bool describeConvolution(const Query *query, Contraction *convolution) {
  enum { BIAS = 2 };
  MlirOperation op = query->op;
  ChannelAxes axes = {.input = 1, .output = 1, .weightInput = 1, .weightOutput = 0};
  *convolution = plainConvolution(axes, valueRank(operandOf(op, 1)));
  if (operandCount(op) > BIAS)
    convolution->bias = BIAS;
  Shape pads;
  const char *autoPad = "NOTSET";
  bool hasGroups = readInteger(op, "group", &convolution->groups);
  bool hasPads = readList(op, "pads", &pads);
  bool hasAutoPad = readString(op, "auto_pad", &autoPad);
  if (!hasGroups || convolution->groups < 1 || !hasPads || !hasAutoPad)
    return FAIL(query->error, "its group, pads or auto_pad attribute is malformed");
  bool padsItself = strcmp(autoPad, "NOTSET") != 0 && strcmp(autoPad, "VALID") != 0;
  convolution->seesAllTaps = listIsAll(op, "pads", 0) && !padsItself;
  return true;
}

#define OP(name_, role_) .name = "onnx." name_, .role = ROLE_##role_

static const OpInfo OPS[] = {
    {OP("Constant", CONSTANT), .attr = "value", .readOtherValue = readOtherValue,
     .explainValue = explainValue},
    {OP("NoValue", OTHER)},
    {OP("Concat", CONCAT), .attr = "axis", .axis = NO_DEFAULT_AXIS},
    {OP("Reshape", RESHAPE)},
    {OP("BatchNormalizationInferenceMode", BATCH_NORM), .axis = 1,
     .describeNorm = describeBatchNorm},
    {OP("Conv", CONVOLUTION), .describeContraction = describeConvolution},
    {OP("Add", ELEMENTWISE), .op = OPERATOR_ADD},
    {OP("Sub", ELEMENTWISE), .op = OPERATOR_SUBTRACT},
    {OP("Mul", ELEMENTWISE), .op = OPERATOR_MULTIPLY},
    {OP("Div", ELEMENTWISE), .op = OPERATOR_DIVIDE},
    {OP("Sqrt", ELEMENTWISE), .op = OPERATOR_SQRT},
};

static bool describeOnnxFormula(const Query *query, Formula *formula) {
  (void)formula;
  if (hasAttr(query->op, "axis"))
    return FAIL(query->error, "it broadcasts by the rules before opset 7");
  return true;
}

static MlirValue emitCast(Emitter *emitter, MlirValue value, DType to) {
  MlirValue cast = emitConversion(emitter, "onnx.Cast", value, to);
  setAttr(definingOp(cast), "to", mlirTypeAttrGet(scalarType(emitter->context, to)));
  return cast;
}

const Dialect ONNX_DIALECT = {
    .name = "onnx",
    .ops = OPS,
    .opCount = COUNT_OF(OPS),
    .looseTypes = true,
    .describeFormula = describeOnnxFormula,
    .emitCast = emitCast,
};
