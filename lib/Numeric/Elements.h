// Runs of elements of any type, to and from the two that Precast computes in: int64_t and double.
#ifndef PRECAST_NUMERIC_ELEMENTS_H
#define PRECAST_NUMERIC_ELEMENTS_H

#include "Numeric/Kernels/Kernels.h"

// `dtype` is an integer type or i1. A ui64 keeps its bits.
void loadIntegers(DType dtype, const void *source, int64_t *values, int64_t count);
// Keeps the low bits of each value.
void storeIntegers(DType dtype, void *result, const int64_t *values, int64_t count);

// `dtype` is any type. Exact, but for integers past 2^53.
void loadReals(DType dtype, const void *source, double *values, int64_t count);
// `dtype` is a float type. Rounds once, and overflows as IEEE 754 does.
void storeReals(DType dtype, void *result, const double *values, int64_t count);

// Between any two float types, rounding once. Adds to `losses`.
void convertFloats(DType from, const void *source, DType to, void *result, int64_t count,
                   bool saturate, Losses *losses);

// The same to f32, where a loss is of no interest.
static inline void loadF32(DType from, const void *source, float *values, int64_t count) {
  convertFloats(from, source, DTYPE_F32, values, count, /*saturate=*/false, &(Losses){0});
}

#endif
