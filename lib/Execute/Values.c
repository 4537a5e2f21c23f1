// Tensors share their data by reference count, so passing a value on copies no elements. A constant
// borrows its attribute's bytes, and only takes the dtype that its type has at run time.
#include "Execute/Values.h"

#include "Execute/Ops.h"
#include "IR/Constant.h"
#include "Numeric/Convert.h"
#include "Numeric/Movement.h"

#include <mlir-c/Dialect/Quant.h>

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

bool tensorListPushDense(Compute *compute, TensorList *list, const Tensor *tensor, DType dtype) {
  Tensor dense;
  if (!convertDense(compute, tensor, dtype, &dense))
    return false;
  return tensorListPush(list, dense, &compute->error);
}

void tensorListFree(TensorList *list) {
  FOR_EACH (Tensor, tensor, list)
    tensorRelease(tensor);
  VECTOR_FREE(list);
}

static DType storageDTypeOf(MlirType quantized) {
  DTypeClass class = mlirQuantizedTypeIsSigned(quantized) ? CLASS_SIGNED : CLASS_UNSIGNED;
  return dtypeOfInteger(class, (int)mlirQuantizedTypeGetStorageTypeIntegralWidth(quantized));
}

DType runtimeDType(MlirType type) {
  if (mlirTypeIsARankedTensor(type) && mlirShapedTypeGetRank(type) > MAX_RANK)
    return DTYPE_NONE;
  MlirType element = elementTypeOf(type);
  DType dtype = dtypeOf(element);
  if (dtype)
    return dtype;
  if (mlirTypeIsAIndex(element) || isShapeType(type))
    return DTYPE_I64;
  if (mlirTypeIsAInteger(element))
    return dtypeOfInteger(CLASS_SIGNED, (int)mlirIntegerTypeGetWidth(element));
  if (mlirTypeIsAUniformQuantizedType(element) || mlirTypeIsAUniformQuantizedPerAxisType(element))
    return storageDTypeOf(element);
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
  if (!runtimeShape(type, &declared))
    return true;
  return shapeCompatible(shape, &declared);
}

bool refuseType(MlirType type, Error *error) {
  return FAIL(error, "the runner cannot compute with %s", typeText(type).text);
}

bool checkResultTypes(MlirOperation op, Error *error) {
  for (int i = 0; i < resultCount(op); ++i) {
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, i));
    if (!runtimeDType(type) || isShapeType(type))
      return refuseType(type, error);
  }
  return true;
}

bool readConstantAs(MlirAttribute attr, MlirType type, Tensor *tensor, Error *error) {
  if (!attr.ptr)
    return FAIL(error, "it has no value");
  if (!readConstantAttr(attr, tensor, error))
    return false;
  DType dtype = runtimeDType(type);
  bool isOtherFloat =
      dtype != tensor->dtype && (dtypeIsFloat(dtype) || dtypeIsFloat(tensor->dtype));
  if (!dtype || dtypeSize(dtype) != dtypeSize(tensor->dtype) || isOtherFloat) {
    tensorRelease(tensor);
    return FAIL(error, "its data is not of type %s", typeText(type).text);
  }
  tensor->dtype = dtype;
  return true;
}

bool readConstantOp(MlirOperation op, Tensor *tensor, Error *error) {
  return readConstantAs(constantValueAttr(op), mlirValueGetType(resultOf(op)), tensor, error);
}

bool convertDense(Compute *compute, const Tensor *source, DType to, Tensor *result) {
  Tensor converted;
  if (!tensorConvert(compute, source, to, CONVERT_ROUND, &converted, NULL))
    return false;
  bool expanded = tensorExpandSplat(compute, &converted, result);
  tensorRelease(&converted);
  return expanded;
}
