// The loops behind LayerSums.h. Each table of kernels compiles them for its own instruction set.
// The compiler may vectorise them but not reorder a sum, so all give the same bits.
#ifndef PRECAST_NUMERIC_KERNELS_LAYERLOOPS_H
#define PRECAST_NUMERIC_KERNELS_LAYERLOOPS_H

#include "Numeric/Kernels/Kernels.h"

#include <math.h>

INLINED void addTerm(SumArrays totals, int64_t total, SumArrays factors, int64_t factor,
                     float weight) {
  float scaled = factors.square[factor] * weight;
  totals.linear[total] += factors.linear[factor] * weight;
  totals.square[total] += scaled * scaled;
  totals.absolute[total] += factors.absolute[factor] * fabsf(weight);
}

// With several rows at once, each total is loaded and stored once for all of them.
INLINED void addRowsLoop(SumArrays totals, SumArrays factors, const float *restrict weights,
                         int64_t stride, int64_t rows, int64_t columns) {
  enum { AT_ONCE = 4 };
  int64_t row = 0;
  for (; row + AT_ONCE <= rows; row += AT_ONCE)
    for (int64_t column = 0; column < columns; ++column)
      for (int i = 0; i < AT_ONCE; ++i)
        addTerm(totals, column, factors, row + i, weights[(row + i) * stride + column]);
  for (; row < rows; ++row)
    for (int64_t column = 0; column < columns; ++column)
      addTerm(totals, column, factors, row, weights[row * stride + column]);
}

// Independent lanes fix the order of the sum.
INLINED void addIntoOneLoop(SumArrays total, SumArrays factors, const float *restrict weights,
                            int64_t count) {
  enum { LANES = 16 };
  float linear[LANES] = {0};
  float square[LANES] = {0};
  float absolute[LANES] = {0};
  SumArrays lanes = {.linear = linear, .square = square, .absolute = absolute};
  int64_t done = 0;
  for (; done + LANES <= count; done += LANES)
    for (int lane = 0; lane < LANES; ++lane)
      addTerm(lanes, lane, factors, done + lane, weights[done + lane]);
  for (; done < count; ++done)
    addTerm(total, 0, factors, done, weights[done]);
  for (int lane = 0; lane < LANES; ++lane) {
    *total.linear += linear[lane];
    *total.square += square[lane];
    *total.absolute += absolute[lane];
  }
}

#endif
