// A tensor's type is a builtin tensor, ranked or not, and a shape's is !tosa.shape<N>. Every type
// of the file has one in MLIR, so only export can fail.
#include "Translate/Tosa/TensorTypes.h"

#include "Formats/Tosa/TosaSchema.h"

#include <inttypes.h>
#include <stdio.h>

// The C API knows the dialect's shape type only by its text.
#define SHAPE_TYPE "!tosa.shape<"

MlirType importType(MlirContext context, const TosaTensor *tensor) {
  if (tensor->isShape) {
    char text[64];
    snprintf(text, sizeof text, SHAPE_TYPE "%" PRId64 ">", tensorCount(&tensor->value));
    return mlirTypeParseGet(context, stringRef(text));
  }
  if (tensor->unranked)
    return mlirUnrankedTensorTypeGet(scalarType(context, tensor->value.dtype));
  return tensorType(context, tensor->value.dtype, &tensor->value.shape);
}

static bool cannotHold(MlirType type, const char *reason, Error *error) {
  return FAIL(error, "a .tosa file cannot hold the type %s: %s", typeText(type).text, reason);
}

static bool exportShapeType(MlirType type, TosaTensor *tensor, Error *error) {
  TypeText text = typeText(type);
  if (strncmp(text.text, SHAPE_TYPE, strlen(SHAPE_TYPE)) != 0)
    return cannotHold(type, "it is neither a tensor nor a shape", error);
  int64_t length = strtoll(text.text + strlen(SHAPE_TYPE), NULL, 10);
  tosaMakeShape(tensor, length);
  return true;
}

static const char *adviceFor(DType dtype) {
  switch (dtype) {
  case DTYPE_I64:
    return "TOSA 1.0 has no i64; narrow it with --precast-convert-precision='from=i64 to=i32 "
           "convert-io=true'";
  case DTYPE_F64:
    return "TOSA 1.0 has no f64; narrow it with --precast-convert-precision='from=f64 to=f32 "
           "convert-io=true'";
  default: return "TOSA 1.0 has no such element type";
  }
}

bool exportType(MlirType type, TosaTensor *tensor, Error *error) {
  if (!mlirTypeIsATensor(type))
    return exportShapeType(type, tensor, error);
  DType dtype = dtypeOf(type);
  if (dtypeIn(dtype, ONLY(U8) | ONLY(U16)))
    dtype = dtypeOfInteger(CLASS_SIGNED, dtypeBits(dtype));
  if (tosaTypeOf(dtype) == TOSA_TYPE_UNKNOWN)
    return cannotHold(type, adviceFor(dtype), error);
  tensor->value.dtype = dtype;
  tensor->unranked = mlirTypeIsAUnrankedTensor(type);
  if (tensor->unranked)
    return true;
  if (hasEncoding(type))
    return cannotHold(type, "it has an encoding", error);
  if (!shapeOf(type, &tensor->value.shape))
    return cannotHold(type, "it has too many dimensions", error);
  for (int i = 0; i < tensor->value.shape.rank; ++i)
    if (tensor->value.shape.dims[i] > INT32_MAX)
      return cannotHold(type, "a dimension does not fit 32 bits", error);
  return true;
}
