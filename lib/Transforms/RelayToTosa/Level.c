#include "Transforms/RelayToTosa/Level.h"

#include "Support/Checked.h"

enum { MOST_AXES = 6, LONGEST_WINDOW = 8192 };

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
  for (int i = 0; i < touchedValueCount(op); ++i) {
    int rank = valueRank(touchedValue(op, i));
    if (rank > MOST_AXES)
      return GRAPH_FAIL(graph, "a tensor of %d axes, where the limit is %d", rank, MOST_AXES);
  }
  return checkListedSizes(graph, op) &&
         (roleOf(graph, op) != ROLE_CONVOLUTION || checkWeight(graph, op));
}
