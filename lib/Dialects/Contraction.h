// A convolution or a matrix product, described by what each axis does:
//
//   result[batch, inputFree, weightFree] =
//       sum over summed of input[batch, inputFree, summed] * weight[batch, summed, weightFree]
//
// Each of the four is a list, and an entry links the axes that share one index. So for
// [N, H, C] x [N, C, W] -> [N, H, W]:
//
//                input  weight  result
//   batch          0      0       0
//   inputFree      1      -       1
//   summed         2      1       -
//   weightFree     -      2       2
//
// In a convolution, the kernel's taps are summed axes of the weight alone. The axes along which
// its window slides are not listed.
#ifndef PRECAST_DIALECTS_CONTRACTION_H
#define PRECAST_DIALECTS_CONTRACTION_H

#include "Numeric/Shape.h"

enum { NO_AXIS = -1, NO_OPERAND = -1 };

// As a number of groups: each input channel is one.
enum { GROUP_PER_INPUT = 0 };

// Axes count from the front. A tensor that lacks the index has NO_AXIS.
typedef struct AxisLink {
  int input, weight, result;
} AxisLink;

typedef struct AxisLinks {
  int count;
  AxisLink items[MAX_RANK];
} AxisLinks;

typedef struct Contraction {
  int input, weight, bias; // operand numbers; the bias may be NO_OPERAND
  AxisLinks batch, inputFree, summed, weightFree;
  // Groups split the input and output channels, which are defined below.
  int64_t groups;
  // Whether the weight holds all input channels but one group's outputs, instead of the reverse.
  bool outputsPerGroup;
  // The shape in which to see the weight, where its own lacks a channel axis or has the groups as
  // one more. The lists then speak of these axes. Of rank zero for any other weight.
  Shape weightView;
  // Whether the result has an axis for the groups, just before that of one group's outputs.
  bool splitsOutputs;
  // Whether the bias has the result's shape, and the sum starts from it.
  bool startsFromBias;
  // Whether every output sums over all taps, so that no padding or gap hides part of a shift.
  bool seesAllTaps;
  // Whether either operand could be the weight, as in a plain product of matrices.
  bool symmetric;
} Contraction;

// A product of operands 0 and 1 without a bias, to which the caller adds the axes.
Contraction plainProduct(void);
void addBatchAxis(Contraction *contraction, AxisLink link);
void addInputFreeAxis(Contraction *contraction, int input, int result);
void addSummedAxis(Contraction *contraction, int input, int weight);
void addWeightFreeAxis(Contraction *contraction, int weight, int result);

// Where a convolution has its channels.
typedef struct ChannelAxes {
  int input, output;             // in the input, and in the result
  int weightInput, weightOutput; // both in the weight
} ChannelAxes;

// A convolution of operand 0 with operand 1, in one group, padded and without a bias. The weight's
// other axes are its taps; `weightRank` is negative if it is not known.
Contraction plainConvolution(ChannelAxes channels, int weightRank);

// Scales and shifts fold along one axis on each side. The input channels are the last summed axis,
// and the output channels the weight's last free axis; a product with a vector may have none.
bool hasChannelAxes(const Contraction *contraction);
ChannelAxes channelAxesOf(const Contraction *contraction);

// The weight's own shape, or its view.
static inline Shape viewOfWeight(const Contraction *contraction, const Shape *own) {
  return contraction->weightView.rank ? contraction->weightView : *own;
}
// The same product with its other operand as the weight. It must be symmetric.
Contraction swapOperands(const Contraction *contraction);

#endif
