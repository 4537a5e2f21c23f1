// The operators of elementwise arithmetic, by meaning and not by any dialect's name for them.
#ifndef PRECAST_NUMERIC_OPERATOR_H
#define PRECAST_NUMERIC_OPERATOR_H

#include <stdbool.h>

typedef enum Operator {
  OPERATOR_NONE,
  OPERATOR_ABS,
  OPERATOR_NEGATE,
  OPERATOR_CEIL,
  OPERATOR_FLOOR,
  OPERATOR_TRUNCATE,
  OPERATOR_ROUND,      // a half goes away from zero
  OPERATOR_ROUND_EVEN, // a half goes to the even neighbour
  OPERATOR_EXP,
  OPERATOR_EXP2,
  OPERATOR_EXPM1,
  OPERATOR_SINH,
  OPERATOR_COSH,
  OPERATOR_LOG,
  OPERATOR_LOG2,
  OPERATOR_LOG10,
  OPERATOR_LOG1P,
  OPERATOR_SQUARE,
  OPERATOR_SQRT,
  OPERATOR_RSQRT,
  OPERATOR_RECIPROCAL,
  OPERATOR_SIN,
  OPERATOR_COS,
  OPERATOR_TAN,
  OPERATOR_TANH,
  OPERATOR_SIGMOID,
  OPERATOR_ERF,
  OPERATOR_ERFC,
  OPERATOR_RELU,
  OPERATOR_BITWISE_NOT,
  OPERATOR_LOGICAL_NOT,
  OPERATOR_CLZ,        // counts leading zero bits
  OPERATOR_COUNT_BITS, // of another kind: trailing zeros, or ones
  OPERATOR_ADD,
  OPERATOR_SUBTRACT,
  OPERATOR_MULTIPLY,
  OPERATOR_DIVIDE, // integers round toward zero
  OPERATOR_FLOOR_DIVIDE,
  OPERATOR_CEIL_DIVIDE,
  OPERATOR_REMAINDER, // with the dividend's sign
  OPERATOR_POW,
  OPERATOR_MAXIMUM,
  OPERATOR_MINIMUM,
  OPERATOR_BITWISE_AND,
  OPERATOR_BITWISE_OR,
  OPERATOR_BITWISE_XOR,
  OPERATOR_LOGICAL_AND,
  OPERATOR_LOGICAL_OR,
  OPERATOR_LOGICAL_XOR,
  OPERATOR_SHIFT_LEFT,
  OPERATOR_SHIFT_RIGHT_LOGICAL,
  OPERATOR_SHIFT_RIGHT, // keeps the sign
  OPERATOR_EQUAL,
  OPERATOR_NOT_EQUAL,
  OPERATOR_GREATER,
  OPERATOR_GREATER_EQUAL,
  OPERATOR_LESS,
  OPERATOR_LESS_EQUAL,
  OPERATOR_SELECT,       // condition, value if true, value if false
  OPERATOR_CLAMP,        // value, least, greatest
  OPERATOR_BETWEEN,      // least, value, greatest: a clamp whose bounds are operands
  OPERATOR_MULTIPLY_ADD, // a * b + c, with one rounding
} Operator;

enum { MAX_OPERATOR_ARITY = 3 };

// The switch has no default, so that the compiler asks for the arity of a new operator.
static inline int operatorArity(Operator op) {
  switch (op) {
  case OPERATOR_NONE:
  case OPERATOR_ABS:
  case OPERATOR_NEGATE:
  case OPERATOR_CEIL:
  case OPERATOR_FLOOR:
  case OPERATOR_TRUNCATE:
  case OPERATOR_ROUND:
  case OPERATOR_ROUND_EVEN:
  case OPERATOR_EXP:
  case OPERATOR_EXP2:
  case OPERATOR_EXPM1:
  case OPERATOR_SINH:
  case OPERATOR_COSH:
  case OPERATOR_LOG:
  case OPERATOR_LOG2:
  case OPERATOR_LOG10:
  case OPERATOR_LOG1P:
  case OPERATOR_SQUARE:
  case OPERATOR_SQRT:
  case OPERATOR_RSQRT:
  case OPERATOR_RECIPROCAL:
  case OPERATOR_SIN:
  case OPERATOR_COS:
  case OPERATOR_TAN:
  case OPERATOR_TANH:
  case OPERATOR_SIGMOID:
  case OPERATOR_ERF:
  case OPERATOR_ERFC:
  case OPERATOR_RELU:
  case OPERATOR_BITWISE_NOT:
  case OPERATOR_LOGICAL_NOT:
  case OPERATOR_CLZ:
  case OPERATOR_COUNT_BITS: return 1;
  case OPERATOR_ADD:
  case OPERATOR_SUBTRACT:
  case OPERATOR_MULTIPLY:
  case OPERATOR_DIVIDE:
  case OPERATOR_FLOOR_DIVIDE:
  case OPERATOR_CEIL_DIVIDE:
  case OPERATOR_REMAINDER:
  case OPERATOR_POW:
  case OPERATOR_MAXIMUM:
  case OPERATOR_MINIMUM:
  case OPERATOR_BITWISE_AND:
  case OPERATOR_BITWISE_OR:
  case OPERATOR_BITWISE_XOR:
  case OPERATOR_LOGICAL_AND:
  case OPERATOR_LOGICAL_OR:
  case OPERATOR_LOGICAL_XOR:
  case OPERATOR_SHIFT_LEFT:
  case OPERATOR_SHIFT_RIGHT_LOGICAL:
  case OPERATOR_SHIFT_RIGHT:
  case OPERATOR_EQUAL:
  case OPERATOR_NOT_EQUAL:
  case OPERATOR_GREATER:
  case OPERATOR_GREATER_EQUAL:
  case OPERATOR_LESS:
  case OPERATOR_LESS_EQUAL: return 2;
  case OPERATOR_SELECT:
  case OPERATOR_CLAMP:
  case OPERATOR_BETWEEN:
  case OPERATOR_MULTIPLY_ADD: return 3;
  }
  return 1;
}

// Whether the result is one operand, kept within the others.
static inline bool operatorLimits(Operator op) {
  return op == OPERATOR_MAXIMUM || op == OPERATOR_MINIMUM || op == OPERATOR_CLAMP ||
         op == OPERATOR_BETWEEN;
}

// The first of the operators that ask the same of their operand, and give results of a like size.
static inline Operator operatorFamily(Operator op) {
  switch (op) {
  case OPERATOR_FLOOR:
  case OPERATOR_TRUNCATE:
  case OPERATOR_ROUND:
  case OPERATOR_ROUND_EVEN: return OPERATOR_CEIL;
  case OPERATOR_EXP2:
  case OPERATOR_EXPM1:
  case OPERATOR_SINH:
  case OPERATOR_COSH: return OPERATOR_EXP;
  case OPERATOR_LOG2:
  case OPERATOR_LOG10: return OPERATOR_LOG;
  default: return op;
  }
}

static inline bool operatorTakesAngle(Operator op) {
  return op == OPERATOR_SIN || op == OPERATOR_COS || op == OPERATOR_TAN;
}

// Whether the result is a truth value, whatever the operands' type.
static inline bool operatorCompares(Operator op) {
  switch (op) {
  case OPERATOR_EQUAL:
  case OPERATOR_NOT_EQUAL:
  case OPERATOR_GREATER:
  case OPERATOR_GREATER_EQUAL:
  case OPERATOR_LESS:
  case OPERATOR_LESS_EQUAL: return true;
  default: return false;
  }
}

#endif
