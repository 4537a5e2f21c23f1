// Formulas on runs of values. The result replaces the first operand.
#ifndef PRECAST_NUMERIC_FORMULA_H
#define PRECAST_NUMERIC_FORMULA_H

#include "Numeric/Arithmetic.h"

// False if the operator is not defined on floats.
bool applyToReals(const Formula *formula, double *a, const double *b, const double *c,
                  int64_t count);

// False if the operator is not defined on integers, or not on these values.
bool applyToIntegers(const Formula *formula, DType operandType, DType resultType, int64_t *a,
                     const int64_t *b, const int64_t *c, int64_t count);

#endif
