#include "Runner/TosaOps.h"

#include "Support/Checked.h"

#include <inttypes.h>

typedef enum Trait {
  IGNORES_SIGN = 1, // so unsigned values can go through as signless ones
  ROUNDS_STEPS = 2, // every step of a long sum or product is rounded to the result's type
  IS_FORMULA = 4,   // the lowering has several steps, but the op should round once
} Trait;

typedef struct TosaOp {
  const char *name;
  unsigned traits;
  int firstConstant; // this operand and those after it must be constants; 0 for none
} TosaOp;

static const TosaOp OPS[] = {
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
    {"tosa.matmul", ROUNDS_STEPS, 2},
    {"tosa.mul", 0, 2},
    {"tosa.negate", 0, 1},
    {"tosa.pad", IGNORES_SIGN},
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
  if (opIs(op, "tosa.gather") || opIs(op, "tosa.scatter"))
    return checkIndices(&operands[0], &operands[1], error);
  return true;
}
