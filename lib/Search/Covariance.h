// How a layer's input channels vary together, over the samples.
#ifndef PRECAST_SEARCH_COVARIANCE_H
#define PRECAST_SEARCH_COVARIANCE_H

#include "Numeric/Tensor.h"

typedef struct Covariance {
  Tensor sums;     // f32, of [channels, channels]. Only the lower triangle and the diagonal are set
  int64_t vectors; // that have been added
} Covariance;

bool covarianceOpen(Covariance *covariance, int64_t channels, Error *error);
// Adds x x^T for each vector x along the axis, which has the covariance's channels.
bool covarianceAdd(Compute *compute, Covariance *covariance, const Tensor *input, int axis);

static inline int64_t channelsOf(const Covariance *covariance) {
  return covariance->sums.shape.dims[0];
}

#endif
