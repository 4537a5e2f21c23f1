// Lowers relay ops one at a time, and checks what each became against TOSA's table of types.
#include "Dialects/Describe.h"
#include "Transforms/Passes.h"
#include "Transforms/RelayToTosa/Lowering.h"

#include <math.h>

static MlirValue lowerConstant(Builder *b, MlirOperation op) {
  MlirAttribute attr = getAttr(op, "value");
  MlirType type = mlirValueGetType(resultOf(op));
  Storage storage = STORAGE_INLINE;
  Tensor tensor;
  if ((!attr.ptr || b->graph->constants.choice != CHOOSE_AS_SOURCES) &&
      readConstant(b->graph, resultOf(op), &tensor, &storage)) {
    MlirValue value = buildConstantOfType(b, type, &tensor, storage);
    tensorRelease(&tensor);
    return value;
  }
  allocated(b->graph, storeRetain(&b->graph->constants, attr));
  return buildOp(b, "tosa.const", type, NULL, 0, ATTRS({"values", attr}));
}

// TOSA's integer arithmetic is 32 or 64 bits wide. Casting its result back wraps as relay's does.
static DType arithmeticType(DType dtype) {
  if (dtypeIsFloat(dtype))
    return dtypeIn(dtype, FP8_DTYPES) ? DTYPE_F32 : dtype;
  return dtypeHolds(DTYPE_I32, dtype) ? DTYPE_I32 : DTYPE_I64;
}

// TOSA rounds a float to the nearest integer, where relay truncates.
static MlirValue lowerCast(Builder *b, MlirValue x, DType to) {
  if (!dtypeIsFloat(valueDType(x)) || dtypeIsFloat(to) || to == DTYPE_I1)
    return buildCast(b, x, to);
  x = buildCast(b, x, arithmeticType(valueDType(x)));
  MlirValue isNegative = buildElementwise(b, OPERATOR_LESS, VALUES(x, buildScalarLike(b, x, 0)));
  x = buildElementwise(b, OPERATOR_SELECT,
                       VALUES(isNegative, buildElementwise(b, OPERATOR_CEIL, VALUES(x)),
                              buildElementwise(b, OPERATOR_FLOOR, VALUES(x))));
  return buildCast(b, dtypeIsUnsigned(to) ? buildCast(b, x, DTYPE_I64) : x, to);
}

static MlirValue buildRelu(Builder *b, MlirValue x) {
  if (!dtypeIsFloat(valueDType(x)))
    return buildElementwise(b, OPERATOR_MAXIMUM, VALUES(x, buildScalarLike(b, x, 0)));
  MlirType element = elementTypeOf(mlirValueGetType(x));
  return buildOp(b, "tosa.clamp", mlirValueGetType(x), VALUES(x),
                 ATTRS({"min_val", mlirFloatAttrDoubleGet(b->graph->context, element, 0)},
                       {"max_val", mlirFloatAttrDoubleGet(b->graph->context, element, INFINITY)}));
}

static MlirValue lowerElementwise(Builder *b, MlirOperation op, const OpInfo *info) {
  MlirValue operands[3] = {0};
  for (int i = 0; i < operandCount(op); ++i) {
    DType dtype = valueDType(operandOf(op, i));
    if (!dtype ||
        (dtype == DTYPE_U64 && info->op != OPERATOR_ADD && info->op != OPERATOR_SUBTRACT &&
         info->op != OPERATOR_MULTIPLY && info->op != OPERATOR_SELECT))
      return CANNOT_LOWER(b, "TOSA has no type that holds %s",
                          typeText(mlirValueGetType(operandOf(op, i))).text);
    // A division is a product with a reciprocal, which overflows f16 where the quotient need not.
    if (info->op == OPERATOR_DIVIDE && dtypeIn(dtype, HALF_DTYPES))
      dtype = DTYPE_F32;
    operands[i] = buildCast(b, operandOf(op, i),
                            portLetter(info, false, i) == 'B' ? DTYPE_I1 : arithmeticType(dtype));
  }
  MlirValue result = info->op == OPERATOR_RELU
                         ? buildRelu(b, operands[0])
                         : buildElementwise(b, info->op, operands, operandCount(op));
  return buildCast(b, result, valueDType(resultOf(op)));
}

static MlirValue buildReduce(Builder *b, Operator op, MlirValue x, int axis) {
  Shape shape;
  valueShape(x, &shape);
  if (shape.dims[axis] == 1)
    return x;
  shape.dims[axis] = 1;
  return buildOp(b, findRole(b->dialect, ROLE_REDUCE, op)->name,
                 typeWithShape(mlirValueGetType(x), &shape), VALUES(x),
                 ATTRS({"axis", integerAttr(b->graph->context, 32, axis)}));
}

static MlirValue lowerReduction(Builder *b, MlirOperation op, const OpInfo *info) {
  MlirValue x = operandOf(op, 0);
  DType dtype = valueDType(x);
  uint32_t axes;
  Shape shape;
  valueShape(x, &shape);
  if (!describeReducedAxes(op, &axes, &b->graph->compute.error))
    return NO_VALUE;
  dtype = dtypeIsFloat(dtype) ? tosaAccumulatorOf(op) : arithmeticType(dtype);
  x = buildCast(b, x, info->op == OPERATOR_ADD ? dtype : DTYPE_I1);
  double length = 1;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    if (!((axes >> axis) & 1))
      continue;
    if (info->role == ROLE_MEAN && shape.dims[axis] == DYNAMIC)
      return CANNOT_LOWER(b, "it averages over a dynamic axis");
    length *= (double)shape.dims[axis];
    x = buildReduce(b, info->op, x, axis);
  }
  if (info->role == ROLE_MEAN && length != 1) {
    x = buildCast(b, x, dtype == DTYPE_F16 ? DTYPE_F32 : dtype);
    x = dtypeIsFloat(dtype) ? buildMultiply(b, x, buildScalarLike(b, x, 1 / length))
                            : buildDivide(b, x, buildScalarLike(b, x, length));
  }
  return buildCast(b, x, valueDType(resultOf(op)));
}

static MlirValue lowerSoftmax(Builder *b, MlirValue x, int axis) {
  DType dtype = valueDType(x);
  x = buildCast(b, x, dtypeIn(dtype, HALF_DTYPES) ? DTYPE_F32 : dtype);
  x = buildSubtract(b, x, buildReduce(b, OPERATOR_MAXIMUM, x, axis));
  x = buildElementwise(b, OPERATOR_EXP, VALUES(x));
  return buildCast(b, buildDivide(b, x, buildReduce(b, OPERATOR_ADD, x, axis)), dtype);
}

static MlirValue lowerJoin(Builder *b, MlirOperation op, bool packs, int axis) {
  ValueList parts = {0};
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue part = operandOf(op, i);
    Shape shape;
    valueShape(part, &shape);
    if (packs) {
      shape = shapeInsert(&shape, axis, 1);
      part = buildReshape(b, part, &shape);
    }
    if (shape.dims[axis] != 0)
      allocated(b->graph, VECTOR_PUSH(&parts, part));
  }
  MlirValue result = parts.count ? buildConcat(b, parts.items, (int)parts.count, axis)
                                 : CANNOT_LOWER(b, "TOSA has no empty tensors");
  VECTOR_FREE(&parts);
  return result;
}

static MlirValue lowerShapeOf(Builder *b, MlirOperation op) {
  Shape shape;
  valueShape(operandOf(op, 0), &shape);
  DType dtype = valueDType(resultOf(op));
  Tensor sizes;
  if (shapeCount(&shape) < 0)
    return CANNOT_LOWER(b, "its operand has a dynamic shape");
  if (!tensorConvert(&b->graph->compute, &(Tensor){DTYPE_I64, SHAPE(shape.rank), false, shape.dims},
                     dtype, CONVERT_SATURATE, &sizes, NULL))
    return NO_VALUE;
  MlirType type = tensorType(b->graph->context, dtype, &sizes.shape);
  MlirAttribute attr = makeConstantAttr(type, &sizes, STORAGE_INLINE, "", &b->graph->compute.error);
  tensorRelease(&sizes);
  return attr.ptr ? buildOp(b, "tosa.const", type, NULL, 0, ATTRS({"values", attr})) : NO_VALUE;
}

// Two types with several dynamic dimensions may be equal where their shapes are not.
static bool checkReshape(Graph *graph, MlirValue result) {
  Shape shape;
  return !valueShape(result, &shape) || shapeDynamicCount(&shape) < 2 ||
         GRAPH_FAIL(graph, "tosa.reshape can work out only one dynamic dimension");
}

static MlirValue lowerOp(Builder *b, MlirOperation op, const OpInfo *info) {
  if (info->role == ROLE_CONSTANT)
    return lowerConstant(b, op);
  MlirValue x = operandOf(op, 0);
  bool packs = info->role == ROLE_PACK;
  Shape permutation;
  int axis = 0;
  // The verifier has checked the axis of each op that is lowered by it.
  describeAxis(info, op, valueRank(x) + packs, &axis, &b->graph->compute.error);
  switch (info->role) {
  case ROLE_CAST: return lowerCast(b, x, valueDType(resultOf(op)));
  case ROLE_ELEMENTWISE: return lowerElementwise(b, op, info);
  case ROLE_REDUCE:
  case ROLE_MEAN: return lowerReduction(b, op, info);
  case ROLE_SOFTMAX: return lowerSoftmax(b, x, axis);
  case ROLE_RESHAPE: return checkReshape(b->graph, resultOf(op)) ? x : NO_VALUE;
  case ROLE_TRANSPOSE:
    return describePermutation(b->graph, op, &permutation) ? buildTranspose(b, x, &permutation)
                                                           : NO_VALUE;
  case ROLE_CONCAT:
  case ROLE_PACK: return lowerJoin(b, op, packs, axis);
  case ROLE_CONVOLUTION: return lowerConvolution(b, op);
  case ROLE_MATMUL: return lowerDense(b, op);
  case ROLE_MAX_POOL:
  case ROLE_AVERAGE: return lowerPool(b, op);
  case ROLE_BIAS_ADD: {
    DType wide = arithmeticType(valueDType(x));
    MlirValue bias = buildAlong(b, buildCast(b, operandOf(op, 1), wide), x, axis);
    return buildCast(b, buildAdd(b, buildCast(b, x, wide), bias), valueDType(x));
  }
  default:
    return opIs(op, "relay.shape_of") ? lowerShapeOf(b, op)
                                      : CANNOT_LOWER(b, "TOSA has no such op");
  }
}

static bool checkNotEmpty(Graph *graph, MlirValue value) {
  Shape shape;
  for (int axis = 0; valueShape(value, &shape) && axis < shape.rank; ++axis)
    if (shape.dims[axis] == 0)
      return GRAPH_FAIL(graph, "TOSA has no empty tensors");
  return true;
}

static bool checkBuilt(Graph *graph, MlirOperation built, bool strict) {
  const OpInfo *info = kindOf(graph, built).info;
  MlirValue data =
      operandCount(built) ? operandOf(built, info->op == OPERATOR_SELECT) : resultOf(built);
  if (!checkNotEmpty(graph, data) || !checkNotEmpty(graph, resultOf(built)) ||
      (opIs(built, "tosa.reshape") && !checkReshape(graph, resultOf(built))))
    return false;
  DType dtype = valueDType(data);
  DType result = valueDType(resultOf(built));
  if (info->role == ROLE_CAST)
    return !strict || TOSA_DIALECT.castIsLegal(dtype, result) ||
           GRAPH_FAIL(graph, "TOSA has no cast from %s to %s", dtypeName(dtype), dtypeName(result));
  DTypeSet legal = info->types | (roleIsLinear(info->role) ? ONLY(I8) : 0);
  bool onlyMoves =
      info->role == ROLE_CONSTANT || (roleMovesData(info->role) && info->role != ROLE_MAX_POOL);
  if (!strict)
    legal |= onlyMoves ? ANY_DTYPE : ONLY(F64);
  return opIs(built, "tosa.const_shape") || dtypeIn(dtype, legal) ||
         GRAPH_FAIL(graph, "TOSA has no %s of %s", opName(built),
                    typeText(elementTypeOf(mlirValueGetType(data))).text);
}

static void refuse(Graph *graph, MlirOperation op) {
  errorSet(&graph->compute.error, "cannot lower %s: %s", opName(op), graph->compute.error.message);
  reportError(graph, op);
}

static void lowerRelayOp(Graph *graph, const Options *options, MlirOperation op) {
  // Marks where the new ops start.
  MlirOperation marker = createOp("builtin.unrealized_conversion_cast",
                                  mlirOperationGetLocation(op), NULL, 0, NULL, 0, NULL);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(op), op, marker);
  Builder b = builderBefore(graph, op);
  b.dialect = &TOSA_DIALECT;
  MlirValue value = lowerOp(&b, op, kindOf(graph, op).info);
  Shape shape;
  if (value.ptr && valueShape(resultOf(op), &shape))
    value = buildReshape(&b, value, &shape);
  bool success = value.ptr != NULL;
  OpList built = {0};
  for (MlirOperation next = mlirOperationGetNextInBlock(marker); next.ptr != op.ptr;
       next = mlirOperationGetNextInBlock(next)) {
    success = success && checkBuilt(graph, next, options->strict);
    allocated(graph, VECTOR_PUSH(&built, next));
  }
  mlirOperationDestroy(marker);
  if (success) {
    explain(graph, op, "lowered %s to %zu TOSA op(s)", opName(op), built.count);
    if (built.count) {
      setAttr(definingOp(value), RANGE_ATTR, getAttr(op, RANGE_ATTR));
      setAttr(definingOp(value), COMPRESSED_ATTR, getAttr(op, COMPRESSED_ATTR));
    }
    replaceOp(graph, op, value);
  } else {
    refuse(graph, op);
  }
  FOR_EACH (MlirOperation, unused, &built)
    eraseIfDead(graph, *unused);
  VECTOR_FREE(&built);
}

static bool isRelay(Graph *graph, MlirOperation op) {
  return !graph->failed && !isErased(op) && kindOf(graph, op).dialect == &RELAY_DIALECT;
}

void lowerRelayToTosa(Graph *graph, const Options *options) {
  FOR_EACH (MlirOperation, op, &graph->ops) {
    if (isRelay(graph, *op))
      eraseIfDead(graph, *op);
    if (isRelay(graph, *op) && !simplifyOp(graph, options, *op))
      refuse(graph, *op);
  }
  graphRefresh(graph);
  // An empty tensor cannot be lowered, but a concatenation drops it.
  for (int emptiesToo = 0; emptiesToo < 2; ++emptiesToo)
    FOR_EACH (MlirOperation, op, &graph->ops)
      if (isRelay(graph, *op) && (emptiesToo || valueCount(resultOf(*op)) != 0))
        lowerRelayOp(graph, options, *op);
}
