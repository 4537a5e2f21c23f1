// x86-64 with AVX2 and F16C. Tails, and the rare vectors that hold a value past the range or a
// NaN, go to the scalar kernels.
#include "Numeric/Float.h"
#include "Numeric/Kernels/Kernels.h"

#ifdef __x86_64__
#include <float.h>
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,f16c,popcnt")))

AVX2 static inline __m256i splat(uint32_t bits) { return _mm256_set1_epi32((int)bits); }

AVX2 static inline __m256i magnitudeOf(__m256 values) {
  return _mm256_and_si256(_mm256_castps_si256(values), splat(F32_MAGNITUDE));
}

AVX2 static inline bool anyAbove(__m256i magnitudes, uint32_t limit) {
  return _mm256_movemask_epi8(_mm256_cmpgt_epi32(magnitudes, splat(limit))) != 0;
}

// Counts the magnitudes in (0, limit]. Adding INT32_MAX sends zero to the top of the signed range.
AVX2 static inline int countUpTo(__m256i magnitudes, uint32_t limit) {
  __m256i shifted = _mm256_add_epi32(magnitudes, splat(INT32_MAX));
  __m256i within = _mm256_cmpgt_epi32(splat(0x80000000U + limit), shifted);
  return __builtin_popcount((unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(within)));
}

AVX2 static inline __m256i shiftToEven(__m256i values, int shift) {
  __m256i odd = _mm256_and_si256(_mm256_srli_epi32(values, shift), splat(1));
  __m256i half = _mm256_add_epi32(odd, splat((1U << (shift - 1)) - 1));
  return _mm256_srli_epi32(_mm256_add_epi32(values, half), shift);
}

AVX2 static inline __m256i packTo16(__m256i low, __m256i high) {
  return _mm256_permute4x64_epi64(_mm256_packus_epi32(low, high), 0xD8);
}

AVX2 static inline __m256i encodeFp8(SmallFloat format, __m256 values) {
  int dropped = 23 - format.mantissaBits;
  __m256i magnitudes = magnitudeOf(values);
  __m256i rebiased = _mm256_sub_epi32(magnitudes, splat((uint32_t)(127 - format.bias) << 23));
  // Adding a float whose last place is one subnormal step lets the hardware do the rounding.
  __m256i rounder = splat((uint32_t)(128 - format.bias + dropped) << 23);
  __m256 sum = _mm256_add_ps(_mm256_castsi256_ps(magnitudes), _mm256_castsi256_ps(rounder));
  __m256i isSubnormal = _mm256_cmpgt_epi32(splat(1U << 23), rebiased);
  __m256i bits =
      _mm256_blendv_epi8(shiftToEven(rebiased, dropped),
                         _mm256_sub_epi32(_mm256_castps_si256(sum), rounder), isSubnormal);
  __m256i sign = _mm256_srli_epi32(_mm256_castps_si256(values), 31);
  return _mm256_or_si256(bits, _mm256_slli_epi32(sign, 7));
}

AVX2 static inline void storeNarrow(DType to, __m256 low, __m256 high, void *result) {
  if (to == DTYPE_F16) {
    _mm_storeu_si128(result, _mm256_cvtps_ph(low, _MM_FROUND_TO_NEAREST_INT));
    _mm_storeu_si128((__m128i *)result + 1, _mm256_cvtps_ph(high, _MM_FROUND_TO_NEAREST_INT));
  } else if (to == DTYPE_BF16) {
    _mm256_storeu_si256(result, packTo16(shiftToEven(_mm256_castps_si256(low), 16),
                                         shiftToEven(_mm256_castps_si256(high), 16)));
  } else {
    __m256i words = packTo16(encodeFp8(smallFloatOf(to), low), encodeFp8(smallFloatOf(to), high));
    _mm_storeu_si128(result, _mm_packus_epi16(_mm256_castsi256_si128(words),
                                              _mm256_extracti128_si256(words, 1)));
  }
}

// Inlined once for each type, so that the format's fields are constants.
AVX2 __attribute__((always_inline)) static inline void
narrow(const float *source, char *result, int64_t count, DType to, bool saturate, Losses *losses) {
  SmallFloat format = smallFloatOf(to);
  int64_t size = format.bits / 8;
  uint32_t largest = bitsOfFloat(widenFloat(format, format.largest));
  uint32_t flushLimit = bitsOfFloat(widenFloat(format, 1) / 2);
  int64_t flushed = 0;
  int64_t i = 0;
  for (; i + 16 <= count; i += 16) {
    __m256 low = _mm256_loadu_ps(source + i);
    __m256 high = _mm256_loadu_ps(source + i + 8);
    if (anyAbove(_mm256_max_epi32(magnitudeOf(low), magnitudeOf(high)), largest)) {
      SCALAR_KERNELS.f32ToSmall(source + i, result + i * size, 16, to, saturate, losses);
      continue;
    }
    flushed += countUpTo(magnitudeOf(low), flushLimit) + countUpTo(magnitudeOf(high), flushLimit);
    storeNarrow(to, low, high, result + i * size);
  }
  losses->flushed += flushed;
  SCALAR_KERNELS.f32ToSmall(source + i, result + i * size, count - i, to, saturate, losses);
}

AVX2 static void f32ToSmall(const float *source, void *result, int64_t count, DType to,
                            bool saturate, Losses *losses) {
  switch (to) {
  case DTYPE_F16: narrow(source, result, count, DTYPE_F16, saturate, losses); break;
  case DTYPE_BF16: narrow(source, result, count, DTYPE_BF16, saturate, losses); break;
  case DTYPE_F8E4M3: narrow(source, result, count, DTYPE_F8E4M3, saturate, losses); break;
  default: narrow(source, result, count, DTYPE_F8E5M2, saturate, losses); break;
  }
}

AVX2 static void f16ToF32(const uint16_t *source, float *result, int64_t count) {
  int64_t i = 0;
  for (; i + 8 <= count; i += 8)
    _mm256_storeu_ps(result + i, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(source + i))));
  SCALAR_KERNELS.f16ToF32(source + i, result + i, count - i);
}

AVX2 static void bf16ToF32(const uint16_t *source, float *result, int64_t count) {
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    __m256i words = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(source + i)));
    _mm256_storeu_si256((__m256i *)(result + i), _mm256_slli_epi32(words, 16));
  }
  SCALAR_KERNELS.bf16ToF32(source + i, result + i, count - i);
}

AVX2 static void f32ToF64(const float *source, double *result, int64_t count) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4)
    _mm256_storeu_pd(result + i, _mm256_cvtps_pd(_mm_loadu_ps(source + i)));
  SCALAR_KERNELS.f32ToF64(source + i, result + i, count - i);
}

AVX2 static void f64ToF32(const double *source, float *result, int64_t count, bool saturate,
                          Losses *losses) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    __m256d wide = _mm256_loadu_pd(source + i);
    __m128 narrowed = _mm256_cvtpd_ps(wide);
    __m128 magnitudes = _mm_andnot_ps(_mm_set1_ps(-0.0F), narrowed);
    int flushed = _mm_movemask_ps(_mm_cmpeq_ps(narrowed, _mm_setzero_ps())) &
                  _mm256_movemask_pd(_mm256_cmp_pd(wide, _mm256_setzero_pd(), _CMP_NEQ_OQ));
    if (flushed || _mm_movemask_ps(_mm_cmpgt_ps(magnitudes, _mm_set1_ps(FLT_MAX))))
      SCALAR_KERNELS.f64ToF32(source + i, result + i, 4, saturate, losses);
    else
      _mm_storeu_ps(result + i, narrowed);
  }
  SCALAR_KERNELS.f64ToF32(source + i, result + i, count - i, saturate, losses);
}

AVX2 static void i64ToI32(const int64_t *source, int32_t *result, int64_t count, bool saturate,
                          Losses *losses) {
  __m256i lowHalves = _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0);
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    __m256i wide = _mm256_loadu_si256((const __m256i *)(source + i));
    __m128i narrowed = _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(wide, lowHalves));
    if (_mm256_movemask_epi8(_mm256_cmpeq_epi64(wide, _mm256_cvtepi32_epi64(narrowed))) != -1)
      SCALAR_KERNELS.i64ToI32(source + i, result + i, 4, saturate, losses);
    else
      _mm_storeu_si128((__m128i *)(result + i), narrowed);
  }
  SCALAR_KERNELS.i64ToI32(source + i, result + i, count - i, saturate, losses);
}

AVX2 static bool scaleF32(const float *source, const double *factors, int64_t step, float *result,
                          int64_t count) {
  bool fits = true;
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    __m128 halves[2];
    for (int64_t half = 0; half < 2; ++half) {
      int64_t at = i + 4 * half;
      __m256d factor = step ? _mm256_loadu_pd(factors + at) : _mm256_broadcast_sd(factors);
      __m256d wide = _mm256_cvtps_pd(_mm_loadu_ps(source + at));
      halves[half] = _mm256_cvtpd_ps(_mm256_mul_pd(wide, factor));
    }
    __m256 products = _mm256_set_m128(halves[1], halves[0]);
    if (anyAbove(magnitudeOf(products), F32_INFINITY - 1))
      fits &= SCALAR_KERNELS.scaleF32(source + i, factors + i * step, step, result + i, 8);
    else
      _mm256_storeu_ps(result + i, products);
  }
  return SCALAR_KERNELS.scaleF32(source + i, factors + i * step, step, result + i, count - i) &&
         fits;
}

AVX2 static void extentF32(const float *source, int64_t count, Extent *extent) {
  __m256 low = _mm256_set1_ps(INFINITY);
  __m256 high = _mm256_set1_ps(-INFINITY);
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    // With a NaN these give their second operand.
    low = _mm256_min_ps(_mm256_loadu_ps(source + i), low);
    high = _mm256_max_ps(_mm256_loadu_ps(source + i), high);
  }
  float lows[8];
  float highs[8];
  _mm256_storeu_ps(lows, low);
  _mm256_storeu_ps(highs, high);
  for (int lane = 0; lane < 8; ++lane) {
    extent->low = lows[lane] < extent->low ? lows[lane] : extent->low;
    extent->high = highs[lane] > extent->high ? highs[lane] : extent->high;
  }
  SCALAR_KERNELS.extentF32(source + i, count - i, extent);
}

// Eight rows of four columns become four rows of eight.
AVX2 static inline void transpose8x4(const uint32_t *source, int64_t sourceStride, uint32_t *result,
                                     int64_t resultStride) {
  __m256i rows[4];
  for (int64_t r = 0; r < 4; ++r)
    rows[r] = _mm256_loadu2_m128i((const __m128i *)(source + (r + 4) * sourceStride),
                                  (const __m128i *)(source + r * sourceStride));
  __m256i low01 = _mm256_unpacklo_epi32(rows[0], rows[1]);
  __m256i low23 = _mm256_unpacklo_epi32(rows[2], rows[3]);
  __m256i high01 = _mm256_unpackhi_epi32(rows[0], rows[1]);
  __m256i high23 = _mm256_unpackhi_epi32(rows[2], rows[3]);
  __m256i columns[4] = {_mm256_unpacklo_epi64(low01, low23), _mm256_unpackhi_epi64(low01, low23),
                        _mm256_unpacklo_epi64(high01, high23),
                        _mm256_unpackhi_epi64(high01, high23)};
  for (int64_t c = 0; c < 4; ++c)
    _mm256_storeu_si256((__m256i *)(result + c * resultStride), columns[c]);
}

AVX2 static void transpose32(const uint32_t *source, int64_t sourceStride, uint32_t *result,
                             int64_t resultStride, int64_t rows, int64_t columns) {
  int64_t wholeRows = rows / 8 * 8;
  int64_t wholeColumns = columns / 4 * 4;
  for (int64_t c = 0; c < wholeColumns; c += 4)
    for (int64_t r = 0; r < wholeRows; r += 8)
      transpose8x4(source + r * sourceStride + c, sourceStride, result + c * resultStride + r,
                   resultStride);
  if (rows > wholeRows)
    SCALAR_KERNELS.transpose32(source + wholeRows * sourceStride, sourceStride, result + wholeRows,
                               resultStride, rows - wholeRows, wholeColumns);
  if (columns > wholeColumns)
    SCALAR_KERNELS.transpose32(source + wholeColumns, sourceStride,
                               result + wholeColumns * resultStride, resultStride, rows,
                               columns - wholeColumns);
}

const Kernels *vectorKernels(void) {
  static const Kernels AVX2_KERNELS = {"avx2",   f32ToSmall, f16ToF32, bf16ToF32, f32ToF64,
                                       f64ToF32, i64ToI32,   scaleF32, extentF32, transpose32};
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("f16c") ? &AVX2_KERNELS : NULL;
}
#endif
