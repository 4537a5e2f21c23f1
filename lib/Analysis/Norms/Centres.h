// The two ways in which exporters take a norm's variance round another centre than its data's. Each
// is the same in exact arithmetic, but no limit holds for it once it is rounded.
#ifndef PRECAST_ANALYSIS_NORMS_CENTRES_H
#define PRECAST_ANALYSIS_NORMS_CENTRES_H

#include "Rewrite/Describe.h"

// mean(x * x) - mean(x) * mean(x), as Flax writes it.
typedef struct OnePassVariance {
  MlirValue data, mean; // the mean lacks the axes that are summed
  MlirOperation sumOfSquares;
  AxisSet summed;
} OnePassVariance;

// The op is the difference.
bool findOnePassVariance(Graph *graph, MlirOperation op, OnePassVariance *found);

// Whether both tensors are x - mean(x), element for element, with means of the same terms.
bool areCentredAlike(Graph *graph, MlirValue one, MlirValue other);

#endif
