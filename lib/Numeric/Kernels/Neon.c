// The kernels for AArch64, where every processor has NEON. Only the conversions are vectorised.
//
// The hardware narrows f32 to f16. For bf16 and fp8, the steps of Float.h are done on four values
// at once. Magnitudes are compared as integers, whose order is that of the floats, with NaN on top.
#include "Numeric/Float.h"
#include "Numeric/Kernels/Kernels.h"

#ifdef __aarch64__
#include <arm_neon.h>
#include <float.h>
#include <limits.h>

// The elements in a vector of 128 bits.
enum { LANES_32 = 4, LANES_64 = 2 };

// As shiftRoundingToEven. A shift to the left by a negative amount goes right.
static inline uint32x4_t shiftToEven(uint32x4_t values, int shift) {
  int32x4_t right = vdupq_n_s32(-shift);
  uint32x4_t odd = vandq_u32(vshlq_u32(values, right), vdupq_n_u32(1));
  uint32x4_t half = vaddq_u32(odd, vdupq_n_u32((1U << (shift - 1)) - 1));
  return vshlq_u32(vaddq_u32(values, half), right);
}

static inline uint32x4_t magnitudeOf(float32x4_t values) {
  return vreinterpretq_u32_f32(vabsq_f32(values));
}

// Encodes each value both as a normal and as a subnormal one, and then picks.
static inline uint32x4_t encodeFp8(SmallFloat format, float32x4_t values) {
  enum { FP8_SIGN_SHIFT = 7 };
  uint32x4_t magnitudes = magnitudeOf(values);
  uint32x4_t rebiased = vsubq_u32(magnitudes, vdupq_n_u32(biasDifference(format)));
  uint32x4_t normal = shiftToEven(rebiased, droppedBits(format));

  uint32x4_t rounder = vdupq_n_u32(subnormalRounder(format));
  float32x4_t sum = vaddq_f32(vabsq_f32(values), vreinterpretq_f32_u32(rounder));
  uint32x4_t subnormal = vsubq_u32(vreinterpretq_u32_f32(sum), rounder);

  uint32x4_t leastNormal = vdupq_n_u32(bitsOfPowerOfTwo(1 - format.bias));
  uint32x4_t bits = vbslq_u32(vcltq_u32(magnitudes, leastNormal), subnormal, normal);
  uint32x4_t sign = vshrq_n_u32(vreinterpretq_u32_f32(values), F32_SIGN_SHIFT);
  return vorrq_u32(bits, vshlq_n_u32(sign, FP8_SIGN_SHIFT));
}

// The values are all within the range of `to`.
static inline uint16x4_t encode(DType to, float32x4_t values) {
  if (to == DTYPE_F16)
    return vreinterpret_u16_f16(vcvt_f16_f32(values));
  if (to == DTYPE_BF16)
    return vmovn_u32(shiftToEven(vreinterpretq_u32_f32(values), BF16_SHIFT));
  return vmovn_u32(encodeFp8(smallFloatOf(to), values));
}

// Counts the magnitudes in (0, limit]. Subtracting one sends zero to the top of the range.
static inline uint32_t countUpTo(uint32x4_t magnitudes, uint32_t limit) {
  uint32x4_t within = vcltq_u32(vsubq_u32(magnitudes, vdupq_n_u32(1)), vdupq_n_u32(limit));
  return vaddvq_u32(vandq_u32(within, vdupq_n_u32(1)));
}

static void f32ToSmall(const float *source, void *result, int64_t count, DType to, bool saturate,
                       Losses *losses) {
  enum { STEP = 2 * LANES_32 };
  SmallFloat format = smallFloatOf(to);
  int64_t size = format.bits / CHAR_BIT;
  uint32_t largest = largestAsF32(format);
  uint32_t flushLimit = flushLimitAsF32(format);
  uint8_t *bytes = result;
  int64_t i = 0;
  for (; i + STEP <= count; i += STEP) {
    float32x4_t low = vld1q_f32(source + i);
    float32x4_t high = vld1q_f32(source + i + LANES_32);
    if (vmaxvq_u32(vmaxq_u32(magnitudeOf(low), magnitudeOf(high))) > largest) {
      SCALAR_KERNELS.f32ToSmall(source + i, bytes + i * size, STEP, to, saturate, losses);
      continue;
    }
    losses->flushed +=
        countUpTo(magnitudeOf(low), flushLimit) + countUpTo(magnitudeOf(high), flushLimit);
    uint16x8_t words = vcombine_u16(encode(to, low), encode(to, high));
    if (isFp8(format))
      vst1_u8(bytes + i * size, vmovn_u16(words));
    else
      vst1q_u8(bytes + i * size, vreinterpretq_u8_u16(words));
  }
  SCALAR_KERNELS.f32ToSmall(source + i, bytes + i * size, count - i, to, saturate, losses);
}

static void f16ToF32(const uint16_t *source, float *result, int64_t count) {
  int64_t i = 0;
  for (; i + LANES_32 <= count; i += LANES_32)
    vst1q_f32(result + i, vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(source + i))));
  SCALAR_KERNELS.f16ToF32(source + i, result + i, count - i);
}

static void bf16ToF32(const uint16_t *source, float *result, int64_t count) {
  int64_t i = 0;
  for (; i + LANES_32 <= count; i += LANES_32)
    vst1q_f32(result + i, vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(source + i), BF16_SHIFT)));
  SCALAR_KERNELS.bf16ToF32(source + i, result + i, count - i);
}

static void f32ToF64(const float *source, double *result, int64_t count) {
  int64_t i = 0;
  for (; i + LANES_64 <= count; i += LANES_64)
    vst1q_f64(result + i, vcvt_f64_f32(vld1_f32(source + i)));
  SCALAR_KERNELS.f32ToF64(source + i, result + i, count - i);
}

static void f64ToF32(const double *source, float *result, int64_t count, bool saturate,
                     Losses *losses) {
  int64_t i = 0;
  for (; i + LANES_64 <= count; i += LANES_64) {
    float32x2_t narrowed = vcvt_f32_f64(vld1q_f64(source + i));
    uint32x2_t isZero = vceqz_f32(narrowed);
    uint32x2_t isInfinite = vcagt_f32(narrowed, vdup_n_f32(FLT_MAX));
    if (vmaxv_u32(vorr_u32(isZero, isInfinite)))
      SCALAR_KERNELS.f64ToF32(source + i, result + i, LANES_64, saturate, losses);
    else
      vst1_f32(result + i, narrowed);
  }
  SCALAR_KERNELS.f64ToF32(source + i, result + i, count - i, saturate, losses);
}

static void i64ToI32(const int64_t *source, int32_t *result, int64_t count, bool saturate,
                     Losses *losses) {
  int64_t i = 0;
  for (; i + LANES_64 <= count; i += LANES_64) {
    int64x2_t wide = vld1q_s64(source + i);
    int32x2_t clamped = vqmovn_s64(wide);
    // An equal lane is all ones, which is -1.
    int64_t unchanged = -(int64_t)vaddvq_u64(vceqq_s64(wide, vmovl_s32(clamped)));
    losses->overflowed += LANES_64 - unchanged;
    vst1_s32(result + i, saturate ? clamped : vmovn_s64(wide));
  }
  SCALAR_KERNELS.i64ToI32(source + i, result + i, count - i, saturate, losses);
}

static const Kernels NEON_KERNELS = {
    .name = "neon",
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

const Kernels *vectorKernels(void) { return &NEON_KERNELS; }
#endif
