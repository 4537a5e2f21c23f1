// Values at run time. Each is a Tensor: a scalar has rank 0, and a shape is a list of i64.
#ifndef PRECAST_EXECUTE_VALUES_H
#define PRECAST_EXECUTE_VALUES_H

#include "IR/Ir.h"
#include "Numeric/Tensor.h"

// It holds a reference to each of its tensors.
typedef VECTOR(Tensor) TensorList;

// Takes over the tensor, and releases it on failure.
bool tensorListPush(TensorList *list, Tensor tensor, Error *error);
// Appends other references to the tensors.
bool tensorListShare(TensorList *list, const Tensor *tensors, size_t count, Error *error);
// Appends what `convertDense` gives.
bool tensorListPushDense(Compute *compute, TensorList *list, const Tensor *tensor, DType dtype);
// Releases the tensors, and leaves an empty list.
void tensorListFree(TensorList *list);

// An index is an i64, and a quantised value is its stored integer. DTYPE_NONE if values of this
// type cannot be held.
DType runtimeDType(MlirType type);
// False for an unranked tensor.
bool runtimeShape(MlirType type, Shape *shape);
bool shapeFitsType(const Shape *shape, MlirType type);

// Fails unless a tensor can hold each of the op's results.
bool checkResultTypes(MlirOperation op, Error *error);
bool refuseType(MlirType type, Error *error);

bool readConstantOp(MlirOperation op, Tensor *tensor, Error *error);
// Reads an attribute that holds the elements of a value of `type`.
bool readConstantAs(MlirAttribute attr, MlirType type, Tensor *tensor, Error *error);

// Converts, rounding to nearest, and stores every element of a splat.
bool convertDense(Compute *compute, const Tensor *source, DType to, Tensor *result);

#endif
