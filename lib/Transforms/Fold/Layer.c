// A vector of channels reaches the weight as a small table that broadcasts to it, so that one pass
// over the weight applies it. Without groups, the table is the vector. With groups, one side's
// channel depends on both of the weight's channel axes. For 4 inputs and 4 outputs in 2 groups, the
// weight is [4 outputs, 2 inputs, taps...], and a scale s of the inputs becomes:
//
//   output 0:  s[0] s[1]
//   output 1:  s[0] s[1]
//   output 2:  s[2] s[3]
//   output 3:  s[2] s[3]
#include "Transforms/Fold/Layer.h"

#include "Analysis/Folds/FoldSafety.h"
#include "IR/Location.h"
#include "Numeric/Weights.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Growth.h"

#include <assert.h>

typedef enum LayerSide { INPUTS, OUTPUTS } LayerSide;

static Graph *graphOf(const Layer *layer) { return layer->evaluator.graph; }

static MlirValue weightOperand(const Layer *layer) {
  return operandOf(layer->op, layer->contraction.weight);
}

static bool hasWeightAsInput(const Layer *layer, int dataOperand) {
  if (dataOperand != NO_OPERAND)
    return dataOperand == layer->contraction.weight;
  return isConstantExpression(graphOf(layer), operandOf(layer->op, layer->contraction.input)) &&
         !isConstantExpression(graphOf(layer), weightOperand(layer));
}

bool layerOpen(Layer *layer, Graph *graph, int64_t maxGrowth, MlirOperation op, int dataOperand) {
  *layer = (Layer){.evaluator = {.graph = graph, .maxGrowth = maxGrowth}, .op = op};
  Contraction *contraction = &layer->contraction;
  if (!describeContraction(graph, op, contraction))
    return false;
  if (contraction->symmetric && hasWeightAsInput(layer, dataOperand))
    *contraction = swapOperands(contraction);
  if (dataOperand != NO_OPERAND && dataOperand != contraction->input)
    return GRAPH_FAIL(graph, "the scaled value is not the layer's input");
  layer->dtype = valueDType(resultOf(op));
  if (!dtypeIn(layer->dtype, REAL_DTYPES) ||
      !dtypeIn(valueDType(weightOperand(layer)), REAL_DTYPES))
    return GRAPH_FAIL(graph, "the layer is quantised");
  Shape shape;
  if (!valueShape(weightOperand(layer), &shape))
    return GRAPH_FAIL(graph, "the layer's weight has no known shape");
  shape = viewOfWeight(contraction, &shape);
  return countChannels(graph, op, contraction, &shape, &layer->channels);
}

void layerRelease(Layer *layer) {
  tensorRelease(&layer->weight);
  tensorRelease(&layer->newWeight);
  tensorRelease(&layer->newBias);
}

// Whether the result has size one along each of the first `count` axes of the list.
static bool areSingle(MlirValue result, const AxisLinks *links, int count) {
  Shape shape;
  for (int i = 0; i < count; ++i)
    if (!valueShape(result, &shape) || shape.dims[links->items[i].result] != 1)
      return false;
  return true;
}

// With other weights for each batch, or along a second free axis, each would need its own bias.
bool layerPassesShift(const Layer *layer) {
  const Contraction *contraction = &layer->contraction;
  MlirValue result = resultOf(layer->op);
  return contraction->seesAllTaps &&
         areSingle(result, &contraction->batch, contraction->batch.count) &&
         areSingle(result, &contraction->weightFree, contraction->weightFree.count - 1);
}

static bool readWeight(Layer *layer) {
  if (layer->weight.dtype)
    return true;
  if (!evaluate(&layer->evaluator, weightOperand(layer), &layer->weight))
    return false;
  layer->weight.shape = viewOfWeight(&layer->contraction, &layer->weight.shape);
  return true;
}

// The channel, on one side, of the weights at these places on the weight's two channel axes.
static int64_t channelOf(const Layer *layer, LayerSide side, int64_t input, int64_t output) {
  const Channels *channels = &layer->channels;
  int64_t inputsInGroup = channels->inputs / channels->groups;
  int64_t outputsInGroup = channels->outputs / channels->groups;
  if (layer->contraction.outputsPerGroup) {
    int64_t group = input / inputsInGroup;
    return side == INPUTS ? input : group * outputsInGroup + output;
  }
  int64_t group = output / outputsInGroup;
  return side == OUTPUTS ? output : group * inputsInGroup + input;
}

typedef struct Table {
  Shape shape;             // of the weight's rank
  int64_t inputs, outputs; // its sizes along the weight's two channel axes
  int64_t inputStride, outputStride;
} Table;

static Table tableFor(const Layer *layer, LayerSide side) {
  ChannelAxes axes = layer->channels.axes;
  const Shape *weight = &layer->weight.shape;
  LayerSide sideInGroups = layer->contraction.outputsPerGroup ? OUTPUTS : INPUTS;
  bool needsBoth = layer->channels.groups > 1 && side == sideInGroups;
  Table table = {.shape = shapeFilled(weight->rank, 1),
                 .inputs = needsBoth || side == INPUTS ? weight->dims[axes.weightInput] : 1,
                 .outputs = needsBoth || side == OUTPUTS ? weight->dims[axes.weightOutput] : 1};
  table.shape.dims[axes.weightInput] = table.inputs;
  table.shape.dims[axes.weightOutput] = table.outputs;
  Shape strides = shapeStrides(&table.shape);
  table.inputStride = strides.dims[axes.weightInput];
  table.outputStride = strides.dims[axes.weightOutput];
  return table;
}

static int64_t indexIn(const Table *table, int64_t input, int64_t output) {
  return input * table->inputStride + output * table->outputStride;
}

static bool spreadOverWeight(Layer *layer, const Tensor *vector, LayerSide side, Tensor *factors) {
  assert(vector->dtype == DTYPE_F64);
  if (tensorIsUniform(vector)) {
    *factors = tensorReshape(vector, &(Shape){0});
    return true;
  }
  assert(tensorCount(vector) ==
         (side == INPUTS ? layer->channels.inputs : layer->channels.outputs));
  Table table = tableFor(layer, side);
  if (!tensorAllocate(factors, DTYPE_F64, &table.shape, false, graphError(graphOf(layer))))
    return false;
  const double *values = vector->data;
  double *entries = factors->data;
  for (int64_t input = 0; input < table.inputs; ++input)
    for (int64_t output = 0; output < table.outputs; ++output)
      entries[indexIn(&table, input, output)] = values[channelOf(layer, side, input, output)];
  return true;
}

// What the weight is made of, or the first value on the way there that has other users.
static MlirValue sourceOfWeight(const Layer *layer) {
  MlirValue value = weightOperand(layer);
  while (onlyUse(value).ptr && dataOperandCount(graphOf(layer), definingOp(value)))
    value = operandOf(definingOp(value), 0);
  return value;
}

static bool checkGrowthOfWeight(Layer *layer, const Tensor *scale) {
  const Tensor *weight = &layer->weight;
  bool staysSplat = weight->splat && tensorIsUniform(scale);
  int64_t made = staysSplat ? 0 : tensorCount(weight) * dtypeSize(weight->dtype);
  MlirValue source = sourceOfWeight(layer);
  int64_t freed = onlyUse(source).ptr ? bytesFreedWith(graphOf(layer), source) : 0;
  return checkNotWidened(&layer->evaluator, layer->op, weight) &&
         checkGrowth(&layer->evaluator, made, freed) &&
         checkCopies(graphOf(layer), source, made - freed, layer->evaluator.maxGrowth);
}

static double magnitudeOf(const Layer *layer, const Tensor *tensor) {
  return extentMagnitude(tensorExtent(graphOf(layer)->compute.pool, tensor));
}

static bool scaleWeight(Layer *layer, const Tensor *scale, LayerSide side, MlirValue result) {
  Graph *graph = graphOf(layer);
  if (isNoScale(scale))
    return true;
  if (!isfinite(magnitudeOf(layer, scale)))
    return GRAPH_FAIL(graph, "the combined scale is not finite");
  if (!readWeight(layer))
    return false;
  if (!checkGrowthOfWeight(layer, scale))
    return false;
  Tensor factors;
  if (!spreadOverWeight(layer, scale, side, &factors))
    return false;
  bool isScaled = tensorScale(&graph->compute, &layer->weight, &factors, layer->weight.dtype,
                              &layer->newWeight, NULL);
  tensorRelease(&factors);
  if (!isScaled)
    return false;
  return checkScaledWeights(graph, &(ScaledWeights){.contraction = &layer->contraction,
                                                    .channels = &layer->channels,
                                                    .before = &layer->weight,
                                                    .after = &layer->newWeight,
                                                    .scale = scale,
                                                    .scalesOutputs = side == OUTPUTS,
                                                    .result = result});
}

bool layerScaleOutputs(Layer *layer, const Tensor *scale, MlirValue scaled) {
  return scaleWeight(layer, scale, OUTPUTS, scaled);
}

bool layerScaleInputs(Layer *layer, const Tensor *scale) {
  return scaleWeight(layer, scale, INPUTS, resultOf(layer->op));
}

// The result's shape, with size one along all but its channels.
static Shape shapeOfChannels(const Layer *layer) {
  Shape shape;
  valueShape(resultOf(layer->op), &shape);
  int output = layer->channels.axes.output;
  for (int axis = 0; axis < shape.rank; ++axis)
    if (axis != output && !(layer->contraction.splitsOutputs && axis == output - 1))
      shape.dims[axis] = 1;
  return shape;
}

// Reads the value that the sum starts from as a vector.
static bool readStart(Layer *layer, MlirValue value, Tensor *bias) {
  Shape shape = shapeOfChannels(layer);
  if (!evaluateCompact(&layer->evaluator, value, bias))
    return false;
  compactSplat(bias);
  if (longAxesOf(&bias->shape) & ~longAxesOf(&shape))
    return GRAPH_FAIL(graphOf(layer), "the layer's sum starts from more than a bias");
  if (!expandCompact(&layer->evaluator, &shape, bias))
    return false;
  bias->shape = SHAPE(layer->channels.outputs);
  return true;
}

// Release the bias even if this fails.
static bool readBias(Layer *layer, Tensor *bias) {
  MlirValue value = operandOf(layer->op, layer->contraction.bias);
  if (layer->contraction.startsFromBias)
    return readStart(layer, value, bias);
  if (mlirTypeIsANone(mlirValueGetType(value)))
    return tensorSplat(bias, layer->dtype, &SHAPE(1), 0, graphError(graphOf(layer)));
  if (!evaluate(&layer->evaluator, value, bias))
    return false;
  bool coversChannels = tensorCount(bias) == 1 || tensorCount(bias) == layer->channels.outputs;
  if (bias->dtype != layer->dtype || bias->shape.rank != 1 || !coversChannels)
    return GRAPH_FAIL(graphOf(layer), "the layer's bias does not match its result");
  return true;
}

static bool computeBias(Layer *layer, const Tensor *scale, const Tensor *shift, Tensor *bias) {
  Graph *graph = graphOf(layer);
  if (!readBias(layer, bias))
    return false;
  if (scale && !tensorUpdate(&graph->compute, bias, OPERATOR_MULTIPLY, scale))
    return false;
  if (!tensorUpdate(&graph->compute, bias, OPERATOR_ADD, shift))
    return false;
  if (!roundShift(graph, bias, layer->dtype, &layer->newBias))
    return false;
  layer->newBias.splat |= tensorCount(bias) == 1;
  layer->newBias.shape = SHAPE(layer->channels.outputs);
  return true;
}

bool layerUpdateBias(Layer *layer, const Tensor *scale, const Tensor *shift) {
  assert(layerHasBias(layer));
  if ((!scale || isNoScale(scale)) && isNoShift(shift))
    return true;
  Tensor bias = {0};
  bool success = computeBias(layer, scale, shift, &bias);
  tensorRelease(&bias);
  return success;
}

// Adds up the table's entries that belong to each output channel.
static bool sumByOutput(Layer *layer, const Table *table, const Tensor *entries, Tensor *totals) {
  if (!tensorAllocate(totals, DTYPE_F64, &SHAPE(layer->channels.outputs), false,
                      graphError(graphOf(layer))))
    return false;
  const double *terms = entries->data;
  double *sums = totals->data;
  for (int64_t output = 0; output < layer->channels.outputs; ++output)
    sums[output] = 0;
  for (int64_t input = 0; input < table->inputs; ++input)
    for (int64_t output = 0; output < table->outputs; ++output)
      sums[channelOf(layer, OUTPUTS, input, output)] += terms[indexIn(table, input, output)];
  return true;
}

static bool sumOverInputs(Layer *layer, WeightReduction reduction, const Tensor *factors,
                          Tensor *totals) {
  Table table = tableFor(layer, OUTPUTS);
  Tensor entries = {0};
  bool success = tensorReduceWeights(&graphOf(layer)->compute, reduction, &layer->weight, factors,
                                     &table.shape, &entries);
  if (success)
    success = sumByOutput(layer, &table, &entries, totals);
  tensorRelease(&entries);
  return success;
}

bool layerSumSquares(Layer *layer, Tensor *squares) {
  return readWeight(layer) && sumOverInputs(layer, REDUCE_SUM_OF_SQUARES, NULL, squares);
}

bool layerPassShift(Layer *layer, const Tensor *shift, Tensor *outputShift) {
  assert(layerPassesShift(layer));
  if (!readWeight(layer))
    return false;
  Tensor factors;
  if (!spreadOverWeight(layer, shift, INPUTS, &factors))
    return false;
  bool success = sumOverInputs(layer, REDUCE_WEIGHTED_SUM, &factors, outputShift);
  tensorRelease(&factors);
  return success;
}

static Builder builderOfParameter(Layer *layer, int operand, MlirLocation folded) {
  Builder b = builderBefore(graphOf(layer), layer->op);
  b.keepsConstants = layer->evaluator.hasReadKept;
  b.emitter.location = fuseLocations(mlirValueGetLocation(operandOf(layer->op, operand)), folded);
  return b;
}

static void commitWeight(Layer *layer, MlirLocation folded) {
  int operand = layer->contraction.weight;
  Builder b = builderOfParameter(layer, operand, folded);
  if (layer->contraction.weightView.rank)
    valueShape(weightOperand(layer), &layer->newWeight.shape);
  replaceOperand(b.graph, layer->op, operand,
                 buildConstant(&b, &layer->newWeight, layer->evaluator.storage));
}

static void commitBias(Layer *layer, Storage sources, MlirLocation folded) {
  int operand = layer->contraction.bias;
  Builder b = builderOfParameter(layer, operand, folded);
  if (!layer->contraction.startsFromBias) {
    replaceOperand(b.graph, layer->op, operand, buildConstant(&b, &layer->newBias, sources));
    return;
  }
  layer->newBias.shape = shapeOfChannels(layer);
  replaceOperand(b.graph, layer->op, operand,
                 buildConstantView(&b, &layer->newBias, sources, operandOf(layer->op, operand)));
}

void layerCommit(Layer *layer, Storage sources, MlirLocation folded) {
  // The old weight may be freed below.
  tensorRelease(&layer->weight);
  if (layer->newWeight.dtype)
    commitWeight(layer, folded);
  if (layer->newBias.dtype)
    commitBias(layer, sources, folded);
}
