// New weights and a new bias for a convolution or a matrix product: worked out first, and put in
// place only when all of a fold is known to succeed.
#ifndef PRECAST_TRANSFORMS_FOLD_LAYER_H
#define PRECAST_TRANSFORMS_FOLD_LAYER_H

#include "Rewrite/Describe.h"
#include "Transforms/Fold/ScaleShift.h"

typedef struct Layer {
  Evaluator evaluator;
  MlirOperation op;
  Contraction contraction;
  Channels channels;
  DType dtype;               // of the result
  Tensor weight;             // read when it is first needed
  Tensor newWeight, newBias; // zeroed where nothing changes
} Layer;

// `dataOperand` must be the layer's input. With NO_OPERAND, either operand of a symmetric product
// may be the weight. Release the layer even if this fails.
bool layerOpen(Layer *layer, Graph *graph, int64_t maxGrowth, MlirOperation op, int dataOperand);
void layerRelease(Layer *layer);

static inline bool layerHasBias(const Layer *layer) {
  return layer->contraction.bias != NO_OPERAND;
}
// Whether a shift of the input channels equals a shift of the output channels.
bool layerPassesShift(const Layer *layer);

// The vectors below are f64, with one element, or one for each input or output channel.
// `scaled` is the value that holds the outputs with their scale.
bool layerScaleOutputs(Layer *layer, const Tensor *scale, MlirValue scaled);
bool layerScaleInputs(Layer *layer, const Tensor *scale);
// bias * scale + shift. The scale may be null.
bool layerUpdateBias(Layer *layer, const Tensor *scale, const Tensor *shift);
// The shift of each output that equals this shift of the inputs.
bool layerPassShift(Layer *layer, const Tensor *shift, Tensor *outputShift);
// The sum of each output's squared weights.
bool layerSumSquares(Layer *layer, Tensor *squares);

// `folded` is the location of what went into the new constants.
void layerCommit(Layer *layer, Storage sources, MlirLocation folded);

#endif
