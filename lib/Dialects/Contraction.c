// Builds the four lists of a contraction, and reads its channels from their ends. So a dialect adds
// the axis along which scales fold last.
#include "Dialects/Contraction.h"

#include <assert.h>

static void append(AxisLinks *links, AxisLink link) {
  assert(links->count < MAX_RANK);
  links->items[links->count] = link;
  ++links->count;
}

Contraction plainProduct(void) {
  return (Contraction){
      .input = 0, .weight = 1, .bias = NO_OPERAND, .groups = 1, .seesAllTaps = true};
}

void addBatchAxis(Contraction *contraction, AxisLink link) { append(&contraction->batch, link); }

void addInputFreeAxis(Contraction *contraction, int input, int result) {
  append(&contraction->inputFree, (AxisLink){.input = input, .weight = NO_AXIS, .result = result});
}

void addSummedAxis(Contraction *contraction, int input, int weight) {
  append(&contraction->summed, (AxisLink){.input = input, .weight = weight, .result = NO_AXIS});
}

void addWeightFreeAxis(Contraction *contraction, int weight, int result) {
  append(&contraction->weightFree,
         (AxisLink){.input = NO_AXIS, .weight = weight, .result = result});
}

Contraction plainConvolution(ChannelAxes channels, int weightRank) {
  Contraction convolution = plainProduct();
  convolution.seesAllTaps = false;
  // A malformed op may name channel axes that its weight lacks, so leave room for the last link.
  for (int axis = 0; axis < weightRank && convolution.summed.count < MAX_RANK - 1; ++axis)
    if (axis != channels.weightInput && axis != channels.weightOutput)
      addSummedAxis(&convolution, NO_AXIS, axis);
  addSummedAxis(&convolution, channels.input, channels.weightInput);
  addWeightFreeAxis(&convolution, channels.weightOutput, channels.output);
  return convolution;
}

bool hasChannelAxes(const Contraction *contraction) {
  return contraction->summed.count > 0 && contraction->weightFree.count > 0;
}

ChannelAxes channelAxesOf(const Contraction *contraction) {
  assert(hasChannelAxes(contraction));
  AxisLink inputs = contraction->summed.items[contraction->summed.count - 1];
  AxisLink outputs = contraction->weightFree.items[contraction->weightFree.count - 1];
  return (ChannelAxes){.input = inputs.input,
                       .output = outputs.result,
                       .weightInput = inputs.weight,
                       .weightOutput = outputs.weight};
}

static AxisLinks swapSides(const AxisLinks *links) {
  AxisLinks swapped = {0};
  for (int i = 0; i < links->count; ++i) {
    AxisLink link = links->items[i];
    append(&swapped, (AxisLink){.input = link.weight, .weight = link.input, .result = link.result});
  }
  return swapped;
}

Contraction swapOperands(const Contraction *contraction) {
  assert(contraction->symmetric && contraction->groups == 1);
  Contraction swapped = *contraction;
  swapped.input = contraction->weight;
  swapped.weight = contraction->input;
  swapped.batch = swapSides(&contraction->batch);
  swapped.summed = swapSides(&contraction->summed);
  swapped.inputFree = swapSides(&contraction->weightFree);
  swapped.weightFree = swapSides(&contraction->inputFree);
  return swapped;
}
