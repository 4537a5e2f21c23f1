// An operator with its options, and its value on runs of numbers: a[i] = formula(a[i], b[i], c[i]).
// Operands past the operator's arity are not read.
#ifndef PRECAST_NUMERIC_FORMULA_H
#define PRECAST_NUMERIC_FORMULA_H

#include "Numeric/DType.h"
#include "Numeric/Operator.h"

typedef struct Formula {
  Operator op;
  bool ignoreNan;  // maximum, minimum and clamp take the operand that is a number
  bool flipsOnNan; // a comparison with NaN gives the opposite of what it does in C
  bool wraps;      // an integer result that does not fit keeps its low bits
  bool round;      // an arithmetic right shift rounds to nearest
  int shift;       // an integer product is shifted right by this much, with rounding
  bool saturate;   // an integer negation clips to the type
  int64_t offset;  // and has this added first, for the zero points
} Formula;

// False if the operator is not defined on floats.
bool applyToReals(const Formula *formula, double *a, const double *b, const double *c,
                  int64_t count);

// False if the operator is not defined on integers, or not on these values.
bool applyToIntegers(const Formula *formula, DType operandType, DType resultType, int64_t *a,
                     const int64_t *b, const int64_t *c, int64_t count);

#endif
