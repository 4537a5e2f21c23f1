// Relay's convolutions, pools and dense layers as TOSA's, which differ in four ways:
//
//   TOSA takes only NHWC data and OHWI weights     so transposes go round the op
//   its strides must divide exactly                so the padding shrinks, or the data is sliced
//   it has no groups but depthwise ones            so each group becomes a convolution
//   its matrix product has three axes              so reshapes go round it
//
// A pool of 2 x 2 with stride 2 on NCHW data of [1, 8, 5, 5] becomes:
//
//   transpose [1, 5, 5, 8], slice [1, 4, 5, 8], slice [1, 4, 4, 8], pool [1, 2, 2, 8], transpose
#include "Dialects/Relay/RelayWindow.h"
#include "Dialects/Tosa/Tosa.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"
#include "Transforms/RelayToTosa/Lowering.h"
#include "Transforms/RelayToTosa/TosaMoves.h"

// The axes of NHWC data, and of an OHWI weight. In both, the height and width come between.
enum { CHANNELS = 3, KERNEL_OUTPUTS = 0, KERNEL_INPUTS = 3, RANK = 4 };
enum { FIRST_SPATIAL = 1, SPATIAL_AXES = 2 };

DType tosaAccumulatorOf(MlirOperation op) {
  DType data = valueDType(operandOf(op, 0));
  MlirAttribute attr = getAttr(op, "acc_type");
  if (data == DTYPE_F16 && attr.ptr && dtypeOf(mlirTypeAttrGetValue(attr)) == DTYPE_F16)
    return DTYPE_F16;
  if (dtypeIsFloat(data))
    return data == DTYPE_F64 ? data : DTYPE_F32;
  return DTYPE_I32;
}

// TOSA sums products of i8s in i32. Other integers are multiplied in the result's type.
static DType factorType(MlirOperation layer) {
  DType data = valueDType(operandOf(layer, 0));
  return dtypeIsFloat(data) || data == DTYPE_I8 ? data : valueDType(resultOf(layer));
}

// Puts the window's padding on one axis into the data.
static MlirValue movePaddingIntoData(Builder *b, MlirValue x, int axis, WindowAxis *geometry) {
  x = buildZeroPad(b, x, axis, geometry->before, geometry->after);
  geometry->before = 0;
  geometry->after = 0;
  return x;
}

// Makes the last window end exactly where the padded data does: by less padding, or more for a
// pool that rounds up, and by dropping data that no window reads.
static MlirValue fitAxis(Builder *b, MlirValue x, Window *window, int spatial, bool padsData) {
  WindowAxis *geometry = &window->axes[spatial];
  int axis = FIRST_SPATIAL + spatial;
  int64_t size = window->data.dims[axis];
  if (size == DYNAMIC) {
    if (geometry->stride != 1)
      return CANNOT_BUILD(b, "a stride needs a static height and width");
    return padsData ? movePaddingIntoData(b, x, axis, geometry) : x;
  }
  int64_t read = (window->result.dims[axis] - 1) * geometry->stride + windowSpan(geometry);
  // If the windows read only padding, slicing would leave no data at all.
  if (padsData || read <= geometry->before) {
    size += geometry->before + geometry->after;
    x = movePaddingIntoData(b, x, axis, geometry);
  }
  geometry->after = maxInt(0, read - geometry->before - size);
  return buildSlice(b, x, axis, 0, minInt(size, read - geometry->before));
}

static MlirValue fitWindow(Builder *b, MlirValue x, Window *window, bool padsData) {
  for (int spatial = 0; x.ptr && spatial < SPATIAL_AXES; ++spatial)
    x = fitAxis(b, x, window, spatial, padsData);
  return x;
}

// One field of both spatial axes, as an attribute.
#define PAIR(b, window, field)                                                                     \
  listAttr((b)->graph->context, &SHAPE((window)->axes[0].field, (window)->axes[1].field))

static MlirAttribute paddingAttr(const Builder *b, const Window *window) {
  const WindowAxis *axes = window->axes;
  return listAttr(b->graph->context,
                  &SHAPE(axes[0].before, axes[0].after, axes[1].before, axes[1].after));
}

static MlirAttribute dtypeAttr(const Builder *b, DType dtype) {
  return mlirTypeAttrGet(scalarType(b->graph->context, dtype));
}

static MlirValue buildLayoutBack(Builder *b, MlirValue x, const Window *window) {
  Shape back = invertPermutation(&window->resultToNhwc);
  return buildTranspose(b, x, &back);
}

static bool checkPool(Graph *graph, const Window *window, bool countsPadding) {
  for (int spatial = 0; spatial < SPATIAL_AXES; ++spatial) {
    const WindowAxis *geometry = &window->axes[spatial];
    if (geometry->dilation != 1)
      return GRAPH_FAIL(graph, "TOSA's pools have no dilation");
    if (!countsPadding && maxInt(geometry->before, geometry->after) >= geometry->kernel)
      return GRAPH_FAIL(graph, "one of its windows would hold only padding");
  }
  return true;
}

static MlirValue buildPool(Builder *b, MlirOperation op, MlirValue x, const Window *window) {
  MlirType type = typeWithShape(mlirValueGetType(x), &window->result);
  NamedAttr kernel = {"kernel", PAIR(b, window, kernel)};
  NamedAttr stride = {"stride", PAIR(b, window, stride)};
  NamedAttr pad = {"pad", paddingAttr(b, window)};
  if (roleOf(b->graph, op) == ROLE_MAX_POOL)
    return emitOp(&b->emitter, "tosa.max_pool2d", type, VALUES(x), ATTRS(kernel, stride, pad));
  MlirValue zero = emitTosaZeroPoint(&b->emitter, valueDType(x));
  return emitOp(&b->emitter, "tosa.avg_pool2d", type, VALUES(x, zero, zero),
                ATTRS(kernel, stride, pad, {"acc_type", dtypeAttr(b, tosaAccumulatorOf(op))}));
}

MlirValue lowerPool(Builder *b, MlirOperation op) {
  Window window;
  if (!readWindow(op, &window, graphError(b->graph)))
    return NO_VALUE;
  // TOSA's average leaves its own padding out of the count, so such padding goes into the data.
  bool countsPadding = flagOr(op, "count_include_pad", false);
  if (!checkPool(b->graph, &window, countsPadding))
    return NO_VALUE;
  MlirValue x = buildTranspose(b, operandOf(op, 0), &window.toNhwc);
  x = fitWindow(b, x, &window, countsPadding);
  if (!x.ptr)
    return NO_VALUE;
  return buildLayoutBack(b, buildPool(b, op, x, &window), &window);
}

// tosa.transpose_conv2d has no dilation, so the kernel gets zeros between its taps: each tap
// becomes a row of its own, the rows are padded, and the zeros after the last tap are cut off
// again.
static MlirValue dilateKernel(Builder *b, MlirValue weight, int axis, const WindowAxis *geometry) {
  if (geometry->dilation == 1 || geometry->kernel == 1)
    return weight;
  Shape shape = rankedShapeOf(weight);
  Shape rows = SHAPE(shapeProduct(&shape, 0, axis + 1), 1, shapeProduct(&shape, axis + 1, RANK));
  weight = buildReshape(b, weight, &rows);
  weight = buildZeroPad(b, weight, 1, 0, geometry->dilation - 1);
  shape.dims[axis] *= geometry->dilation;
  weight = buildReshape(b, weight, &shape);
  return buildSlice(b, weight, axis, 0, windowSpan(geometry));
}

typedef struct Convolution {
  Window window;
  DType result, accumulator;
} Convolution;

static MlirValue buildConvolution(Builder *b, const Convolution *conv, const char *name,
                                  MlirValue x, MlirValue weight, int64_t outputs) {
  const Window *window = &conv->window;
  Shape shape = window->result;
  shape.dims[CHANNELS] = outputs;
  MlirValue zero = emitTosaZeroPoint(&b->emitter, valueDType(x));
  MlirValue bias = buildSplat(b, conv->result, &SHAPE(outputs), 0);
  return emitOp(&b->emitter, name, tensorType(b->graph->context, conv->result, &shape),
                VALUES(x, weight, bias, zero, zero),
                ATTRS({window->transposed ? "out_pad" : "pad", paddingAttr(b, window)},
                      {"stride", PAIR(b, window, stride)},
                      {"dilation", window->transposed ? NO_ATTR : PAIR(b, window, dilation)},
                      {"acc_type", dtypeAttr(b, conv->accumulator)}));
}

// A transposed convolution's weight holds every group's inputs, and any other's every group's
// outputs.
static MlirValue buildGroup(Builder *b, const Convolution *conv, MlirValue x, MlirValue weight,
                            int64_t group) {
  const Window *window = &conv->window;
  int64_t outputs = window->result.dims[CHANNELS] / window->groups;
  int64_t inputs = window->weight.dims[KERNEL_INPUTS];
  if (window->transposed)
    inputs /= window->groups;
  if (window->groups > 1)
    x = buildSlice(b, x, CHANNELS, group * inputs, inputs);
  if (window->transposed) {
    weight = buildSlice(b, weight, KERNEL_INPUTS, group * inputs, inputs);
    return buildConvolution(b, conv, "tosa.transpose_conv2d", x, weight, outputs);
  }
  weight = buildSlice(b, weight, KERNEL_OUTPUTS, group * outputs, outputs);
  return buildConvolution(b, conv, "tosa.conv2d", x, weight, outputs);
}

static MlirValue buildGroups(Builder *b, const Convolution *conv, MlirValue x, MlirValue weight) {
  ValueList parts = {0};
  for (int64_t group = 0; group < conv->window.groups; ++group) {
    MlirValue part = buildGroup(b, conv, x, weight, group);
    checkMemory(b->graph, VECTOR_PUSH(&parts, part));
  }
  MlirValue result = NO_VALUE;
  if (!b->graph->failed)
    result = buildConcat(b, parts.items, (int)parts.count, CHANNELS);
  VECTOR_FREE(&parts);
  return result;
}

// Relay's padding crops the result. TOSA's out_pad extends it, or crops less than a kernel; a slice
// after it crops the rest.
static MlirValue buildTransposed(Builder *b, Convolution *conv, MlirValue x, MlirValue weight) {
  Window *window = &conv->window;
  Shape wanted = window->result;
  int64_t leftToCrop[SPATIAL_AXES]; // at the start of each axis
  for (int spatial = 0; spatial < SPATIAL_AXES; ++spatial) {
    WindowAxis *geometry = &window->axes[spatial];
    int axis = FIRST_SPATIAL + spatial;
    if (wanted.dims[axis] == DYNAMIC)
      return CANNOT_BUILD(b, "it needs a static height and width");
    weight = dilateKernel(b, weight, axis, geometry);
    int64_t mostCropped = windowSpan(geometry) - 1;
    int64_t cropAtEnd = geometry->after - geometry->outputPadding;
    leftToCrop[spatial] = maxInt(0, geometry->before - mostCropped);
    window->result.dims[axis] += leftToCrop[spatial] + maxInt(0, cropAtEnd - mostCropped);
    geometry->before = -minInt(geometry->before, mostCropped);
    geometry->after = -minInt(cropAtEnd, mostCropped);
  }
  x = buildGroups(b, conv, x, weight);
  for (int spatial = 0; x.ptr && spatial < SPATIAL_AXES; ++spatial) {
    int axis = FIRST_SPATIAL + spatial;
    x = buildSlice(b, x, axis, leftToCrop[spatial], wanted.dims[axis]);
  }
  return x;
}

// [groups * M, H, W, 1] or [groups, H, W, M] becomes [H, W, groups, M].
static MlirValue buildDepthwise(Builder *b, const Convolution *conv, MlirValue x,
                                MlirValue weight) {
  const Window *window = &conv->window;
  int64_t outputs = window->result.dims[CHANNELS];
  const int64_t *kernel = &window->weight.dims[FIRST_SPATIAL];
  if (window->hasMultiplier) {
    weight = buildTranspose(b, weight, &SHAPE(1, 2, 0, 3));
  } else {
    weight = buildReshape(b, weight,
                          &SHAPE(window->groups, outputs / window->groups, kernel[0], kernel[1]));
    weight = buildTranspose(b, weight, &SHAPE(2, 3, 0, 1));
  }
  return buildConvolution(b, conv, "tosa.depthwise_conv2d", x, weight, outputs);
}

static MlirValue buildForward(Builder *b, Convolution *conv, MlirValue x, MlirValue weight) {
  Window *window = &conv->window;
  x = fitWindow(b, x, window, false);
  if (!x.ptr)
    return NO_VALUE;
  if (window->hasMultiplier || (window->groups > 1 && window->weight.dims[KERNEL_INPUTS] == 1))
    return buildDepthwise(b, conv, x, weight);
  return buildGroups(b, conv, x, weight);
}

MlirValue lowerConvolution(Builder *b, MlirOperation op) {
  Convolution conv;
  if (!readWindow(op, &conv.window, graphError(b->graph)))
    return NO_VALUE;
  // In TOSA, a float convolution's result has the type of its operands, and an i8 one's is i32.
  DType result = valueDType(resultOf(op));
  DType operands = dtypeIsFloat(result) ? result : factorType(op);
  conv.result = dtypeIsFloat(result) ? result : DTYPE_I32;
  conv.accumulator = dtypeIn(result, HALF_DTYPES) ? tosaAccumulatorOf(op) : conv.result;
  MlirValue x = buildTranspose(b, buildCast(b, operandOf(op, 0), operands), &conv.window.toNhwc);
  MlirValue weight =
      buildTranspose(b, buildCast(b, operandOf(op, 1), operands), &conv.window.toOhwi);
  x = conv.window.transposed ? buildTransposed(b, &conv, x, weight)
                             : buildForward(b, &conv, x, weight);
  if (!x.ptr)
    return NO_VALUE;
  return buildLayoutBack(b, buildCast(b, x, result), &conv.window);
}

// [..., inputs] x [units, inputs] becomes [1, rows, inputs] x [1, inputs, units].
MlirValue lowerDense(Builder *b, MlirOperation op) {
  Shape shape = rankedShapeOf(operandOf(op, 0));
  Shape weightShape = rankedShapeOf(operandOf(op, 1));
  if (shapeCount(&weightShape) < 0)
    return CANNOT_BUILD(b, "its weight needs a static shape");
  int64_t units = weightShape.dims[0];
  int64_t inputs = weightShape.dims[1];
  int64_t rows = shapeProduct(&shape, 0, shape.rank - 1);
  if (rows < 0)
    rows = DYNAMIC;
  MlirValue x = buildCast(b, operandOf(op, 0), factorType(op));
  x = buildReshape(b, x, &SHAPE(1, rows, inputs));
  MlirValue weight = buildCast(b, operandOf(op, 1), factorType(op));
  weight = buildTranspose(b, weight, &SHAPE(1, 0));
  weight = buildReshape(b, weight, &SHAPE(1, inputs, units));
  MlirValue zero = emitTosaZeroPoint(&b->emitter, valueDType(x));
  MlirType type = tensorType(b->graph->context, tosaAccumulatorOf(op), &SHAPE(1, rows, units));
  MlirValue product = emitOp(&b->emitter, "tosa.matmul", type, VALUES(x, weight, zero, zero), NULL);
  shape.dims[shape.rank - 1] = units;
  return buildReshape(b, buildCast(b, product, valueDType(resultOf(op))), &shape);
}
