// StableHLO's convolutions and products. What their axes do stands in attributes of the dialect's
// own (StableHloAttributes.h).
#include "Dialects/StableHlo/StableHlo.h"

#include "Dialects/StableHlo/StableHloAttributes.h"
#include "Support/Checked.h"

#include <math.h>
#include <string.h>

// Convolutions.

// It has both letters, and numbers its other axes from zero.
static bool isLayoutOf(MlirValue value, const Shape *layout, char letter, char otherLetter) {
  for (int spatial = 0; spatial < layout->rank - 2; ++spatial)
    if (axisInLayout(layout, spatial) == NO_AXIS)
      return false;
  return layout->rank == valueRank(value) && axisInLayout(layout, HLO_LETTER(letter)) != NO_AXIS &&
         axisInLayout(layout, HLO_LETTER(otherLetter)) != NO_AXIS;
}

static bool readLayouts(MlirOperation op, HloLayouts *layouts) {
  return readHloLayouts(op, layouts) && isLayoutOf(operandOf(op, 0), &layouts->input, 'b', 'f') &&
         isLayoutOf(operandOf(op, 1), &layouts->weight, 'i', 'o') &&
         isLayoutOf(resultOf(op), &layouts->output, 'b', 'f');
}

static bool readConvolution(const Query *query, Contraction *convolution, int64_t *batchGroups) {
  MlirOperation op = query->op;
  HloLayouts layouts;
  if (!readLayouts(op, &layouts))
    return FAIL(query->error,
                "its dimension_numbers are not of the form [b, 0, f]x[0, i, o]->[b, 0, f]");
  ChannelAxes axes = {.input = axisInLayout(&layouts.input, HLO_LETTER('f')),
                      .output = axisInLayout(&layouts.output, HLO_LETTER('f')),
                      .weightInput = axisInLayout(&layouts.weight, HLO_LETTER('i')),
                      .weightOutput = axisInLayout(&layouts.weight, HLO_LETTER('o'))};
  *convolution = plainConvolution(axes, valueRank(operandOf(op, 1)));
  *batchGroups = 1;
  if (!readInteger(op, "feature_group_count", &convolution->groups) ||
      !readInteger(op, "batch_group_count", batchGroups) || convolution->groups < 1 ||
      *batchGroups < 1)
    return FAIL(query->error, "it has a malformed group count");
  convolution->seesAllTaps = listIsAll(op, "padding", 0) && listIsAll(op, "lhs_dilation", 1);
  return true;
}

bool describeHloConvolution(const Query *query, Contraction *convolution) {
  int64_t batchGroups;
  if (!readConvolution(query, convolution, &batchGroups))
    return false;
  if (batchGroups > 1)
    return FAIL(query->error, "it has batch groups");
  return true;
}

// In floats, since a malformed op's sizes may overflow. NaN if the size is dynamic.
static double dilatedSize(int64_t size, int64_t dilation) {
  if (size == DYNAMIC)
    return NAN;
  return size == 0 ? 0 : (double)(size - 1) * (double)dilation + 1;
}

// The layout has been checked.
static int64_t *sizeAt(Shape *shape, const Shape *layout, int64_t entry) {
  return &shape->dims[maxInt(axisInLayout(layout, entry), 0)];
}

static bool verifyWindow(const Query *query, int64_t batchGroups) {
  MlirOperation op = query->op;
  HloLayouts layouts;
  readLayouts(op, &layouts);
  int rank = layouts.input.rank - 2;
  HloWindow window;
  if (!readHloWindow(op, rank, &window))
    return FAIL(query->error, "it must have positive steps, and a padding, for each spatial axis");
  Shape input = shapeOfOperand(op, 0);
  Shape weight = shapeOfOperand(op, 1);
  Shape shape = shapeFilled(layouts.output.rank, DYNAMIC);
  int64_t batch = *sizeAt(&input, &layouts.input, HLO_LETTER('b'));
  if (batch != DYNAMIC)
    *sizeAt(&shape, &layouts.output, HLO_LETTER('b')) = batch / batchGroups;
  for (int64_t i = 0; i < rank; ++i) {
    double padded = dilatedSize(*sizeAt(&input, &layouts.input, i), window.baseDilations.dims[i]) +
                    (double)window.padding.dims[2 * i] + (double)window.padding.dims[2 * i + 1];
    double span = dilatedSize(*sizeAt(&weight, &layouts.weight, i), window.dilations.dims[i]);
    double steps = padded == 0 || span > padded
                       ? 0
                       : floor((padded - span) / (double)window.strides.dims[i]) + 1;
    if (steps < 0x1p53)
      *sizeAt(&shape, &layouts.output, i) = (int64_t)steps;
  }
  return checkResultShape(query, &shape);
}

static bool verifyConvolution(const Query *query) {
  Contraction convolution;
  int64_t batchGroups;
  if (!readConvolution(query, &convolution, &batchGroups))
    return false;
  ChannelAxes axes = channelAxesOf(&convolution);
  Shape weight = shapeOfOperand(query->op, 1);
  Shape result;
  valueShape(resultOf(query->op), &result);
  int64_t inputs = shapeOfOperand(query->op, 0).dims[axes.input];
  bool takesInputs = inputs == DYNAMIC ||
                     (inputs % convolution.groups == 0 &&
                      dimsCompatible(inputs / convolution.groups, weight.dims[axes.weightInput]));
  if (!takesInputs || !dimsCompatible(weight.dims[axes.weightOutput], result.dims[axes.output]))
    return FAIL(query->error, "its weight does not match the channels of its input and result");
  return verifyWindow(query, batchGroups);
}

// Products.

// One operand's lists.
typedef struct DotAxes {
  Shape batch, summed;
  AxisSet free;
} DotAxes;

static bool findFreeAxes(DotAxes *axes, int rank) {
  AxisSet batch;
  AxisSet summed;
  if (!axesOfList(&axes->batch, rank, &batch) || !axesOfList(&axes->summed, rank, &summed))
    return false;
  axes->free = allAxes(rank) & ~(batch | summed);
  return (batch & summed) == 0;
}

// The result has the batch axes, then the free ones of each operand.
static bool linkAxes(const Query *query, DotAxes *left, DotAxes *right, Contraction *product) {
  if (!findFreeAxes(left, valueRank(operandOf(query->op, 0))) ||
      !findFreeAxes(right, valueRank(operandOf(query->op, 1))) ||
      left->batch.rank != right->batch.rank || left->summed.rank != right->summed.rank)
    return FAIL(query->error, "its dimension numbers do not pair up distinct axes of its operands");
  *product = plainProduct();
  product->symmetric = true;
  int next = 0;
  for (; next < left->batch.rank; ++next)
    addBatchAxis(product, (AxisLink){.input = (int)left->batch.dims[next],
                                     .weight = (int)right->batch.dims[next],
                                     .result = next});
  for (int i = 0; i < left->summed.rank; ++i)
    addSummedAxis(product, (int)left->summed.dims[i], (int)right->summed.dims[i]);
  for (int axis = 0; axis < MAX_RANK; ++axis)
    if (axisIn(axis, left->free))
      addInputFreeAxis(product, axis, next++);
  for (int axis = 0; axis < MAX_RANK; ++axis)
    if (axisIn(axis, right->free))
      addWeightFreeAxis(product, axis, next++);
  if (next != valueRank(resultOf(query->op)))
    return FAIL(query->error, "its result must have %d axes", next);
  return true;
}

bool describeHloDotGeneral(const Query *query, Contraction *product) {
  DotAxes left;
  DotAxes right;
  Text text = attrText(query->op, "dot_dimension_numbers");
  bool isRead = strstr(textString(&text), "dot<") &&
                readHloListField(&text, "lhs_batching_dimensions", &left.batch) &&
                readHloListField(&text, "rhs_batching_dimensions", &right.batch) &&
                readHloListField(&text, "lhs_contracting_dimensions", &left.summed) &&
                readHloListField(&text, "rhs_contracting_dimensions", &right.summed);
  textFree(&text);
  if (!isRead)
    return FAIL(query->error, "its dot_dimension_numbers are missing or malformed");
  return linkAxes(query, &left, &right, product);
}

// It sums over the first operand's last axis and the second's first.
bool describeHloDot(const Query *query, Contraction *product) {
  DotAxes left = {.summed = SHAPE(valueRank(operandOf(query->op, 0)) - 1)};
  DotAxes right = {.summed = SHAPE(0)};
  return linkAxes(query, &left, &right, product);
}

static int64_t sizeAlong(MlirValue value, int axis) {
  Shape shape;
  return axis != NO_AXIS && valueShape(value, &shape) ? shape.dims[axis] : DYNAMIC;
}

static bool sizesAgree(MlirOperation op, const AxisLinks *links) {
  for (int i = 0; i < links->count; ++i) {
    int64_t input = sizeAlong(operandOf(op, 0), links->items[i].input);
    int64_t weight = sizeAlong(operandOf(op, 1), links->items[i].weight);
    int64_t result = sizeAlong(resultOf(op), links->items[i].result);
    if (!dimsCompatible(input, weight) || !dimsCompatible(input, result) ||
        !dimsCompatible(weight, result))
      return false;
  }
  return true;
}

bool verifyHloProduct(const Query *query) {
  MlirOperation op = query->op;
  if (!checkCounts(query, 2, 1, 0))
    return false;
  if (query->info->role == ROLE_CONVOLUTION)
    return verifyConvolution(query);
  Contraction product;
  if (!query->info->describeContraction(query, &product))
    return false;
  if (!sizesAgree(op, &product.batch) || !sizesAgree(op, &product.summed) ||
      !sizesAgree(op, &product.inputFree) || !sizesAgree(op, &product.weightFree))
    return FAIL(query->error, "the sizes of its operands and its result do not match");
  return true;
}
