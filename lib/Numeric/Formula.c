#include "Numeric/Formula.h"

#include <math.h>

// Wide enough for any sum or signed product of two operands, ui64 among them.
__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static double maximum(double a, double b, bool ignoreNan) {
  if (isnan(a) || isnan(b))
    return ignoreNan == (bool)isnan(a) ? b : a;
  return a > b || (a == b && signbit(b)) ? a : b;
}

static double minimum(double a, double b, bool ignoreNan) { return -maximum(-a, -b, ignoreNan); }

// X(operator, its value on floats)
#define FOR_EACH_REAL_FORMULA(X)                                                                   \
  X(ABS, fabs(a[i]))                                                                               \
  X(NEGATE, -a[i])                                                                                 \
  X(CEIL, ceil(a[i]))                                                                              \
  X(FLOOR, floor(a[i]))                                                                            \
  X(EXP, exp(a[i]))                                                                                \
  X(LOG, log(a[i]))                                                                                \
  X(SQRT, sqrt(a[i]))                                                                              \
  X(RSQRT, 1 / sqrt(a[i]))                                                                         \
  X(RECIPROCAL, 1 / a[i])                                                                          \
  X(SIN, sin(a[i]))                                                                                \
  X(COS, cos(a[i]))                                                                                \
  X(TANH, tanh(a[i]))                                                                              \
  X(SIGMOID, 1 / (1 + exp(-a[i])))                                                                 \
  X(ERF, erf(a[i]))                                                                                \
  X(RELU, maximum(a[i], 0, false))                                                                 \
  X(ADD, a[i] + b[i])                                                                              \
  X(SUBTRACT, a[i] - b[i])                                                                         \
  X(MULTIPLY, a[i] * b[i])                                                                         \
  X(DIVIDE, a[i] / b[i])                                                                           \
  X(POW, pow(a[i], b[i]))                                                                          \
  X(MAXIMUM, maximum(a[i], b[i], ignoreNan))                                                       \
  X(MINIMUM, minimum(a[i], b[i], ignoreNan))                                                       \
  X(EQUAL, a[i] == b[i])                                                                           \
  X(NOT_EQUAL, a[i] != b[i])                                                                       \
  X(GREATER, a[i] > b[i])                                                                          \
  X(GREATER_EQUAL, a[i] >= b[i])                                                                   \
  X(LESS, a[i] < b[i])                                                                             \
  X(LESS_EQUAL, a[i] <= b[i])                                                                      \
  X(SELECT, a[i] != 0 ? b[i] : c[i])                                                               \
  X(CLAMP, minimum(maximum(a[i], b[i], ignoreNan), c[i], ignoreNan))

bool applyToReals(const Formula *formula, double *a, const double *b, const double *c,
                  int64_t count) {
  bool ignoreNan = formula->ignoreNan;
  switch (formula->op) {
#define X(name, value)                                                                             \
  case OPERATOR_##name:                                                                            \
    for (int64_t i = 0; i < count; ++i)                                                            \
      a[i] = (value);                                                                              \
    return true;
    FOR_EACH_REAL_FORMULA(X)
#undef X
  default: return false;
  }
}

static Wide clamp(Wide value, Wide low, Wide high) {
  value = value < low ? low : value;
  return value > high ? high : value;
}

// Operators whose exact value must fit the result's type.
static bool computeExact(const Formula *formula, Wide a, Wide b, Wide c, Wide *value) {
  switch (formula->op) {
  case OPERATOR_ABS: *value = a < 0 ? -a : a; return true;
  case OPERATOR_NEGATE: *value = formula->offset - a; return true;
  case OPERATOR_RELU: *value = a < 0 ? 0 : a; return true;
  case OPERATOR_LOGICAL_NOT: *value = !a; return true;
  case OPERATOR_ADD: *value = a + b; return true;
  case OPERATOR_SUBTRACT: *value = a - b; return true;
  case OPERATOR_DIVIDE: *value = b ? a / b : 0; return b != 0;
  case OPERATOR_MAXIMUM: *value = a > b ? a : b; return true;
  case OPERATOR_MINIMUM: *value = a < b ? a : b; return true;
  case OPERATOR_BITWISE_AND: *value = a & b; return true;
  case OPERATOR_BITWISE_OR: *value = a | b; return true;
  case OPERATOR_BITWISE_XOR: *value = a ^ b; return true;
  case OPERATOR_LOGICAL_AND: *value = a && b; return true;
  case OPERATOR_LOGICAL_OR: *value = a || b; return true;
  case OPERATOR_LOGICAL_XOR: *value = !a != !b; return true;
  case OPERATOR_EQUAL: *value = a == b; return true;
  case OPERATOR_NOT_EQUAL: *value = a != b; return true;
  case OPERATOR_GREATER: *value = a > b; return true;
  case OPERATOR_GREATER_EQUAL: *value = a >= b; return true;
  case OPERATOR_LESS: *value = a < b; return true;
  case OPERATOR_LESS_EQUAL: *value = a <= b; return true;
  case OPERATOR_SELECT: *value = a ? b : c; return true;
  case OPERATOR_CLAMP: *value = clamp(a, b, c); return true;
  case OPERATOR_MULTIPLY:
    if (formula->shift < 1 || formula->shift > 63 || a > INT64_MAX || b > INT64_MAX)
      return false;
    *value = (a * b + ((Wide)1 << (formula->shift - 1))) >> formula->shift;
    return true;
  default: return false;
  }
}

static bool isBitLevel(const Formula *formula) {
  Operator op = formula->op;
  return op == OPERATOR_BITWISE_NOT || op == OPERATOR_CLZ ||
         (op == OPERATOR_MULTIPLY && !formula->shift) ||
         (op >= OPERATOR_SHIFT_LEFT && op <= OPERATOR_SHIFT_RIGHT);
}

// Operators of whose value only the low bits are kept.
static bool computeBits(const Formula *formula, int bits, Wide a, Wide b, Wide *value) {
  uint64_t pattern = (uint64_t)a & (UINT64_MAX >> (64 - bits));
  if (formula->op >= OPERATOR_SHIFT_LEFT && (b < 0 || b >= bits))
    return false;
  switch (formula->op) {
  case OPERATOR_BITWISE_NOT: *value = ~a; break;
  case OPERATOR_CLZ: *value = pattern ? __builtin_clzll(pattern) - (64 - bits) : bits; break;
  case OPERATOR_MULTIPLY: *value = (Wide)((UnsignedWide)a * (UnsignedWide)b); break;
  case OPERATOR_SHIFT_LEFT: *value = (Wide)pattern << b; break;
  case OPERATOR_SHIFT_RIGHT_LOGICAL: *value = pattern >> b; break;
  default: *value = (a >> b) + (formula->round && b > 0 && ((a >> (b - 1)) & 1)); break;
  }
  return true;
}

bool applyToIntegers(const Formula *formula, DType operandType, DType resultType, int64_t *a,
                     const int64_t *b, const int64_t *c, int64_t count) {
  Wide least = dtypeMinInteger(resultType);
  Wide most = dtypeMaxInteger(resultType);
  Wide mask = operandType == DTYPE_U64 ? (Wide)UINT64_MAX : -1;
  int arity = operatorArity(formula->op);
  bool bitLevel = isBitLevel(formula);
  for (int64_t i = 0; i < count; ++i) {
    Wide x = a[i] & mask;
    Wide y = arity > 1 ? b[i] & mask : 0;
    Wide z = arity > 2 ? c[i] & mask : 0;
    Wide value;
    if (bitLevel ? !computeBits(formula, dtypeBits(operandType), x, y, &value)
                 : !computeExact(formula, x, y, z, &value))
      return false;
    // Even a saturating negation is undefined if it overflows its accumulator of 32 or 64 bits.
    if (formula->saturate && dtypeBits(resultType) < 32)
      value = clamp(value, least, most);
    if (!bitLevel && (value < least || value > most))
      return false;
    a[i] = (int64_t)value;
  }
  return true;
}
