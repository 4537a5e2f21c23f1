// The arith dialect, on scalars and tensors. It also makes the constants and casts of any dialect
// that has none, so its cast goes between all types.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#define INTEGERS (ONLY(I8) | ONLY(I16) | ONLY(I32) | ONLY(I64))

#define OP(name_, role_, ports_, types_)                                                           \
  .name = "arith." name_, .role = ROLE_##role_, .ports = (ports_), .types = (types_)
#define CAST(name_) OP(name_, CAST, "T:T", ANY_DTYPE)
#define FLOAT(name_, op_) OP(name_, ELEMENTWISE, "T:T", REAL_DTYPES), .op = OPERATOR_##op_
#define INTEGER(name_, op_) OP(name_, ELEMENTWISE, "T:T", INTEGERS), .op = OPERATOR_##op_
// What these give depends on the width, so no other type will do.
#define WIDTH_BOUND(name_, op_) OP(name_, ELEMENTWISE, "T:T", 0), .op = OPERATOR_##op_
#define CONVERSION(name_, ports_, types_) OP(name_, OTHER, ports_, types_), .converts = true
#define SIGNED .reading = READ_SIGNED
#define UNSIGNED .reading = READ_UNSIGNED

static const char ROUNDING[] = "roundingmode";

#define CMPF(role_, op_)                                                                           \
  OP("cmpf", role_, "T:.", REAL_DTYPES), .op = OPERATOR_##op_, .compares = true
#define CMPI(role_, op_) OP("cmpi", role_, "T:.", INTEGERS), .op = OPERATOR_##op_

// Of cmpf: "false", the six that are false for a NaN, "neither is NaN", and the six that are true.
enum { FIRST_ORDERED = 1, FIRST_UNORDERED = 8, RELATIONS = 6 };

static int64_t predicateOf(MlirOperation op) { return integerOr(op, "predicate", 0); }

static const OpInfo *refineFloatComparison(MlirOperation op) {
  static const OpInfo ROWS[RELATIONS] = {
      {CMPF(ELEMENTWISE, EQUAL)},         {CMPF(ELEMENTWISE, GREATER)},
      {CMPF(ELEMENTWISE, GREATER_EQUAL)}, {CMPF(ELEMENTWISE, LESS)},
      {CMPF(ELEMENTWISE, LESS_EQUAL)},    {CMPF(ELEMENTWISE, NOT_EQUAL)}};
  static const OpInfo OTHER = {CMPF(OTHER, NONE)};
  int64_t predicate = predicateOf(op);
  int64_t relation = predicate - (predicate < FIRST_UNORDERED ? FIRST_ORDERED : FIRST_UNORDERED);
  return relation >= 0 && relation < RELATIONS ? &ROWS[relation] : &OTHER;
}

// The predicates after these read their operands as unsigned.
static const OpInfo *refineIntegerComparison(MlirOperation op) {
  static const OpInfo ROWS[RELATIONS] = {
      {CMPI(ELEMENTWISE, EQUAL)},   {CMPI(ELEMENTWISE, NOT_EQUAL)},
      {CMPI(ELEMENTWISE, LESS)},    {CMPI(ELEMENTWISE, LESS_EQUAL)},
      {CMPI(ELEMENTWISE, GREATER)}, {CMPI(ELEMENTWISE, GREATER_EQUAL)}};
  static const OpInfo OTHER = {CMPI(OTHER, NONE)};
  return predicateOf(op) < RELATIONS ? &ROWS[predicateOf(op)] : &OTHER;
}

static const OpInfo OPS[] = {
    {OP("constant", CONSTANT, ":T", ANY_DTYPE & ~UNSIGNED_DTYPES), .attr = "value"},
    {CAST("extf")},
    {CAST("truncf"), .names.rounding = ROUNDING},
    {CAST("extsi"), SIGNED},
    {CAST("trunci")},
    {CAST("sitofp"), SIGNED},
    {CAST("fptosi")},
    {CONVERSION("extui", ".:T", INTEGERS), UNSIGNED},
    {CONVERSION("uitofp", ".:T", REAL_DTYPES), UNSIGNED},
    {CONVERSION("fptoui", "T:.", REAL_DTYPES), UNSIGNED},
    {CONVERSION("index_cast", "T:T", INTEGERS), SIGNED},
    {CONVERSION("index_castui", "T:T", 0), UNSIGNED},
    {FLOAT("addf", ADD)},
    {FLOAT("subf", SUBTRACT)},
    {FLOAT("mulf", MULTIPLY)},
    {FLOAT("divf", DIVIDE)},
    {FLOAT("remf", REMAINDER)},
    {FLOAT("negf", NEGATE)},
    {FLOAT("maximumf", MAXIMUM)},
    {FLOAT("minimumf", MINIMUM)},
    {FLOAT("maxnumf", MAXIMUM), .ignoresNan = true},
    {FLOAT("minnumf", MINIMUM), .ignoresNan = true},
    {INTEGER("addi", ADD)},
    {INTEGER("subi", SUBTRACT)},
    {INTEGER("muli", MULTIPLY)},
    {INTEGER("divsi", DIVIDE)},
    {INTEGER("remsi", REMAINDER)},
    {INTEGER("ceildivsi", CEIL_DIVIDE)},
    {INTEGER("floordivsi", FLOOR_DIVIDE)},
    {INTEGER("maxsi", MAXIMUM)},
    {INTEGER("minsi", MINIMUM)},
    {INTEGER("maxui", MAXIMUM), UNSIGNED},
    {INTEGER("minui", MINIMUM), UNSIGNED},
    {INTEGER("andi", BITWISE_AND)},
    {INTEGER("ori", BITWISE_OR)},
    {INTEGER("xori", BITWISE_XOR)},
    {WIDTH_BOUND("divui", DIVIDE), UNSIGNED},
    {WIDTH_BOUND("remui", REMAINDER), UNSIGNED},
    {WIDTH_BOUND("ceildivui", CEIL_DIVIDE), UNSIGNED},
    {WIDTH_BOUND("shli", SHIFT_LEFT)},
    {WIDTH_BOUND("shrsi", SHIFT_RIGHT)},
    {WIDTH_BOUND("shrui", SHIFT_RIGHT_LOGICAL)},
    {CMPF(OTHER, NONE), .refine = refineFloatComparison},
    {CMPI(OTHER, NONE), .refine = refineIntegerComparison},
    {OP("select", ELEMENTWISE, ".T:T", REAL_DTYPES | INTEGERS), .op = OPERATOR_SELECT},
};

static bool describeArithFormula(const Query *query, Formula *formula) {
  if (query->info->compares) {
    bool isTrueForNan = predicateOf(query->op) >= FIRST_UNORDERED;
    formula->flipsOnNan = isTrueForNan != (formula->op == OPERATOR_NOT_EQUAL);
  }
  return true;
}

static DTypeSet typesWiderThan(DType narrow) {
  DTypeSet wider = 0;
  for (DType dtype = FIRST_DTYPE; dtype < DTYPE_COUNT; ++dtype)
    if (dtypeBits(dtype) > dtypeBits(narrow))
      wider |= DTYPE_BIT(dtype);
  return wider;
}

static const char *limitTypes(const Query *query, DType from, DTypeSet *types) {
  MlirOperation op = query->op;
  if (query->info->role == ROLE_CAST) {
    // As a signed number i1 is 0 or -1, and a truncation to it keeps the lowest bit.
    bool hasBool = from == DTYPE_I1 || valueDType(resultOf(op)) == DTYPE_I1;
    return hasBool || hasAttr(op, ROUNDING) ? "it is not a plain conversion" : NULL;
  }
  if (from == DTYPE_I1)
    return "arith computes with truth values only as i1";
  if (opIs(op, "arith.extui"))
    *types &= typesWiderThan(valueDType(operandOf(op, 0)));
  return NULL;
}

// arith has no unsigned types, so their bits pass through the signless type of the same width.
static MlirValue emitSameBits(Emitter *emitter, MlirValue value, DTypeClass class) {
  DType to = dtypeOfInteger(class, dtypeBits(valueDType(value)));
  bool isTensor = mlirTypeIsATensor(mlirValueGetType(value));
  const char *name = isTensor ? "tensor.bitcast" : "builtin.unrealized_conversion_cast";
  return emitConversion(emitter, name, value, to);
}

// A value that equals this one only where this one is zero.
static MlirValue emitZeroToCompare(Emitter *emitter, MlirValue value) {
  MlirType type = mlirValueGetType(value);
  if (!mlirTypeIsATensor(type) || valueCount(value) >= 0)
    return emitOp(emitter, "arith.constant", type, NULL, 0,
                  ATTRS({"value", splatElements(type, 0)}));
  // A constant cannot have a dynamic shape. Any float but zero differs from its own negation.
  if (dtypeIsFloat(dtypeOf(type)))
    return emitOp(emitter, "arith.negf", type, VALUES(value), NULL);
  return emitOp(emitter, "arith.xori", type, VALUES(value, value), NULL);
}

static MlirValue emitIsNotZero(Emitter *emitter, MlirValue value) {
  enum { INTEGER_NOT_EQUAL = 1, UNORDERED_OR_NOT_EQUAL = 13 }; // arith's predicates
  bool isFloat = dtypeIsFloat(valueDType(value));
  int predicate = isFloat ? UNORDERED_OR_NOT_EQUAL : INTEGER_NOT_EQUAL;
  MlirValue zero = emitZeroToCompare(emitter, value);
  return emitOp(emitter, isFloat ? "arith.cmpf" : "arith.cmpi",
                typeWithDType(mlirValueGetType(value), DTYPE_I1), VALUES(value, zero),
                ATTRS({"predicate", integerAttr(emitter->context, 64, predicate)}));
}

static MlirValue emitFloatCast(Emitter *emitter, MlirValue value, DType to) {
  // No op goes between two floats of one width, such as f16 and bf16.
  if (dtypeBits(valueDType(value)) == dtypeBits(to))
    value = emitConversion(emitter, "arith.extf", value, DTYPE_F32);
  bool widens = dtypeBits(valueDType(value)) < dtypeBits(to);
  return emitConversion(emitter, widens ? "arith.extf" : "arith.truncf", value, to);
}

// The op that gives the bits of the integer type `to`; null if the value has them already.
static const char *castToInteger(DType from, DType to) {
  if (dtypeIsFloat(from))
    return dtypeIsSigned(to) ? "arith.fptosi" : "arith.fptoui";
  if (dtypeBits(from) < dtypeBits(to))
    return dtypeIsSigned(from) ? "arith.extsi" : "arith.extui";
  return dtypeBits(from) > dtypeBits(to) ? "arith.trunci" : NULL;
}

static MlirValue emitCast(Emitter *emitter, MlirValue value, DType to) {
  DType from = valueDType(value);
  if (dtypeIsFloat(from) && dtypeIsFloat(to))
    return emitFloatCast(emitter, value, to);
  if (dtypeIsUnsigned(from))
    value = emitSameBits(emitter, value, CLASS_SIGNED);
  if (to == DTYPE_I1)
    return emitIsNotZero(emitter, value);
  if (dtypeIsFloat(to))
    return emitConversion(emitter, dtypeIsSigned(from) ? "arith.sitofp" : "arith.uitofp", value,
                          to);
  const char *name = castToInteger(from, to);
  if (name)
    value = emitConversion(emitter, name, value, dtypeOfInteger(CLASS_SIGNED, dtypeBits(to)));
  return dtypeIsUnsigned(to) ? emitSameBits(emitter, value, CLASS_UNSIGNED) : value;
}

static bool takesShapeOf(MlirType tensor) { return !mlirTypeIsAUnrankedTensor(tensor); }

const Dialect ARITH_DIALECT = {
    .name = "arith",
    .ops = OPS,
    .opCount = COUNT_OF(OPS),
    .broadcasting = BROADCAST_EXPLICIT,
    .castMode = CONVERT_TRUNCATE,
    .isAuxiliary = true,
    .readsTrueAsMinusOne = true,
    .describeFormula = describeArithFormula,
    .limitTypes = limitTypes,
    .takesShapeOf = takesShapeOf,
    .emitCast = emitCast,
};
