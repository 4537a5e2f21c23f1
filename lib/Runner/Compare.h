// How far a result is from the reference's.
#ifndef PRECAST_RUNNER_COMPARE_H
#define PRECAST_RUNNER_COMPARE_H

#include "Numeric/Tensor.h"

#include <stdio.h>

typedef struct Counts {
  int64_t nans, infinities;
} Counts;

// The errors and the cosine are over the places where both values are finite.
typedef struct Difference {
  double absolute;
  double relative; // the absolute error over the reference's largest finite magnitude
  double cosine;
  Counts model, reference;
  int64_t unmatched; // places where one value is not finite, and the other is not the same
  bool integers;
} Difference;

#define NO_DIFFERENCE ((Difference){.cosine = 1})

// The tensors have one shape and any types, and are not splats.
Difference compareTensors(const Tensor *model, const Tensor *reference);
// Keeps the worse of each measure, and adds up the counts.
void mergeDifference(Difference *total, const Difference *next);
// `error` over `scale`, where no error is none even on no scale.
static inline double relativeTo(double error, double scale) {
  return error > 0 ? error / scale : 0;
}

void printDifference(FILE *stream, const Difference *difference);

#endif
