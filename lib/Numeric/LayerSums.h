// The three sums over a layer's weights that bound its outputs, in one pass.
#ifndef PRECAST_NUMERIC_LAYERSUMS_H
#define PRECAST_NUMERIC_LAYERSUMS_H

#include "Numeric/Tensor.h"

// Three f32 arrays of one shape, which broadcasts to the weights.
typedef struct Triple {
  Shape shape;
  float *linear, *square, *absolute;
} Triple;

// Adds to each total, over the weights w that it stands for, and with their factors f:
//
//   linear: f.linear * w       square: (f.square * w)^2       absolute: f.absolute * |w|
//
// The weights are no splat. All arithmetic is in f32, in an order that does not depend on the
// threads or the processor.
void addLayerSums(ThreadPool pool, const Tensor *weights, const Triple *factors, Triple *totals);

#endif
