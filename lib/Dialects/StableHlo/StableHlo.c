// The tables of StableHLO and of CHLO, which JAX leaves beside it. MLIR knows neither dialect, so
// their ops come in generic form and their own attributes as text, and each row has a verifier.
//
// A product may have a wider result than its operands, which is how a sum stays in f32.
#include "Dialects/StableHlo/StableHlo.h"

#include "Dialects/Known.h"
#include "Support/Checked.h"

#define OP HLO_OP
#define FORMULA(name_, op_, ports_, types_)                                                        \
  OP(name_, ELEMENTWISE, ports_, types_), .op = OPERATOR_##op_, .verify = verifyHloElementwise
#define ARITHMETIC(name_, op_) FORMULA(name_, op_, "T:T", HLO_NUMBERS)
#define FUNCTION(name_, op_) FORMULA(name_, op_, "T:T", REAL_DTYPES)
#define BITWISE(name_, op_) FORMULA(name_, op_, "T:T", HLO_INTEGERS)
// What a shift or a count of zeros gives depends on the width, so no other type will do.
#define WIDTH_BOUND(name_, op_) FORMULA(name_, op_, "T:T", 0)
// An elementwise op that Precast has no operator for.
#define OTHER(name_, types_) OP(name_, OTHER, "T:T", types_), .verify = verifyHloElementwise
#define MOVEMENT(name_, role_, verifier) OP(name_, role_, "T:T", ANY_DTYPE), .verify = (verifier)
#define INDEXED(name_, role_, ports_) OP(name_, role_, ports_, ANY_DTYPE), .verify = verifyHloMove
#define PRODUCT(name_, role_, describe)                                                            \
  OP(name_, role_, "T:A", REAL_DTYPES), .verify = verifyHloProduct,                                \
      .describeContraction = (describe)
#define COMPARISON(role_, op_)                                                                     \
  OP("compare", role_, "T:.", HLO_NUMBERS), .op = OPERATOR_##op_, .compares = true

static const OpInfo *refineComparison(MlirOperation op) {
  static const char *const DIRECTIONS[] = {" EQ>", " NE>", " GT>", " GE>", " LT>", " LE>"};
  static const OpInfo ROWS[] = {
      {COMPARISON(ELEMENTWISE, EQUAL)},   {COMPARISON(ELEMENTWISE, NOT_EQUAL)},
      {COMPARISON(ELEMENTWISE, GREATER)}, {COMPARISON(ELEMENTWISE, GREATER_EQUAL)},
      {COMPARISON(ELEMENTWISE, LESS)},    {COMPARISON(ELEMENTWISE, LESS_EQUAL)}};
  // That order tells the two zeros apart, and NaNs by their bits.
  if (attrMentions(op, "compare_type", "TOTALORDER"))
    return unknownRow();
  for (size_t i = 0; i < COUNT_OF(ROWS); ++i)
    if (attrMentions(op, "comparison_direction", DIRECTIONS[i]))
      return &ROWS[i];
  return unknownRow();
}

static bool describeBatchNorm(const Query *query, Norm *norm) {
  if (!hasAttr(query->op, "epsilon"))
    return FAIL(query->error, "it has no epsilon");
  return describePlainNorm(query, norm);
}

static bool verifyBatchNorm(const Query *query) {
  Norm norm;
  if (!checkCounts(query, NORM_OPERANDS, 1, 0) || !describeBatchNorm(query, &norm))
    return false;
  return checkSameElements(query, norm.data, resultOf(query->op));
}

static int64_t lastIndexOfIota(const Query *query) {
  Shape shape;
  valueShape(resultOf(query->op), &shape);
  return lastIndexOfSize(shape.dims[integerOr(query->op, query->info->attr, 0)]);
}

// A 16-bit float cannot count far.
#define IOTA(name_, ports_)                                                                        \
  OP(name_, OTHER, ports_, HLO_INTEGERS | ONLY(F32) | ONLY(F64)), .attr = "iota_dimension",        \
      .verify = verifyHloIota, .greatestIndex = lastIndexOfIota

static const OpInfo OPS[] = {
    {OP("constant", CONSTANT, ":T", ANY_DTYPE), .attr = "value", .verify = verifyHloConstant},
    {OP("convert", CAST, "T:T", ANY_DTYPE), .verify = verifyHloConversion},
    {IOTA("iota", ":T")},
    {IOTA("dynamic_iota", ".:T"), .countsData = true},
    {OP("get_dimension_size", AXIS_SIZE, "T:.", ANY_DTYPE), .verify = verifyHloSize,
     .greatestIndex = greatestOperandSize},

    {PRODUCT("convolution", CONVOLUTION, describeHloConvolution)},
    {PRODUCT("dot_general", MATMUL, describeHloDotGeneral)},
    {PRODUCT("dot", MATMUL, describeHloDot)},
    {OP("batch_norm_inference", BATCH_NORM, "T:T", REAL_DTYPES), .attr = "feature_index",
     .axis = NO_DEFAULT_AXIS, .verify = verifyBatchNorm, .describeNorm = describeBatchNorm},
    {.name = "stablehlo.reduce", .verify = verifyHloReduce, .refine = refineHloReduce},
    {.name = "stablehlo.reduce_window",
     .verify = verifyHloReduceWindow,
     .refine = refineHloReduceWindow},

    {ARITHMETIC("add", ADD)},
    {ARITHMETIC("subtract", SUBTRACT)},
    {ARITHMETIC("multiply", MULTIPLY)},
    {ARITHMETIC("divide", DIVIDE)},
    {ARITHMETIC("remainder", REMAINDER)},
    {ARITHMETIC("power", POW)},
    {ARITHMETIC("maximum", MAXIMUM)},
    {ARITHMETIC("minimum", MINIMUM)},
    {ARITHMETIC("clamp", BETWEEN)},
    {ARITHMETIC("abs", ABS)},
    {ARITHMETIC("negate", NEGATE)},
    {FUNCTION("ceil", CEIL)},
    {FUNCTION("floor", FLOOR)},
    {FUNCTION("round_nearest_afz", ROUND)},
    {FUNCTION("round_nearest_even", ROUND_EVEN)},
    {FUNCTION("exponential", EXP)},
    {FUNCTION("exponential_minus_one", EXPM1)},
    {FUNCTION("log", LOG)},
    {FUNCTION("log_plus_one", LOG1P)},
    {FUNCTION("sqrt", SQRT)},
    {FUNCTION("rsqrt", RSQRT)},
    {FUNCTION("sine", SIN)},
    {FUNCTION("cosine", COS)},
    {FUNCTION("tan", TAN)},
    {FUNCTION("tanh", TANH)},
    {FUNCTION("logistic", SIGMOID)},
    {BITWISE("not", BITWISE_NOT)},
    {BITWISE("and", BITWISE_AND)},
    {BITWISE("or", BITWISE_OR)},
    {BITWISE("xor", BITWISE_XOR)},
    {WIDTH_BOUND("count_leading_zeros", CLZ)},
    {WIDTH_BOUND("shift_left", SHIFT_LEFT)},
    {WIDTH_BOUND("shift_right_logical", SHIFT_RIGHT_LOGICAL)},
    {WIDTH_BOUND("shift_right_arithmetic", SHIFT_RIGHT)},
    {FORMULA("select", SELECT, ".T:T", ANY_DTYPE)},
    {COMPARISON(OTHER, NONE), .verify = verifyHloComparison, .refine = refineComparison},
    {OP("is_finite", OTHER, "T:.", REAL_DTYPES), .verify = verifyHloConversion},
    {OTHER("sign", REAL_DTYPES | SIGNED_DTYPES)},
    {OTHER("atan2", REAL_DTYPES)},
    {OTHER("cbrt", REAL_DTYPES)},

    {MOVEMENT("reshape", RESHAPE, verifyHloReshape)},
    {MOVEMENT("transpose", TRANSPOSE, verifyHloTranspose), .attr = "permutation"},
    {MOVEMENT("broadcast_in_dim", BROADCAST, verifyHloBroadcast), .attr = "broadcast_dimensions"},
    {OP("dynamic_broadcast_in_dim", BROADCAST, "TI:T", ANY_DTYPE), .verify = verifyHloBroadcast,
     .attr = "broadcast_dimensions"},
    {MOVEMENT("concatenate", CONCAT, verifyHloConcatenation), .attr = "dimension",
     .axis = NO_DEFAULT_AXIS},
    {MOVEMENT("reverse", REVERSE, verifyHloReversal)},
    {MOVEMENT("slice", SLICE, verifyHloSlice)},
    {MOVEMENT("pad", PAD, verifyHloPad)},
    {OP("gather", GATHER, "TI:T", ANY_DTYPE), .verify = verifyHloGather},
    {INDEXED("dynamic_gather", GATHER, "TI.:T")},
    {INDEXED("dynamic_slice", MOVE, "TI:T")},
    {INDEXED("real_dynamic_slice", MOVE, "TI:T")},
    {INDEXED("dynamic_update_slice", MOVE, "TTI:T")},
    {INDEXED("dynamic_pad", MOVE, "TTI:T")},
    {OP("dynamic_reshape", MOVE, "TI:T", ANY_DTYPE), .verify = verifyHloReshape, .reshapes = true},
    {.name = "stablehlo.scatter", .refine = refineHloScatter},
    {.name = "stablehlo.sort", .refine = refineHloSort},
    {.name = "stablehlo.bitcast_convert", .role = ROLE_BITCAST},

    {OP("while", WHILE, "T:T", ANY_DTYPE), .verify = verifyHloWhile},
    {OP("if", IF, "T:T", ANY_DTYPE), .verify = verifyHloBranches},
    {OP("case", SWITCH, "T:T", ANY_DTYPE), .verify = verifyHloBranches},
    {OP("return", YIELD, "T:", ANY_DTYPE)},
};

// Integers wrap. On truth values, a sum is an "or".
static bool describeHloFormula(const Query *query, Formula *formula) {
  formula->wraps = true;
  if (valueDType(operandOf(query->op, 0)) == DTYPE_I1 && formula->op == OPERATOR_ADD)
    formula->op = OPERATOR_LOGICAL_OR;
  if (formula->op == OPERATOR_SHIFT_RIGHT && dtypeIsUnsigned(valueDType(resultOf(query->op))))
    return FAIL(query->error, "it takes the top bit of an unsigned integer for a sign");
  return true;
}

static const char *limitTypes(const Query *query, DType from, DTypeSet *types) {
  const OpInfo *info = query->info;
  if (roleContracts(info->role) && !dtypeIsFloat(valueDType(operandOf(query->op, 0))))
    return "it is quantised";
  MlirOperation parent = mlirOperationGetParentOperation(query->op);
  if (opIs(parent, "stablehlo.reduce") || opIs(parent, "stablehlo.reduce_window") ||
      opIs(parent, "stablehlo.scatter"))
    return "it combines the terms of an op that keeps its types";
  if (hasAttr(query->op, "algorithm"))
    return "its algorithm names the types in which it computes";
  bool computes =
      info->hidesRegions || !(roleMovesData(info->role) || roleIsStructure(info->role) ||
                              info->role == ROLE_CAST || info->op == OPERATOR_SELECT);
  if (computes && from == DTYPE_I1)
    return "StableHLO computes with truth values only as i1";
  // A comparison says in an attribute whether its operands have a sign.
  if (computes && !dtypeIsFloat(from))
    *types &= dtypeIsSigned(from) ? SIGNED_DTYPES : UNSIGNED_DTYPES;
  return NULL;
}

static MlirValue emitCast(Emitter *emitter, MlirValue value, DType to) {
  return emitConversion(emitter, "stablehlo.convert", value, to);
}

const Dialect STABLEHLO_DIALECT = {
    .name = "stablehlo",
    .ops = OPS,
    .opCount = COUNT_OF(OPS),
    .broadcasting = BROADCAST_EXPLICIT,
    .castMode = CONVERT_TRUNCATE,
    .wideAxes = true,
    .reshapesByType = true,
    .wrapsLayersInCalls = true,
    .describeFormula = describeHloFormula,
    .describeReducedAxes = describeHloListedAxes,
    .describeSlice = describeHloSlice,
    .describePadding = describeHloPadding,
    .poolChannelAxis = hloPoolChannelAxis,
    .limitTypes = limitTypes,
    .emitCast = emitCast,
    .emitBroadcast = emitHloBroadcast,
    .gathersRows = hloGathersRows,
    .emitGatherLike = emitHloGatherLike,
};

#define CHLO_FUNCTION(name_, role_, op_)                                                           \
  .name = "chlo." name_, .role = ROLE_##role_, .op = OPERATOR_##op_, .ports = "T:T",               \
  .types = REAL_DTYPES, .verify = verifyHloElementwise

static const OpInfo CHLO_OPS[] = {
    {CHLO_FUNCTION("square", ELEMENTWISE, SQUARE)},
    {CHLO_FUNCTION("erf", ELEMENTWISE, ERF)},
    {CHLO_FUNCTION("erfc", ELEMENTWISE, ERFC)},
    {CHLO_FUNCTION("tan", ELEMENTWISE, TAN)},
    {CHLO_FUNCTION("sinh", ELEMENTWISE, SINH)},
    {CHLO_FUNCTION("cosh", ELEMENTWISE, COSH)},
    {CHLO_FUNCTION("acos", OTHER, NONE)},
    {CHLO_FUNCTION("acosh", OTHER, NONE)},
    {CHLO_FUNCTION("asin", OTHER, NONE)},
    {CHLO_FUNCTION("asinh", OTHER, NONE)},
    {CHLO_FUNCTION("atan", OTHER, NONE)},
    {CHLO_FUNCTION("atanh", OTHER, NONE)},
    {CHLO_FUNCTION("bessel_i1e", OTHER, NONE)},
    {CHLO_FUNCTION("digamma", OTHER, NONE)},
    {CHLO_FUNCTION("erf_inv", OTHER, NONE)},
    {CHLO_FUNCTION("lgamma", OTHER, NONE)},
    {.name = "chlo.top_k",
     .role = ROLE_OTHER,
     .ports = "T:T.",
     .types = REAL_DTYPES | SIGNED_DTYPES,
     .verify = verifyHloTopK,
     .greatestIndex = greatestOperandSize},
};

const Dialect CHLO_DIALECT = {
    .name = "chlo",
    .ops = CHLO_OPS,
    .opCount = COUNT_OF(CHLO_OPS),
    .partOf = &STABLEHLO_DIALECT,
};
