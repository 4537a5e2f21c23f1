#include "Runner/TosaOps.h"

#include "Support/Checked.h"

#include <inttypes.h>

typedef enum Trait {
  IGNORES_SIGN = 1, // so unsigned values can go through as signless ones
  ROUNDS_STEPS = 2, // every step of a long sum or product is rounded to the result's type
  IS_FORMULA = 4,   // the lowering has several steps, but the op should round once
  ORDERS = 8,       // as a signed integer, true would be less than false
} Trait;

typedef struct TosaOp {
  const char *name;
  unsigned traits;
  int firstConstant; // this operand and those after it must be constants; 0 for none
} TosaOp;

static const TosaOp OPS[] = {
    {"tosa.argmax", ORDERS},
    {"tosa.avg_pool2d", 0, 1},
    {"tosa.bitwise_and", IGNORES_SIGN},
    {"tosa.bitwise_not", IGNORES_SIGN},
    {"tosa.bitwise_or", IGNORES_SIGN},
    {"tosa.bitwise_xor", IGNORES_SIGN},
    {"tosa.concat", IGNORES_SIGN},
    {"tosa.conv2d", 0, 3},
    {"tosa.conv3d", 0, 3},
    {"tosa.depthwise_conv2d", 0, 3},
    {"tosa.equal", IGNORES_SIGN},
    {"tosa.gather", IGNORES_SIGN},
    {"tosa.greater", ORDERS},
    {"tosa.greater_equal", ORDERS},
    {"tosa.matmul", ROUNDS_STEPS, 2},
    {"tosa.max_pool2d", ORDERS},
    {"tosa.maximum", ORDERS},
    {"tosa.minimum", ORDERS},
    {"tosa.mul", 0, 2},
    {"tosa.negate", 0, 1},
    {"tosa.pad", IGNORES_SIGN},
    {"tosa.reduce_max", ORDERS},
    {"tosa.reduce_min", ORDERS},
    {"tosa.reduce_product", ROUNDS_STEPS},
    {"tosa.rescale", IGNORES_SIGN, 1},
    {"tosa.resize", IS_FORMULA},
    {"tosa.reverse", IGNORES_SIGN},
    {"tosa.rsqrt", IS_FORMULA},
    {"tosa.scatter", IGNORES_SIGN},
    {"tosa.select", IGNORES_SIGN},
    {"tosa.sigmoid", IS_FORMULA},
    {"tosa.slice", IGNORES_SIGN},
    {"tosa.tile", IGNORES_SIGN},
    {"tosa.transpose", IGNORES_SIGN},
};

static TosaOp describe(MlirOperation op) {
  for (size_t i = 0; i < COUNT_OF(OPS); ++i)
    if (opIs(op, OPS[i].name))
      return OPS[i];
  return (TosaOp){0};
}

bool needsConstantOperand(MlirOperation op, int index) {
  int first = describe(op).firstConstant;
  return (first && index >= first) || isShapeType(mlirValueGetType(operandOf(op, index)));
}

DType computeDType(MlirOperation op, DType dtype) {
  unsigned traits = describe(op).traits;
  if (dtypeIsUnsigned(dtype))
    return traits & IGNORES_SIGN ? dtypeOfInteger(CLASS_SIGNED, (int)maxInt(8, dtypeBits(dtype)))
                                 : DTYPE_NONE;
  switch (dtype) {
  case DTYPE_I4: return DTYPE_I8;
  case DTYPE_F8E4M3:
  case DTYPE_F8E5M2: return DTYPE_F16;
  case DTYPE_F16: return traits & IS_FORMULA ? DTYPE_F32 : dtype;
  case DTYPE_BF16: return traits & ROUNDS_STEPS ? dtype : DTYPE_F32;
  default: return dtype;
  }
}

// acc_type cannot say f64.
DType sumDTypeOf(MlirOperation op) {
  if (valueDType(operandOf(op, 0)) == DTYPE_F64)
    return DTYPE_F64;
  return dtypeOf(mlirTypeAttrGetValue(getAttr(op, "acc_type")));
}

// A size of -1 takes the rest of its axis.
static bool resolveSliceSizes(const Tensor *operands, Tensor *result, Error *error) {
  const Shape *shape = &operands[0].shape;
  if (tensorCount(&operands[1]) != shape->rank || tensorCount(&operands[2]) != shape->rank)
    return FAIL(error, "it needs a start and a size for each axis of %s", shapeText(shape).text);
  if (!tensorAllocate(result, DTYPE_I64, &operands[2].shape, false, error))
    return false;
  for (int axis = 0; axis < shape->rank; ++axis) {
    int64_t size = tensorGetInteger(&operands[2], axis);
    int64_t start = maxInt(0, tensorGetInteger(&operands[1], axis));
    ((int64_t *)result->data)[axis] = size == -1 ? shape->dims[axis] - start : size;
  }
  return true;
}

bool prepareConstant(Compute *compute, MlirOperation op, const Tensor *operands, int index,
                     DType dtype, Tensor *result) {
  if (opIs(op, "tosa.slice") && index == 2)
    return resolveSliceSizes(operands, result, &compute->error);
  return convertDense(compute, &operands[index], dtype, result);
}

static bool checkMultiples(const Tensor *multiples, Error *error) {
  for (int64_t i = 0; i < tensorCount(multiples); ++i)
    if (tensorGetInteger(multiples, i) < 0)
      return FAIL(error, "one of its multiples is not known");
  return true;
}

// The values of a gather or scatter are [N, K, C], and its indices pick along K.
static bool checkIndices(const Tensor *values, const Tensor *indices, Error *error) {
  int64_t rows = values->shape.rank == 3 ? values->shape.dims[1] : INT64_MAX;
  for (int64_t i = 0, count = tensorStoredCount(indices); i < count; ++i) {
    int64_t index = tensorGetInteger(indices, i);
    if (index < 0 || index >= rows)
      return FAIL(error, "index %" PRId64 " is out of range for %" PRId64 " rows", index, rows);
  }
  return true;
}

bool checkOperandValues(MlirOperation op, const Tensor *operands, Error *error) {
  if (describe(op).traits & ORDERS && operands->dtype == DTYPE_I1)
    return FAIL(error, "it is not defined on i1");
  if (opIs(op, "tosa.gather") || opIs(op, "tosa.scatter"))
    return checkIndices(&operands[0], &operands[1], error);
  return !opIs(op, "tosa.tile") || checkMultiples(&operands[1], error);
}
