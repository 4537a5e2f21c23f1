// The level's other limits are on what the lowering never emits: regions, resizes, Fourier
// transforms, and lists of over 64 tensors.
#include "Transforms/RelayToTosa/Level.h"

#include "Support/Checked.h"

#include <limits.h>

enum { MOST_AXES = 6, LONGEST_WINDOW = 8192, MOST_BYTES = INT32_MAX };

// MLIR's validator counts a whole byte for a smaller element.
static bool checkTensor(Graph *graph, MlirValue value) {
  Shape shape;
  if (!valueShape(value, &shape))
    return true;
  if (shape.rank > MOST_AXES)
    return GRAPH_FAIL(graph, "a tensor of %d axes, where the limit is %d", shape.rank, MOST_AXES);
  if (shapeDynamicCount(&shape) > 0)
    return GRAPH_FAIL(graph, "a tensor of the dynamic shape %s", shapeText(&shape).text);
  double bytes = (double)divideUp(dtypeBits(valueDType(value)), CHAR_BIT);
  for (int axis = 0; axis < shape.rank; ++axis)
    bytes *= (double)shape.dims[axis];
  if (bytes > MOST_BYTES)
    return GRAPH_FAIL(graph, "a tensor of %.0f bytes, where the limit is %d", bytes, MOST_BYTES);
  return true;
}

static bool checkWindowSize(Graph *graph, const char *what, double size) {
  if (size > LONGEST_WINDOW)
    return GRAPH_FAIL(graph, "a %s of %.0f, where the limit is %d", what, size, LONGEST_WINDOW);
  return true;
}

static bool checkListedSizes(Graph *graph, MlirOperation op) {
  static const char *const NAMES[] = {"kernel", "stride", "pad", "out_pad"};
  for (size_t i = 0; i < COUNT_OF(NAMES); ++i) {
    Shape sizes = {0};
    readList(op, NAMES[i], &sizes);
    for (int axis = 0; axis < sizes.rank; ++axis)
      if (!checkWindowSize(graph, NAMES[i], (double)sizes.dims[axis]))
        return false;
  }
  return true;
}

static bool checkWeight(Graph *graph, MlirOperation convolution) {
  int height = opIs(convolution, "tosa.depthwise_conv2d") ? 0 : 1;
  Shape weight;
  Shape dilation = SHAPE(1, 1);
  valueShape(operandOf(convolution, 1), &weight);
  readList(convolution, "dilation", &dilation);
  for (int i = 0; i < dilation.rank; ++i)
    if (!checkWindowSize(graph, "kernel",
                         (double)weight.dims[height + i] * (double)dilation.dims[i]))
      return false;
  return true;
}

bool checkLevel(Graph *graph, MlirOperation op) {
  for (int i = 0; i < touchedValueCount(op); ++i)
    if (!checkTensor(graph, touchedValue(op, i)))
      return false;
  return checkListedSizes(graph, op) &&
         (roleOf(graph, op) != ROLE_CONVOLUTION || checkWeight(graph, op));
}
