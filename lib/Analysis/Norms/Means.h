// How far apart two computations of one mean can be.
#ifndef PRECAST_ANALYSIS_NORMS_MEANS_H
#define PRECAST_ANALYSIS_NORMS_MEANS_H

#include "Analysis/Norms/Statistic.h"

// If no finite term has a magnitude above m, and m is at most `mostMagnitude`, then the means are
// within share * m + underflow of each other, and neither they nor a difference from them overflow.
typedef struct Gap {
  Element term;
  double share, underflow;
  double exactShare; // the part of it that would remain without rounding
  double mostMagnitude;
} Gap;

// Both elements are differences. False unless their second operands are multiples of sums of the
// same terms, and the first operand of `one` is among those.
bool readGapBetweenMeans(Tracer *tracer, const Element *one, const Element *other, Gap *gap);

#endif
