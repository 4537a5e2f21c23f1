// MLIR lowers TOSA well only on signless integers and the common floats. So a kernel computes in a
// type that gives the same results, and its caller converts on the way in and out:
//
//   unsigned  ->  signless, if the op ignores the sign; otherwise it is refused
//   i4        ->  i8
//   fp8       ->  f16
//   f16       ->  f32 if the lowering has several steps, so that the op rounds once
//   bf16      ->  f32 unless the op must round each step
//
// TOSA_TRAITS has a row for each op that is special in one of these ways, or in its operands.
#include "Execute/Lowering/Tosa/TosaOps.h"

#include "Execute/Lowering/Runnable.h"
#include "Execute/Quiet.h"
#include "IR/Constant.h"
#include "Support/Checked.h"

#include <inttypes.h>
#include <string.h>

typedef struct TosaTraits {
  const char *name;
  bool ignoresSign;  // so unsigned values can go through as signless ones
  bool roundsSteps;  // every step of a long sum or product is rounded to the result's type
  bool isFormula;    // the lowering has several steps, but the op should round once
  bool orders;       // it would take true, as a signed integer, for less than false
  int firstConstant; // this operand and those after it must be constants; 0 for none
} TosaTraits;

static const TosaTraits TOSA_TRAITS[] = {
    {.name = "tosa.argmax", .orders = true},
    {.name = "tosa.avg_pool2d", .firstConstant = 1},
    {.name = "tosa.bitwise_and", .ignoresSign = true},
    {.name = "tosa.bitwise_not", .ignoresSign = true},
    {.name = "tosa.bitwise_or", .ignoresSign = true},
    {.name = "tosa.bitwise_xor", .ignoresSign = true},
    {.name = "tosa.concat", .ignoresSign = true},
    {.name = "tosa.conv2d", .firstConstant = 3},
    {.name = "tosa.conv3d", .firstConstant = 3},
    {.name = "tosa.depthwise_conv2d", .firstConstant = 3},
    {.name = "tosa.equal", .ignoresSign = true},
    {.name = "tosa.gather", .ignoresSign = true},
    {.name = "tosa.greater", .orders = true},
    {.name = "tosa.greater_equal", .orders = true},
    {.name = "tosa.matmul", .roundsSteps = true, .firstConstant = 2},
    {.name = "tosa.max_pool2d", .orders = true},
    {.name = "tosa.maximum", .orders = true},
    {.name = "tosa.minimum", .orders = true},
    {.name = "tosa.mul", .firstConstant = 2},
    {.name = "tosa.negate", .firstConstant = 1},
    {.name = "tosa.pad", .ignoresSign = true},
    {.name = "tosa.reduce_max", .orders = true},
    {.name = "tosa.reduce_min", .orders = true},
    {.name = "tosa.reduce_product", .roundsSteps = true},
    {.name = "tosa.rescale", .ignoresSign = true, .firstConstant = 1},
    {.name = "tosa.resize", .isFormula = true},
    {.name = "tosa.reverse", .ignoresSign = true},
    {.name = "tosa.rsqrt", .isFormula = true},
    {.name = "tosa.scatter", .ignoresSign = true},
    {.name = "tosa.select", .ignoresSign = true},
    {.name = "tosa.sigmoid", .isFormula = true},
    {.name = "tosa.slice", .ignoresSign = true},
    {.name = "tosa.tile", .ignoresSign = true},
    {.name = "tosa.transpose", .ignoresSign = true},
};

static TosaTraits traitsOf(MlirOperation op) {
  const char *name = opName(op);
  for (size_t i = 0; i < COUNT_OF(TOSA_TRAITS); ++i)
    if (strcmp(name, TOSA_TRAITS[i].name) == 0)
      return TOSA_TRAITS[i];
  return (TosaTraits){0};
}

bool isTosaOp(MlirOperation op) { return inDialect(op, "tosa"); }

// Types.

// DTYPE_NONE if the op is not defined on `dtype`.
static DType computeDType(MlirOperation op, DType dtype) {
  TosaTraits traits = traitsOf(op);
  if (dtypeIsUnsigned(dtype)) {
    if (!traits.ignoresSign)
      return DTYPE_NONE;
    return dtypeOfInteger(CLASS_SIGNED, (int)maxInt(dtypeBits(DTYPE_I8), dtypeBits(dtype)));
  }
  switch (dtype) {
  case DTYPE_I4: return DTYPE_I8;
  case DTYPE_F8E4M3:
  case DTYPE_F8E5M2: return DTYPE_F16;
  case DTYPE_F16: return traits.isFormula ? DTYPE_F32 : dtype;
  case DTYPE_BF16: return traits.roundsSteps ? dtype : DTYPE_F32;
  default: return dtype;
  }
}

static bool findComputeDType(MlirOperation op, MlirType type, DType *dtype, Error *error) {
  *dtype = computeDType(op, runtimeDType(type));
  if (!*dtype)
    return FAIL(error, "it is not defined on %s", typeText(elementTypeOf(type)).text);
  return true;
}

// TOSA's verifier refuses a size of zero unless it is dynamic.
static Shape withDynamicZeros(Shape shape) {
  for (int axis = 0; axis < shape.rank; ++axis)
    if (shape.dims[axis] == 0)
      shape.dims[axis] = DYNAMIC;
  return shape;
}

bool findTosaOperandType(MlirOperation op, MlirType declared, const Shape *shape, MlirType *type,
                         Error *error) {
  DType dtype;
  if (!findComputeDType(op, declared, &dtype, error))
    return false;
  Shape accepted = isShapeType(declared) ? *shape : withDynamicZeros(*shape);
  *type = tensorType(mlirOperationGetContext(op), dtype, &accepted);
  return true;
}

static void retypeClampBound(MlirOperation clamp, const char *name) {
  MlirAttribute bound = getAttr(clamp, name);
  if (!mlirAttributeIsAFloat(bound))
    return;
  MlirType type = elementTypeOf(mlirValueGetType(resultOf(clamp)));
  double value = mlirFloatAttrGetValueDouble(bound);
  setAttr(clamp, name, mlirFloatAttrDoubleGet(mlirOperationGetContext(clamp), type, value));
}

bool retypeTosaResults(MlirOperation op, Error *error) {
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    MlirType declared = mlirValueGetType(result);
    DType dtype;
    if (!findComputeDType(op, declared, &dtype, error))
      return false;
    mlirValueSetType(result, typeWithDType(declared, dtype));
  }
  if (opIs(op, "tosa.clamp")) {
    retypeClampBound(op, "min_val");
    retypeClampBound(op, "max_val");
  }
  return true;
}

bool inferTosaShapes(MlirOperation function, Error *error) {
  if (!verifyQuietly(function, error))
    return false;
  return runPassesQuietly(function, "tosa-infer-shapes", error);
}

DType tosaSumDType(MlirOperation op) {
  // acc_type cannot say f64.
  if (valueDType(operandOf(op, 0)) == DTYPE_F64)
    return DTYPE_F64;
  return dtypeOf(mlirTypeAttrGetValue(getAttr(op, "acc_type")));
}

// Constants.

bool tosaNeedsConstant(MlirOperation op, int index) {
  int first = traitsOf(op).firstConstant;
  return first && index >= first;
}

// The operands of tosa.slice.
enum { SLICE_INPUT, SLICE_STARTS, SLICE_SIZES };

// The lowering does not know that a size may stand for the rest of its axis.
static bool resolveSliceSizes(const Tensor *operands, Tensor *result, Error *error) {
  enum { REST_OF_AXIS = -1 };
  const Shape *shape = &operands[SLICE_INPUT].shape;
  const Tensor *starts = &operands[SLICE_STARTS];
  const Tensor *sizes = &operands[SLICE_SIZES];
  if (tensorCount(starts) != shape->rank || tensorCount(sizes) != shape->rank)
    return FAIL(error, "it needs a start and a size for each axis of %s", shapeText(shape).text);
  if (!tensorAllocate(result, DTYPE_I64, &sizes->shape, false, error))
    return false;
  int64_t *resolved = result->data;
  for (int axis = 0; axis < shape->rank; ++axis) {
    int64_t size = tensorGetInteger(sizes, axis);
    int64_t start = maxInt(0, tensorGetInteger(starts, axis));
    resolved[axis] = size == REST_OF_AXIS ? shape->dims[axis] - start : size;
  }
  return true;
}

static bool prepareConstant(Compute *compute, MlirOperation op, const Tensor *inputs, int index,
                            DType dtype, Tensor *result) {
  if (opIs(op, "tosa.slice") && index == SLICE_SIZES)
    return resolveSliceSizes(inputs, result, &compute->error);
  return convertDense(compute, &inputs[index], dtype, result);
}

MlirOperation createTosaConstant(Compute *compute, MlirOperation op, const Tensor *inputs,
                                 int index, MlirType declared, MlirType type) {
  const char *name = "tosa.const";
  MlirType resultType = type;
  MlirType storedType = type;
  if (isShapeType(declared)) {
    name = "tosa.const_shape";
    resultType = declared;
    storedType = typeWithShape(mlirIndexTypeGet(mlirOperationGetContext(op)), &inputs[index].shape);
  }
  Tensor tensor;
  if (!prepareConstant(compute, op, inputs, index, dtypeOf(type), &tensor))
    return NO_OP;
  MlirAttribute values =
      makeConstantAttr(storedType, &tensor, STORAGE_INLINE, NULL, &compute->error);
  tensorRelease(&tensor);
  if (!values.ptr)
    return NO_OP;
  return createOp(name, mlirOperationGetLocation(op), NULL, 0, &resultType, 1,
                  ATTRS({"values", values}));
}

// Values.

static bool checkMultiples(const Tensor *multiples, Error *error) {
  for (int64_t i = 0; i < tensorCount(multiples); ++i)
    if (tensorGetInteger(multiples, i) < 0)
      return FAIL(error, "one of its multiples is not known");
  return true;
}

// The values of a gather or scatter are [N, K, C], and its indices pick along K.
static bool checkIndices(const Tensor *values, const Tensor *indices, Error *error) {
  enum { VALUES_RANK = 3, ROW_AXIS = 1 };
  int64_t rows = values->shape.rank == VALUES_RANK ? values->shape.dims[ROW_AXIS] : INT64_MAX;
  for (int64_t i = 0, count = tensorStoredCount(indices); i < count; ++i) {
    int64_t index = tensorGetInteger(indices, i);
    if (index < 0 || index >= rows)
      return FAIL(error, "index %" PRId64 " is out of range for %" PRId64 " rows", index, rows);
  }
  return true;
}

bool checkTosaOperands(MlirOperation op, const Tensor *operands, Error *error) {
  if (traitsOf(op).orders && operands[0].dtype == DTYPE_I1)
    return FAIL(error, "it is not defined on i1");
  if (opIs(op, "tosa.gather") || opIs(op, "tosa.scatter"))
    return checkIndices(&operands[0], &operands[1], error);
  if (opIs(op, "tosa.tile"))
    return checkMultiples(&operands[1], error);
  return true;
}
