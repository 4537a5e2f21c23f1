// What each layer's input is like on the samples, for the rounding of its weight.
#ifndef PRECAST_SEARCH_LAYERINPUTS_H
#define PRECAST_SEARCH_LAYERINPUTS_H

#include "Search/Variants.h"

// Runs the base on the tuning samples, and gathers the covariance of each layer's input. False
// after a diagnostic.
bool gatherCovariances(Variants *variants);

#endif
