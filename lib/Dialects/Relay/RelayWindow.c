// Reads a convolution or a pool in any layout into one form, and checks it on the way.
//
// A layout attribute becomes a permutation: "NCHW" gives [0, 2, 3, 1], which puts the data's shape
// in NHWC order. Then, along the height and the width, with span = (kernel - 1) * dilation + 1:
//
//   result = (size + padding - span) / stride + 1                  rounded down, or up by ceil_mode
//   result = (size - 1) * stride + span - padding + output_padding if it is transposed
#include "Dialects/Relay/RelayWindow.h"

#include "Support/Checked.h"

#include <inttypes.h>
#include <string.h>

// Keeps every product of two sizes below within 64 bits.
enum { LARGEST_SIZE = INT32_MAX };

enum { RANK = 4, SPATIAL_AXES = 2, PADDED_SIDES = 2 * SPATIAL_AXES };
// The axes of a Window's shapes. In all three, the height and the width follow the first.
enum { FIRST_SPATIAL_AXIS = 1, DATA_CHANNELS = 3, WEIGHT_OUTPUTS = 0, WEIGHT_INPUTS = 3 };
enum { DATA_OPERAND, WEIGHT_OPERAND };

// The permutation that takes a shape from `layout` to `order`. False if their letters differ.
static bool findPermutation(const char *layout, const char *order, Shape *permutation) {
  if (strlen(layout) != RANK)
    return false;
  permutation->rank = RANK;
  for (int axis = 0; axis < RANK; ++axis) {
    const char *letter = strchr(layout, order[axis]);
    if (!letter)
      return false;
    permutation->dims[axis] = letter - layout;
  }
  return true;
}

static bool readLayout(MlirOperation op, const char *name, const char *initial, const char *order,
                       Shape *permutation, Error *error) {
  const char *layout = initial;
  bool valid = readString(op, name, &layout);
  if (valid)
    valid = findPermutation(layout, order, permutation);
  if (!valid)
    return FAIL(error, "attribute '%s' must be an order of the letters %s", name, initial);
  return true;
}

static bool areSizes(const Shape *list, int count, int64_t least) {
  if (list->rank != 1 && list->rank != SPATIAL_AXES && list->rank != count)
    return false;
  for (int i = 0; i < list->rank; ++i)
    if (list->dims[i] < least || list->dims[i] > LARGEST_SIZE)
      return false;
  return true;
}

// One value stands for all, and two for (height, width) on each side. `least` is also the default.
static bool readSizes(MlirOperation op, const char *name, int count, int64_t least, int64_t *sizes,
                      Error *error) {
  Shape list = SHAPE(least);
  bool isList = readList(op, name, &list);
  if (!isList || !areSizes(&list, count, least))
    return FAIL(error, "attribute '%s' must hold %s integers of at least %" PRId64, name,
                count == PADDED_SIDES ? "one, two or four" : "one or two", least);
  for (int i = 0; i < count; ++i)
    sizes[i] = list.dims[i % list.rank];
  return true;
}

// A convolution has no pool_size: its kernel's size comes later, from its weight.
static bool readAxes(MlirOperation op, Window *window, Error *error) {
  int64_t kernel[SPATIAL_AXES];
  int64_t strides[SPATIAL_AXES];
  int64_t dilation[SPATIAL_AXES];
  int64_t padding[PADDED_SIDES]; // top, left, bottom, right
  int64_t outputPadding[SPATIAL_AXES];
  if (!readSizes(op, "pool_size", SPATIAL_AXES, /*least=*/1, kernel, error))
    return false;
  if (!readSizes(op, "strides", SPATIAL_AXES, /*least=*/1, strides, error))
    return false;
  if (!readSizes(op, "dilation", SPATIAL_AXES, /*least=*/1, dilation, error))
    return false;
  if (!readSizes(op, "padding", PADDED_SIDES, /*least=*/0, padding, error))
    return false;
  if (!readSizes(op, "output_padding", SPATIAL_AXES, /*least=*/0, outputPadding, error))
    return false;
  for (int i = 0; i < SPATIAL_AXES; ++i)
    window->axes[i] = (WindowAxis){.kernel = kernel[i],
                                   .stride = strides[i],
                                   .dilation = dilation[i],
                                   .before = padding[i],
                                   .after = padding[SPATIAL_AXES + i],
                                   .outputPadding = outputPadding[i]};
  return true;
}

static bool isImageShape(const Shape *shape) {
  if (shape->rank != RANK)
    return false;
  for (int axis = 0; axis < RANK; ++axis)
    if (shape->dims[axis] > LARGEST_SIZE)
      return false;
  return true;
}

static bool readOperandShape(MlirOperation op, int index, const Shape *permutation, Shape *shape,
                             Error *error) {
  Shape own;
  bool isRanked = valueShape(operandOf(op, index), &own);
  if (!isRanked || !isImageShape(&own))
    return FAIL(error, "operand #%d (%s) must have rank 4, and dimensions below 2^31", index,
                index == WEIGHT_OPERAND ? "weight" : "data");
  *shape = shapePermute(&own, permutation);
  return true;
}

// A weight has all of its outputs and one group's inputs; a transposed one, the other way round.
static bool readChannels(MlirOperation op, Window *window, Error *error) {
  int64_t outputs = window->weight.dims[WEIGHT_OUTPUTS];
  int64_t inputs = window->weight.dims[WEIGHT_INPUTS];
  int64_t ofAllGroups = window->transposed ? inputs : outputs;
  bool isInteger = readInteger(op, "groups", &window->groups);
  if (!isInteger || window->groups < 1 || ofAllGroups % window->groups != 0)
    return FAIL(error, "attribute 'groups' must be a positive divisor of the channels");
  window->hasMultiplier = !window->transposed && window->groups > 1 && inputs > 1 &&
                          outputs == window->groups && window->data.dims[DATA_CHANNELS] == outputs;
  if (window->hasMultiplier) {
    window->result.dims[DATA_CHANNELS] = outputs * inputs;
    return true;
  }
  if (window->transposed)
    outputs *= window->groups;
  else
    inputs *= window->groups;
  if (!dimsCompatible(window->data.dims[DATA_CHANNELS], inputs))
    return FAIL(
        error, "operand #0 (data) has %" PRId64 " channels, but operand #1 (weight) takes %" PRId64,
        window->data.dims[DATA_CHANNELS], inputs);
  window->result.dims[DATA_CHANNELS] = outputs;
  return true;
}

static bool readWeight(MlirOperation op, Window *window, Error *error) {
  const char *initial = window->transposed ? "IOHW" : "OIHW";
  if (!readLayout(op, "kernel_layout", initial, "OHWI", &window->toOhwi, error))
    return false;
  if (!readOperandShape(op, WEIGHT_OPERAND, &window->toOhwi, &window->weight, error))
    return false;
  if (shapeCount(&window->weight) <= 0)
    return FAIL(error, "operand #1 (weight) must have a static shape that is not empty");
  for (int i = 0; i < SPATIAL_AXES; ++i)
    window->axes[i].kernel = window->weight.dims[FIRST_SPATIAL_AXIS + i];
  return readChannels(op, window, error);
}

static bool readOutLayout(MlirOperation op, bool isPool, Window *window, Error *error) {
  window->resultToNhwc = window->toNhwc;
  if (!*stringOr(op, "out_layout", ""))
    return true;
  if (!readLayout(op, "out_layout", "NCHW", "NHWC", &window->resultToNhwc, error))
    return false;
  if (isPool && !shapeEqual(&window->resultToNhwc, &window->toNhwc))
    return FAIL(error, "attribute 'out_layout' must be empty or equal 'layout'");
  return true;
}

static bool readPoolFlags(MlirOperation op, bool *ceilMode, Error *error) {
  bool countsPadding = false;
  bool valid = readFlag(op, "ceil_mode", ceilMode);
  if (valid)
    valid = readFlag(op, "count_include_pad", &countsPadding);
  if (!valid)
    return FAIL(error, "attributes 'ceil_mode' and 'count_include_pad' must be true or false");
  return true;
}

// Less than one if no window fits.
static int64_t resultSize(const WindowAxis *axis, int64_t size, bool transposed, bool ceilMode) {
  int64_t padding = axis->before + axis->after;
  if (transposed)
    return (size - 1) * axis->stride + windowSpan(axis) - padding + axis->outputPadding;
  int64_t room = size + padding - windowSpan(axis);
  // Rounding up lets even the first window reach past the end, by less than a stride.
  if (room < 0)
    return ceilMode && size > 0 && -room < axis->stride ? 1 : 0;
  if (!ceilMode)
    return room / axis->stride + 1;
  // As in PyTorch, rounding up adds no window that starts past the data.
  int64_t steps = divideUp(room, axis->stride);
  bool lastStartsPastData = steps * axis->stride >= axis->before + size;
  return lastStartsPastData ? steps : steps + 1;
}

static bool findResultSizes(Window *window, bool ceilMode, Error *error) {
  for (int i = 0; i < SPATIAL_AXES; ++i) {
    int axis = FIRST_SPATIAL_AXIS + i;
    int64_t size = window->data.dims[axis];
    if (size == DYNAMIC)
      continue;
    window->result.dims[axis] = resultSize(&window->axes[i], size, window->transposed, ceilMode);
    if (window->result.dims[axis] < 1)
      return FAIL(error, "its window does not fit operand #0 (data)");
  }
  return true;
}

bool readWindow(MlirOperation op, Window *window, Error *error) {
  *window = (Window){.groups = 1, .transposed = opIs(op, "relay.conv2d_transpose")};
  bool isPool = operandCount(op) == 1;
  const char *layoutName = isPool ? "layout" : "data_layout";
  if (!readLayout(op, layoutName, "NCHW", "NHWC", &window->toNhwc, error))
    return false;
  if (!readOperandShape(op, DATA_OPERAND, &window->toNhwc, &window->data, error))
    return false;
  if (!readAxes(op, window, error))
    return false;
  if (!readOutLayout(op, isPool, window, error))
    return false;
  window->result = window->data;
  bool ceilMode = false;
  if (isPool) {
    if (!readPoolFlags(op, &ceilMode, error))
      return false;
  } else {
    if (!readWeight(op, window, error))
      return false;
  }
  return findResultSizes(window, ceilMode, error);
}
