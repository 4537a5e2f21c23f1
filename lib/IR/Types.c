#include "IR/Types.h"

#include "IR/Ir.h"

#include <stdio.h>

MlirType elementTypeOf(MlirType type) {
  return mlirTypeIsATensor(type) ? mlirShapedTypeGetElementType(type) : type;
}

// X(dtype, its name in the C API)
#define FOR_EACH_FLOAT_TYPE(X)                                                                     \
  X(F32, F32) X(F16, F16) X(BF16, BF16) X(F64, F64) X(F8E4M3, Float8E4M3FN) X(F8E5M2, Float8E5M2)

DType dtypeOf(MlirType type) {
  MlirType element = elementTypeOf(type);
#define X(id, name)                                                                                \
  if (mlirTypeIsA##name(element))                                                                  \
    return DTYPE_##id;
  FOR_EACH_FLOAT_TYPE(X)
#undef X
  if (!mlirTypeIsAInteger(element) || mlirIntegerTypeIsSigned(element))
    return DTYPE_NONE;
  int bits = (int)mlirIntegerTypeGetWidth(element);
  if (mlirIntegerTypeIsUnsigned(element))
    return dtypeOfInteger(CLASS_UNSIGNED, bits);
  return bits == 1 ? DTYPE_I1 : dtypeOfInteger(CLASS_SIGNED, bits);
}

static int bitsOf(MlirType scalar) {
  if (mlirTypeIsAInteger(scalar))
    return (int)mlirIntegerTypeGetWidth(scalar);
  if (mlirTypeIsAFloat(scalar))
    return (int)mlirFloatTypeGetWidth(scalar);
  return mlirTypeIsAIndex(scalar) ? 64 : 0;
}

DType carrierDTypeOf(MlirType type) {
  DType dtype = dtypeOf(type);
  MlirType element = elementTypeOf(type);
  if (dtype)
    return dtype;
  if (bitsOf(element) == 1)
    return DTYPE_I1;
  int bytes = mlirTypeIsAComplex(element) ? bitsOf(mlirComplexTypeGetElementType(element)) / 8 * 2
                                          : (bitsOf(element) + 7) / 8;
  return dtypeOfInteger(CLASS_UNSIGNED, bytes * 8);
}

MlirType scalarType(MlirContext context, DType dtype) {
  switch (dtype) {
#define X(id, name)                                                                                \
  case DTYPE_##id: return mlir##name##TypeGet(context);
    FOR_EACH_FLOAT_TYPE(X)
#undef X
  default:
    return dtypeIsUnsigned(dtype) ? mlirIntegerTypeUnsignedGet(context, (unsigned)dtypeBits(dtype))
                                  : mlirIntegerTypeGet(context, (unsigned)dtypeBits(dtype));
  }
}

bool shapeOf(MlirType type, Shape *shape) {
  shape->rank = 0;
  if (!mlirTypeIsARankedTensor(type) || mlirShapedTypeGetRank(type) > MAX_RANK)
    return false;
  shape->rank = (int)mlirShapedTypeGetRank(type);
  for (int axis = 0; axis < shape->rank; ++axis)
    shape->dims[axis] = mlirShapedTypeGetDimSize(type, axis);
  return true;
}

int valueRank(MlirValue value) {
  Shape shape;
  return valueShape(value, &shape) ? shape.rank : -1;
}

int64_t valueCount(MlirValue value) {
  Shape shape;
  return valueShape(value, &shape) ? shapeCount(&shape) : -1;
}

MlirType tensorType(MlirContext context, DType dtype, const Shape *shape) {
  return typeWithShape(scalarType(context, dtype), shape);
}

MlirType typeWithShape(MlirType type, const Shape *shape) {
  return mlirRankedTensorTypeGet(shape->rank, shape->dims, elementTypeOf(type), NO_ATTR);
}

MlirType typeWithDType(MlirType type, DType dtype) {
  MlirType element = scalarType(mlirTypeGetContext(type), dtype);
  Shape shape;
  if (shapeOf(type, &shape))
    return mlirRankedTensorTypeGet(shape.rank, shape.dims, element,
                                   mlirRankedTensorTypeGetEncoding(type));
  return mlirTypeIsATensor(type) ? mlirUnrankedTensorTypeGet(element) : element;
}

TypeText typeText(MlirType type) {
  Text text = {0};
  mlirTypePrint(type, appendToText, &text);
  TypeText result;
  snprintf(result.text, sizeof result.text, "%s", textString(&text));
  textFree(&text);
  return result;
}
