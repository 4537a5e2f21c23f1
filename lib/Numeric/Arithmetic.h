// Elementwise arithmetic with NumPy's broadcasting, and reductions.
//
// Floats are computed in f64 and rounded once. Integer results that TOSA leaves undefined, such as
// an overflowing sum or a division by zero, make the operation fail.
#ifndef PRECAST_NUMERIC_ARITHMETIC_H
#define PRECAST_NUMERIC_ARITHMETIC_H

#include "Numeric/Tensor.h"

typedef enum Operator {
  OPERATOR_NONE,
  // One operand.
  OPERATOR_ABS,
  OPERATOR_NEGATE,
  OPERATOR_CEIL,
  OPERATOR_FLOOR,
  OPERATOR_EXP,
  OPERATOR_LOG,
  OPERATOR_SQRT,
  OPERATOR_RSQRT,
  OPERATOR_RECIPROCAL,
  OPERATOR_SIN,
  OPERATOR_COS,
  OPERATOR_TANH,
  OPERATOR_SIGMOID,
  OPERATOR_ERF,
  OPERATOR_RELU,
  OPERATOR_BITWISE_NOT,
  OPERATOR_LOGICAL_NOT,
  OPERATOR_CLZ,
  // Two operands.
  OPERATOR_ADD,
  OPERATOR_SUBTRACT,
  OPERATOR_MULTIPLY,
  OPERATOR_DIVIDE,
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
  OPERATOR_SHIFT_RIGHT,
  OPERATOR_EQUAL,
  OPERATOR_NOT_EQUAL,
  OPERATOR_GREATER,
  OPERATOR_GREATER_EQUAL,
  OPERATOR_LESS,
  OPERATOR_LESS_EQUAL,
  // Three operands.
  OPERATOR_SELECT,
  OPERATOR_CLAMP,
} Operator;

static inline int operatorArity(Operator op) {
  return 1 + (op >= OPERATOR_ADD) + (op >= OPERATOR_SELECT);
}

static inline bool operatorCompares(Operator op) {
  return op >= OPERATOR_EQUAL && op <= OPERATOR_LESS_EQUAL;
}

typedef struct Formula {
  Operator op;
  bool ignoreNan; // maximum, minimum and clamp take the operand that is a number
  bool round;     // an arithmetic right shift rounds to nearest
  int shift;      // an integer product is shifted right by this much, with rounding
  bool saturate;  // an integer negation clips to the type
  int64_t offset; // and has this added first, for the zero points
} Formula;

// The operands are all floats or all integers, of any widths; a condition is an integer.
bool tensorElementwise(Compute *compute, Formula formula, const Tensor *operands, DType dtype,
                       Tensor *result);

// Replaces `*left` with `*left op right`, in f64. `right` is null for an operator with one operand.
bool tensorUpdate(Compute *compute, Tensor *left, Operator op, const Tensor *right);

// Combines the elements along the axes in the bit set `axes` with a two-operand formula. Those
// axes have size one in the result. With `mean`, a sum is divided by its length.
bool tensorReduce(Compute *compute, Formula formula, const Tensor *source, uint32_t axes, bool mean,
                  Tensor *result);

#endif
