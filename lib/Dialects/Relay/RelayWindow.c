#include "Dialects/Relay/RelayWindow.h"

#include "Support/Checked.h"

#include <inttypes.h>
#include <string.h>

// Keeps every product of two sizes below within 64 bits.
enum { LARGEST_SIZE = INT32_MAX };

static bool readLayout(MlirOperation op, const char *name, const char *initial, const char *order,
                       Shape *permutation, Error *error) {
  const char *layout = initial;
  bool valid = readString(op, name, &layout) && strlen(layout) == 4;
  permutation->rank = 4;
  for (int axis = 0; axis < 4; ++axis)
    permutation->dims[axis] = (int64_t)strcspn(layout, (char[]){order[axis], '\0'});
  return (valid && isPermutation(permutation)) ||
         FAIL(error, "attribute '%s' must be an order of the letters %s", name, initial);
}

// One value stands for all, and two for (height, width) on each side.
static bool readSizes(MlirOperation op, const char *name, int count, int64_t least, int64_t *sizes,
                      Error *error) {
  Shape list = SHAPE(least);
  bool valid =
      readList(op, name, &list) && (list.rank == 1 || list.rank == 2 || list.rank == count);
  for (int i = 0; valid && i < count; ++i) {
    sizes[i] = list.dims[i % list.rank];
    valid = sizes[i] >= least && sizes[i] <= LARGEST_SIZE;
  }
  return valid || FAIL(error, "attribute '%s' must hold %s integers of at least %" PRId64, name,
                       count == 4 ? "one, two or four" : "one or two", least);
}

static bool readAxes(MlirOperation op, Window *window, Error *error) {
  int64_t kernel[2];
  int64_t strides[2];
  int64_t dilation[2];
  int64_t padding[4];
  int64_t outputPadding[2];
  if (!readSizes(op, "pool_size", 2, 1, kernel, error) ||
      !readSizes(op, "strides", 2, 1, strides, error) ||
      !readSizes(op, "dilation", 2, 1, dilation, error) ||
      !readSizes(op, "padding", 4, 0, padding, error) ||
      !readSizes(op, "output_padding", 2, 0, outputPadding, error))
    return false;
  for (int i = 0; i < 2; ++i)
    window->axes[i] = (WindowAxis){kernel[i],  strides[i],     dilation[i],
                                   padding[i], padding[i + 2], outputPadding[i]};
  return true;
}

static bool readOperand(MlirOperation op, int index, const Shape *permutation, Shape *shape,
                        Error *error) {
  Shape own;
  bool valid = valueShape(operandOf(op, index), &own) && own.rank == 4;
  for (int axis = 0; valid && axis < 4; ++axis)
    valid = own.dims[axis] <= LARGEST_SIZE;
  if (!valid)
    return FAIL(error, "operand #%d (%s) must have rank 4, and dimensions below 2^31", index,
                index ? "weight" : "data");
  *shape = shapePermute(&own, permutation);
  return true;
}

static bool readWeight(MlirOperation op, Window *window, Error *error) {
  if (!readLayout(op, "kernel_layout", window->transposed ? "IOHW" : "OIHW", "OHWI",
                  &window->toOhwi, error) ||
      !readOperand(op, 1, &window->toOhwi, &window->weight, error))
    return false;
  if (shapeCount(&window->weight) <= 0)
    return FAIL(error, "operand #1 (weight) must have a static shape that is not empty");
  int64_t outputs = window->weight.dims[0];
  int64_t inputs = window->weight.dims[3];
  if (!readInteger(op, "groups", &window->groups) || window->groups < 1 ||
      (window->transposed ? inputs : outputs) % window->groups != 0)
    return FAIL(error, "attribute 'groups' must be a positive divisor of the channels");
  *(window->transposed ? &outputs : &inputs) *= window->groups;
  if (!dimsCompatible(window->data.dims[3], inputs))
    return FAIL(
        error, "operand #0 (data) has %" PRId64 " channels, but operand #1 (weight) takes %" PRId64,
        window->data.dims[3], inputs);
  window->result.dims[3] = outputs;
  window->axes[0].kernel = window->weight.dims[1];
  window->axes[1].kernel = window->weight.dims[2];
  return true;
}

static int64_t resultSize(const WindowAxis *axis, int64_t size, bool transposed, bool ceilMode) {
  int64_t padding = axis->before + axis->after;
  if (transposed)
    return (size - 1) * axis->stride + windowSpan(axis) - padding + axis->outputPadding;
  int64_t room = size + padding - windowSpan(axis);
  if (room < 0)
    return 0;
  int64_t steps = ceilMode ? divideUp(room, axis->stride) : room / axis->stride;
  // As in PyTorch, rounding up adds no window that starts past the data.
  return steps + !(ceilMode && steps * axis->stride >= size + axis->before);
}

bool readWindow(MlirOperation op, Window *window, Error *error) {
  bool isPool = operandCount(op) == 1;
  bool ceilMode = false;
  *window = (Window){.groups = 1, .transposed = opIs(op, "relay.conv2d_transpose")};
  const char *layoutName = isPool ? "layout" : "data_layout";
  if (!readLayout(op, layoutName, "NCHW", "NHWC", &window->toNhwc, error) ||
      !readOperand(op, 0, &window->toNhwc, &window->data, error) || !readAxes(op, window, error))
    return false;
  const char *outLayout = stringOr(op, "out_layout", "");
  if (*outLayout && strcmp(outLayout, stringOr(op, layoutName, "NCHW")) != 0)
    return FAIL(error, "attribute 'out_layout' must be empty or equal '%s'", layoutName);
  if (isPool &&
      (!readFlag(op, "ceil_mode", &ceilMode) || !readFlag(op, "count_include_pad", &(bool){false})))
    return FAIL(error, "attributes 'ceil_mode' and 'count_include_pad' must be true or false");
  window->result = window->data;
  if (!isPool && !readWeight(op, window, error))
    return false;
  for (int i = 0; i < 2; ++i) {
    int64_t *size = &window->result.dims[i + 1];
    if (*size == DYNAMIC)
      continue;
    *size = resultSize(&window->axes[i], *size, window->transposed, ceilMode);
    if (*size < 1)
      return FAIL(error, "its window does not fit operand #0 (data)");
  }
  return true;
}
