#include "Numeric/Float.h"
#include "Numeric/Kernels/Kernels.h"

#include <float.h>

static void f32ToSmall(const float *source, void *result, int64_t count, DType to, bool saturate,
                       Losses *losses) {
  SmallFloat format = smallFloatOf(to);
  uint32_t magnitudeMask = (1U << (format.bits - 1)) - 1;
  for (int64_t i = 0; i < count; ++i) {
    uint32_t bits = narrowFloat(format, source[i]);
    bool overflowed = (bits & magnitudeMask) == format.overflow && isfinite(source[i]);
    losses->overflowed += overflowed;
    losses->flushed += (bits & magnitudeMask) == 0 && source[i] != 0;
    bits -= overflowed && saturate;
    if (format.bits == 8)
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
    bool overflowed = isinf(value) && isfinite(source[i]);
    losses->overflowed += overflowed;
    losses->flushed += value == 0 && source[i] != 0;
    result[i] = overflowed && saturate ? copysignf(FLT_MAX, value) : value;
  }
}

static void i64ToI32(const int64_t *source, int32_t *result, int64_t count, bool saturate,
                     Losses *losses) {
  for (int64_t i = 0; i < count; ++i) {
    int32_t value = (int32_t)source[i];
    int32_t limit = source[i] < 0 ? INT32_MIN : INT32_MAX;
    losses->overflowed += value != source[i];
    result[i] = value != source[i] && saturate ? limit : value;
  }
}

bool scalarScaleF32(const float *source, const double *factors, int64_t step, float *result,
                    int64_t count) {
  bool fits = true;
  for (int64_t i = 0; i < count; ++i) {
    float product = (float)(source[i] * factors[i * step]);
    fits &= isfinite(product) || !isfinite(source[i]);
    result[i] = product;
  }
  return fits;
}

void scalarExtentF32(const float *source, int64_t count, Extent *extent) {
  for (int64_t i = 0; i < count; ++i) {
    extent->low = source[i] < extent->low ? source[i] : extent->low;
    extent->high = source[i] > extent->high ? source[i] : extent->high;
  }
}

void scalarTranspose32(const uint32_t *source, int64_t sourceStride, uint32_t *result,
                       int64_t resultStride, int64_t rows, int64_t columns) {
  for (int64_t c = 0; c < columns; ++c)
    for (int64_t r = 0; r < rows; ++r)
      result[c * resultStride + r] = source[r * sourceStride + c];
}

const Kernels SCALAR_KERNELS = {"scalar",        f32ToSmall,       f16ToF32, bf16ToF32,
                                f32ToF64,        f64ToF32,         i64ToI32, scalarScaleF32,
                                scalarExtentF32, scalarTranspose32};

#if !defined(__x86_64__) && !defined(__aarch64__)
const Kernels *vectorKernels(void) { return NULL; }
#endif
