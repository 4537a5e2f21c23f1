// The kernels for x86-64 with AVX2 and F16C. Only these functions are compiled for those
// extensions, so the library still runs on a processor without them.
//
// The hardware narrows f32 to f16. For bf16 and fp8, the steps of Float.h are done on eight values
// at once. Magnitudes are compared as integers, whose order is that of the floats, with NaN on top.
#include "Numeric/Float.h"
#include "Numeric/Kernels/Kernels.h"
#include "Numeric/Kernels/LayerLoops.h"
#include "Numeric/Kernels/LevelLoops.h"

#ifdef __x86_64__
#include <float.h>
#include <immintrin.h>
#include <limits.h>

#define AVX2 __attribute__((target("avx2,f16c,popcnt")))

// The elements in a vector of 256 bits.
enum { LANES_32 = 8, LANES_64 = 4 };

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
  __m256i within = _mm256_cmpgt_epi32(splat((uint32_t)INT32_MIN + limit), shifted);
  return __builtin_popcount((unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(within)));
}

// As shiftRoundingToEven.
AVX2 static inline __m256i shiftToEven(__m256i values, int shift) {
  __m256i odd = _mm256_and_si256(_mm256_srli_epi32(values, shift), splat(1));
  __m256i half = _mm256_add_epi32(odd, splat((1U << (shift - 1)) - 1));
  return _mm256_srli_epi32(_mm256_add_epi32(values, half), shift);
}

// The pack works within each half of a vector, so the two middle quarters have to change places.
AVX2 static inline __m256i packTo16(__m256i low, __m256i high) {
  return _mm256_permute4x64_epi64(_mm256_packus_epi32(low, high), _MM_SHUFFLE(3, 1, 2, 0));
}

// Encodes each value both as a normal and as a subnormal one, and then picks.
AVX2 static inline __m256i encodeFp8(SmallFloat format, __m256 values) {
  __m256i magnitudes = magnitudeOf(values);
  __m256i rebiased = _mm256_sub_epi32(magnitudes, splat(biasDifference(format)));
  __m256i normal = shiftToEven(rebiased, droppedBits(format));

  __m256i rounder = splat(subnormalRounder(format));
  __m256 sum = _mm256_add_ps(_mm256_castsi256_ps(magnitudes), _mm256_castsi256_ps(rounder));
  __m256i subnormal = _mm256_sub_epi32(_mm256_castps_si256(sum), rounder);

  __m256i isSubnormal = _mm256_cmpgt_epi32(splat(F32_LEADING_ONE), rebiased);
  __m256i bits = _mm256_blendv_epi8(normal, subnormal, isSubnormal);
  __m256i sign = _mm256_srli_epi32(_mm256_castps_si256(values), F32_SIGN_SHIFT);
  return _mm256_or_si256(bits, _mm256_slli_epi32(sign, signShift(format)));
}

// Stores two vectors of values, all within the range of `to`.
AVX2 static inline void storeSmall(DType to, __m256 low, __m256 high, void *result) {
  SmallFloat format = smallFloatOf(to);
  if (to == DTYPE_F16) {
    _mm_storeu_si128(result, _mm256_cvtps_ph(low, _MM_FROUND_TO_NEAREST_INT));
    _mm_storeu_si128((__m128i *)result + 1, _mm256_cvtps_ph(high, _MM_FROUND_TO_NEAREST_INT));
  } else if (to == DTYPE_BF16) {
    __m256i lowBits = shiftToEven(_mm256_castps_si256(low), BF16_SHIFT);
    __m256i highBits = shiftToEven(_mm256_castps_si256(high), BF16_SHIFT);
    _mm256_storeu_si256(result, packTo16(lowBits, highBits));
  } else {
    __m256i words = packTo16(encodeFp8(format, low), encodeFp8(format, high));
    __m128i bytes =
        _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storeu_si128(result, bytes);
  }
}

// Inlined once for each type, so that the format's fields are constants.
AVX2 __attribute__((always_inline)) static inline void
narrow(const float *source, char *result, int64_t count, DType to, bool saturate, Losses *losses) {
  enum { STEP = 2 * LANES_32 };
  SmallFloat format = smallFloatOf(to);
  int64_t size = format.bits / CHAR_BIT;
  uint32_t largest = largestAsF32(format);
  uint32_t flushLimit = flushLimitAsF32(format);
  int64_t flushed = 0;
  int64_t i = 0;
  for (; i + STEP <= count; i += STEP) {
    __m256 low = _mm256_loadu_ps(source + i);
    __m256 high = _mm256_loadu_ps(source + i + LANES_32);
    if (anyAbove(_mm256_max_epi32(magnitudeOf(low), magnitudeOf(high)), largest)) {
      SCALAR_KERNELS.f32ToSmall(source + i, result + i * size, STEP, to, saturate, losses);
      continue;
    }
    flushed += countUpTo(magnitudeOf(low), flushLimit) + countUpTo(magnitudeOf(high), flushLimit);
    storeSmall(to, low, high, result + i * size);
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
  for (; i + LANES_32 <= count; i += LANES_32)
    _mm256_storeu_ps(result + i, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(source + i))));
  SCALAR_KERNELS.f16ToF32(source + i, result + i, count - i);
}

AVX2 static void bf16ToF32(const uint16_t *source, float *result, int64_t count) {
  int64_t i = 0;
  for (; i + LANES_32 <= count; i += LANES_32) {
    __m256i words = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(source + i)));
    _mm256_storeu_si256((__m256i *)(result + i), _mm256_slli_epi32(words, BF16_SHIFT));
  }
  SCALAR_KERNELS.bf16ToF32(source + i, result + i, count - i);
}

AVX2 static void f32ToF64(const float *source, double *result, int64_t count) {
  int64_t i = 0;
  for (; i + LANES_64 <= count; i += LANES_64)
    _mm256_storeu_pd(result + i, _mm256_cvtps_pd(_mm_loadu_ps(source + i)));
  SCALAR_KERNELS.f32ToF64(source + i, result + i, count - i);
}

AVX2 static void f64ToF32(const double *source, float *result, int64_t count, bool saturate,
                          Losses *losses) {
  int64_t i = 0;
  for (; i + LANES_64 <= count; i += LANES_64) {
    __m256d wide = _mm256_loadu_pd(source + i);
    __m128 narrowed = _mm256_cvtpd_ps(wide);
    __m128 magnitudes = _mm_andnot_ps(_mm_set1_ps(-0.0F), narrowed);
    // Each of these has a bit for each lane.
    int isZero = _mm_movemask_ps(_mm_cmpeq_ps(narrowed, _mm_setzero_ps()));
    int wasNotZero = _mm256_movemask_pd(_mm256_cmp_pd(wide, _mm256_setzero_pd(), _CMP_NEQ_OQ));
    int isInfinite = _mm_movemask_ps(_mm_cmpgt_ps(magnitudes, _mm_set1_ps(FLT_MAX)));
    if ((isZero & wasNotZero) || isInfinite)
      SCALAR_KERNELS.f64ToF32(source + i, result + i, LANES_64, saturate, losses);
    else
      _mm_storeu_ps(result + i, narrowed);
  }
  SCALAR_KERNELS.f64ToF32(source + i, result + i, count - i, saturate, losses);
}

AVX2 static void i64ToI32(const int64_t *source, int32_t *result, int64_t count, bool saturate,
                          Losses *losses) {
  __m256i lowHalves = _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0);
  int64_t i = 0;
  for (; i + LANES_64 <= count; i += LANES_64) {
    __m256i wide = _mm256_loadu_si256((const __m256i *)(source + i));
    __m128i narrowed = _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(wide, lowHalves));
    __m256i unchanged = _mm256_cmpeq_epi64(wide, _mm256_cvtepi32_epi64(narrowed));
    bool allFit = (uint32_t)_mm256_movemask_epi8(unchanged) == UINT32_MAX;
    if (allFit)
      _mm_storeu_si128((__m128i *)(result + i), narrowed);
    else
      SCALAR_KERNELS.i64ToI32(source + i, result + i, LANES_64, saturate, losses);
  }
  SCALAR_KERNELS.i64ToI32(source + i, result + i, count - i, saturate, losses);
}

// The products of four values, from index `at`.
AVX2 static inline __m128 scaleFour(const float *source, const double *factors, int64_t step,
                                    int64_t at) {
  __m256d factor = step ? _mm256_loadu_pd(factors + at) : _mm256_broadcast_sd(factors);
  __m256d wide = _mm256_cvtps_pd(_mm_loadu_ps(source + at));
  return _mm256_cvtpd_ps(_mm256_mul_pd(wide, factor));
}

AVX2 static bool scaleF32(const float *source, const double *factors, int64_t step, float *result,
                          int64_t count) {
  assert(step == 0 || step == 1);
  bool fits = true;
  int64_t i = 0;
  for (; i + LANES_32 <= count; i += LANES_32) {
    __m128 low = scaleFour(source, factors, step, i);
    __m128 high = scaleFour(source, factors, step, i + LANES_64);
    __m256 products = _mm256_set_m128(high, low);
    if (!anyAbove(magnitudeOf(products), bitsOfFloat(FLT_MAX)))
      _mm256_storeu_ps(result + i, products);
    else if (!SCALAR_KERNELS.scaleF32(source + i, factors + i * step, step, result + i, LANES_32))
      fits = false;
  }
  if (!SCALAR_KERNELS.scaleF32(source + i, factors + i * step, step, result + i, count - i))
    fits = false;
  return fits;
}

AVX2 static bool extentF32(const float *source, int64_t count, Extent *extent) {
  __m256 low = _mm256_set1_ps(INFINITY);
  __m256 high = _mm256_set1_ps(-INFINITY);
  __m256 nans = _mm256_setzero_ps();
  int64_t i = 0;
  for (; i + LANES_32 <= count; i += LANES_32) {
    __m256 values = _mm256_loadu_ps(source + i);
    // With a NaN these give their second operand.
    low = _mm256_min_ps(values, low);
    high = _mm256_max_ps(values, high);
    nans = _mm256_or_ps(nans, _mm256_cmp_ps(values, values, _CMP_UNORD_Q));
  }
  float lows[LANES_32];
  float highs[LANES_32];
  _mm256_storeu_ps(lows, low);
  _mm256_storeu_ps(highs, high);
  for (int lane = 0; lane < LANES_32; ++lane)
    extentTakeIn(extent, lows[lane], highs[lane]);
  bool restAreNumbers = SCALAR_KERNELS.extentF32(source + i, count - i, extent);
  return restAreNumbers && _mm256_movemask_ps(nans) == 0;
}

enum { PATCH_ROWS = 8, PATCH_COLUMNS = 4 };

// Eight rows of four columns become four rows of eight. A vector holds rows r and r + 4, so that
// one set of unpacks, which work within each half, transposes both squares.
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
  int64_t wholeRows = rows - rows % PATCH_ROWS;
  int64_t wholeColumns = columns - columns % PATCH_COLUMNS;
  for (int64_t c = 0; c < wholeColumns; c += PATCH_COLUMNS)
    for (int64_t r = 0; r < wholeRows; r += PATCH_ROWS)
      transpose8x4(source + r * sourceStride + c, sourceStride, result + c * resultStride + r,
                   resultStride);
  // What is left at the bottom, and then at the right.
  if (rows > wholeRows)
    SCALAR_KERNELS.transpose32(source + wholeRows * sourceStride, sourceStride, result + wholeRows,
                               resultStride, rows - wholeRows, wholeColumns);
  if (columns > wholeColumns)
    SCALAR_KERNELS.transpose32(source + wholeColumns, sourceStride,
                               result + wholeColumns * resultStride, resultStride, rows,
                               columns - wholeColumns);
}

AVX2 static void addRows(SumArrays totals, SumArrays factors, const float *restrict weights,
                         int64_t stride, int64_t rows, int64_t columns) {
  addRowsLoop(totals, factors, weights, stride, rows, columns);
}

AVX2 static void addIntoOne(SumArrays total, SumArrays factors, const float *restrict weights,
                            int64_t count) {
  addIntoOneLoop(total, factors, weights, count);
}

AVX2 static void searchScales(const float *restrict tile, const ScaleSearch *search,
                              float *restrict scales) {
  searchScalesLoop(tile, search, scales);
}

AVX2 static void roundToLevels(const float *restrict values, const float *restrict factors,
                               int64_t step, float lowest, int8_t *restrict levels, int64_t count) {
  roundToLevelsLoop(values, factors, step, lowest, levels, count);
}

static const Kernels AVX2_KERNELS = {
    .name = "avx2",
    .f32ToSmall = f32ToSmall,
    .f16ToF32 = f16ToF32,
    .bf16ToF32 = bf16ToF32,
    .f32ToF64 = f32ToF64,
    .f64ToF32 = f64ToF32,
    .i64ToI32 = i64ToI32,
    .scaleF32 = scaleF32,
    .extentF32 = extentF32,
    .transpose32 = transpose32,
    .addRows = addRows,
    .addIntoOne = addIntoOne,
    .searchScales = searchScales,
    .roundToLevels = roundToLevels,
};

const Kernels *vectorKernels(void) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("f16c"))
    return &AVX2_KERNELS;
  return NULL;
}
#endif
