// Rounds a weight so that its layer's outputs change least, as GPTQ does (Frantar and others,
// 2022).
#ifndef PRECAST_SEARCH_FEEDBACK_H
#define PRECAST_SEARCH_FEEDBACK_H

#include "Numeric/Quantize.h"
#include "Search/Covariance.h"

// `result` comes from `quantize`, and is overwritten; it stays if the covariance is of no use. The
// grouping's length is the covariance's channels. `loss` gets the squared error of the outputs over
// their own square, roughly, and otherwise stays too.
bool roundWithFeedback(Compute *compute, const Tensor *weight, const Grouping *grouping, int bits,
                       const Covariance *covariance, Quantized *result, double *loss);

#endif
