// Reads a product or a convolution off its maps, whether it is a named op or a generic. What a loop
// does follows from the operands that it runs along:
//
//              input   weight   output
//   batch        x       x        x       a convolution's groups
//   inputFree    x                x
//   weightFree           x        x       the output channels
//   summed       x       x                the input channels
//   tap                  x                the input's index is computed from it
//
// The output operand is the bias, since the sum starts from it.
#include "Dialects/Upstream/Linalg.h"

enum { INPUT, WEIGHT, OUTPUT, OPERANDS };

// Whether the value is this argument of the body, perhaps in a wider type.
static bool isArgument(MlirValue value, MlirBlock body, int argument) {
  if (opIs(definingOp(value), "arith.extf"))
    value = operandOf(definingOp(value), 0);
  return value.ptr == mlirBlockGetArgument(body, argument).ptr;
}

static bool combines(MlirOperation op, MlirBlock body, int first, int second) {
  return (isArgument(operandOf(op, 0), body, first) &&
          isArgument(operandOf(op, 1), body, second)) ||
         (isArgument(operandOf(op, 1), body, first) && isArgument(operandOf(op, 0), body, second));
}

bool addsProductOfInputs(MlirOperation op) {
  MlirBlock body = entryBlock(op, 0);
  if (operandCount(op) != OPERANDS || resultCount(op) != 1 || !body.ptr ||
      mlirBlockGetNumArguments(body) != OPERANDS)
    return false;
  MlirOperation yield = terminatorOf(body);
  MlirOperation sum = definingOp(operandOf(yield, 0));
  if (!opIs(sum, "arith.addf"))
    return false;
  int term = isArgument(operandOf(sum, 0), body, OUTPUT) ? 1 : 0;
  MlirOperation product = definingOp(operandOf(sum, term));
  if (!isArgument(operandOf(sum, 1 - term), body, OUTPUT) || !opIs(product, "arith.mulf") ||
      !combines(product, body, INPUT, WEIGHT))
    return false;
  FOR_EACH_OP_IN (inner, body)
    if (inner.ptr != product.ptr && inner.ptr != sum.ptr && inner.ptr != yield.ptr &&
        !opIs(inner, "arith.extf"))
      return false;
  return true;
}

static bool hasComputedIndex(const Shape *map) {
  for (int axis = 0; axis < map->rank; ++axis)
    if (map->dims[axis] == INDEX_COMPUTED)
      return true;
  return false;
}

bool slidesOverInput(MlirOperation op) {
  Error ignored;
  Shape map;
  return describeLinalgMap(&(Query){.op = op, .error = &ignored}, INPUT, &map) &&
         hasComputedIndex(&map);
}

// Which axis of each operand a loop runs along.
typedef struct LoopAxes {
  int count;
  AxisLink ofLoop[MAX_RANK];
} LoopAxes;

static int *axisOfOperand(AxisLink *link, int operand) {
  if (operand == INPUT)
    return &link->input;
  return operand == WEIGHT ? &link->weight : &link->result;
}

static bool noteAxes(const Query *query, int operand, LoopAxes *loops) {
  Shape map;
  Shape shape;
  if (!describeLinalgMap(query, operand, &map))
    return false;
  if (!valueShape(operandOf(query->op, operand), &shape))
    return FAIL(query->error, "an operand is not a tensor");
  for (int axis = 0; axis < map.rank; ++axis) {
    int64_t loop = map.dims[axis];
    if ((loop == INDEX_ZERO && shape.dims[axis] == 1) ||
        (loop == INDEX_COMPUTED && operand == INPUT))
      continue;
    if (loop < 0 || *axisOfOperand(&loops->ofLoop[loop], operand) != NO_AXIS)
      return FAIL(query->error, "its maps skip some of an operand's elements");
    *axisOfOperand(&loops->ofLoop[loop], operand) = axis;
  }
  return true;
}

// Sorts the loops into the four lists. A loop of the output alone goes into none.
static void linkLoops(const LoopAxes *loops, int resultRank, Contraction *contraction) {
  for (int axis = 0; axis < resultRank; ++axis) {
    for (int loop = 0; loop < loops->count; ++loop) {
      AxisLink link = loops->ofLoop[loop];
      if (link.result != axis)
        continue;
      if (link.input != NO_AXIS && link.weight != NO_AXIS)
        addBatchAxis(contraction, link);
      else if (link.input != NO_AXIS)
        addInputFreeAxis(contraction, link.input, axis);
      else if (link.weight != NO_AXIS)
        addWeightFreeAxis(contraction, link.weight, axis);
    }
  }
  for (int loop = 0; loop < loops->count; ++loop) {
    AxisLink link = loops->ofLoop[loop];
    if (link.result == NO_AXIS && link.input != NO_AXIS && link.weight != NO_AXIS)
      addSummedAxis(contraction, link.input, link.weight);
  }
}

// Whether each loop is of a kind in the table above. A window also slides along the output.
static bool loopsHaveRoles(const LoopAxes *loops, bool slides) {
  for (int loop = 0; loop < loops->count; ++loop) {
    AxisLink link = loops->ofLoop[loop];
    int operands = (link.input != NO_AXIS) + (link.weight != NO_AXIS) + (link.result != NO_AXIS);
    if (operands < (slides && link.input == NO_AXIS ? 1 : 2))
      return false;
  }
  return true;
}

// A computed index must not depend on a loop that stands for channels.
static bool slidesApartFromChannels(const Query *query, const LoopAxes *loops) {
  for (int loop = 0; loop < loops->count; ++loop) {
    AxisLink link = loops->ofLoop[loop];
    bool isChannel = link.weight != NO_AXIS && (link.input != NO_AXIS || link.result != NO_AXIS);
    if (isChannel && axisIn(loop, loopsInComputedIndices(query, INPUT)))
      return false;
  }
  return true;
}

// Joins the groups' axis of the weight with the next, which holds one group's outputs.
static void joinGroupsWithOutputs(Shape *view, ChannelAxes *axes) {
  int group = axes->weightOutput - 1;
  view->dims[group] *= view->dims[axes->weightOutput];
  *view = shapeOfAxes(view, ~onlyAxis(axes->weightOutput));
  if (axes->weightInput > group)
    --axes->weightInput;
  axes->weightOutput = group;
}

// `links` has the loops in the lists of a product. A depthwise weight lacks an axis of inputs, and
// perhaps one of outputs, and there the groups are the channels.
static bool describeConvolution(const Query *query, const Contraction *links,
                                Contraction *convolution) {
  bool hasGroups = links->batch.count == 1;
  bool hasInputs = links->summed.count == 1;
  bool hasOutputs = links->weightFree.count == 1;
  Shape view;
  valueShape(operandOf(query->op, WEIGHT), &view);
  if (links->batch.count > 1 || links->summed.count > 1 || links->weightFree.count > 1 ||
      !(hasGroups || (hasInputs && hasOutputs)) || view.rank == MAX_RANK || shapeCount(&view) <= 0)
    return FAIL(query->error, "it has no one axis of input channels and one of outputs");
  AxisLink groups = links->batch.items[0];
  AxisLink inputs = hasInputs ? links->summed.items[0] : groups;
  AxisLink outputs = hasOutputs ? links->weightFree.items[0] : groups;
  bool splitsOutputs = hasGroups && hasOutputs;
  if (splitsOutputs && (groups.weight != outputs.weight - 1 || groups.result != outputs.result - 1))
    return FAIL(query->error, "its groups do not come just before its output channels");
  ChannelAxes axes = {.input = inputs.input,
                      .output = outputs.result,
                      .weightInput = hasInputs ? inputs.weight : view.rank,
                      .weightOutput = outputs.weight};
  int64_t groupCount = hasGroups ? view.dims[groups.weight] : 1;
  if (!hasInputs)
    view = shapeInsert(&view, view.rank, 1);
  if (splitsOutputs)
    joinGroupsWithOutputs(&view, &axes);
  *convolution = plainConvolution(axes, view.rank);
  convolution->groups = groupCount;
  convolution->weightView = hasGroups ? view : (Shape){0};
  convolution->splitsOutputs = splitsOutputs;
  // Any padding is an op of its own.
  convolution->seesAllTaps = true;
  return true;
}

bool describeLinalgContraction(const Query *query, Contraction *contraction) {
  Loops loops;
  if (!addsProductOfInputs(query->op))
    return FAIL(query->error, "its body is not a plain sum of products of floats");
  if (!describeLinalgLoops(query, &loops))
    return false;
  LoopAxes axes = {.count = loops.sizes.rank};
  for (int loop = 0; loop < axes.count; ++loop)
    axes.ofLoop[loop] = (AxisLink){.input = NO_AXIS, .weight = NO_AXIS, .result = NO_AXIS};
  for (int operand = 0; operand < OPERANDS; ++operand)
    if (!noteAxes(query, operand, &axes))
      return false;
  bool slides = slidesOverInput(query->op);
  if (!loopsHaveRoles(&axes, slides) || !slidesApartFromChannels(query, &axes))
    return FAIL(query->error, "its loops are not those of a product or a convolution");
  Contraction product = plainProduct();
  product.symmetric = true;
  linkLoops(&axes, valueRank(resultOf(query->op)), &product);
  if (!slides)
    *contraction = product;
  else if (!describeConvolution(query, &product, contraction))
    return false;
  contraction->bias = OUTPUT;
  contraction->startsFromBias = true;
  return true;
}
