// AArch64. Tails, and the rare vectors that hold a value past the range or a NaN, go to the scalar
// kernels.
#include "Numeric/Float.h"
#include "Numeric/Kernels/Kernels.h"

#ifdef __aarch64__
#include <arm_neon.h>
#include <float.h>

static inline uint32x4_t shiftToEven(uint32x4_t values, int shift) {
  int32x4_t right = vdupq_n_s32(-shift);
  uint32x4_t odd = vandq_u32(vshlq_u32(values, right), vdupq_n_u32(1));
  uint32x4_t half = vaddq_u32(odd, vdupq_n_u32((1U << (shift - 1)) - 1));
  return vshlq_u32(vaddq_u32(values, half), right);
}

static inline uint32x4_t magnitudeOf(float32x4_t values) {
  return vreinterpretq_u32_f32(vabsq_f32(values));
}

static inline uint32x4_t encodeFp8(SmallFloat format, float32x4_t values) {
  int dropped = 23 - format.mantissaBits;
  uint32x4_t magnitudes = magnitudeOf(values);
  uint32x4_t rebiased = vsubq_u32(magnitudes, vdupq_n_u32((uint32_t)(127 - format.bias) << 23));
  // Adding a float whose last place is one subnormal step lets the hardware do the rounding.
  uint32x4_t rounder = vdupq_n_u32((uint32_t)(128 - format.bias + dropped) << 23);
  float32x4_t sum = vaddq_f32(vabsq_f32(values), vreinterpretq_f32_u32(rounder));
  uint32x4_t isSubnormal = vcltq_u32(magnitudes, vdupq_n_u32((uint32_t)(128 - format.bias) << 23));
  uint32x4_t bits = vbslq_u32(isSubnormal, vsubq_u32(vreinterpretq_u32_f32(sum), rounder),
                              shiftToEven(rebiased, dropped));
  return vorrq_u32(bits, vshlq_n_u32(vshrq_n_u32(vreinterpretq_u32_f32(values), 31), 7));
}

static inline uint16x4_t encode(DType to, float32x4_t values) {
  if (to == DTYPE_F16)
    return vreinterpret_u16_f16(vcvt_f16_f32(values));
  return vmovn_u32(to == DTYPE_BF16 ? shiftToEven(vreinterpretq_u32_f32(values), 16)
                                    : encodeFp8(smallFloatOf(to), values));
}

// Counts the magnitudes in (0, limit]. Subtracting one sends zero to the top of the range.
static inline uint32_t countUpTo(uint32x4_t magnitudes, uint32_t limit) {
  uint32x4_t within = vcltq_u32(vsubq_u32(magnitudes, vdupq_n_u32(1)), vdupq_n_u32(limit));
  return vaddvq_u32(vshrq_n_u32(within, 31));
}

static void f32ToSmall(const float *source, void *result, int64_t count, DType to, bool saturate,
                       Losses *losses) {
  SmallFloat format = smallFloatOf(to);
  uint32_t largest = bitsOfFloat(widenFloat(format, format.largest));
  uint32_t flushLimit = bitsOfFloat(widenFloat(format, 1) / 2);
  uint8_t *next = result;
  int64_t i = 0;
  for (; i + 8 <= count; i += 8, next += format.bits) {
    float32x4_t low = vld1q_f32(source + i);
    float32x4_t high = vld1q_f32(source + i + 4);
    if (vmaxvq_u32(vmaxq_u32(magnitudeOf(low), magnitudeOf(high))) > largest) {
      SCALAR_KERNELS.f32ToSmall(source + i, next, 8, to, saturate, losses);
      continue;
    }
    losses->flushed +=
        countUpTo(magnitudeOf(low), flushLimit) + countUpTo(magnitudeOf(high), flushLimit);
    uint16x8_t words = vcombine_u16(encode(to, low), encode(to, high));
    if (format.bits == 8)
      vst1_u8(next, vmovn_u16(words));
    else
      vst1q_u8(next, vreinterpretq_u8_u16(words));
  }
  SCALAR_KERNELS.f32ToSmall(source + i, next, count - i, to, saturate, losses);
}

static void f16ToF32(const uint16_t *source, float *result, int64_t count) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4)
    vst1q_f32(result + i, vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(source + i))));
  SCALAR_KERNELS.f16ToF32(source + i, result + i, count - i);
}

static void bf16ToF32(const uint16_t *source, float *result, int64_t count) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4)
    vst1q_f32(result + i, vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(source + i), 16)));
  SCALAR_KERNELS.bf16ToF32(source + i, result + i, count - i);
}

static void f32ToF64(const float *source, double *result, int64_t count) {
  int64_t i = 0;
  for (; i + 2 <= count; i += 2)
    vst1q_f64(result + i, vcvt_f64_f32(vld1_f32(source + i)));
  SCALAR_KERNELS.f32ToF64(source + i, result + i, count - i);
}

static void f64ToF32(const double *source, float *result, int64_t count, bool saturate,
                     Losses *losses) {
  int64_t i = 0;
  for (; i + 2 <= count; i += 2) {
    float32x2_t narrowed = vcvt_f32_f64(vld1q_f64(source + i));
    if (vmaxv_u32(vorr_u32(vceqz_f32(narrowed), vcagt_f32(narrowed, vdup_n_f32(FLT_MAX)))))
      SCALAR_KERNELS.f64ToF32(source + i, result + i, 2, saturate, losses);
    else
      vst1_f32(result + i, narrowed);
  }
  SCALAR_KERNELS.f64ToF32(source + i, result + i, count - i, saturate, losses);
}

static void i64ToI32(const int64_t *source, int32_t *result, int64_t count, bool saturate,
                     Losses *losses) {
  int64_t i = 0;
  for (; i + 2 <= count; i += 2) {
    int64x2_t wide = vld1q_s64(source + i);
    int32x2_t clamped = vqmovn_s64(wide);
    // An equal lane is all ones, which is -1.
    losses->overflowed += 2 + (int64_t)vaddvq_u64(vceqq_s64(wide, vmovl_s32(clamped)));
    vst1_s32(result + i, saturate ? clamped : vmovn_s64(wide));
  }
  SCALAR_KERNELS.i64ToI32(source + i, result + i, count - i, saturate, losses);
}

const Kernels *vectorKernels(void) {
  static const Kernels NEON_KERNELS = {"neon",          f32ToSmall,       f16ToF32, bf16ToF32,
                                       f32ToF64,        f64ToF32,         i64ToI32, scalarScaleF32,
                                       scalarExtentF32, scalarTranspose32};
  return &NEON_KERNELS;
}
#endif
