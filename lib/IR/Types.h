// MLIR's types as dtypes and shapes.
#ifndef PRECAST_IR_TYPES_H
#define PRECAST_IR_TYPES_H

#include "Numeric/DType.h"
#include "Numeric/Shape.h"

#include <mlir-c/BuiltinTypes.h>

// Of a tensor; any other type is its own element type.
MlirType elementTypeOf(MlirType type);
// The dtype of a scalar or of a tensor's elements; DTYPE_NONE for everything else.
DType dtypeOf(MlirType type);
static inline DType valueDType(MlirValue value) { return dtypeOf(mlirValueGetType(value)); }
// The same, but an element type that Precast cannot compute with, such as index or f8E5M2FNUZ,
// gives the unsigned integer that can carry its bits.
DType carrierDTypeOf(MlirType type);
MlirType scalarType(MlirContext context, DType dtype);

// False unless the type is a ranked tensor of at most MAX_RANK axes.
bool shapeOf(MlirType type, Shape *shape);
static inline bool valueShape(MlirValue value, Shape *shape) {
  return shapeOf(mlirValueGetType(value), shape);
}
// Both are negative if they are not known.
int valueRank(MlirValue value);
int64_t valueCount(MlirValue value);

static inline bool hasEncoding(MlirType type) {
  return mlirTypeIsARankedTensor(type) && mlirRankedTensorTypeGetEncoding(type).ptr;
}

MlirType tensorType(MlirContext context, DType dtype, const Shape *shape);
// A scalar stays a scalar, and a tensor keeps its shape.
MlirType typeWithDType(MlirType type, DType dtype);
// The ranked tensor of that shape and of the type's element type.
MlirType typeWithShape(MlirType type, const Shape *shape);

typedef struct TypeText {
  char text[160];
} TypeText;

// For messages. A long type is cut short.
TypeText typeText(MlirType type);

#endif
