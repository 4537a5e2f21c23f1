// How far a result is from the reference's.
#ifndef PRECAST_MEASURE_DIFFERENCE_H
#define PRECAST_MEASURE_DIFFERENCE_H

#include "Numeric/Tensor.h"

#include <math.h>

typedef struct NonFiniteCounts {
  int64_t nans, infinities;
} NonFiniteCounts;

// An unmatched place makes the errors infinite. That, or any NaN, makes the cosine a NaN.
typedef struct Difference {
  double absolute;
  double relative; // the absolute error over the reference's largest finite magnitude
  double cosine;
  NonFiniteCounts model, reference;
  int64_t unmatched; // places where one value is not finite, and the other is not the same
  bool integers;     // neither tensor is of floats
} Difference;

#define NO_DIFFERENCE ((Difference){.cosine = 1})

// The tensor is not a splat.
NonFiniteCounts countNonFinite(const Tensor *tensor);

// The tensors have one shape and any types, and are not splats.
Difference compareTensors(const Tensor *model, const Tensor *reference);
// Keeps the worse of each measure, and adds up the counts.
void mergeDifference(Difference *total, const Difference *next);

// `error` over `scale`, where no error is none even on no scale.
static inline double relativeTo(double error, double scale) {
  return error > 0 ? error / scale : 0;
}

// The same NaN or inf is no error, and any other is an infinite one.
static inline double errorBetween(double model, double reference) {
  if (model == reference || (isnan(model) && isnan(reference)))
    return 0;
  return isfinite(model) && isfinite(reference) ? fabs(model - reference) : INFINITY;
}

#endif
