// Tensors from one element type to another.
#ifndef PRECAST_NUMERIC_CONVERT_H
#define PRECAST_NUMERIC_CONVERT_H

#include "Numeric/Kernels/Kernels.h"
#include "Numeric/Tensor.h"

// In every mode a conversion to i1 means "not zero", and floats round to nearest even, once.
typedef enum ConvertMode {
  // Values past the range become the nearest finite one; infinities and NaN stay.
  CONVERT_SATURATE,
  // tosa.cast: floats overflow to infinity, integers wrap, and a float becomes the nearest integer
  // in range. Fails on a NaN that must become an integer.
  CONVERT_ROUND,
  // A cast in C or NumPy: the same, but a float is truncated, and fails if it is out of range.
  CONVERT_TRUNCATE,
} ConvertMode;

// `losses` may be null; a splat counts once for each element that it stands for.
bool tensorConvert(Compute *compute, const Tensor *source, DType to, ConvertMode mode,
                   Tensor *result, Losses *losses);
// The same into a result that the caller has made, of the source's shape.
bool tensorConvertInto(Compute *compute, const Tensor *source, ConvertMode mode, Tensor *result,
                       Losses *losses);

#endif
