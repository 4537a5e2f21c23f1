// TOSA 1.0. The types of each op are those of the specification's profiles and extensions, with
// i64 as in the draft of 1.1.
#include "Dialects/Tosa/Tosa.h"

#include "Support/Checked.h"

#include <stdio.h>

#define FLOATS (HALF_DTYPES | ONLY(F32))
#define WORDS (ONLY(I32) | ONLY(I64))
#define SMALL_INTEGERS (ONLY(I8) | ONLY(I16))
#define INTEGERS (SMALL_INTEGERS | WORDS)
#define NUMBERS (FLOATS | WORDS)
#define DATA (FLOATS | FP8_DTYPES | INTEGERS)
#define DATA_OR_BOOL (DATA | ONLY(I1))

static bool hasNoPadding(MlirOperation op) {
  Shape pad = listOr(op, "pad", (Shape){0});
  Shape none = shapeFilled(pad.rank, 0);
  return shapeEqual(&pad, &none);
}

// conv2d and transpose_conv2d weights are OHWI, conv3d ODHWI, and depthwise HWIM.
static bool describeConvolution(const OpInfo *info, MlirOperation op, Linear *linear,
                                Error *error) {
  (void)error;
  int last = (int)info->axis;
  *linear = (Linear){0, 1, 2, last, last, last, 0, .groups = 1};
  linear->seesAllTaps = hasAttr(op, "pad") && hasNoPadding(op);
  if (opIs(op, "tosa.depthwise_conv2d")) {
    linear->weightInputAxis = 2;
    linear->weightOutputAxis = 3;
    linear->groups = 0;
    linear->outputsPerGroup = true;
  }
  return true;
}

// [N, H, C] x [N, C, W]
static bool describeMatmul(const OpInfo *info, MlirOperation op, Linear *linear, Error *error) {
  (void)info, (void)error;
  Shape result;
  *linear = (Linear){0, 1, -1, 2, 2, 1, 2, .groups = 1, .symmetric = true};
  // With a weight for each batch, each would need a bias of its own.
  linear->seesAllTaps = valueShape(resultOf(op), &result) && result.dims[0] == 1;
  return true;
}

#define UNARY(name, op, types) {"tosa." name, ROLE_ELEMENTWISE, OPERATOR_##op, "T:T", types}
#define BINARY UNARY
#define COMPARE(name, op) {"tosa." name, ROLE_ELEMENTWISE, OPERATOR_##op, "T:.", NUMBERS}
// What a shift or a count of zeros gives depends on the width.
#define BITS(name, op) {"tosa." name, ROLE_ELEMENTWISE, OPERATOR_##op, "T:T", 0}
#define REDUCE(name, op, types) {"tosa." name, ROLE_REDUCE, OPERATOR_##op, "T:T", types, "axis"}
#define MOVE(name, role, attr) {"tosa." name, role, OPERATOR_NONE, "T:T", DATA_OR_BOOL, attr}
#define CONVOLUTION(name, channelAxis)                                                             \
  {"tosa." name,                                                                                   \
   ROLE_CONVOLUTION,                                                                               \
   OPERATOR_NONE,                                                                                  \
   "T:T",                                                                                          \
   FLOATS,                                                                                         \
   NULL,                                                                                           \
   channelAxis,                                                                                    \
   .hasAccType = true,                                                                             \
   .describeLinear = describeConvolution}
#define TYPED(name, role, ports, types) {"tosa." name, role, OPERATOR_NONE, ports, types}

static const OpInfo OPS[] = {
    {"tosa.const", ROLE_CONSTANT, OPERATOR_NONE, ":T", DATA_OR_BOOL | ONLY(I4) | ONLY(I48),
     "values"},
    {"tosa.const_shape", ROLE_CONSTANT, OPERATOR_NONE, ":.", 0, "values"},
    TYPED("cast", ROLE_CAST, "T:T", ANY_DTYPE),

    CONVOLUTION("conv2d", 3),
    CONVOLUTION("conv3d", 4),
    CONVOLUTION("depthwise_conv2d", 3),
    CONVOLUTION("transpose_conv2d", 3),
    {"tosa.matmul", ROLE_MATMUL, OPERATOR_NONE, "T:A", FLOATS, .describeLinear = describeMatmul},
    {"tosa.avg_pool2d", ROLE_AVERAGE, OPERATOR_NONE, "T:T", FLOATS, .hasAccType = true},
    {"tosa.max_pool2d", ROLE_MAX_POOL, OPERATOR_NONE, "T:T", FLOATS | SMALL_INTEGERS, .axis = 3},
    TYPED("resize", ROLE_AVERAGE, "T:T", FLOATS),
    TYPED("argmax", ROLE_OTHER, "T:I", FLOATS | SMALL_INTEGERS),
    TYPED("fft2d", ROLE_OTHER, "T:T", ONLY(F32)),
    TYPED("rfft2d", ROLE_OTHER, "T:T", ONLY(F32)),
    TYPED("rescale", ROLE_OTHER, NULL, 0),
    TYPED("table", ROLE_OTHER, NULL, 0),

    UNARY("abs", ABS, NUMBERS),
    UNARY("negate", NEGATE, FLOATS | INTEGERS),
    UNARY("ceil", CEIL, FLOATS),
    UNARY("floor", FLOOR, FLOATS),
    UNARY("exp", EXP, FLOATS),
    UNARY("log", LOG, FLOATS),
    UNARY("rsqrt", RSQRT, FLOATS),
    UNARY("reciprocal", RECIPROCAL, FLOATS),
    UNARY("sin", SIN, FLOATS),
    UNARY("cos", COS, FLOATS),
    UNARY("tanh", TANH, FLOATS),
    UNARY("sigmoid", SIGMOID, FLOATS),
    UNARY("erf", ERF, FLOATS),
    UNARY("clamp", CLAMP, FLOATS | SMALL_INTEGERS),
    UNARY("bitwise_not", BITWISE_NOT, INTEGERS),
    UNARY("logical_not", LOGICAL_NOT, ONLY(I1)),
    BINARY("add", ADD, NUMBERS),
    BINARY("sub", SUBTRACT, NUMBERS),
    {"tosa.mul", ROLE_ELEMENTWISE, OPERATOR_MULTIPLY, "TT.:T", NUMBERS},
    BINARY("intdiv", DIVIDE, WORDS),
    BINARY("pow", POW, FLOATS),
    BINARY("maximum", MAXIMUM, NUMBERS),
    BINARY("minimum", MINIMUM, NUMBERS),
    BINARY("bitwise_and", BITWISE_AND, INTEGERS),
    BINARY("bitwise_or", BITWISE_OR, INTEGERS),
    BINARY("bitwise_xor", BITWISE_XOR, INTEGERS),
    BINARY("logical_and", LOGICAL_AND, ONLY(I1)),
    BINARY("logical_or", LOGICAL_OR, ONLY(I1)),
    BINARY("logical_xor", LOGICAL_XOR, ONLY(I1)),
    BITS("clz", CLZ),
    BITS("logical_left_shift", SHIFT_LEFT),
    BITS("logical_right_shift", SHIFT_RIGHT_LOGICAL),
    BITS("arithmetic_right_shift", SHIFT_RIGHT),
    COMPARE("equal", EQUAL),
    COMPARE("greater", GREATER),
    COMPARE("greater_equal", GREATER_EQUAL),
    {"tosa.select", ROLE_ELEMENTWISE, OPERATOR_SELECT, ".T:T", FLOATS | INTEGERS | ONLY(I1)},

    REDUCE("reduce_sum", ADD, NUMBERS),
    REDUCE("reduce_product", MULTIPLY, FLOATS),
    REDUCE("reduce_max", MAXIMUM, FLOATS | INTEGERS),
    REDUCE("reduce_min", MINIMUM, FLOATS | INTEGERS),
    REDUCE("reduce_all", LOGICAL_AND, ONLY(I1)),
    REDUCE("reduce_any", LOGICAL_OR, ONLY(I1)),

    MOVE("reshape", ROLE_RESHAPE, NULL),
    MOVE("identity", ROLE_RESHAPE, NULL),
    MOVE("transpose", ROLE_TRANSPOSE, "perms"),
    MOVE("slice", ROLE_SLICE, NULL),
    MOVE("pad", ROLE_PAD, NULL),
    MOVE("tile", ROLE_TILE, NULL),
    MOVE("reverse", ROLE_REVERSE, "axis"),
    MOVE("concat", ROLE_CONCAT, "axis"),
    TYPED("gather", ROLE_GATHER, "TI:T", DATA),
    TYPED("scatter", ROLE_MOVE, "TIT:T", DATA),
    TYPED("dim", ROLE_OTHER, "T:.", DATA_OR_BOOL),

    TYPED("cond_if", ROLE_IF, "T:T", DATA_OR_BOOL),
    TYPED("while_loop", ROLE_WHILE, "T:T", DATA_OR_BOOL),
    TYPED("yield", ROLE_YIELD, "T:", DATA_OR_BOOL),
    {"tosa.variable", ROLE_VARIABLE, OPERATOR_NONE, ":", ONLY(I8) | ONLY(F16) | ONLY(F32),
     "sym_name"},
    {"tosa.variable_read", ROLE_VARIABLE_ACCESS, OPERATOR_NONE, ":T", 0, "name"},
    {"tosa.variable_write", ROLE_VARIABLE_ACCESS, OPERATOR_NONE, "T:", 0, "name"},
};

static bool readScalarOperand(Graph *graph, MlirOperation op, int index, int64_t *value) {
  Tensor tensor;
  if (!readConstant(graph, operandOf(op, index), &tensor, NULL))
    return false;
  *value = dtypeIsFloat(tensor.dtype) ? 0 : tensorGetInteger(&tensor, 0);
  tensorRelease(&tensor);
  return true;
}

static bool describeTosaFormula(Graph *graph, MlirOperation op, Formula *formula) {
  int64_t first = 0;
  int64_t second = 0;
  formula->ignoreNan = attrMentions(op, "nan_mode", "IGNORE");
  formula->round = flagOr(op, "round", false);
  if (opIs(op, "tosa.mul")) {
    if (!readScalarOperand(graph, op, 2, &first))
      return false;
    formula->shift = (int)first;
  } else if (formula->op == OPERATOR_NEGATE) {
    if (!readScalarOperand(graph, op, 1, &first) || !readScalarOperand(graph, op, 2, &second))
      return false;
    formula->saturate = true;
    formula->offset = (int64_t)((uint64_t)first + (uint64_t)second);
  }
  return true;
}

static const char *limitTypes(Graph *graph, MlirOperation op, DType from, DTypeSet *types) {
  Role role = roleOf(graph, op);
  if (dtypeIsFloat(from))
    return NULL;
  if (roleIsLinear(role) || role == ROLE_AVERAGE)
    return "it is quantised";
  if (opIs(op, "tosa.mul") && !isConstantOf(graph, operandOf(op, 2), 0))
    return "it shifts its product";
  if (opIs(op, "tosa.negate") &&
      !(isConstantOf(graph, operandOf(op, 1), 0) && isConstantOf(graph, operandOf(op, 2), 0)))
    return "it has zero points";
  if (opIs(op, "tosa.argmax") && dtypeIn(from, WORDS))
    return "TOSA has an argmax of wide integers only with an i64 result";
  // MLIR accepts such a clamp and exporters write it, so it may as well follow its neighbours.
  if (opIs(op, "tosa.clamp") && !dtypeIn(from, *types))
    *types |= WORDS;
  return NULL;
}

static bool needsWideAccumulator(DType dtype) { return dtype == DTYPE_BF16; }

static bool linkedBy(DType a, DType b, DTypeSet left, DTypeSet right) {
  return (dtypeIn(a, left) && dtypeIn(b, right)) || (dtypeIn(b, left) && dtypeIn(a, right));
}

static bool castIsLegal(DType from, DType to) {
  DTypeSet integers = SMALL_INTEGERS | ONLY(I32);
  return linkedBy(from, to, integers, integers | FLOATS | ONLY(I1)) ||
         linkedBy(from, to, ONLY(F32), HALF_DTYPES) || linkedBy(from, to, FP8_DTYPES, FLOATS) ||
         linkedBy(from, to, ONLY(I32), ONLY(I64));
}

// A type between two that have no cast, through which no value changes. Where TOSA has none, as
// for f64 and the unsigned types, MLIR still accepts the direct cast.
static DType middleType(DType from, DType to) {
  static const DType MIDDLES[] = {DTYPE_I32, DTYPE_F32};
  for (size_t i = 0; i < COUNT_OF(MIDDLES) && !castIsLegal(from, to); ++i) {
    DType middle = MIDDLES[i];
    bool wraps = !dtypeIsFloat(from) && !dtypeIsFloat(to) && !dtypeIsFloat(middle);
    if (castIsLegal(from, middle) && castIsLegal(middle, to) && (dtypeHolds(middle, from) || wraps))
      return middle;
  }
  return DTYPE_NONE;
}

static MlirValue buildTosaCast(Builder *b, MlirValue value, DType to) {
  DType from = valueDType(value);
  if (to == DTYPE_I1 && dtypeIn(from, NUMBERS) && !castIsLegal(from, to) && valueRank(value) >= 0)
    return buildElementwise(b, OPERATOR_NOT_EQUAL, VALUES(value, buildScalarLike(b, value, 0)));
  DType middle = to == DTYPE_I1 ? DTYPE_NONE : middleType(from, to);
  if (middle)
    value = buildTosaCast(b, value, middle);
  return buildOp(b, "tosa.cast", typeWithDType(mlirValueGetType(value), to), VALUES(value), NULL);
}

MlirValue buildTosaShape(Builder *b, const Shape *list) {
  MlirContext context = b->graph->context;
  char typeName[32];
  snprintf(typeName, sizeof typeName, "!tosa.shape<%d>", list->rank);
  MlirAttribute values = mlirDenseElementsAttrRawBufferGet(
      typeWithShape(mlirIndexTypeGet(context), &SHAPE(list->rank)),
      (size_t)list->rank * sizeof(int64_t), list->dims);
  MlirValue shape = buildOp(b, "tosa.const_shape", mlirTypeParseGet(context, stringRef(typeName)),
                            NULL, 0, ATTRS({"values", values}));
  allocated(b->graph, VECTOR_PUSH(&b->graph->smallConstants, definingOp(shape)));
  return shape;
}

MlirValue buildZeroPoint(Builder *b, DType dtype) { return buildSplat(b, dtype, &SHAPE(1), 0); }

static MlirValue buildTosaReshape(Builder *b, MlirValue value, const Shape *shape) {
  Shape list = shapeWithInferredDims(shape);
  return buildOp(b, "tosa.reshape", typeWithShape(mlirValueGetType(value), shape),
                 VALUES(value, buildTosaShape(b, &list)), NULL);
}

static MlirValue buildTosaElementwise(Builder *b, Operator op, MlirType type, const MlirValue *in) {
  DType dtype = valueDType(in[0]);
  switch (op) {
  case OPERATOR_MULTIPLY:
    return buildOp(b, "tosa.mul", type, VALUES(in[0], in[1], buildZeroPoint(b, DTYPE_I8)), NULL);
  case OPERATOR_NEGATE: {
    MlirValue zero = buildZeroPoint(b, dtype);
    return buildOp(b, "tosa.negate", type, VALUES(in[0], zero, zero), NULL);
  }
  case OPERATOR_DIVIDE:
    if (!dtypeIsFloat(dtype))
      return NO_VALUE;
    return buildMultiply(b, in[0], buildElementwise(b, OPERATOR_RECIPROCAL, VALUES(in[1])));
  case OPERATOR_SQRT:
    return buildElementwise(b, OPERATOR_POW, VALUES(in[0], buildScalarLike(b, in[0], 0.5)));
  case OPERATOR_NOT_EQUAL:
    return buildElementwise(b, OPERATOR_LOGICAL_NOT,
                            VALUES(buildElementwise(b, OPERATOR_EQUAL, in, 2)));
  case OPERATOR_LESS: return buildElementwise(b, OPERATOR_GREATER, VALUES(in[1], in[0]));
  case OPERATOR_LESS_EQUAL:
    return buildElementwise(b, OPERATOR_GREATER_EQUAL, VALUES(in[1], in[0]));
  default: return NO_VALUE;
  }
}

const Dialect TOSA_DIALECT = {"tosa",
                              OPS,
                              COUNT_OF(OPS),
                              BROADCAST_SAME_RANK,
                              CONVERT_ROUND,
                              .narrowPermutations = true,
                              .describeFormula = describeTosaFormula,
                              .limitTypes = limitTypes,
                              .needsWideAccumulator = needsWideAccumulator,
                              .castIsLegal = castIsLegal,
                              .buildCast = buildTosaCast,
                              .buildReshape = buildTosaReshape,
                              .buildElementwise = buildTosaElementwise};
