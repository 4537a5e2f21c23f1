// The arith and math dialects, on scalars and tensors. Precast retypes them and folds none.
#include "Dialects/Builder.h"
#include "Support/Checked.h"

#include <string.h>

#define INTEGERS (ONLY(I8) | ONLY(I16) | ONLY(I32) | ONLY(I64))

#define ARITH(name, ports, types) {"arith." name, ROLE_OTHER, OPERATOR_NONE, ports, types}
#define FLOAT(name, op) {name, ROLE_OTHER, OPERATOR_##op, "T:T", REAL_DTYPES}
#define INTEGER(name) ARITH(name, "T:T", INTEGERS)
#define CAST(name) {"arith." name, ROLE_CAST, OPERATOR_NONE, "T:T", ANY_DTYPE}

// Shifts, bit casts and most ops that read their operands as unsigned are left out: what they give
// depends on the width.
static const OpInfo ARITH_OPS[] = {
    {"arith.constant", ROLE_CONSTANT, OPERATOR_NONE, ":T", ANY_DTYPE & ~UNSIGNED_DTYPES, "value"},
    CAST("extf"),
    CAST("truncf"),
    CAST("extsi"),
    CAST("trunci"),
    CAST("sitofp"),
    CAST("fptosi"),
    ARITH("extui", ".:T", INTEGERS),
    ARITH("uitofp", ".:T", REAL_DTYPES),
    ARITH("fptoui", "T:.", REAL_DTYPES),
    INTEGER("index_cast"),
    FLOAT("arith.addf", ADD),
    FLOAT("arith.subf", SUBTRACT),
    FLOAT("arith.mulf", MULTIPLY),
    FLOAT("arith.divf", DIVIDE),
    FLOAT("arith.remf", NONE),
    FLOAT("arith.negf", NEGATE),
    FLOAT("arith.maximumf", MAXIMUM),
    FLOAT("arith.minimumf", MINIMUM),
    FLOAT("arith.maxnumf", MAXIMUM),
    FLOAT("arith.minnumf", MINIMUM),
    INTEGER("addi"),
    INTEGER("subi"),
    INTEGER("muli"),
    INTEGER("divsi"),
    INTEGER("remsi"),
    INTEGER("ceildivsi"),
    INTEGER("floordivsi"),
    INTEGER("maxsi"),
    INTEGER("minsi"),
    INTEGER("maxui"),
    INTEGER("minui"),
    INTEGER("andi"),
    INTEGER("ori"),
    INTEGER("xori"),
    ARITH("cmpf", "T:.", REAL_DTYPES),
    ARITH("cmpi", "T:.", INTEGERS),
    ARITH("select", ".T:T", REAL_DTYPES | INTEGERS),
};

static const char *limitTypes(Graph *graph, MlirOperation op, DType from, DTypeSet *types) {
  if (roleOf(graph, op) == ROLE_CAST) {
    // As a signed number i1 is 0 or -1, and a truncation to it keeps the lowest bit.
    bool hasBool = from == DTYPE_I1 || valueDType(resultOf(op)) == DTYPE_I1;
    if (hasBool || hasAttr(op, "roundingmode"))
      return "it is not a plain conversion";
  } else if (from == DTYPE_I1) {
    return "arith computes with truth values only as i1";
  } else if (opIs(op, "arith.extui")) {
    for (DType dtype = DTYPE_I1; dtype < DTYPE_COUNT; ++dtype)
      if (dtypeBits(dtype) <= dtypeBits(valueDType(operandOf(op, 0))))
        *types &= ~DTYPE_BIT(dtype);
  }
  return NULL;
}

static MlirValue convert(Builder *b, const char *name, MlirValue value, DType to) {
  return buildOp(b, name, typeWithDType(mlirValueGetType(value), to), VALUES(value), NULL);
}

// arith has no unsigned types, so their bits pass through the signless type of the same width.
static MlirValue reinterpret(Builder *b, MlirValue value, DTypeClass class) {
  DType to = dtypeOfInteger(class, dtypeBits(valueDType(value)));
  bool isTensor = mlirTypeIsATensor(mlirValueGetType(value));
  return convert(b, isTensor ? "tensor.bitcast" : "builtin.unrealized_conversion_cast", value, to);
}

static MlirValue buildNotZero(Builder *b, MlirValue value) {
  enum { INTEGER_NOT_EQUAL = 1, UNORDERED_OR_NOT_EQUAL = 13 };
  MlirType type = mlirValueGetType(value);
  DType from = dtypeOf(type);
  Shape shape = {0};
  int64_t zeroBits = 0;
  MlirValue zero;
  if (!mlirTypeIsATensor(type) || (shapeOf(type, &shape) && shapeCount(&shape) >= 0)) {
    zero = buildConstantOfType(b, type, &(Tensor){from, shape, true, &zeroBits}, STORAGE_INLINE);
  } else {
    // A constant cannot have a dynamic shape. Any value but zero differs from its own negation.
    zero = dtypeIsFloat(from) ? buildOp(b, "arith.negf", type, VALUES(value), NULL)
                              : buildOp(b, "arith.xori", type, VALUES(value, value), NULL);
  }
  int predicate = dtypeIsFloat(from) ? UNORDERED_OR_NOT_EQUAL : INTEGER_NOT_EQUAL;
  return buildOp(b, dtypeIsFloat(from) ? "arith.cmpf" : "arith.cmpi", typeWithDType(type, DTYPE_I1),
                 VALUES(value, zero),
                 ATTRS({"predicate", integerAttr(b->graph->context, 64, predicate)}));
}

static MlirValue buildFloatCast(Builder *b, MlirValue value, DType to) {
  if (dtypeBits(valueDType(value)) == dtypeBits(to))
    value = convert(b, "arith.extf", value, DTYPE_F32);
  bool widens = dtypeBits(valueDType(value)) < dtypeBits(to);
  return convert(b, widens ? "arith.extf" : "arith.truncf", value, to);
}

static MlirValue buildArithCast(Builder *b, MlirValue value, DType to) {
  DType from = valueDType(value);
  if (dtypeIsFloat(from) && dtypeIsFloat(to))
    return buildFloatCast(b, value, to);
  if (dtypeIsUnsigned(from))
    value = reinterpret(b, value, CLASS_SIGNED);
  if (to == DTYPE_I1)
    return buildNotZero(b, value);
  if (dtypeIsFloat(to))
    return convert(b, dtypeIsSigned(from) ? "arith.sitofp" : "arith.uitofp", value, to);
  DType signless = dtypeOfInteger(CLASS_SIGNED, dtypeBits(to));
  if (dtypeIsFloat(from))
    value = convert(b, dtypeIsSigned(to) ? "arith.fptosi" : "arith.fptoui", value, signless);
  else if (dtypeBits(from) < dtypeBits(to))
    value = convert(b, dtypeIsSigned(from) ? "arith.extsi" : "arith.extui", value, signless);
  else if (dtypeBits(from) > dtypeBits(to))
    value = convert(b, "arith.trunci", value, signless);
  return dtypeIsUnsigned(to) ? reinterpret(b, value, CLASS_UNSIGNED) : value;
}

const Dialect ARITH_DIALECT = {"arith",
                               ARITH_OPS,
                               COUNT_OF(ARITH_OPS),
                               BROADCAST_EXPLICIT,
                               CONVERT_TRUNCATE,
                               .limitTypes = limitTypes,
                               .buildCast = buildArithCast};

static const OpInfo MATH_OPS[] = {
    FLOAT("math.exp", EXP),
    FLOAT("math.rsqrt", RSQRT),
    FLOAT("math.sqrt", SQRT),
    FLOAT("math.sin", SIN),
    FLOAT("math.cos", COS),
    FLOAT("math.tan", SIN),
    FLOAT("math.sincos", SIN),
    {"math.fpowi", ROLE_OTHER, OPERATOR_NONE, "TI:T", REAL_DTYPES},
    {"math.absi", ROLE_OTHER, OPERATOR_NONE, "T:T", INTEGERS},
    {"math.ipowi", ROLE_OTHER, OPERATOR_NONE, "T:T", INTEGERS},
    {"math.ctlz", ROLE_OTHER},
    {"math.cttz", ROLE_OTHER},
    {"math.ctpop", ROLE_OTHER},
};

// The rest of the dialect is functions of floats, and tests of them such as math.isnan.
static const OpInfo *classifyMath(const char *name) {
  static const OpInfo FUNCTION = FLOAT("math.*", NONE);
  static const OpInfo TEST = {"math.is*", ROLE_OTHER, OPERATOR_NONE, "T:.", REAL_DTYPES};
  return strncmp(name, "math.is", strlen("math.is")) == 0 ? &TEST : &FUNCTION;
}

const Dialect MATH_DIALECT = {"math", MATH_OPS, COUNT_OF(MATH_OPS), .classify = classifyMath};
