// A sample for when there is no real one. Floats are standard normal. Integers are 0 to 3, since
// they are often indices. Both keep what the model and its reference promise of their arguments.
#ifndef PRECAST_MEASURE_RANDOMSAMPLE_H
#define PRECAST_MEASURE_RANDOMSAMPLE_H

#include "Measure/Samples.h"

// Fills `sample` with tensors of `smallestSampleShape`. One seed always gives the same. After a
// failure, `sample` has the arguments before the one that failed.
bool drawSample(Compute *compute, ProgramPair programs, uint64_t seed, TensorList *sample);

#endif
