// A channel vanishes when a fold takes its largest weight from where a type has digits for it to
// where it has few or none:
//
//   matmul(%x, [1, 0.01]) * [1, 1e-6]    =>    matmul(%x, [1, 1e-8])      in f16, [1, 0]
//
// Trained networks have such channels, where a gamma is all but zero. Those do no harm, since the
// next layer adds them to live ones. So a fold is declined only if the channel may be seen alone.
//
// The search of a channel ends at its first weight of ordinary size, which is usually its first.
#include "Analysis/Demands/Guesses.h"
#include "Analysis/Folds/FoldSafety.h"

// The weights of one channel: a range along each axis.
typedef struct Box {
  Shape begin, end;
} Box;

static void restrictBox(Box *box, int axis, int64_t begin, int64_t size) {
  box->begin.dims[axis] = begin;
  box->end.dims[axis] = begin + size;
}

// One of the weight's channel axes holds all channels of its side, and the other one group's.
static Box boxOfChannel(const ScaledWeights *weights, bool isOutput, int64_t channel) {
  const Shape *shape = &weights->before->shape;
  ChannelAxes axes = weights->channels->axes;
  int own = isOutput ? axes.weightOutput : axes.weightInput;
  int other = isOutput ? axes.weightInput : axes.weightOutput;
  Box box = {.begin = shapeFilled(shape->rank, 0), .end = *shape};
  restrictBox(&box, own, channel % shape->dims[own], 1);
  if (isOutput == weights->contraction->outputsPerGroup) {
    int64_t inGroup = shape->dims[other] / weights->channels->groups;
    restrictBox(&box, other, channel / shape->dims[own] * inGroup, inGroup);
  }
  return box;
}

// Moves to the box's next element in row-major order. False after the last.
static bool advance(const Box *box, const Shape *strides, Shape *place, int64_t *index) {
  for (int fromEnd = 0; fromEnd < place->rank; ++fromEnd) {
    int axis = place->rank - 1 - fromEnd;
    if (place->dims[axis] + 1 < box->end.dims[axis]) {
      ++place->dims[axis];
      *index += strides->dims[axis];
      return true;
    }
    *index -= (place->dims[axis] - box->begin.dims[axis]) * strides->dims[axis];
    place->dims[axis] = box->begin.dims[axis];
  }
  return false;
}

// The largest magnitude in the box, or the first that reaches `enough`.
static double largestIn(const Tensor *tensor, const Box *box, double enough) {
  Shape strides = shapeStrides(&tensor->shape);
  Shape place = box->begin;
  int64_t index = 0;
  for (int axis = 0; axis < place.rank; ++axis)
    index += place.dims[axis] * strides.dims[axis];
  double largest = 0;
  do
    largest = fmax(largest, fabs(tensorGetReal(tensor, index)));
  while (largest < enough && !tensor->splat && advance(box, &strides, &place, &index));
  return largest;
}

// The type in which the box's weights vanish, if there is one.
static DType typeThatLoses(const ScaledWeights *weights, const Box *box) {
  double after = largestIn(weights->after, box, FAINTEST_WEIGHT);
  if (after >= FAINTEST_WEIGHT)
    return DTYPE_NONE;
  double before = largestIn(weights->before, box, FAINTEST_WEIGHT * NOTABLE_SHRINKING);
  if (before == 0 || before < after * NOTABLE_SHRINKING)
    return DTYPE_NONE;
  DType own = weights->before->dtype;
  if (after < FAINTEST_WEIGHT / dtypeMinSubnormal(DTYPE_F16) * dtypeMinSubnormal(own))
    return own;
  return mayMoveToF16(own) && before >= FAINTEST_WEIGHT ? DTYPE_F16 : DTYPE_NONE;
}

typedef struct Loss {
  DType type; // DTYPE_NONE if no channel vanishes
  bool isOutput;
  int64_t channel;
} Loss;

// A scale of zero loses nothing: it makes the zeros that the graph asks for.
static bool isZeroed(const ScaledWeights *weights, bool isOutput, int64_t channel) {
  const Tensor *scale = weights->scale;
  if (tensorIsUniform(scale))
    return tensorGetReal(scale, 0) == 0;
  return isOutput == weights->scalesOutputs && tensorGetReal(scale, channel) == 0;
}

static Loss findLoss(const ScaledWeights *weights, bool isOutput) {
  int64_t count = isOutput ? weights->channels->outputs : weights->channels->inputs;
  for (int64_t channel = 0; channel < count; ++channel) {
    if (isZeroed(weights, isOutput, channel))
      continue;
    Box box = boxOfChannel(weights, isOutput, channel);
    DType type = typeThatLoses(weights, &box);
    if (type)
      return (Loss){.type = type, .isOutput = isOutput, .channel = channel};
  }
  return (Loss){.type = DTYPE_NONE};
}

static bool hasLiveChannel(const Tensor *weights) {
  Box whole = {.begin = shapeFilled(weights->shape.rank, 0), .end = weights->shape};
  double ordinary = 1 / HARMLESS_GAIN;
  return largestIn(weights, &whole, ordinary) >= ordinary;
}

static bool checkNoChannelVanishes(Graph *graph, const ScaledWeights *weights) {
  Loss loss = findLoss(weights, weights->scalesOutputs);
  // An input whose scale is small may be as large as that is small, so no other drowns it.
  bool matters = loss.type && !weights->scalesOutputs;
  if (!loss.type)
    loss = findLoss(weights, !weights->scalesOutputs);
  if (!loss.type)
    return true;
  if (!matters && hasLiveChannel(weights->after) && !faintChannelMatters(graph, weights->result))
    return true;
  return GRAPH_FAIL(graph, "%s for %s (%s channel %lld) [a guess]",
                    guessReason(GUESS_FAINT_CHANNEL), dtypeName(loss.type),
                    loss.isOutput ? "output" : "input", (long long)loss.channel);
}

// A layer would have to stay wide for such weights.
static bool checkWeightsNotTooLarge(Graph *graph, const ScaledWeights *weights) {
  double limit = dtypeMax(DTYPE_F16);
  double after = extentMagnitude(tensorExtent(graph->compute.pool, weights->after));
  if (after <= limit || extentMagnitude(tensorExtent(graph->compute.pool, weights->before)) > limit)
    return true;
  return GRAPH_FAIL(graph, "the scaled weights would reach %g, and f16's limit is %g", after,
                    limit);
}

bool checkScaledWeights(Graph *graph, const ScaledWeights *weights) {
  if (tensorCount(weights->before) == 0)
    return true;
  Extent scales = magnitudesOf(weights->scale);
  bool mayGoNarrow = mayMoveToF16(weights->before->dtype);
  if (mayGoNarrow && scales.high > HARMLESS_GAIN && !checkWeightsNotTooLarge(graph, weights))
    return false;
  return scales.low * NOTABLE_SHRINKING > 1 || checkNoChannelVanishes(graph, weights);
}
