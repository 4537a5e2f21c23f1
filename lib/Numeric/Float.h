// The scalar conversions that define what every vector kernel must give, bit for bit.
//
// A float is a sign bit, a biased exponent and a mantissa. To narrow a normal f32, change the bias
// and shift the mantissa's low bits out, rounding; a carry runs on into the exponent, as it should.
// A value too small for the least exponent is shifted further, and becomes subnormal.
//
//   1.5 in f32   0 01111111 10000000000000000000000   (bias 127)
//   1.5 in f16   0    01111 1000000000                (bias 15)
//
// Rounding is to nearest, ties to even. A NaN keeps its sign and the top of its payload and
// becomes quiet, as in x86 and Arm hardware; the fp8 types have one NaN of each sign.
#ifndef PRECAST_NUMERIC_FLOAT_H
#define PRECAST_NUMERIC_FLOAT_H

#include "Numeric/DType.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { F32_SIGN_SHIFT = 31, F32_MANTISSA_BITS = 23, F32_BIAS = 127 };

// A bf16 is the top half of an f32, subnormals and all.
enum { BF16_SHIFT = 16 };

// Masks and encodings of an f32.
enum {
  F32_MAGNITUDE = 0x7FFFFFFF,
  F32_INFINITY = 0x7F800000,
  F32_LEADING_ONE = 0x00800000, // of a normal value, if it were stored
  F32_MANTISSA = 0x007FFFFF,
  F32_QUIET = 0x00400000,
};

static_assert(sizeof(float) == sizeof(uint32_t), "a float is an f32");

static inline uint32_t bitsOfFloat(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float floatOfBits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t bitsOfPowerOfTwo(int exponent) {
  return (uint32_t)(exponent + F32_BIAS) << F32_MANTISSA_BITS;
}

// A float type narrower than f32. The encodings leave out the sign.
typedef struct SmallFloat {
  int bits, mantissaBits, bias;
  uint32_t largest;  // the largest finite value
  uint32_t overflow; // what an infinity becomes: the next encoding, a NaN in f8E4M3FN
  uint32_t nan;
} SmallFloat;

static inline SmallFloat smallFloatOf(DType dtype) {
  static const SmallFloat F8E4M3 = {
      .bits = 8, .mantissaBits = 3, .bias = 7, .largest = 0x7E, .overflow = 0x7F, .nan = 0x7F};
  static const SmallFloat F8E5M2 = {
      .bits = 8, .mantissaBits = 2, .bias = 15, .largest = 0x7B, .overflow = 0x7C, .nan = 0x7E};
  static const SmallFloat F16 = {.bits = 16,
                                 .mantissaBits = 10,
                                 .bias = 15,
                                 .largest = 0x7BFF,
                                 .overflow = 0x7C00,
                                 .nan = 0x7E00};
  static const SmallFloat BF16 = {.bits = 16,
                                  .mantissaBits = 7,
                                  .bias = 127,
                                  .largest = 0x7F7F,
                                  .overflow = 0x7F80,
                                  .nan = 0x7FC0};
  assert(dtypeIn(dtype, FP8_DTYPES | HALF_DTYPES));
  switch (dtype) {
  case DTYPE_F8E4M3: return F8E4M3;
  case DTYPE_F8E5M2: return F8E5M2;
  case DTYPE_F16: return F16;
  default: return BF16;
  }
}

static inline bool isFp8(SmallFloat format) { return format.bits == 8; }
static inline bool hasF32Exponent(SmallFloat format) { return format.bias == F32_BIAS; }
static inline int signShift(SmallFloat format) { return format.bits - 1; }
static inline uint32_t magnitudeMask(SmallFloat format) { return (1U << signShift(format)) - 1; }
// How many bits of an f32's mantissa the format has no room for.
static inline int droppedBits(SmallFloat format) { return F32_MANTISSA_BITS - format.mantissaBits; }

// What to subtract from an f32's bits to give its exponent the format's bias.
static inline uint32_t biasDifference(SmallFloat format) {
  return (uint32_t)(F32_BIAS - format.bias) << F32_MANTISSA_BITS;
}

// The subnormal values are the multiples of two to this power.
static inline int subnormalStepExponent(SmallFloat format) {
  return 1 - format.bias - format.mantissaBits;
}

// Adds just under a half, or a whole half if that makes a tie go to the even side.
static inline uint32_t shiftRoundingToEven(uint32_t value, int shift) {
  uint32_t half = 1U << (shift - 1);
  uint32_t lastKeptBit = (value >> shift) & 1;
  return (value + half - 1 + lastKeptBit) >> shift;
}

// Rounds the magnitude of an f32 that is not a NaN. The result may be past the format's largest.
static inline uint32_t narrowMagnitude(SmallFloat format, uint32_t magnitude) {
  int exponent = (int)(magnitude >> F32_MANTISSA_BITS) - F32_BIAS + format.bias;
  if (exponent > 0 || hasF32Exponent(format))
    return shiftRoundingToEven(magnitude - biasDifference(format), droppedBits(format));
  int shift = droppedBits(format) + 1 - exponent;
  if (shift > F32_MANTISSA_BITS + 1)
    return 0;
  return shiftRoundingToEven((magnitude & F32_MANTISSA) | F32_LEADING_ONE, shift);
}

static inline uint32_t narrowFloat(SmallFloat format, float value) {
  uint32_t sign = (bitsOfFloat(value) >> F32_SIGN_SHIFT) << signShift(format);
  uint32_t magnitude = bitsOfFloat(value) & F32_MAGNITUDE;
  if (magnitude > F32_INFINITY) {
    uint32_t payload = isFp8(format) ? 0 : (magnitude & F32_MANTISSA) >> droppedBits(format);
    return sign | format.nan | payload;
  }
  uint32_t rounded = narrowMagnitude(format, magnitude);
  return sign | (rounded > format.largest ? format.overflow : rounded);
}

static inline float widenFloat(SmallFloat format, uint32_t bits) {
  uint32_t sign = (bits >> signShift(format)) << F32_SIGN_SHIFT;
  uint32_t magnitude = bits & magnitudeMask(format);
  uint32_t aligned = magnitude << droppedBits(format);
  if (hasF32Exponent(format))
    return floatOfBits(sign | aligned);
  if (magnitude > format.overflow || magnitude == format.nan) {
    uint32_t payload = isFp8(format) ? 0 : aligned;
    return floatOfBits(sign | F32_INFINITY | F32_QUIET | payload);
  }
  if (magnitude == format.overflow)
    return floatOfBits(sign | F32_INFINITY);
  uint32_t exponent = magnitude >> format.mantissaBits;
  if (exponent > 0)
    return floatOfBits(sign | (aligned + biasDifference(format)));
  float step = floatOfBits(bitsOfPowerOfTwo(subnormalStepExponent(format)));
  return floatOfBits(sign | bitsOfFloat((float)magnitude * step));
}

// Rounds toward zero and sets the last bit if anything was lost. Narrowing this result further
// gives what one rounding of `value` would.
static inline float roundToOddFloat(double value) {
  double nearest = (float)value;
  // Numbers and not branches, since both outcomes are common. Both are zero for a NaN.
  uint32_t overshoot = fabs(nearest) > fabs(value) ? 1 : 0;
  uint32_t inexactBit = nearest < value || nearest > value ? 1 : 0;
  return floatOfBits((bitsOfFloat((float)value) - overshoot) | inexactBit);
}

// The vector kernels compare and add magnitudes as the bits of f32 values. They need these three.

// The format's largest finite value.
static inline uint32_t largestAsF32(SmallFloat format) {
  return bitsOfFloat(widenFloat(format, format.largest));
}

// The largest value that rounds to zero: half of the least subnormal.
static inline uint32_t flushLimitAsF32(SmallFloat format) {
  return bitsOfFloat(widenFloat(format, 1) / 2);
}

// The f32 whose last place is one subnormal step of the format. Adding it to a small magnitude lets
// the hardware do the rounding, and leaves the subnormal encoding in the sum's low bits.
static inline uint32_t subnormalRounder(SmallFloat format) {
  return bitsOfPowerOfTwo(subnormalStepExponent(format) + F32_MANTISSA_BITS);
}

#endif
