// A float's dtype comes from a table of the C API's functions, and an integer's from its width and
// signedness. What Precast cannot compute with, it can still move, as an integer of the same size:
//
//   element type     dtypeOf       carrierDTypeOf
//   i32, ui8         i32, ui8      the same
//   si32, i7         none          ui32, ui8
//   complex<f32>     none          ui64
//   complex<f64>     none          none
#include "IR/Types.h"

#include "IR/Ir.h"
#include "Support/Checked.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>

MlirType elementTypeOf(MlirType type) {
  return mlirTypeIsATensor(type) ? mlirShapedTypeGetElementType(type) : type;
}

typedef struct FloatType {
  DType dtype;
  bool (*isA)(MlirType type);
  MlirType (*get)(MlirContext context);
} FloatType;

// The most common come first.
static const FloatType FLOAT_TYPES[] = {
    {.dtype = DTYPE_F32, .isA = mlirTypeIsAF32, .get = mlirF32TypeGet},
    {.dtype = DTYPE_F16, .isA = mlirTypeIsAF16, .get = mlirF16TypeGet},
    {.dtype = DTYPE_BF16, .isA = mlirTypeIsABF16, .get = mlirBF16TypeGet},
    {.dtype = DTYPE_F64, .isA = mlirTypeIsAF64, .get = mlirF64TypeGet},
    {.dtype = DTYPE_F8E4M3, .isA = mlirTypeIsAFloat8E4M3FN, .get = mlirFloat8E4M3FNTypeGet},
    {.dtype = DTYPE_F8E5M2, .isA = mlirTypeIsAFloat8E5M2, .get = mlirFloat8E5M2TypeGet},
};

DType dtypeOf(MlirType type) {
  MlirType element = elementTypeOf(type);
  for (size_t i = 0; i < COUNT_OF(FLOAT_TYPES); ++i)
    if (FLOAT_TYPES[i].isA(element))
      return FLOAT_TYPES[i].dtype;
  if (!mlirTypeIsAInteger(element) || mlirIntegerTypeIsSigned(element))
    return DTYPE_NONE;
  int bits = (int)mlirIntegerTypeGetWidth(element);
  if (mlirIntegerTypeIsUnsigned(element))
    return dtypeOfInteger(CLASS_UNSIGNED, bits);
  return bits == 1 ? DTYPE_I1 : dtypeOfInteger(CLASS_SIGNED, bits);
}

// Zero for a type that is not a number.
static int bitsOf(MlirType scalar) {
  enum { STORED_INDEX_BITS = 64 };
  if (mlirTypeIsAInteger(scalar))
    return (int)mlirIntegerTypeGetWidth(scalar);
  if (mlirTypeIsAFloat(scalar))
    return (int)mlirFloatTypeGetWidth(scalar);
  return mlirTypeIsAIndex(scalar) ? STORED_INDEX_BITS : 0;
}

static int bytesOf(MlirType scalar) {
  if (mlirTypeIsAComplex(scalar))
    return 2 * (bitsOf(mlirComplexTypeGetElementType(scalar)) / CHAR_BIT);
  return (int)divideUp(bitsOf(scalar), CHAR_BIT);
}

DType carrierDTypeOf(MlirType type) {
  DType dtype = dtypeOf(type);
  if (dtype != DTYPE_NONE)
    return dtype;
  MlirType element = elementTypeOf(type);
  if (bitsOf(element) == 1)
    return DTYPE_I1;
  return dtypeOfInteger(CLASS_UNSIGNED, bytesOf(element) * CHAR_BIT);
}

MlirType scalarType(MlirContext context, DType dtype) {
  for (size_t i = 0; i < COUNT_OF(FLOAT_TYPES); ++i)
    if (FLOAT_TYPES[i].dtype == dtype)
      return FLOAT_TYPES[i].get(context);
  assert(!dtypeIsFloat(dtype));
  unsigned bits = (unsigned)dtypeBits(dtype);
  if (dtypeIsUnsigned(dtype))
    return mlirIntegerTypeUnsignedGet(context, bits);
  return mlirIntegerTypeGet(context, bits);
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
  if (!valueShape(value, &shape))
    return -1;
  return shape.rank;
}

int64_t valueCount(MlirValue value) {
  Shape shape;
  if (!valueShape(value, &shape))
    return -1;
  return shapeCount(&shape);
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
