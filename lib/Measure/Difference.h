// How far a result is from the reference's.
#ifndef PRECAST_MEASURE_DIFFERENCE_H
#define PRECAST_MEASURE_DIFFERENCE_H

#include "Numeric/Tensor.h"

typedef struct NonFiniteCounts {
  int64_t nans, infinities;
} NonFiniteCounts;

// The errors and the cosine are over the places where both values are finite.
typedef struct Difference {
  double absolute;
  double relative; // the absolute error over the reference's largest finite magnitude
  double cosine;
  NonFiniteCounts model, reference;
  int64_t unmatched; // places where one value is not finite, and the other is not the same
  bool integers;     // neither tensor is of floats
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

// The largest relative errors that pass.
typedef struct Tolerance {
  double floats, integers;
} Tolerance;

#define DEFAULT_TOLERANCE ((Tolerance){.floats = 0.01, .integers = 0})

// The one that applies to this difference.
double toleranceFor(const Difference *difference, Tolerance tolerance);
// An unmatched NaN or inf is past any tolerance.
bool isWithinTolerance(const Difference *difference, Tolerance tolerance);

#endif
