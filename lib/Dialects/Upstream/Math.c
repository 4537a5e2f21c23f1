// The math dialect, on scalars and tensors. Only the ops that Precast has an operator for, or that
// take integers, have rows of their own.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#include <string.h>

#define INTEGERS (ONLY(I8) | ONLY(I16) | ONLY(I32) | ONLY(I64))

#define ROW(name_, role_, ports_, types_)                                                          \
  .name = "math." name_, .role = ROLE_##role_, .ports = (ports_), .types = (types_)
#define OP(name_, ports_, types_) ROW(name_, OTHER, ports_, types_)
#define FUNCTION(name_, op_) ROW(name_, ELEMENTWISE, "T:T", REAL_DTYPES), .op = OPERATOR_##op_

static const OpInfo OPS[] = {
    {FUNCTION("fma", MULTIPLY_ADD)},
    {FUNCTION("absf", ABS)},
    {FUNCTION("ceil", CEIL)},
    {FUNCTION("floor", FLOOR)},
    {FUNCTION("trunc", TRUNCATE)},
    {FUNCTION("round", ROUND)},
    {FUNCTION("roundeven", ROUND_EVEN)},
    {FUNCTION("log", LOG)},
    {FUNCTION("log2", LOG2)},
    {FUNCTION("log10", LOG10)},
    {FUNCTION("log1p", LOG1P)},
    {FUNCTION("tanh", TANH)},
    {FUNCTION("erf", ERF)},
    {FUNCTION("erfc", ERFC)},
    {FUNCTION("powf", POW)},
    {FUNCTION("exp", EXP)},
    {FUNCTION("exp2", EXP2)},
    {FUNCTION("expm1", EXPM1)},
    {FUNCTION("sinh", SINH)},
    {FUNCTION("cosh", COSH)},
    {FUNCTION("rsqrt", RSQRT)},
    {FUNCTION("sqrt", SQRT)},
    {FUNCTION("sin", SIN)},
    {FUNCTION("cos", COS)},
    {FUNCTION("tan", TAN)},
    {OP("clampf", "T:T", REAL_DTYPES), .clamps = true},
    // Its second result takes the same angle, and has the same range.
    {OP("sincos", "T:T", REAL_DTYPES), .op = OPERATOR_SIN},
    {OP("fpowi", "TI:T", REAL_DTYPES), .op = OPERATOR_POW},
    {ROW("absi", ELEMENTWISE, "T:T", INTEGERS), .op = OPERATOR_ABS},
    {OP("ipowi", "T:T", INTEGERS), .op = OPERATOR_POW},
    // A count of bits depends on the width.
    {OP("ctlz", "T:T", 0), .op = OPERATOR_CLZ},
    {OP("cttz", "T:T", 0), .op = OPERATOR_COUNT_BITS},
    {OP("ctpop", "T:T", 0), .op = OPERATOR_COUNT_BITS},
};

// The rest of the dialect is functions of floats, and tests of them such as math.isnan.
static const OpInfo *classify(const char *name) {
  static const OpInfo ANY_FUNCTION = {OP("*", "T:T", REAL_DTYPES)};
  static const OpInfo TEST = {OP("is*", "T:.", REAL_DTYPES)};
  return strncmp(name, "math.is", strlen("math.is")) == 0 ? &TEST : &ANY_FUNCTION;
}

const Dialect MATH_DIALECT = {.name = "math",
                              .ops = OPS,
                              .opCount = COUNT_OF(OPS),
                              .classify = classify,
                              .broadcasting = BROADCAST_EXPLICIT};
