// The geometry of relay's convolutions and pools, with shapes in NHWC and OHWI order.
#ifndef PRECAST_DIALECTS_RELAY_RELAYWINDOW_H
#define PRECAST_DIALECTS_RELAY_RELAYWINDOW_H

#include "IR/Ir.h"

// One of the two spatial axes.
typedef struct WindowAxis {
  int64_t kernel, stride, dilation, before, after, outputPadding;
} WindowAxis;

typedef struct Window {
  Shape toNhwc, toOhwi, resultToNhwc; // permutations of the op's own layouts
  Shape data, weight, result;
  WindowAxis axes[2];
  int64_t groups;
  bool transposed;
  bool hasMultiplier; // a depthwise weight whose O is the channels, and whose I the outputs of each
} Window;

// Checks the attributes and operands, and works out the result's shape.
bool readWindow(MlirOperation op, Window *window, Error *error);

static inline int64_t windowSpan(const WindowAxis *axis) {
  return (axis->kernel - 1) * axis->dilation + 1;
}

static inline bool windowIsPadded(const Window *window) {
  return window->axes[0].before || window->axes[0].after || window->axes[1].before ||
         window->axes[1].after;
}

#endif
