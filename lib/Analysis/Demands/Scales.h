// A value's scale: a guess at its size, for where its bound is too loose to tell. An input counts
// as about one, and the scale is what constants have done to that since.
#ifndef PRECAST_ANALYSIS_DEMANDS_SCALES_H
#define PRECAST_ANALYSIS_DEMANDS_SCALES_H

#include "Analysis/Bounds/Bounds.h"

typedef struct Scale {
  double size;
  // Of negative constants among the elements: masks, padding, or the start of a maximum. A maximum
  // or an exponential leaves nothing of them.
  double depth;
} Scale;

typedef struct Scales {
  const Bounds *bounds;
  DType narrow;
  Scale *latest;   // for each place
  double *largest; // over all the times that each place is reached
} Scales;

// The bounds have read all weights. Release the scales even if this fails.
bool guessScales(Scales *scales, const Bounds *bounds, DType narrow);
void scalesRelease(Scales *scales);

double scaleOf(const Scales *scales, MlirValue value);

#endif
