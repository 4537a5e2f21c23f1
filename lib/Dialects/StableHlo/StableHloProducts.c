// StableHLO's convolutions and products. What their axes do stands in attributes of the dialect's
// own, which arrive as text:
//
//   #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>
//   #stablehlo.dot<lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [0]>
#include "Dialects/StableHlo/StableHlo.h"

#include "Support/Checked.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// As an entry of a list: a letter, where a number would be itself.
#define LETTER(character) (-(int64_t)(character))

static const char *skipSpaces(const char *text) { return text + strspn(text, " \t\r\n"); }

// Reads the first bracketed list in the text. Returns what follows it, or null.
static const char *readNextList(const char *text, Shape *list) {
  const char *at = text ? strchr(text, '[') : NULL;
  *list = (Shape){0};
  if (at && *skipSpaces(at + 1) == ']')
    return skipSpaces(at + 1) + 1;
  while (at && (*at == '[' || *at == ',') && list->rank < MAX_RANK) {
    at = skipSpaces(at + 1);
    char *end = (char *)at + 1;
    if (!isalnum((unsigned char)*at))
      return NULL;
    list->dims[list->rank] = isdigit((unsigned char)*at) ? strtoll(at, &end, 10) : LETTER(*at);
    ++list->rank;
    at = skipSpaces(end);
    if (*at == ']')
      return at + 1;
  }
  return NULL;
}

static Text printAttribute(MlirOperation op, const char *name) {
  MlirAttribute attr = getAttr(op, name);
  Text text = {0};
  if (attr.ptr)
    mlirAttributePrint(attr, appendToText, &text);
  return text;
}

// Convolutions.

// The only place where the layout has this letter or number, or NO_AXIS.
static int axisOf(const Shape *layout, int64_t entry) {
  int found = NO_AXIS;
  for (int axis = 0; axis < layout->rank; ++axis) {
    if (layout->dims[axis] != entry)
      continue;
    if (found != NO_AXIS)
      return NO_AXIS;
    found = axis;
  }
  return found;
}

typedef struct Layouts {
  Shape input, weight, output;
} Layouts;

// It has both letters, and numbers its other axes from zero.
static bool isLayoutOf(MlirValue value, const Shape *layout, char letter, char otherLetter) {
  for (int spatial = 0; spatial < layout->rank - 2; ++spatial)
    if (axisOf(layout, spatial) == NO_AXIS)
      return false;
  return layout->rank == valueRank(value) && axisOf(layout, LETTER(letter)) != NO_AXIS &&
         axisOf(layout, LETTER(otherLetter)) != NO_AXIS;
}

static bool readLayouts(MlirOperation op, Layouts *layouts) {
  Text text = printAttribute(op, "dimension_numbers");
  const char *rest = readNextList(strstr(textString(&text), "conv<"), &layouts->input);
  bool isRead = readNextList(readNextList(rest, &layouts->weight), &layouts->output) != NULL;
  textFree(&text);
  return isRead && layouts->input.rank == layouts->weight.rank &&
         layouts->input.rank == layouts->output.rank &&
         isLayoutOf(operandOf(op, 0), &layouts->input, 'b', 'f') &&
         isLayoutOf(operandOf(op, 1), &layouts->weight, 'i', 'o') &&
         isLayoutOf(resultOf(op), &layouts->output, 'b', 'f');
}

static bool readConvolution(const Query *query, Contraction *convolution, int64_t *batchGroups) {
  MlirOperation op = query->op;
  Layouts layouts;
  if (!readLayouts(op, &layouts))
    return FAIL(query->error,
                "its dimension_numbers are not of the form [b, 0, f]x[0, i, o]->[b, 0, f]");
  ChannelAxes axes = {.input = axisOf(&layouts.input, LETTER('f')),
                      .output = axisOf(&layouts.output, LETTER('f')),
                      .weightInput = axisOf(&layouts.weight, LETTER('i')),
                      .weightOutput = axisOf(&layouts.weight, LETTER('o'))};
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
  return &shape->dims[maxInt(axisOf(layout, entry), 0)];
}

static bool verifyWindow(const Query *query, int64_t batchGroups) {
  MlirOperation op = query->op;
  Layouts layouts;
  readLayouts(op, &layouts);
  int rank = layouts.input.rank - 2;
  Shape strides;
  Shape spreads;
  Shape dilations;
  Shape padding = shapeFilled((int)minInt(2 * (int64_t)rank, MAX_RANK), 0);
  if (!readPositives(op, "window_strides", rank, &strides) ||
      !readPositives(op, "lhs_dilation", rank, &spreads) ||
      !readPositives(op, "rhs_dilation", rank, &dilations) || !readList(op, "padding", &padding) ||
      padding.rank != 2 * rank)
    return FAIL(query->error, "it must have positive steps, and a padding, for each spatial axis");
  Shape input = shapeOfOperand(op, 0);
  Shape weight = shapeOfOperand(op, 1);
  Shape shape = shapeFilled(layouts.output.rank, DYNAMIC);
  int64_t batch = *sizeAt(&input, &layouts.input, LETTER('b'));
  if (batch != DYNAMIC)
    *sizeAt(&shape, &layouts.output, LETTER('b')) = batch / batchGroups;
  for (int64_t i = 0; i < rank; ++i) {
    double padded = dilatedSize(*sizeAt(&input, &layouts.input, i), spreads.dims[i]) +
                    (double)padding.dims[2 * i] + (double)padding.dims[2 * i + 1];
    double window = dilatedSize(*sizeAt(&weight, &layouts.weight, i), dilations.dims[i]);
    double steps =
        padded == 0 || window > padded ? 0 : floor((padded - window) / (double)strides.dims[i]) + 1;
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

// A list that is not there is empty.
static bool readField(const Text *text, const char *name, Shape *list) {
  const char *field = strstr(textString(text), name);
  *list = (Shape){0};
  return !field || readNextList(field, list);
}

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
  Text text = printAttribute(query->op, "dot_dimension_numbers");
  bool isRead = strstr(textString(&text), "dot<") &&
                readField(&text, "lhs_batching_dimensions", &left.batch) &&
                readField(&text, "rhs_batching_dimensions", &right.batch) &&
                readField(&text, "lhs_contracting_dimensions", &left.summed) &&
                readField(&text, "rhs_contracting_dimensions", &right.summed);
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
