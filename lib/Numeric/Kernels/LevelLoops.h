// The loops behind Quantize.h. Each table of kernels compiles them for its own instruction set. The
// compiler vectorises them across groups, which reorders no sum, so all give the same bits.
#ifndef PRECAST_NUMERIC_KERNELS_LEVELLOOPS_H
#define PRECAST_NUMERIC_KERNELS_LEVELLOOPS_H

#include "Numeric/Float.h"
#include "Numeric/Kernels/Kernels.h"

#include <math.h>

// Adding this leaves no digits after the point, and so rounds to nearest even.
#define LEVEL_ROUNDER 0x1.8p23F

INLINED float nearestLevel(float value, float lowest) {
  float highest = -lowest - 1;
  value = value > lowest ? value : lowest;
  value = value < highest ? value : highest;
  return (value + LEVEL_ROUNDER) - LEVEL_ROUNDER;
}

// The value of greatest magnitude, with its sign. A NaN or an infinity gives NaN. With the sign
// rotated to the lowest bit, floats compare as integers, whose maximum the compiler vectorises.
INLINED void findPeaks(const float *restrict tile, int64_t rows, float *restrict peaks) {
  uint32_t greatest[TILE_GROUPS] = {0};
  for (const float *row = tile; row < tile + rows * TILE_GROUPS; row += TILE_GROUPS) {
    for (int group = 0; group < TILE_GROUPS; ++group) {
      uint32_t bits = bitsOfFloat(row[group]);
      uint32_t rotated = bits << 1 | bits >> 31;
      greatest[group] = rotated > greatest[group] ? rotated : greatest[group];
    }
  }
  for (int group = 0; group < TILE_GROUPS; ++group) {
    float peak = floatOfBits(greatest[group] >> 1 | greatest[group] << 31);
    peaks[group] = peak + peak * 0;
  }
}

// With x the values over their peak and q their levels, the best scale is sum(xq) / sum(qq), and it
// takes sum(xq)^2 / sum(qq) off the squared error.
INLINED void tryReach(const float *restrict tile, const ScaleSearch *search, float reach,
                      const float *restrict inverses, float *restrict gains,
                      float *restrict scales) {
  float products[TILE_GROUPS] = {0};
  float squares[TILE_GROUPS] = {0};
  float lowest = search->lowest;
  for (int64_t row = 0; row < search->rows; ++row) {
    float importance = search->importance ? search->importance[row] : 1;
    for (int group = 0; group < TILE_GROUPS; ++group) {
      float value = tile[row * TILE_GROUPS + group] * inverses[group];
      float level = nearestLevel(value * reach, lowest);
      float weighted = importance * level;
      products[group] += weighted * value;
      squares[group] += weighted * level;
    }
  }
  for (int group = 0; group < TILE_GROUPS; ++group) {
    float scale = products[group] / squares[group];
    float gain = scale * products[group];
    scales[group] = gain > gains[group] ? scale : scales[group];
    gains[group] = gain > gains[group] ? gain : gains[group];
  }
}

INLINED void searchScalesLoop(const float *restrict tile, const ScaleSearch *search,
                              float *restrict result) {
  float peaks[TILE_GROUPS];
  float inverses[TILE_GROUPS];
  float gains[TILE_GROUPS] = {0};
  float scales[TILE_GROUPS] = {0};
  findPeaks(tile, search->rows, peaks);
  for (int group = 0; group < TILE_GROUPS; ++group)
    inverses[group] = 1 / peaks[group];
  for (int i = 0; i < search->reachCount; ++i)
    tryReach(tile, search, search->reaches[i], inverses, gains, scales);
  for (int group = 0; group < TILE_GROUPS; ++group)
    result[group] = scales[group] * peaks[group];
}

INLINED void roundToLevelsLoop(const float *restrict values, const float *restrict factors,
                               int64_t step, float lowest, int8_t *restrict levels, int64_t count) {
  if (step)
    for (int64_t i = 0; i < count; ++i)
      levels[i] = (int8_t)(int32_t)nearestLevel(values[i] * factors[i], lowest);
  else
    for (int64_t i = 0; i < count; ++i)
      levels[i] = (int8_t)(int32_t)nearestLevel(values[i] * factors[0], lowest);
}

#endif
