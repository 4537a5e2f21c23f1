// Elementwise arithmetic with NumPy's broadcasting, and reductions.
//
// Floats are computed in f64 and rounded once. Integer results that TOSA leaves undefined, such as
// an overflowing sum or a division by zero, make the operation fail.
#ifndef PRECAST_NUMERIC_ARITHMETIC_H
#define PRECAST_NUMERIC_ARITHMETIC_H

#include "Numeric/Formula.h"
#include "Numeric/Tensor.h"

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
