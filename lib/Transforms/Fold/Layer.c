#include "Transforms/Fold/Layer.h"

#include "IR/Location.h"
#include "Numeric/Weights.h"

bool layerOpen(Layer *layer, Graph *graph, int64_t maxGrowth, MlirOperation op, int dataOperand) {
  *layer = (Layer){{graph, maxGrowth}, op};
  Linear *linear = &layer->linear;
  if (!describeLinear(graph, op, linear))
    return false;
  bool swaps = dataOperand >= 0 ? dataOperand == linear->weight
                                : isConstantExpression(graph, operandOf(op, linear->input)) &&
                                      !isConstantExpression(graph, operandOf(op, linear->weight));
  if (swaps && linear->symmetric)
    *linear = swapLinear(linear);
  if (dataOperand >= 0 && dataOperand != linear->input)
    return GRAPH_FAIL(graph, "the scaled value is not the layer's input");
  layer->dtype = valueDType(resultOf(op));
  MlirValue weight = operandOf(op, linear->weight);
  Shape shape;
  if (!dtypeIn(layer->dtype, REAL_DTYPES) || !dtypeIn(valueDType(weight), REAL_DTYPES))
    return GRAPH_FAIL(graph, "the layer is quantised");
  if (!valueShape(weight, &shape))
    return GRAPH_FAIL(graph, "the layer's weight has no known shape");
  return countChannels(graph, op, linear, &shape, &layer->channels);
}

void layerRelease(Layer *layer) {
  tensorRelease(&layer->weight);
  tensorRelease(&layer->newWeight);
  tensorRelease(&layer->newBias);
}

static bool readWeight(Layer *layer) {
  return layer->weight.dtype ||
         evaluate(&layer->evaluator, operandOf(layer->op, layer->linear.weight), &layer->weight);
}

// The channel of the input or output that the weight's element (input, output) belongs to.
static int64_t channelOf(const Layer *layer, bool ofOutput, int64_t input, int64_t output) {
  const Channels *channels = &layer->channels;
  int64_t inputsInGroup = channels->inputs / channels->groups;
  int64_t outputsInGroup = channels->outputs / channels->groups;
  if (layer->linear.outputsPerGroup)
    return ofOutput ? input / inputsInGroup * outputsInGroup + output : input;
  return ofOutput ? output : output / outputsInGroup * inputsInGroup + input;
}

// A table that broadcasts to the weight, with an entry for each of one side's channels. Groups
// make a side's channel depend on both of the weight's channel axes.
typedef struct Table {
  Shape shape;
  int64_t inputs, outputs, inputStride, outputStride;
} Table;

static Table tableFor(const Layer *layer, bool ofOutput) {
  const Linear *linear = &layer->linear;
  const Shape *weight = &layer->weight.shape;
  bool needsBoth = layer->channels.groups > 1 && ofOutput == linear->outputsPerGroup;
  Table table = {shapeFilled(weight->rank, 1),
                 needsBoth || !ofOutput ? weight->dims[linear->weightInputAxis] : 1,
                 needsBoth || ofOutput ? weight->dims[linear->weightOutputAxis] : 1};
  table.shape.dims[linear->weightInputAxis] = table.inputs;
  table.shape.dims[linear->weightOutputAxis] = table.outputs;
  Shape strides = shapeStrides(&table.shape);
  table.inputStride = strides.dims[linear->weightInputAxis];
  table.outputStride = strides.dims[linear->weightOutputAxis];
  return table;
}

static bool spreadOverWeight(Layer *layer, const Tensor *vector, bool ofOutput, Tensor *factors) {
  if (tensorIsUniform(vector)) {
    *factors = tensorReshape(vector, &(Shape){0});
    return true;
  }
  Table table = tableFor(layer, ofOutput);
  if (!tensorAllocate(factors, DTYPE_F64, &table.shape, false,
                      &layer->evaluator.graph->compute.error))
    return false;
  for (int64_t i = 0; i < table.inputs; ++i)
    for (int64_t o = 0; o < table.outputs; ++o)
      ((double *)factors->data)[i * table.inputStride + o * table.outputStride] =
          ((const double *)vector->data)[channelOf(layer, ofOutput, i, o)];
  return true;
}

// The bytes that go when the operand is replaced: those of a constant that only it uses.
static int64_t bytesFreedByReplacing(Graph *graph, MlirValue value) {
  while (onlyUse(value).ptr && dataOperandCount(graph, definingOp(value)))
    value = operandOf(definingOp(value), 0);
  return onlyUse(value).ptr ? bytesFreedWith(graph, value) : 0;
}

static bool keepsDigits(Layer *layer) {
  Graph *graph = layer->evaluator.graph;
  if (layer->weight.dtype != DTYPE_F16)
    return true;
  double smallest = dtypeMinNormal(DTYPE_F16);
  return extentMagnitude(tensorExtent(graph->compute.pool, &layer->newWeight)) >= smallest ||
         extentMagnitude(tensorExtent(graph->compute.pool, &layer->weight)) == 0 ||
         GRAPH_FAIL(graph, "the scaled weights would be too small for f16");
}

static bool scaleWeight(Layer *layer, const Tensor *scale, bool ofOutput) {
  Graph *graph = layer->evaluator.graph;
  if (tensorIsAll(scale, 1))
    return true;
  if (!isfinite(extentMagnitude(tensorExtent(graph->compute.pool, scale))))
    return GRAPH_FAIL(graph, "the combined scale is not finite");
  if (!readWeight(layer))
    return false;
  const Tensor *weight = &layer->weight;
  int64_t made = weight->splat && tensorIsUniform(scale) ? 0 : tensorCount(weight);
  int64_t freed = bytesFreedByReplacing(graph, operandOf(layer->op, layer->linear.weight));
  Tensor factors = {0};
  bool success =
      checkGrowth(&layer->evaluator, made * dtypeSize(weight->dtype), freed) &&
      spreadOverWeight(layer, scale, ofOutput, &factors) &&
      tensorScale(&graph->compute, weight, &factors, weight->dtype, &layer->newWeight, NULL) &&
      keepsDigits(layer);
  tensorRelease(&factors);
  return success;
}

bool layerScaleOutputs(Layer *layer, const Tensor *scale) {
  return scaleWeight(layer, scale, true);
}
bool layerScaleInputs(Layer *layer, const Tensor *scale) {
  return scaleWeight(layer, scale, false);
}

static bool readBias(Layer *layer, Tensor *bias) {
  Graph *graph = layer->evaluator.graph;
  MlirValue value = operandOf(layer->op, layer->linear.bias);
  if (mlirTypeIsANone(mlirValueGetType(value)))
    return tensorSplat(bias, layer->dtype, &SHAPE(1), 0, &graph->compute.error);
  if (!evaluate(&layer->evaluator, value, bias))
    return false;
  return (bias->dtype == layer->dtype && bias->shape.rank == 1 &&
          (tensorCount(bias) == 1 || tensorCount(bias) == layer->channels.outputs)) ||
         GRAPH_FAIL(graph, "the layer's bias does not match its result");
}

bool layerUpdateBias(Layer *layer, const Tensor *scale, const Tensor *shift) {
  Graph *graph = layer->evaluator.graph;
  if (tensorIsAll(scale, 1) && tensorIsAll(shift, 0))
    return true;
  Tensor bias = {0};
  bool success = readBias(layer, &bias) &&
                 tensorUpdate(&graph->compute, &bias, OPERATOR_MULTIPLY, scale) &&
                 tensorUpdate(&graph->compute, &bias, OPERATOR_ADD, shift) &&
                 roundVector(graph, &bias, layer->dtype, false, &layer->newBias);
  if (success) {
    layer->newBias.splat |= tensorCount(&bias) == 1;
    layer->newBias.shape = SHAPE(layer->channels.outputs);
  }
  tensorRelease(&bias);
  return success;
}

bool layerPassShift(Layer *layer, const Tensor *shift, Tensor *outputShift) {
  Compute *compute = &layer->evaluator.graph->compute;
  if (!readWeight(layer))
    return false;
  Table table = tableFor(layer, true);
  Tensor factors = {0};
  Tensor sums = {0};
  bool success = spreadOverWeight(layer, shift, false, &factors) &&
                 tensorReduceWeights(compute, REDUCE_WEIGHTED_SUM, &layer->weight, &factors,
                                     &table.shape, &sums) &&
                 tensorAllocate(outputShift, DTYPE_F64, &SHAPE(layer->channels.outputs), false,
                                &compute->error);
  for (int64_t o = 0; success && o < layer->channels.outputs; ++o)
    ((double *)outputShift->data)[o] = 0;
  for (int64_t i = 0; success && i < table.inputs; ++i)
    for (int64_t o = 0; o < table.outputs; ++o)
      ((double *)outputShift->data)[channelOf(layer, true, i, o)] +=
          ((const double *)sums.data)[i * table.inputStride + o * table.outputStride];
  tensorRelease(&factors);
  tensorRelease(&sums);
  return success;
}

static void replaceParameter(Layer *layer, int operand, const Tensor *value, Storage sources,
                             MlirLocation folded) {
  Builder b = builderBefore(layer->evaluator.graph, layer->op);
  b.location = fuseLocations(mlirValueGetLocation(operandOf(layer->op, operand)), folded);
  replaceOperand(b.graph, layer->op, operand, buildConstant(&b, value, sources));
}

void layerCommit(Layer *layer, Storage sources, MlirLocation folded) {
  // The old weight may be freed below.
  tensorRelease(&layer->weight);
  if (layer->newWeight.dtype)
    replaceParameter(layer, layer->linear.weight, &layer->newWeight, layer->evaluator.storage,
                     folded);
  if (layer->newBias.dtype)
    replaceParameter(layer, layer->linear.bias, &layer->newBias, sources, folded);
}
