// An interval is rounded outward, each end to the next number that the type holds. An end that the
// type holds already stays, so [0, 1] is still [0, 1] after any number of roundings:
//
//   [0.1, 0.9999] in f16  =>  [0.09998, 1]          [1e-5, 3] in f16  =>  [0, 3]
#include "Analysis/Rules/Rounding.h"

#include <float.h>
#include <string.h>

static Format formatOf(DType dtype) {
  double max = dtypeMax(dtype);
  double halfStep = ldexp(1, ilogb(max) - DTYPES[dtype].mantissaBits - 1);
  return (Format){.dtype = dtype,
                  .minSubnormal = dtypeMinSubnormal(dtype),
                  .minNormal = dtypeMinNormal(dtype),
                  .max = max,
                  .overflow = max + halfStep};
}

// The unit is twice that of rounding to nearest, which leaves room for the analysis's own rounding.
Precision precisionOf(DType own, DType narrow) {
  Precision precision = {
      .own = formatOf(own), .unit = unitInLastPlace(own), .flush = dtypeMinNormal(own)};
  if (!dtypeIsFloat(narrow) || dtypeHolds(narrow, own))
    return precision;
  precision.narrow = formatOf(narrow);
  precision.unit = fmax(precision.unit, unitInLastPlace(narrow));
  precision.flush = fmax(precision.flush, precision.narrow.minNormal);
  return precision;
}

typedef enum Direction { TOWARD_ZERO, AWAY_FROM_ZERO } Direction;

// Of a positive, normal number.
static inline double cutDigits(const Format *format, double magnitude, Direction direction) {
  int extraBits = DBL_MANT_DIG - 1 - DTYPES[format->dtype].mantissaBits;
  uint64_t extra = ((uint64_t)1 << extraBits) - 1;
  uint64_t bits;
  memcpy(&bits, &magnitude, sizeof bits);
  bits = (direction == AWAY_FROM_ZERO ? bits + extra : bits) & ~extra;
  memcpy(&magnitude, &bits, sizeof bits);
  return magnitude;
}

static inline double roundMagnitude(const Format *format, double magnitude, Direction direction) {
  if (magnitude > format->max)
    return magnitude;
  if (magnitude >= format->minNormal)
    return cutDigits(format, magnitude, direction);
  if (direction == TOWARD_ZERO)
    return 0;
  bool roundsToZero = 2 * magnitude < format->minSubnormal;
  return roundsToZero ? magnitude : ceil(magnitude / format->minSubnormal) * format->minSubnormal;
}

static inline double roundUp(const Format *format, double value) {
  if (value < 0)
    return -roundMagnitude(format, -value, TOWARD_ZERO);
  return roundMagnitude(format, value, AWAY_FROM_ZERO);
}

static inline Extent roundOutward(const Format *format, Extent extent) {
  return interval(-roundUp(format, -extent.low), roundUp(format, extent.high));
}

Extent roundExtent(const Precision *precision, Extent extent) {
  if (extentIsEmpty(extent))
    return extent;
  Extent own = roundOutward(&precision->own, extent);
  return precision->narrow.dtype ? roundOutward(&precision->narrow, own) : own;
}

// Each element changes by a fraction of itself, so the ball only grows by that fraction.
void roundChannel(const Precision *precision, Channel *channel) {
  channel->extent = roundExtent(precision, channel->extent);
  double outside = fabs(channel->centre) + channel->error;
  double whole = outside + channel->reach;
  channel->error +=
      precision->unit * outside + (whole < precision->flush ? whole : precision->flush);
  channel->reach *= 1 + precision->unit;
}
