// A weight as small integers, its levels, and a 16-bit scale for each group of them:
//
//   [0.5, -0.8, 0.1, 0.3]   is about   [5, -8, 1, 3] * 0.1
#ifndef PRECAST_NUMERIC_QUANTIZE_H
#define PRECAST_NUMERIC_QUANTIZE_H

#include "Numeric/Kernels/Kernels.h"
#include "Numeric/Tensor.h"

// A weight of any shape, seen as [outer, length, inner]. Groups of `size` lie along its middle
// axis, and the last may be shorter.
typedef struct Grouping {
  int64_t outer, length, inner, size;
} Grouping;

int64_t groupCount(const Grouping *grouping);

// Where an output has the element `index` of an axis of this length.
static inline int64_t placeInWeight(const Grouping *grouping, int64_t output, int64_t index,
                                    int64_t length) {
  return (output / grouping->inner * length + index) * grouping->inner + output % grouping->inner;
}

typedef struct Quantized {
  Tensor levels; // i8, of [outer, length, inner]
  Tensor scales; // f16 or bf16, of [outer, groups, inner]
} Quantized;

// `bits` is 8 or 4.
ScaleSearch scaleSearchFor(int bits, int64_t rows);
// Rounds a tile's scales to `dtype` into `stored`, and gives the factors that take values to
// levels. False if the type keeps too few digits of one of them, or if one is NaN.
bool storeScales(DType dtype, const float *scales, int64_t count, void *stored, float *factors);

void quantizedRelease(Quantized *quantized);

// The scales are f16, unless the weight is bf16 or they need its range. The weight is no splat.
// Fails on a value that is not finite. Release the result either way.
bool quantize(Compute *compute, const Tensor *weight, const Grouping *grouping, int bits,
              Quantized *result);

// The places along the middle axis that have values, but where nearly all levels are zero. It looks
// at a few outputs only.
int64_t countLostInputs(const Tensor *weight, const Quantized *quantized, const Grouping *grouping);

// Takes 4-bit levels of [groups, size, inner] to bytes of [groups, size / 2, inner]. The first half
// of a group goes into their low bits, and the second into their high ones.
bool packHalves(Compute *compute, const Tensor *levels, Tensor *packed);

#endif
