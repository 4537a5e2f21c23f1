// The kernels in plain C, one element at a time. Any processor can run them.
#include "Numeric/Float.h"
#include "Numeric/Kernels/Kernels.h"
#include "Numeric/Kernels/LayerLoops.h"
#include "Numeric/Kernels/LevelLoops.h"

#include <float.h>
#include <math.h>

static void f32ToSmall(const float *source, void *result, int64_t count, DType to, bool saturate,
                       Losses *losses) {
  SmallFloat format = smallFloatOf(to);
  for (int64_t i = 0; i < count; ++i) {
    uint32_t bits = narrowFloat(format, source[i]);
    uint32_t magnitude = bits & magnitudeMask(format);
    if (magnitude == format.overflow && isfinite(source[i])) {
      ++losses->overflowed;
      // The largest finite value is the encoding just before, with the same sign.
      if (saturate)
        --bits;
    } else if (magnitude == 0 && source[i] != 0) {
      ++losses->flushed;
    }
    if (isFp8(format))
      ((uint8_t *)result)[i] = (uint8_t)bits;
    else
      ((uint16_t *)result)[i] = (uint16_t)bits;
  }
}

static void f16ToF32(const uint16_t *source, float *result, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    result[i] = widenFloat(smallFloatOf(DTYPE_F16), source[i]);
}

static void bf16ToF32(const uint16_t *source, float *result, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    result[i] = widenFloat(smallFloatOf(DTYPE_BF16), source[i]);
}

static void f32ToF64(const float *source, double *result, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    result[i] = source[i];
}

static void f64ToF32(const double *source, float *result, int64_t count, bool saturate,
                     Losses *losses) {
  for (int64_t i = 0; i < count; ++i) {
    float value = (float)source[i];
    if (isinf(value) && isfinite(source[i])) {
      ++losses->overflowed;
      if (saturate)
        value = copysignf(FLT_MAX, value);
    } else if (value == 0 && source[i] != 0) {
      ++losses->flushed;
    }
    result[i] = value;
  }
}

static void i64ToI32(const int64_t *source, int32_t *result, int64_t count, bool saturate,
                     Losses *losses) {
  for (int64_t i = 0; i < count; ++i) {
    int32_t value = (int32_t)source[i];
    if (value != source[i]) {
      ++losses->overflowed;
      if (saturate)
        value = source[i] < 0 ? INT32_MIN : INT32_MAX;
    }
    result[i] = value;
  }
}

bool scalarScaleF32(const float *source, const double *factors, int64_t step, float *result,
                    int64_t count) {
  bool fits = true;
  for (int64_t i = 0; i < count; ++i) {
    float product = (float)(source[i] * factors[i * step]);
    if (!isfinite(product) && isfinite(source[i]))
      fits = false;
    result[i] = product;
  }
  return fits;
}

bool scalarExtentF32(const float *source, int64_t count, Extent *extent) {
  bool hasNan = false;
  for (int64_t i = 0; i < count; ++i) {
    extentTakeIn(extent, source[i], source[i]);
    hasNan |= isnan(source[i]);
  }
  return !hasNan;
}

void scalarTranspose32(const uint32_t *source, int64_t sourceStride, uint32_t *result,
                       int64_t resultStride, int64_t rows, int64_t columns) {
  for (int64_t c = 0; c < columns; ++c)
    for (int64_t r = 0; r < rows; ++r)
      result[c * resultStride + r] = source[r * sourceStride + c];
}

void scalarAddRows(SumArrays totals, SumArrays factors, const float *restrict weights,
                   int64_t stride, int64_t rows, int64_t columns) {
  addRowsLoop(totals, factors, weights, stride, rows, columns);
}

void scalarAddIntoOne(SumArrays total, SumArrays factors, const float *restrict weights,
                      int64_t count) {
  addIntoOneLoop(total, factors, weights, count);
}

void scalarSearchScales(const float *restrict tile, const ScaleSearch *search,
                        float *restrict scales) {
  searchScalesLoop(tile, search, scales);
}

void scalarRoundToLevels(const float *restrict values, const float *restrict factors, int64_t step,
                         float lowest, int8_t *restrict levels, int64_t count) {
  roundToLevelsLoop(values, factors, step, lowest, levels, count);
}

const Kernels SCALAR_KERNELS = {
    .name = "scalar",
    .f32ToSmall = f32ToSmall,
    .f16ToF32 = f16ToF32,
    .bf16ToF32 = bf16ToF32,
    .f32ToF64 = f32ToF64,
    .f64ToF32 = f64ToF32,
    .i64ToI32 = i64ToI32,
    .scaleF32 = scalarScaleF32,
    .extentF32 = scalarExtentF32,
    .transpose32 = scalarTranspose32,
    .addRows = scalarAddRows,
    .addIntoOne = scalarAddIntoOne,
    .searchScales = scalarSearchScales,
    .roundToLevels = scalarRoundToLevels,
};

#if !defined(__x86_64__) && !defined(__aarch64__)
const Kernels *vectorKernels(void) { return NULL; }
#endif
