// Floats are computed in f64, in one loop for each operator so that the compiler can vectorise it.
//
// Integers are computed in 128 bits, where nothing overflows, and there are two kinds of operator.
// An exact one is undefined if its value does not fit the result's type: 100 + 100 in i8. A
// wrapping one just keeps the low bits: 100 << 1 in i8 is -56.
#include "Numeric/Formula.h"

#include <math.h>

// Wide enough for any sum or signed product of two operands, ui64 among them.
__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

enum { WORD_BITS = 64 };

// Takes +0 to be greater than -0.
static double maximum(double a, double b, bool ignoreNan) {
  if (isunordered(a, b)) {
    if (ignoreNan)
      return isnan(a) ? b : a;
    return isnan(a) ? a : b;
  }
  return a > b || (a == b && signbit(b)) ? a : b;
}

static double minimum(double a, double b, bool ignoreNan) { return -maximum(-a, -b, ignoreNan); }

// X(operator, its value on floats)
#define FOR_EACH_REAL_FORMULA(X)                                                                   \
  X(ABS, fabs(a[i]))                                                                               \
  X(NEGATE, -a[i])                                                                                 \
  X(CEIL, ceil(a[i]))                                                                              \
  X(FLOOR, floor(a[i]))                                                                            \
  X(TRUNCATE, trunc(a[i]))                                                                         \
  X(ROUND, round(a[i]))                                                                            \
  X(ROUND_EVEN, roundeven(a[i]))                                                                   \
  X(EXP2, exp2(a[i]))                                                                              \
  X(EXPM1, expm1(a[i]))                                                                            \
  X(SINH, sinh(a[i]))                                                                              \
  X(COSH, cosh(a[i]))                                                                              \
  X(LOG2, log2(a[i]))                                                                              \
  X(LOG10, log10(a[i]))                                                                            \
  X(LOG1P, log1p(a[i]))                                                                            \
  X(REMAINDER, fmod(a[i], b[i]))                                                                   \
  X(EXP, exp(a[i]))                                                                                \
  X(LOG, log(a[i]))                                                                                \
  X(SQUARE, a[i] * a[i])                                                                           \
  X(SQRT, sqrt(a[i]))                                                                              \
  X(RSQRT, 1 / sqrt(a[i]))                                                                         \
  X(RECIPROCAL, 1 / a[i])                                                                          \
  X(SIN, sin(a[i]))                                                                                \
  X(COS, cos(a[i]))                                                                                \
  X(TAN, tan(a[i]))                                                                                \
  X(TANH, tanh(a[i]))                                                                              \
  X(SIGMOID, 1 / (1 + exp(-a[i])))                                                                 \
  X(ERF, erf(a[i]))                                                                                \
  X(ERFC, erfc(a[i]))                                                                              \
  X(RELU, maximum(a[i], 0, false))                                                                 \
  X(ADD, a[i] + b[i])                                                                              \
  X(SUBTRACT, a[i] - b[i])                                                                         \
  X(MULTIPLY, a[i] * b[i])                                                                         \
  X(DIVIDE, a[i] / b[i])                                                                           \
  X(POW, pow(a[i], b[i]))                                                                          \
  X(MAXIMUM, maximum(a[i], b[i], ignoreNan))                                                       \
  X(MINIMUM, minimum(a[i], b[i], ignoreNan))                                                       \
  X(EQUAL, (a[i] == b[i]) != (flipsOnNan && isunordered(a[i], b[i])))                              \
  X(NOT_EQUAL, (a[i] != b[i]) != (flipsOnNan && isunordered(a[i], b[i])))                          \
  X(GREATER, (a[i] > b[i]) != (flipsOnNan && isunordered(a[i], b[i])))                             \
  X(GREATER_EQUAL, (a[i] >= b[i]) != (flipsOnNan && isunordered(a[i], b[i])))                      \
  X(LESS, (a[i] < b[i]) != (flipsOnNan && isunordered(a[i], b[i])))                                \
  X(LESS_EQUAL, (a[i] <= b[i]) != (flipsOnNan && isunordered(a[i], b[i])))                         \
  X(SELECT, a[i] != 0 ? b[i] : c[i])                                                               \
  X(MULTIPLY_ADD, fma(a[i], b[i], c[i]))                                                           \
  X(BETWEEN, minimum(maximum(b[i], a[i], ignoreNan), c[i], ignoreNan))                             \
  X(CLAMP, minimum(maximum(a[i], b[i], ignoreNan), c[i], ignoreNan))

bool applyToReals(const Formula *formula, double *a, const double *b, const double *c,
                  int64_t count) {
  bool ignoreNan = formula->ignoreNan;
  bool flipsOnNan = formula->flipsOnNan;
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

// If the bounds cross, `high` wins.
static Wide clamp(Wide value, Wide low, Wide high) {
  Wide raised = value < low ? low : value;
  return raised > high ? high : raised;
}

// a * b / 2^shift, with halves rounded up.
static bool multiplyAndShift(Wide a, Wide b, int shift, Wide *value) {
  if (shift < 1 || shift >= WORD_BITS)
    return false;
  // The product of two ui64 values might not fit.
  if (a > INT64_MAX || b > INT64_MAX)
    return false;
  Wide half = (Wide)1 << (shift - 1);
  *value = (a * b + half) >> shift;
  return true;
}

static bool computeExact(const Formula *formula, Wide a, Wide b, Wide c, Wide *value) {
  switch (formula->op) {
  case OPERATOR_ABS: *value = a < 0 ? -a : a; break;
  case OPERATOR_NEGATE: *value = formula->offset - a; break;
  case OPERATOR_RELU: *value = a < 0 ? 0 : a; break;
  case OPERATOR_LOGICAL_NOT: *value = a == 0; break;
  case OPERATOR_ADD: *value = a + b; break;
  case OPERATOR_SUBTRACT: *value = a - b; break;
  case OPERATOR_MULTIPLY: return multiplyAndShift(a, b, formula->shift, value);
  case OPERATOR_DIVIDE:
    if (b == 0)
      return false;
    *value = a / b;
    break;
  case OPERATOR_REMAINDER:
    if (b == 0)
      return false;
    *value = a % b;
    break;
  case OPERATOR_MAXIMUM: *value = a > b ? a : b; break;
  case OPERATOR_MINIMUM: *value = a < b ? a : b; break;
  case OPERATOR_BITWISE_AND: *value = a & b; break;
  case OPERATOR_BITWISE_OR: *value = a | b; break;
  case OPERATOR_BITWISE_XOR: *value = a ^ b; break;
  case OPERATOR_LOGICAL_AND: *value = a != 0 && b != 0; break;
  case OPERATOR_LOGICAL_OR: *value = a != 0 || b != 0; break;
  case OPERATOR_LOGICAL_XOR: *value = (a != 0) != (b != 0); break;
  case OPERATOR_EQUAL: *value = a == b; break;
  case OPERATOR_NOT_EQUAL: *value = a != b; break;
  case OPERATOR_GREATER: *value = a > b; break;
  case OPERATOR_GREATER_EQUAL: *value = a >= b; break;
  case OPERATOR_LESS: *value = a < b; break;
  case OPERATOR_LESS_EQUAL: *value = a <= b; break;
  case OPERATOR_SELECT: *value = a != 0 ? b : c; break;
  case OPERATOR_CLAMP: *value = clamp(a, b, c); break;
  case OPERATOR_BETWEEN: *value = clamp(b, a, c); break;
  default: return false;
  }
  return true;
}

static bool isShift(Operator op) {
  return op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT_LOGICAL ||
         op == OPERATOR_SHIFT_RIGHT;
}

static bool wraps(const Formula *formula) {
  Operator op = formula->op;
  if (op == OPERATOR_MULTIPLY)
    return formula->shift == 0;
  return op == OPERATOR_BITWISE_NOT || op == OPERATOR_CLZ || isShift(op);
}

static int leadingZeros(uint64_t pattern, int bits) {
  return pattern ? __builtin_clzll(pattern) - (WORD_BITS - bits) : bits;
}

static Wide shiftRight(Wide value, Wide amount, bool round) {
  if (!round || amount == 0)
    return value >> amount;
  Wide highestLostBit = (value >> (amount - 1)) & 1;
  return (value >> amount) + highestLostBit;
}

// `bits` is the width of the operands' type.
static bool computeWrapping(const Formula *formula, int bits, Wide a, Wide b, Wide *value) {
  if (isShift(formula->op) && (b < 0 || b >= bits))
    return false;
  uint64_t pattern = (uint64_t)a & (UINT64_MAX >> (WORD_BITS - bits));
  switch (formula->op) {
  case OPERATOR_BITWISE_NOT: *value = ~a; break;
  case OPERATOR_CLZ: *value = leadingZeros(pattern, bits); break;
  case OPERATOR_MULTIPLY: *value = (Wide)((UnsignedWide)a * (UnsignedWide)b); break;
  case OPERATOR_SHIFT_LEFT: *value = (Wide)pattern << b; break;
  case OPERATOR_SHIFT_RIGHT_LOGICAL: *value = pattern >> b; break;
  case OPERATOR_SHIFT_RIGHT: *value = shiftRight(a, b, formula->round); break;
  default: return false;
  }
  return true;
}

// A ui64 comes as the bits of an int64_t. This mask undoes the extension of its sign.
static Wide maskOf(DType dtype) { return dtype == DTYPE_U64 ? (Wide)UINT64_MAX : ~(Wide)0; }

static bool applyWrapping(const Formula *formula, DType operandType, int64_t *a, const int64_t *b,
                          int64_t count) {
  Wide mask = maskOf(operandType);
  int arity = operatorArity(formula->op);
  for (int64_t i = 0; i < count; ++i) {
    Wide x = a[i] & mask;
    Wide y = arity > 1 ? b[i] & mask : 0;
    Wide value;
    if (!computeWrapping(formula, dtypeBits(operandType), x, y, &value))
      return false;
    a[i] = (int64_t)value;
  }
  return true;
}

bool applyToIntegers(const Formula *formula, DType operandType, DType resultType, int64_t *a,
                     const int64_t *b, const int64_t *c, int64_t count) {
  if (wraps(formula))
    return applyWrapping(formula, operandType, a, b, count);
  Wide least = dtypeMinInteger(resultType);
  Wide most = dtypeMaxInteger(resultType);
  Wide mask = maskOf(operandType);
  int arity = operatorArity(formula->op);
  for (int64_t i = 0; i < count; ++i) {
    Wide x = a[i] & mask;
    Wide y = arity > 1 ? b[i] & mask : 0;
    Wide z = arity > 2 ? c[i] & mask : 0;
    Wide value;
    if (!computeExact(formula, x, y, z, &value))
      return false;
    if (!formula->wraps && (value < least || value > most)) {
      // Even a saturating negation is undefined if it overflows its accumulator of 32 or 64 bits.
      if (!formula->saturate || dtypeBits(resultType) >= dtypeBits(DTYPE_I32))
        return false;
      value = clamp(value, least, most);
    }
    a[i] = (int64_t)value;
  }
  return true;
}
