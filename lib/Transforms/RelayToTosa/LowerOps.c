// Lowers each relay op by its role. TOSA computes in fewer types than relay, so most rules cast to
// one that it has, compute there, and cast back:
//
//   relay.add(%x, %y) : i8        =>   cast(add(cast(%x) : i32, cast(%y) : i32)) : i8
//   relay.mean(%x) {axis = [1]}   =>   mul(reduce_sum(%x), 1 / length), in the accumulator's type
//
// The layers are in LowerLayers.c.
#include "Dialects/Ports.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"
#include "Transforms/RelayToTosa/Approximated.h"
#include "Transforms/RelayToTosa/Lowering.h"
#include "Transforms/RelayToTosa/TosaMoves.h"

#include <assert.h>
#include <math.h>

static MlirValue buildTosaConstant(Builder *b, MlirType type, MlirAttribute values) {
  return emitOp(&b->emitter, "tosa.const", type, NULL, 0, ATTRS({"values", values}));
}

// The new op shares the old one's attribute, unless that is pending or must change its storage.
static MlirValue lowerConstant(Builder *b, MlirOperation op) {
  Graph *graph = b->graph;
  MlirAttribute attr = getAttr(op, "value");
  MlirType type = mlirValueGetType(resultOf(op));
  bool needsValues = !attr.ptr || graph->constants.choice != CHOOSE_AS_SOURCES;
  Storage storage = STORAGE_INLINE;
  Tensor tensor;
  if (needsValues && readConstant(graph, resultOf(op), &tensor, &storage)) {
    MlirValue value = buildConstantOfType(b, type, &tensor, storage);
    tensorRelease(&tensor);
    return value;
  }
  checkMemory(graph, storeRetain(&graph->constants, attr));
  return buildTosaConstant(b, type, attr);
}

// TOSA's integer arithmetic is 32 or 64 bits wide. Casting its result back wraps as relay's does.
static DType arithmeticType(DType dtype) {
  if (dtypeIsFloat(dtype))
    return dtypeIn(dtype, FP8_DTYPES) ? DTYPE_F32 : dtype;
  return dtypeHolds(DTYPE_I32, dtype) ? DTYPE_I32 : DTYPE_I64;
}

static MlirValue buildTowardZero(Builder *b, MlirValue x) {
  MlirValue zero = buildScalarLike(b, x, 0);
  MlirValue isNegative = buildElementwise(b, OPERATOR_LESS, VALUES(x, zero));
  MlirValue up = buildElementwise(b, OPERATOR_CEIL, VALUES(x));
  MlirValue down = buildElementwise(b, OPERATOR_FLOOR, VALUES(x));
  return buildElementwise(b, OPERATOR_SELECT, VALUES(isNegative, up, down));
}

// TOSA rounds a float to the nearest integer, where relay truncates.
static MlirValue lowerCast(Builder *b, MlirValue x, DType to) {
  if (!dtypeIsFloat(valueDType(x)) || dtypeIsFloat(to))
    return buildCast(b, x, to);
  x = buildCast(b, x, arithmeticType(valueDType(x)));
  if (to == DTYPE_I1)
    return buildCast(b, x, to);
  x = buildTowardZero(b, x);
  if (dtypeIsUnsigned(to))
    x = buildCast(b, x, DTYPE_I64);
  return buildCast(b, x, to);
}

static MlirValue buildRelu(Builder *b, MlirValue x) {
  if (!dtypeIsFloat(valueDType(x))) {
    MlirValue zero = buildScalarLike(b, x, 0);
    return buildElementwise(b, OPERATOR_MAXIMUM, VALUES(x, zero));
  }
  MlirType element = elementTypeOf(mlirValueGetType(x));
  return emitOp(&b->emitter, "tosa.clamp", mlirValueGetType(x), VALUES(x),
                ATTRS({"min_val", mlirFloatAttrDoubleGet(b->graph->context, element, 0)},
                      {"max_val", mlirFloatAttrDoubleGet(b->graph->context, element, INFINITY)}));
}

// No type of TOSA's holds a ui64, but these give the same bits whether those are signed or not.
static bool ignoresSign(Operator op) {
  return op == OPERATOR_ADD || op == OPERATOR_SUBTRACT || op == OPERATOR_MULTIPLY ||
         op == OPERATOR_SELECT;
}

// The type in which TOSA's op takes this operand; DTYPE_NONE if there is none.
static DType operandType(const OpInfo *info, int index, DType dtype) {
  if (!dtype || (dtype == DTYPE_U64 && !ignoresSign(info->op)))
    return DTYPE_NONE;
  if (operandLetter(info, index) == PORT_TRUTH)
    return DTYPE_I1;
  // A division is a product with a reciprocal, which overflows f16 where the quotient need not.
  if (info->op == OPERATOR_DIVIDE && dtypeIn(dtype, HALF_DTYPES))
    return DTYPE_F32;
  return arithmeticType(dtype);
}

static MlirValue lowerElementwise(Builder *b, MlirOperation op, bool inF64) {
  enum { MOST_OPERANDS = 3 };
  const OpInfo *info = infoOf(b->graph, op);
  MlirValue operands[MOST_OPERANDS] = {0};
  assert(operandCount(op) <= MOST_OPERANDS);
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue operand = operandOf(op, i);
    DType dtype = inF64 ? DTYPE_F64 : operandType(info, i, valueDType(operand));
    if (!dtype)
      return CANNOT_BUILD(b, "TOSA has no type that holds %s",
                          typeText(mlirValueGetType(operand)).text);
    operands[i] = buildCast(b, operand, dtype);
  }
  MlirValue result = info->op == OPERATOR_RELU
                         ? buildRelu(b, operands[0])
                         : buildElementwise(b, info->op, operands, operandCount(op));
  return buildCast(b, result, valueDType(resultOf(op)));
}

static MlirValue buildReduceAxis(Builder *b, Operator op, MlirValue x, int axis) {
  Shape shape = rankedShapeOf(x);
  if (shape.dims[axis] == 1)
    return x;
  shape.dims[axis] = 1;
  return emitOp(&b->emitter, findRole(b->dialect, ROLE_REDUCE, op)->name,
                typeWithShape(mlirValueGetType(x), &shape), VALUES(x),
                ATTRS({"axis", integerAttr(b->graph->context, 32, axis)}));
}

static MlirValue divideByLength(Builder *b, MlirValue sum, double length) {
  if (length == 1)
    return sum;
  if (!dtypeIsFloat(valueDType(sum)))
    return buildDivide(b, sum, buildScalarLike(b, sum, length));
  // In f16, the inverse of a long length would be a subnormal.
  if (valueDType(sum) == DTYPE_F16)
    sum = buildCast(b, sum, DTYPE_F32);
  return buildMultiply(b, sum, buildScalarLike(b, sum, 1 / length));
}

static DType reductionType(MlirOperation op, Operator combiner) {
  DType dtype = valueDType(operandOf(op, 0));
  if (combiner != OPERATOR_ADD)
    return DTYPE_I1;
  return dtypeIsFloat(dtype) ? tosaAccumulatorOf(op) : arithmeticType(dtype);
}

// TOSA reduces one axis at a time.
static MlirValue lowerReduction(Builder *b, MlirOperation op, bool inF64) {
  const OpInfo *info = infoOf(b->graph, op);
  bool averages = info->role == ROLE_MEAN;
  AxisSet axes;
  if (!describeReducedAxes(b->graph, op, &axes))
    return NO_VALUE;
  Shape shape = rankedShapeOf(operandOf(op, 0));
  MlirValue x = buildCast(b, operandOf(op, 0), reductionType(op, info->op));
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    if (!axisIn(axis, axes))
      continue;
    if (averages && shape.dims[axis] == DYNAMIC)
      return CANNOT_BUILD(b, "it averages over a dynamic axis");
    x = buildReduceAxis(b, info->op, x, axis);
  }
  if (averages)
    x = divideByLength(b, inF64 ? buildCast(b, x, DTYPE_F64) : x, summedLength(b->graph, op));
  return buildCast(b, x, valueDType(resultOf(op)));
}

// The verifier has checked the op's axis.
static int axisOf(Builder *b, MlirOperation op, int rank) {
  int axis = 0;
  describeAxis(b->graph, op, rank, &axis);
  return axis;
}

// exp(x - max) / sum(exp(x - max)), in f32 at least
static MlirValue lowerSoftmax(Builder *b, MlirOperation op) {
  MlirValue x = operandOf(op, 0);
  DType dtype = valueDType(x);
  int axis = axisOf(b, op, valueRank(x));
  x = buildCast(b, x, dtypeIn(dtype, HALF_DTYPES) ? DTYPE_F32 : dtype);
  x = buildSubtract(b, x, buildReduceAxis(b, OPERATOR_MAXIMUM, x, axis));
  x = buildElementwise(b, OPERATOR_EXP, VALUES(x));
  x = buildDivide(b, x, buildReduceAxis(b, OPERATOR_ADD, x, axis));
  return buildCast(b, x, dtype);
}

// A pack gives each operand the new axis first. Operands that are empty along the axis are dropped.
static MlirValue lowerJoin(Builder *b, MlirOperation op) {
  bool packs = roleOf(b->graph, op) == ROLE_PACK;
  int axis = axisOf(b, op, valueRank(resultOf(op)));
  ValueList parts = {0};
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue part = operandOf(op, i);
    Shape shape = rankedShapeOf(part);
    if (packs) {
      shape = shapeInsert(&shape, axis, 1);
      part = buildReshape(b, part, &shape);
    }
    if (shape.dims[axis] != 0)
      checkMemory(b->graph, VECTOR_PUSH(&parts, part));
  }
  MlirValue result = parts.count ? buildConcat(b, parts.items, (int)parts.count, axis)
                                 : CANNOT_BUILD(b, "TOSA has no empty tensors");
  VECTOR_FREE(&parts);
  return result;
}

static MlirValue lowerTranspose(Builder *b, MlirOperation op) {
  Shape permutation;
  if (!describePermutation(b->graph, op, &permutation))
    return NO_VALUE;
  return buildTranspose(b, operandOf(op, 0), &permutation);
}

static MlirValue lowerBiasAdd(Builder *b, MlirOperation op) {
  MlirValue x = operandOf(op, 0);
  DType wide = arithmeticType(valueDType(x));
  int axis = axisOf(b, op, valueRank(x));
  MlirValue bias = buildAlong(b, buildCast(b, operandOf(op, 1), wide), x, axis);
  MlirValue sum = buildAdd(b, buildCast(b, x, wide), bias);
  return buildCast(b, sum, valueDType(x));
}

static MlirValue lowerShapeOf(Builder *b, MlirOperation op) {
  Graph *graph = b->graph;
  Shape shape = rankedShapeOf(operandOf(op, 0));
  if (shapeCount(&shape) < 0)
    return CANNOT_BUILD(b, "its operand has a dynamic shape");
  DType dtype = valueDType(resultOf(op));
  Tensor wide = {.dtype = DTYPE_I64, .shape = SHAPE(shape.rank), .data = shape.dims};
  Tensor sizes;
  if (!tensorConvert(&graph->compute, &wide, dtype, CONVERT_SATURATE, &sizes, NULL))
    return NO_VALUE;
  MlirType type = tensorType(graph->context, dtype, &sizes.shape);
  MlirAttribute attr = makeConstantAttr(type, &sizes, STORAGE_INLINE, "", graphError(graph));
  tensorRelease(&sizes);
  return attr.ptr ? buildTosaConstant(b, type, attr) : NO_VALUE;
}

// Only equal sides show it, and most comparisons have none. So this is no reason to refuse.
static void warnOfTie(Graph *graph, MlirOperation op, bool strict) {
  RunState *run = graph->constants.run;
  if (!run->warnedOfTies)
    emitWarning(mlirOperationGetLocation(op),
                "TOSA cannot compute %s exactly, so a comparison after it may find equal sides "
                "unequal%s",
                opName(op), strict ? "; strict=false computes it in f64" : "");
  run->warnedOfTies = true;
}

// f64 has over twice the digits of the other types, so its error does not survive the cast back.
MlirValue lowerOp(Builder *b, MlirOperation op, bool strict) {
  bool inF64 = mustBeExact(b->graph, op);
  bool canWiden = !strict && valueDType(resultOf(op)) != DTYPE_F64;
  if (inF64 && !canWiden)
    return CANNOT_BUILD(b,
                        "TOSA cannot compute it exactly, and a cast to an integer after it could "
                        "then give one less%s",
                        strict ? "; strict=false computes it in f64" : "");
  if (mayBreakTie(b->graph, op)) {
    inF64 = canWiden;
    if (!canWiden)
      warnOfTie(b->graph, op, strict);
  }
  switch (roleOf(b->graph, op)) {
  case ROLE_CONSTANT: return lowerConstant(b, op);
  case ROLE_CAST: return lowerCast(b, operandOf(op, 0), valueDType(resultOf(op)));
  case ROLE_ELEMENTWISE: return lowerElementwise(b, op, inF64);
  case ROLE_REDUCE:
  case ROLE_MEAN: return lowerReduction(b, op, inF64);
  case ROLE_SOFTMAX: return lowerSoftmax(b, op);
  // The caller gives every value its result's shape.
  case ROLE_RESHAPE: return operandOf(op, 0);
  case ROLE_TRANSPOSE: return lowerTranspose(b, op);
  case ROLE_CONCAT:
  case ROLE_PACK: return lowerJoin(b, op);
  case ROLE_CONVOLUTION: return lowerConvolution(b, op);
  case ROLE_MATMUL: return lowerDense(b, op);
  case ROLE_MAX_POOL:
  case ROLE_AVERAGE: return lowerPool(b, op);
  case ROLE_BIAS_ADD: return lowerBiasAdd(b, op);
  default:
    if (opIs(op, "relay.shape_of"))
      return lowerShapeOf(b, op);
    return CANNOT_BUILD(b, "TOSA has no such op");
  }
}
