// An integer is widened to 64 bits, or cut back to its own, by shifts and masks.
//
// Floats meet in f32, so the kernels need to convert only to and from that. Going through f32 is
// exact from every narrower type. From f64 it would round twice, so that first step rounds to odd,
// which the second cannot tell from no rounding (see Float.h).
#include "Numeric/Elements.h"

#include "Numeric/Float.h"
#include "Numeric/Tensor.h"
#include "Support/Checked.h"

#include <assert.h>

// Inlined for each size, so that the copies become plain loads and stores.
static inline void loadSized(size_t size, DType dtype, const char *source, int64_t *values,
                             int64_t count) {
  int unused = 64 - dtypeBits(dtype);
  bool isSigned = dtypeIsSigned(dtype);
  for (int64_t i = 0; i < count; ++i) {
    uint64_t bits = 0;
    memcpy(&bits, source + (size_t)i * size, size);
    // Up to the top and back, which fills the unused bits with zeros or with the sign.
    bits <<= unused;
    values[i] = isSigned ? (int64_t)bits >> unused : (int64_t)(bits >> unused);
  }
}

static inline void storeSized(size_t size, DType dtype, char *result, const int64_t *values,
                              int64_t count) {
  uint64_t mask = UINT64_MAX >> (64 - dtypeBits(dtype));
  for (int64_t i = 0; i < count; ++i) {
    uint64_t bits = (uint64_t)values[i] & mask;
    memcpy(result + (size_t)i * size, &bits, size);
  }
}

void loadIntegers(DType dtype, const void *source, int64_t *values, int64_t count) {
  switch (dtypeSize(dtype)) {
  case 1: loadSized(1, dtype, source, values, count); break;
  case 2: loadSized(2, dtype, source, values, count); break;
  case 4: loadSized(4, dtype, source, values, count); break;
  case 6: loadSized(6, dtype, source, values, count); break;
  default: loadSized(8, dtype, source, values, count); break;
  }
}

void storeIntegers(DType dtype, void *result, const int64_t *values, int64_t count) {
  switch (dtypeSize(dtype)) {
  case 1: storeSized(1, dtype, result, values, count); break;
  case 2: storeSized(2, dtype, result, values, count); break;
  case 4: storeSized(4, dtype, result, values, count); break;
  case 6: storeSized(6, dtype, result, values, count); break;
  default: storeSized(8, dtype, result, values, count); break;
  }
}

// `from` is any float type but f32.
static void loadSingles(DType from, const void *source, float *values, int64_t count) {
  if (from == DTYPE_F16) {
    bestKernels()->f16ToF32(source, values, count);
  } else if (from == DTYPE_BF16) {
    bestKernels()->bf16ToF32(source, values, count);
  } else if (from == DTYPE_F64) {
    for (int64_t i = 0; i < count; ++i)
      values[i] = roundToOddFloat(((const double *)source)[i]);
  } else {
    SmallFloat fp8 = smallFloatOf(from);
    for (int64_t i = 0; i < count; ++i)
      values[i] = widenFloat(fp8, ((const uint8_t *)source)[i]);
  }
}

// `to` is any float type but f32.
static void storeSingles(DType to, void *result, const float *values, int64_t count, bool saturate,
                         Losses *losses) {
  if (to == DTYPE_F64)
    bestKernels()->f32ToF64(values, result, count);
  else
    bestKernels()->f32ToSmall(values, result, count, to, saturate, losses);
}

void convertFloats(DType from, const void *source, DType to, void *result, int64_t count,
                   bool saturate, Losses *losses) {
  assert(dtypeIsFloat(from) && dtypeIsFloat(to));
  if (from == to) {
    memcpy(result, source, (size_t)(count * dtypeSize(to)));
  } else if (from == DTYPE_F32) {
    storeSingles(to, result, source, count, saturate, losses);
  } else if (from == DTYPE_F64 && to == DTYPE_F32) {
    bestKernels()->f64ToF32(source, result, count, saturate, losses);
  } else if (to == DTYPE_F32) {
    loadSingles(from, source, result, count);
  } else {
    float values[BLOCK];
    for (int64_t i = 0; i < count; i += BLOCK) {
      int64_t length = minInt(BLOCK, count - i);
      loadSingles(from, (const char *)source + i * dtypeSize(from), values, length);
      storeSingles(to, (char *)result + i * dtypeSize(to), values, length, saturate, losses);
    }
  }
}

void loadReals(DType dtype, const void *source, double *values, int64_t count) {
  if (dtypeIsFloat(dtype)) {
    convertFloats(dtype, source, DTYPE_F64, values, count, /*saturate=*/false, &(Losses){0});
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    int64_t value;
    loadIntegers(dtype, (const char *)source + i * dtypeSize(dtype), &value, 1);
    values[i] = dtype == DTYPE_U64 ? (double)(uint64_t)value : (double)value;
  }
}

void storeReals(DType dtype, void *result, const double *values, int64_t count) {
  convertFloats(DTYPE_F64, values, dtype, result, count, /*saturate=*/false, &(Losses){0});
}
