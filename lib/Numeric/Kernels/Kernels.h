// The inner loops that touch every weight, as one table of functions for each instruction set.
//
// The scalar table defines the results, and every other gives the same bits. A vector kernel does
// only the common case: it hands the last few elements, and the rare vector that holds a NaN or a
// value past the range, to the scalar kernel.
#ifndef PRECAST_NUMERIC_KERNELS_KERNELS_H
#define PRECAST_NUMERIC_KERNELS_KERNELS_H

#include "Numeric/DType.h"

// What a conversion could not represent.
typedef struct Losses {
  int64_t overflowed; // finite or integer values past the type's range
  int64_t flushed;    // non-zero values that became zero
} Losses;

// The least and greatest value that is not a NaN. Empty when low > high.
typedef struct Extent {
  double low, high;
} Extent;

// Widens the extent to reach `low` and `high`. A NaN changes nothing.
static inline void extentTakeIn(Extent *extent, double low, double high) {
  extent->low = low < extent->low ? low : extent->low;
  extent->high = high > extent->high ? high : extent->high;
}

// The arrays of a Triple (LayerSums.h), from some offset on.
typedef struct SumArrays {
  float *restrict linear, *restrict square, *restrict absolute;
} SumArrays;

// A tile has a row for each place in a group, and a column for each of this many groups.
enum { TILE_GROUPS = 16 };

typedef struct ScaleSearch {
  int64_t rows;
  const float *importance; // of each row's errors; null if all count alike
  float lowest;            // level: -128 or -8
  const float *reaches;    // the levels to try for a group's peak
  int reachCount;
} ScaleSearch;

// For a loop that several tables compile, each for its own instruction set.
#define INLINED __attribute__((always_inline)) static inline

// A conversion adds to `losses`. With `saturate`, a finite value that overflows becomes the largest
// finite one.
typedef struct Kernels {
  const char *name;
  // To f16, bf16 or fp8.
  void (*f32ToSmall)(const float *source, void *result, int64_t count, DType to, bool saturate,
                     Losses *losses);
  void (*f16ToF32)(const uint16_t *source, float *result, int64_t count);
  void (*bf16ToF32)(const uint16_t *source, float *result, int64_t count);
  void (*f32ToF64)(const float *source, double *result, int64_t count);
  void (*f64ToF32)(const double *source, float *result, int64_t count, bool saturate,
                   Losses *losses);
  void (*i64ToI32)(const int64_t *source, int32_t *result, int64_t count, bool saturate,
                   Losses *losses);
  // result[i] = source[i] * factors[i * step] in f64, for a step of 0 or 1. False on overflow.
  bool (*scaleF32)(const float *source, const double *factors, int64_t step, float *result,
                   int64_t count);
  // Widens `extent` to hold the values. False if one is a NaN.
  bool (*extentF32)(const float *source, int64_t count, Extent *extent);
  // result[c * resultStride + r] = source[r * sourceStride + c]
  void (*transpose32)(const uint32_t *source, int64_t sourceStride, uint32_t *result,
                      int64_t resultStride, int64_t rows, int64_t columns);
  // The sums of LayerSums.h, with a factor for each row and a total for each column.
  void (*addRows)(SumArrays totals, SumArrays factors, const float *weights, int64_t stride,
                  int64_t rows, int64_t columns);
  // The same with a factor for each weight, and one total.
  void (*addIntoOne)(SumArrays total, SumArrays factors, const float *weights, int64_t count);
  // The scale with the least squared error, for each group of a tile. It is zero for a group of
  // zeros, and NaN for one that is not finite.
  void (*searchScales)(const float *tile, const ScaleSearch *search, float *scales);
  // levels[i] is the level nearest to values[i] * factors[i * step], for a step of 0 or 1.
  void (*roundToLevels)(const float *values, const float *factors, int64_t step, float lowest,
                        int8_t *levels, int64_t count);
} Kernels;

extern const Kernels SCALAR_KERNELS;

// For the tables of instruction sets that vectorise only the conversions.
bool scalarScaleF32(const float *source, const double *factors, int64_t step, float *result,
                    int64_t count);
bool scalarExtentF32(const float *source, int64_t count, Extent *extent);
void scalarTranspose32(const uint32_t *source, int64_t sourceStride, uint32_t *result,
                       int64_t resultStride, int64_t rows, int64_t columns);
void scalarAddRows(SumArrays totals, SumArrays factors, const float *restrict weights,
                   int64_t stride, int64_t rows, int64_t columns);
void scalarAddIntoOne(SumArrays total, SumArrays factors, const float *restrict weights,
                      int64_t count);
void scalarSearchScales(const float *restrict tile, const ScaleSearch *search,
                        float *restrict scales);
void scalarRoundToLevels(const float *restrict values, const float *restrict factors, int64_t step,
                         float lowest, int8_t *restrict levels, int64_t count);

// The vector kernels that this processor can run, or null. Each architecture defines it.
const Kernels *vectorKernels(void);

static inline const Kernels *bestKernels(void) {
  const Kernels *vector = vectorKernels();
  return vector ? vector : &SCALAR_KERNELS;
}

#endif
