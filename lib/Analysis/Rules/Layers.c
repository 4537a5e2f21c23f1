// Convolutions and matrix products. Any product of n terms lies within n * |x| * |w|. Three things
// give far less than that, and the rule takes the least:
//
// - Constant weights. Input i is centre[i] plus an error, so output j lies within
//   sum(centre[i] * w[i][j]) +- sum(error[i] * |w[i][j]|).
// - A norm before them. Its vectors have a limited length, so by Cauchy and Schwarz its reach adds
//   only the length of reach[i] * w[i][j] over i, and not the sum.
// - A softmax before either operand. Its weights add up to one, so n drops out.
//
// For 576 normalised inputs and weights of about 0.1, that gives 24 * 2.4 = 58, where
// plain intervals give 576 * 24 * 0.1 = 1382.
#include "Analysis/Rules/Rule.h"
#include "Numeric/LayerSums.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"

#include <float.h>

// Past this, sums in f32 are too coarse to bound anything.
enum { LONGEST_WEIGHTED_SUM = 1 << 20 };

typedef struct Layer {
  const Rule *rule;
  Contraction contraction;
  const Bound *input, *weight;
  Precision accumulator;
  double terms;
  int looseness;
  // The rest is for constant weights.
  Channels channels;
  double taps;           // how many vectors of input channels one total covers
  bool termsMayBeAbsent; // a total covers more than some output, or some partial sum, has
} Layer;

// The most that the magnitudes of one output's elements of this operand add up to.
static double summedMagnitude(const Layer *layer, const Bound *operand, bool isInput) {
  const AxisLinks *summed = &layer->contraction.summed;
  int axis = NO_AXIS;
  if (summed->count == 1 && layer->rule->info->role == ROLE_MATMUL)
    axis = isInput ? summed->items[0].input : summed->items[0].weight;
  double plain = multiplyBounds(fmin(layer->terms, MOST_TERMS), boundMagnitude(operand));
  return operand->sumLimit > 0 && operand->sumAxis == axis ? fmin(plain, operand->sumLimit) : plain;
}

// The sum of the magnitudes of one output's terms. It holds each partial sum too.
static double coarseMagnitude(const Layer *layer) {
  double byInput = multiplyBounds(summedMagnitude(layer, layer->input, /*isInput=*/true),
                                  boundMagnitude(layer->weight));
  double byWeight = multiplyBounds(summedMagnitude(layer, layer->weight, /*isInput=*/false),
                                   boundMagnitude(layer->input));
  return fmin(byInput, byWeight);
}

// What rounding the products and adding them can add to terms of this total magnitude.
static double summingError(const Layer *layer, double magnitude) {
  double steps = fmin(layer->terms, MOST_TERMS) + 1;
  return 2 * steps * roundingError(&layer->accumulator, magnitude);
}

static Extent coarseExtent(const Layer *layer) {
  double magnitude = coarseMagnitude(layer);
  Extent extent = intervalAround(magnitude + summingError(layer, magnitude));
  bool isPositive = layer->input->extent.low >= 0 && layer->weight->extent.low >= 0;
  return interval(isPositive ? 0 : extent.low, extent.high);
}

// Constant weights.

static bool isDepthwise(const Layer *layer) { return layer->contraction.groups == GROUP_PER_INPUT; }

// Whether the weight's input axis runs along the input's channels.
static bool seesInputChannels(const Layer *layer) {
  const Bound *input = layer->input;
  return input->channels && input->axis == layer->channels.axes.input &&
         input->channelCount == layer->channels.inputs &&
         (layer->channels.groups == 1 || isDepthwise(layer));
}

// Input i, as it enters the sums. The roundings of its weight and of the sum are in its error.
static Channel termOf(const Layer *layer, int64_t i, double weightUnit) {
  Bound whole = withoutAxes(layer->input);
  Channel term = channelOf(seesInputChannels(layer) ? layer->input : &whole, i);
  if (isDepthwise(layer) || term.reach == 0) {
    Extent extent =
        layer->termsMayBeAbsent ? joinExtents(term.extent, interval(0, 0)) : term.extent;
    term = channelOf(&(Bound){.extent = extent}, 0);
  } else if (layer->termsMayBeAbsent) {
    term.centre /= 2;
    term.error += fabs(term.centre);
  }
  double outside = fabs(term.centre) + term.error;
  // The layer adds in its accumulator, and this analysis in f32.
  double summed = layer->taps * (double)layer->channels.inputs + 4;
  double ownSumUnit = 2 * summed * FLT_EPSILON;
  double sumUnit = 2 * (layer->terms + 1) * layer->accumulator.unit + ownSumUnit;
  term.error += weightUnit * outside + sumUnit * (1 + weightUnit) * (outside + term.reach);
  term.reach *= (1 + weightUnit) * (1 + ownSumUnit);
  term.error *= 1 + ownSumUnit;
  return term;
}

// Its arrays are one allocation.
static bool allocateTriple(Graph *graph, const Shape *shape, Triple *triple) {
  int64_t count = shapeCount(shape);
  float *all = calloc((size_t)count * 3, sizeof *all);
  *triple = (Triple){.shape = *shape, .linear = all};
  if (!all)
    return checkMemory(graph, false);
  triple->square = all + count;
  triple->absolute = all + 2 * count;
  return true;
}

// The factors are divided by `scale`, so that their products with the weights stay in range.
static void fillFactors(const Layer *layer, double scale, Triple *factors) {
  double weightUnit = layer->rule->narrow ? precisionOf(DTYPE_F64, layer->rule->narrow).unit : 0;
  for (int64_t i = 0, count = shapeCount(&factors->shape); i < count; ++i) {
    Channel term = termOf(layer, i, weightUnit);
    factors->linear[i] = (float)(term.centre / scale);
    factors->square[i] = (float)(term.reach / scale);
    factors->absolute[i] = (float)(term.error / scale);
  }
}

// What underflow can hide: of weights and products in the layer, and of terms in the sums here.
static double underflowError(const Layer *layer, double scale) {
  double summed = layer->taps * (double)layer->channels.inputs;
  double weight = boundMagnitude(layer->weight);
  double flush = precisionOf(valueDType(operandOf(layer->rule->op, layer->contraction.weight)),
                             layer->rule->narrow)
                     .flush;
  double ofWeights = layer->terms * boundMagnitude(layer->input) * fmin(weight, flush);
  double ofProducts =
      2 * (layer->terms + 1) * fmin(coarseMagnitude(layer), layer->accumulator.flush);
  double ofTotals = summed * scale * (sqrt((double)FLT_MIN) + FLT_MIN * weight);
  return ofWeights * (1 + (layer->terms + 1) * layer->accumulator.unit) + ofProducts + ofTotals;
}

// False if a total overflowed.
static bool readTotals(const Layer *layer, const Triple *totals, double scale, Channel *outputs) {
  Extent coarse = coarseExtent(layer);
  double hidden = underflowError(layer, scale);
  for (int64_t i = 0; i < shapeCount(&totals->shape); ++i) {
    double centre = scale * totals->linear[i];
    double radius = scale * (sqrt(layer->taps * totals->square[i]) + totals->absolute[i]) + hidden;
    if (!isfinite(centre) || !isfinite(radius))
      return false;
    outputs[i].extent = intersectIntervals(interval(centre - radius, centre + radius), coarse);
  }
  return true;
}

// Null if the sums give no bound.
static Channel *sumWeights(const Layer *layer, const Tensor *weight, const Shape *perOutput) {
  Graph *graph = layer->rule->graph;
  int inputAxis = layer->channels.axes.weightInput;
  Shape perInput = shapeAlong(weight->shape.rank, inputAxis, weight->shape.dims[inputAxis]);
  double scale = fmax(boundMagnitude(layer->input), DBL_MIN);
  Triple factors = {0};
  Triple totals = {0};
  Channel *outputs = NULL;
  if (allocateTriple(graph, &perInput, &factors) && allocateTriple(graph, perOutput, &totals)) {
    fillFactors(layer, scale, &factors);
    addLayerSums(graph->compute.pool, weight, &factors, &totals);
    outputs = newChannels(layer->rule->bounds, shapeCount(perOutput));
  }
  bool isBounded = outputs && readTotals(layer, &totals, scale, outputs);
  free(factors.linear);
  free(totals.linear);
  return isBounded ? outputs : NULL;
}

// Narrows the sum by the weights, and returns the channels that it then has, if any.
static Channel *applyWeights(Layer *layer, const Tensor *weight, Bound *sum) {
  const Rule *rule = layer->rule;
  const Shape *shape = &weight->shape;
  if (!countChannels(rule->graph, rule->op, &layer->contraction, shape, &layer->channels))
    return NULL;
  ChannelAxes axes = layer->channels.axes;
  Shape perOutput = shapeAlong(shape->rank, axes.weightOutput, shape->dims[axes.weightOutput]);
  if (isDepthwise(layer))
    perOutput.dims[axes.weightInput] = shape->dims[axes.weightInput];
  int64_t count = shapeCount(&perOutput);
  int64_t covered = shapeCount(shape) / count;
  if (covered > LONGEST_WEIGHTED_SUM)
    return NULL;
  layer->taps = (double)covered / (isDepthwise(layer) ? 1 : (double)shape->dims[axes.weightInput]);
  layer->termsMayBeAbsent = !layer->contraction.seesAllTaps || (double)covered != layer->terms ||
                            layer->accumulator.unit > FLT_EPSILON;
  Channel *outputs = sumWeights(layer, weight, &perOutput);
  if (!outputs)
    return NULL;
  setChannels(sum, outputs, count, axes.output);
  sum->looseness = layer->looseness;
  bool isInOrder = !isDepthwise(layer) || axes.weightInput < axes.weightOutput;
  if (count == layer->channels.outputs && count > 1 && isInOrder &&
      !layer->contraction.splitsOutputs)
    return outputs;
  *sum = withoutAxes(sum);
  return NULL;
}

static Channel *applyConstantWeights(Layer *layer, Bound *sum) {
  MlirValue value = operandOf(layer->rule->op, layer->contraction.weight);
  Tensor weight;
  bool isWorthIt = layer->input->looseness < UNANCHORED && layer->weight->looseness < UNANCHORED &&
                   !extentIsEmpty(layer->input->extent) && !layer->weight->specials;
  if (!isWorthIt || !isConstant(layer->rule->graph, value) ||
      !readConstant(layer->rule->graph, value, &weight, NULL))
    return NULL;
  weight.shape = viewOfWeight(&layer->contraction, &weight.shape);
  // For a splat, the coarse bound is nearly as good.
  if (weight.splat)
    sum->looseness = layer->looseness;
  Channel *outputs = weight.splat ? NULL : applyWeights(layer, &weight, sum);
  tensorRelease(&weight);
  return outputs;
}

static bool describeLayer(const Rule *rule, Layer *layer) {
  Contraction contraction;
  if (!describeContraction(rule->graph, rule->op, &contraction))
    return false;
  if (!dtypeIsFloat(valueDType(operandOf(rule->op, contraction.input))) ||
      !dtypeIsFloat(valueDType(operandOf(rule->op, contraction.weight))))
    return false;
  if (contraction.symmetric && !isConstant(rule->graph, operandOf(rule->op, contraction.weight)))
    contraction = swapOperands(&contraction);
  *layer = (Layer){.rule = rule,
                   .contraction = contraction,
                   .input = &rule->operands[contraction.input],
                   .weight = &rule->operands[contraction.weight],
                   .accumulator = accumulatorOf(rule),
                   .terms = summedLength(rule->graph, rule->op)};
  if (isinf(layer->terms) && rule->mostTerms > 0)
    layer->terms = rule->mostTerms;
  layer->looseness =
      (int)minInt(maxInt(layer->input->looseness, layer->weight->looseness) + 1, UNANCHORED);
  return true;
}

// The bias is a vector along the output channels, unless the sum starts from it.
static Bound addBias(const Layer *layer, const Bound *sum) {
  const Rule *rule = layer->rule;
  Bound bias = rule->operands[layer->contraction.bias];
  if (layer->contraction.startsFromBias)
    return applyOperator(rule, OPERATOR_ADD, sum, &bias);
  if (hasChannelAxes(&layer->contraction))
    bias.axis = channelAxesOf(&layer->contraction).output;
  else
    bias = withoutAxes(&bias);
  return applyOperator(rule, OPERATOR_ADD, sum, &bias);
}

// The sum may start from the bias, and then rounds with it at each step. Or it may be rounded to
// the result's type before it meets the bias, and overflow where their total would not.
static void allowForBias(const Layer *layer, Bound *sum, Channel *outputs) {
  const Rule *rule = layer->rule;
  double bias = boundMagnitude(&rule->operands[layer->contraction.bias]);
  Extent error = intervalAround(summingError(layer, bias));
  sum->extent = intervalAdd(sum->extent, error);
  for (int64_t i = 0; outputs && i < sum->channelCount; ++i)
    outputs[i].extent = intervalAdd(outputs[i].extent, error);
  Bound alone = withoutAxes(sum);
  roundResult(rule, &alone, NULL);
  sum->specials |= alone.specials;
  roundBound(rule->bounds, &rule->precision, sum, outputs);
}

Bound layerRule(const Rule *rule) {
  Layer layer;
  if (!describeLayer(rule, &layer))
    return unknownResult(rule, resultOf(rule->op));
  Bound sum = boundWithin(coarseExtent(&layer), layer.looseness + 1);
  double partial = boundMagnitude(&sum);
  Channel *outputs = applyConstantWeights(&layer, &sum);
  if (layer.termsMayBeAbsent)
    partial = boundMagnitude(&sum);
  bool hasBias = layer.contraction.bias != NO_OPERAND;
  if (hasBias)
    partial += boundMagnitude(&rule->operands[layer.contraction.bias]);
  if (rule->bounds->options.narrowing.accumulatesNarrow)
    notePeak(rule->finding, partial, sum.looseness);
  sum.specials = layer.input->specials | layer.weight->specials;
  if (mayBeInfinite(&sum) || partial >= layer.accumulator.own.overflow) {
    noteHazard(rule->finding, HAZARD_OVERFLOW);
    sum.specials = MAY_BE_ANY_SPECIAL;
  }
  if (hasBias) {
    allowForBias(&layer, &sum, outputs);
    return addBias(&layer, &sum);
  }
  roundResult(rule, &sum, outputs);
  return sum;
}
