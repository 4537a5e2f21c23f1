#include "Runner/Values.h"

#include "IR/Constant.h"
#include "Numeric/Convert.h"
#include "Numeric/Movement.h"

#include <mlir-c/Dialect/Quant.h>
#include <string.h>

bool tensorListPush(TensorList *list, Tensor tensor, Error *error) {
  if (VECTOR_PUSH(list, tensor))
    return true;
  tensorRelease(&tensor);
  return outOfMemory(error);
}

bool tensorListShare(TensorList *list, const Tensor *tensors, size_t count, Error *error) {
  for (size_t i = 0; i < count; ++i)
    if (!tensorListPush(list, tensorShare(&tensors[i]), error))
      return false;
  return true;
}

void tensorListFree(TensorList *list) {
  FOR_EACH (Tensor, tensor, list)
    tensorRelease(tensor);
  VECTOR_FREE(list);
}

bool isShapeType(MlirType type) {
  MlirStringRef dialect = mlirDialectGetNamespace(mlirTypeGetDialect(type));
  return mlirStringRefEqual(dialect, stringRef("tosa")) &&
         strstr(typeText(type).text, "!tosa.shape<");
}

DType runtimeDType(MlirType type) {
  MlirType element = elementTypeOf(type);
  DType dtype = dtypeOf(element);
  if (mlirTypeIsARankedTensor(type) && mlirShapedTypeGetRank(type) > MAX_RANK)
    return DTYPE_NONE;
  if (dtype)
    return dtype;
  if (mlirTypeIsAIndex(element) || isShapeType(type))
    return DTYPE_I64;
  if (mlirTypeIsAInteger(element))
    return dtypeOfInteger(CLASS_SIGNED, (int)mlirIntegerTypeGetWidth(element));
  if (mlirTypeIsAUniformQuantizedType(element) || mlirTypeIsAUniformQuantizedPerAxisType(element))
    return dtypeOfInteger(mlirQuantizedTypeIsSigned(element) ? CLASS_SIGNED : CLASS_UNSIGNED,
                          (int)mlirQuantizedTypeGetStorageTypeIntegralWidth(element));
  return DTYPE_NONE;
}

bool runtimeShape(MlirType type, Shape *shape) {
  if (mlirTypeIsATensor(type))
    return shapeOf(type, shape);
  *shape = isShapeType(type) ? SHAPE(DYNAMIC) : (Shape){0};
  return true;
}

bool shapeFitsType(const Shape *shape, MlirType type) {
  Shape declared;
  return !runtimeShape(type, &declared) || shapeCompatible(shape, &declared);
}

bool isConstantOp(MlirOperation op) {
  return opIs(op, "tosa.const") || opIs(op, "tosa.const_shape") || opIs(op, "arith.constant") ||
         opIs(op, "relay.const");
}

bool readConstantAs(MlirAttribute attr, MlirType type, Tensor *tensor, Error *error) {
  if (!readConstantAttr(attr, tensor, error))
    return false;
  DType dtype = runtimeDType(type);
  if (dtype && dtypeSize(dtype) == dtypeSize(tensor->dtype)) {
    tensor->dtype = dtype;
    return true;
  }
  tensorRelease(tensor);
  return FAIL(error, "its data is not of type %s", typeText(type).text);
}

MlirAttribute storedAttrOf(MlirOperation op) {
  return getAttr(op, inDialect(op, "tosa") ? "values" : "value");
}

bool readConstantOp(MlirOperation op, Tensor *tensor, Error *error) {
  return readConstantAs(storedAttrOf(op), mlirValueGetType(resultOf(op)), tensor, error);
}

bool convertDense(Compute *compute, const Tensor *source, DType to, Tensor *result) {
  Tensor converted;
  if (!tensorConvert(compute, source, to, CONVERT_ROUND, &converted, NULL))
    return false;
  bool expanded = tensorExpandSplat(compute, &converted, result);
  tensorRelease(&converted);
  return expanded;
}

bool inDialect(MlirOperation op, const char *dialect) {
  size_t length = strlen(dialect);
  return strncmp(opName(op), dialect, length) == 0 && opName(op)[length] == '.';
}
