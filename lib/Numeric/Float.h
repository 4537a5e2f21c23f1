// The scalar conversions that define what every vector kernel must give, bit for bit.
//
// Rounding is to nearest, ties to even. A NaN keeps its sign and the top of its payload and
// becomes quiet, as in x86 and Arm hardware; the fp8 types have one NaN of each sign.
#ifndef PRECAST_NUMERIC_FLOAT_H
#define PRECAST_NUMERIC_FLOAT_H

#include "Numeric/DType.h"

#include <math.h>
#include <string.h>

// A float type narrower than f32. The encodings leave out the sign.
typedef struct SmallFloat {
  int bits, mantissaBits, bias;
  uint32_t largest;  // the largest finite value
  uint32_t overflow; // what an infinity becomes: the next encoding, a NaN in f8E4M3FN
  uint32_t nan;
} SmallFloat;

static inline SmallFloat smallFloatOf(DType dtype) {
  switch (dtype) {
  case DTYPE_F8E4M3: return (SmallFloat){8, 3, 7, 0x7E, 0x7F, 0x7F};
  case DTYPE_F8E5M2: return (SmallFloat){8, 2, 15, 0x7B, 0x7C, 0x7E};
  case DTYPE_F16: return (SmallFloat){16, 10, 15, 0x7BFF, 0x7C00, 0x7E00};
  default: return (SmallFloat){16, 7, 127, 0x7F7F, 0x7F80, 0x7FC0};
  }
}

enum { F32_MAGNITUDE = 0x7FFFFFFF, F32_INFINITY = 0x7F800000, F32_QUIET = 0x400000 };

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

static inline uint32_t shiftRoundingToEven(uint32_t value, int shift) {
  return (value + (1U << (shift - 1)) - 1 + ((value >> shift) & 1)) >> shift;
}

static inline uint32_t narrowFloat(SmallFloat format, float value) {
  uint32_t sign = bitsOfFloat(value) >> 31 << (format.bits - 1);
  uint32_t magnitude = bitsOfFloat(value) & F32_MAGNITUDE;
  int dropped = 23 - format.mantissaBits;
  if (magnitude > F32_INFINITY)
    return sign | format.nan | (format.bits == 16 ? (magnitude & 0x7FFFFF) >> dropped : 0);
  int exponent = (int)(magnitude >> 23) - 127 + format.bias;
  uint32_t rounded;
  if (exponent > 0 || format.bias == 127) {
    rounded = shiftRoundingToEven(magnitude - ((uint32_t)(127 - format.bias) << 23), dropped);
  } else {
    int shift = dropped + 1 - exponent;
    rounded = shift > 24 ? 0 : shiftRoundingToEven((magnitude & 0x7FFFFF) | 0x800000, shift);
  }
  return sign | (rounded > format.largest ? format.overflow : rounded);
}

static inline float widenFloat(SmallFloat format, uint32_t bits) {
  uint32_t sign = bits >> (format.bits - 1) << 31;
  uint32_t magnitude = bits & ((1U << (format.bits - 1)) - 1);
  uint32_t aligned = magnitude << (23 - format.mantissaBits);
  if (format.bias == 127)
    return floatOfBits(sign | aligned);
  if (magnitude > format.overflow || magnitude == format.nan)
    return floatOfBits(sign | F32_INFINITY | F32_QUIET | (format.bits == 16 ? aligned : 0));
  if (magnitude == format.overflow)
    return floatOfBits(sign | F32_INFINITY);
  if (magnitude >> format.mantissaBits)
    return floatOfBits(sign | (aligned + ((uint32_t)(127 - format.bias) << 23)));
  float unit = floatOfBits((uint32_t)(128 - format.bias - format.mantissaBits) << 23);
  return floatOfBits(sign | bitsOfFloat((float)magnitude * unit));
}

// Rounds toward zero and sets the last bit if anything was lost. Narrowing this result further
// gives what one rounding of `value` would.
static inline float roundToOddFloat(double value) {
  float nearest = (float)value;
  uint32_t awayFromZero = fabs((double)nearest) > fabs(value);
  uint32_t inexact = (double)nearest < value || (double)nearest > value;
  return floatOfBits((bitsOfFloat(nearest) - awayFromZero) | inexact);
}

#endif
