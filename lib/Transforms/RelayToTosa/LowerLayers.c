// Relay's convolutions, pools and dense layers as TOSA's, which take NHWC data and whose strides
// must divide exactly.
#include "Dialects/Relay/RelayWindow.h"
#include "Support/Checked.h"
#include "Transforms/RelayToTosa/Lowering.h"

// MLIR's limit on a list of tensors at level 8K.
enum { MOST_CONCAT_INPUTS = 64 };

static Shape shapeOfValue(MlirValue value) {
  Shape shape;
  valueShape(value, &shape);
  return shape;
}

static MlirValue buildFlatConcat(Builder *b, const MlirValue *values, int count, int axis) {
  if (count == 1)
    return values[0];
  Shape shape = shapeOfValue(values[0]);
  for (int i = 1; i < count; ++i) {
    Shape next = shapeOfValue(values[i]);
    bool isDynamic = shape.dims[axis] == DYNAMIC || next.dims[axis] == DYNAMIC;
    int64_t length = isDynamic ? DYNAMIC : shape.dims[axis] + next.dims[axis];
    for (int d = 0; d < shape.rank; ++d)
      shape.dims[d] = d == axis ? length : maxInt(shape.dims[d], next.dims[d]);
  }
  return buildOp(b, "tosa.concat", typeWithShape(mlirValueGetType(values[0]), &shape), values,
                 count, ATTRS({"axis", integerAttr(b->graph->context, 32, axis)}));
}

MlirValue buildConcat(Builder *b, MlirValue *values, int count, int axis) {
  while (count > 1) {
    int joined = 0;
    for (int i = 0; i < count; i += MOST_CONCAT_INPUTS)
      values[joined++] =
          buildFlatConcat(b, values + i, (int)minInt(MOST_CONCAT_INPUTS, count - i), axis);
    count = joined;
  }
  return values[0];
}

DType tosaAccumulatorOf(MlirOperation op) {
  DType data = valueDType(operandOf(op, 0));
  MlirAttribute attr = getAttr(op, "acc_type");
  if (data == DTYPE_F16 && attr.ptr && dtypeOf(mlirTypeAttrGetValue(attr)) == DTYPE_F16)
    return DTYPE_F16;
  if (dtypeIsFloat(data))
    return data == DTYPE_F64 ? data : DTYPE_F32;
  return DTYPE_I32;
}

static MlirValue buildSlice(Builder *b, MlirValue x, int axis, int64_t start, int64_t size) {
  Shape shape = shapeOfValue(x);
  if (start == 0 && size == shape.dims[axis])
    return x;
  Shape starts = shapeFilled(shape.rank, 0);
  starts.dims[axis] = start;
  shape.dims[axis] = size;
  Shape sizes = shapeWithInferredDims(&shape);
  return buildOp(b, "tosa.slice", typeWithShape(mlirValueGetType(x), &shape),
                 VALUES(x, buildTosaShape(b, &starts), buildTosaShape(b, &sizes)), NULL);
}

// MLIR 22 rejects a tosa.pad of four axes at level 8K, so static shapes are padded by a concat.
static MlirValue buildZeroPad(Builder *b, MlirValue x, int axis, int64_t before, int64_t after) {
  Shape shape = shapeOfValue(x);
  if (!before && !after)
    return x;
  if (shapeCount(&shape) < 0) {
    Shape padding = shapeFilled(2 * shape.rank, 0);
    padding.dims[(int64_t)2 * axis] = before;
    padding.dims[(int64_t)2 * axis + 1] = after;
    shape.dims[axis] += shape.dims[axis] == DYNAMIC ? 0 : before + after;
    return buildOp(b, "tosa.pad", typeWithShape(mlirValueGetType(x), &shape),
                   VALUES(x, buildTosaShape(b, &padding), buildZeroPoint(b, valueDType(x))), NULL);
  }
  MlirValue parts[3];
  int count = 0;
  shape.dims[axis] = before;
  if (before)
    parts[count++] = buildSplat(b, valueDType(x), &shape, 0);
  parts[count++] = x;
  shape.dims[axis] = after;
  if (after)
    parts[count++] = buildSplat(b, valueDType(x), &shape, 0);
  return buildConcat(b, parts, count, axis);
}

// Makes the last window end exactly where the padded data does: by less padding, or more for a
// pool that rounds up, and by dropping data that no window reads.
static MlirValue fitWindow(Builder *b, MlirValue x, Window *window, bool padsExplicitly) {
  for (int i = 0; i < 2; ++i) {
    WindowAxis *axis = &window->axes[i];
    int64_t size = window->data.dims[i + 1];
    if (size == DYNAMIC && axis->stride != 1)
      return CANNOT_LOWER(b, "a stride needs a static height and width");
    int64_t read =
        size == DYNAMIC ? 0 : (window->result.dims[i + 1] - 1) * axis->stride + windowSpan(axis);
    if (padsExplicitly || (size != DYNAMIC && read <= axis->before)) {
      x = buildZeroPad(b, x, i + 1, axis->before, axis->after);
      size += size == DYNAMIC ? 0 : axis->before + axis->after;
      axis->before = axis->after = 0;
    }
    if (size == DYNAMIC)
      continue;
    axis->after = maxInt(0, read - axis->before - size);
    x = buildSlice(b, x, i + 1, 0, minInt(size, read - axis->before));
  }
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

static MlirValue buildLayoutBack(Builder *b, MlirValue x, const Window *window) {
  Shape back = invertPermutation(&window->toNhwc);
  return buildTranspose(b, x, &back);
}

MlirValue lowerPool(Builder *b, MlirOperation op) {
  Window window;
  if (!readWindow(op, &window, &b->graph->compute.error))
    return NO_VALUE;
  bool averages = opIs(op, "relay.avg_pool2d");
  bool countsPadding = averages && flagOr(op, "count_include_pad", false);
  for (int i = 0; i < 2; ++i) {
    if (window.axes[i].dilation != 1)
      return CANNOT_LOWER(b, "TOSA's pools have no dilation");
    if (!countsPadding &&
        maxInt(window.axes[i].before, window.axes[i].after) >= window.axes[i].kernel)
      return CANNOT_LOWER(b, "one of its windows would hold only padding");
  }
  MlirValue x =
      fitWindow(b, buildTranspose(b, operandOf(op, 0), &window.toNhwc), &window, countsPadding);
  if (!x.ptr)
    return NO_VALUE;
  MlirContext context = b->graph->context;
  MlirValue zero = averages ? buildZeroPoint(b, valueDType(x)) : NO_VALUE;
  x = buildOp(
      b, averages ? "tosa.avg_pool2d" : "tosa.max_pool2d",
      typeWithShape(mlirValueGetType(x), &window.result), (MlirValue[]){x, zero, zero},
      averages ? 3 : 1,
      ATTRS({"kernel", PAIR(b, &window, kernel)}, {"stride", PAIR(b, &window, stride)},
            {"pad", paddingAttr(b, &window)},
            {"acc_type",
             averages ? mlirTypeAttrGet(scalarType(context, tosaAccumulatorOf(op))) : NO_ATTR}));
  return buildLayoutBack(b, x, &window);
}

// tosa.transpose_conv2d has no dilation, so the kernel gets zeros between its taps.
static MlirValue dilateKernel(Builder *b, MlirValue weight, int axis, const WindowAxis *geometry) {
  Shape shape = shapeOfValue(weight);
  if (geometry->dilation == 1 || geometry->kernel == 1)
    return weight;
  Shape split = SHAPE(shapeProduct(&shape, 0, axis + 1), 1, shapeProduct(&shape, axis + 1, 4));
  weight = buildZeroPad(b, buildReshape(b, weight, &split), 1, 0, geometry->dilation - 1);
  shape.dims[axis] *= geometry->dilation;
  return buildSlice(b, buildReshape(b, weight, &shape), axis, 0, windowSpan(geometry));
}

typedef struct Convolution {
  Window window;
  const char *name;
  DType result, accumulator;
} Convolution;

static MlirValue buildConvolution(Builder *b, const Convolution *conv, MlirValue x,
                                  MlirValue weight, int64_t channels) {
  const Window *window = &conv->window;
  Shape shape = window->result;
  shape.dims[3] = channels;
  MlirValue zero = buildZeroPoint(b, valueDType(x));
  MlirValue bias = buildSplat(b, conv->result, &SHAPE(channels), 0);
  MlirContext context = b->graph->context;
  return buildOp(b, conv->name, tensorType(context, conv->result, &shape),
                 VALUES(x, weight, bias, zero, zero),
                 ATTRS({window->transposed ? "out_pad" : "pad", paddingAttr(b, window)},
                       {"stride", PAIR(b, window, stride)},
                       {"dilation", window->transposed ? NO_ATTR : PAIR(b, window, dilation)},
                       {"acc_type", mlirTypeAttrGet(scalarType(context, conv->accumulator))}));
}

static MlirValue buildGroups(Builder *b, const Convolution *conv, MlirValue x, MlirValue weight) {
  const Window *window = &conv->window;
  int64_t outputs = window->result.dims[3] / window->groups;
  int64_t inputs =
      window->transposed ? window->weight.dims[3] / window->groups : window->weight.dims[3];
  ValueList parts = {0};
  for (int64_t group = 0; group < window->groups; ++group) {
    MlirValue data = window->groups == 1 ? x : buildSlice(b, x, 3, group * inputs, inputs);
    MlirValue kernel = window->transposed ? buildSlice(b, weight, 3, group * inputs, inputs)
                                          : buildSlice(b, weight, 0, group * outputs, outputs);
    allocated(b->graph, VECTOR_PUSH(&parts, buildConvolution(b, conv, data, kernel, outputs)));
  }
  MlirValue result = parts.count && !b->graph->failed
                         ? buildConcat(b, parts.items, (int)parts.count, 3)
                         : NO_VALUE;
  VECTOR_FREE(&parts);
  return result;
}

// Relay's padding crops the result. TOSA's out_pad extends it, or crops less than a kernel.
static MlirValue buildTransposed(Builder *b, Convolution *conv, MlirValue x, MlirValue weight) {
  Window *window = &conv->window;
  Shape wanted = window->result;
  int64_t cropped[2];
  for (int i = 0; i < 2; ++i) {
    WindowAxis *axis = &window->axes[i];
    if (wanted.dims[i + 1] == DYNAMIC)
      return CANNOT_LOWER(b, "it needs a static height and width");
    weight = dilateKernel(b, weight, i + 1, axis);
    int64_t most = windowSpan(axis) - 1;
    int64_t atEnd = axis->after - axis->outputPadding;
    cropped[i] = maxInt(0, axis->before - most);
    window->result.dims[i + 1] += cropped[i] + maxInt(0, atEnd - most);
    axis->before = -minInt(axis->before, most);
    axis->after = -minInt(atEnd, most);
  }
  conv->name = "tosa.transpose_conv2d";
  x = buildGroups(b, conv, x, weight);
  for (int i = 0; x.ptr && i < 2; ++i)
    x = buildSlice(b, x, i + 1, cropped[i], wanted.dims[i + 1]);
  return x;
}

static MlirValue buildForward(Builder *b, Convolution *conv, MlirValue x, MlirValue weight) {
  Window *window = &conv->window;
  x = fitWindow(b, x, window, false);
  if (!x.ptr)
    return NO_VALUE;
  if (window->groups == 1 || window->weight.dims[3] != 1)
    return buildGroups(b, conv, x, weight);
  const int64_t *ohwi = window->weight.dims;
  weight =
      buildReshape(b, weight, &SHAPE(window->groups, ohwi[0] / window->groups, ohwi[1], ohwi[2]));
  conv->name = "tosa.depthwise_conv2d";
  return buildConvolution(b, conv, x, buildTranspose(b, weight, &SHAPE(2, 3, 0, 1)), ohwi[0]);
}

MlirValue lowerConvolution(Builder *b, MlirOperation op) {
  Convolution conv = {.name = "tosa.conv2d"};
  if (!readWindow(op, &conv.window, &b->graph->compute.error))
    return NO_VALUE;
  // A float convolution's result has the type of its operands, and an i8 one's is i32.
  DType result = valueDType(resultOf(op));
  DType operands = dtypeIsFloat(result) ? result : valueDType(operandOf(op, 0));
  conv.result = dtypeIsFloat(result) ? result : DTYPE_I32;
  conv.accumulator = dtypeIn(result, HALF_DTYPES) ? tosaAccumulatorOf(op) : conv.result;
  MlirValue x = buildTranspose(b, buildCast(b, operandOf(op, 0), operands), &conv.window.toNhwc);
  MlirValue weight =
      buildTranspose(b, buildCast(b, operandOf(op, 1), operands), &conv.window.toOhwi);
  x = (conv.window.transposed ? buildTransposed : buildForward)(b, &conv, x, weight);
  return x.ptr ? buildLayoutBack(b, buildCast(b, x, result), &conv.window) : NO_VALUE;
}

MlirValue lowerDense(Builder *b, MlirOperation op) {
  Shape data = shapeOfValue(operandOf(op, 0));
  Shape weight = shapeOfValue(operandOf(op, 1));
  if (shapeCount(&weight) < 0)
    return CANNOT_LOWER(b, "its weight needs a static shape");
  int64_t rows = shapeProduct(&data, 0, data.rank - 1);
  rows = rows < 0 ? DYNAMIC : rows;
  MlirValue x = buildReshape(b, operandOf(op, 0), &SHAPE(1, rows, weight.dims[1]));
  MlirValue w = buildReshape(b, buildTranspose(b, operandOf(op, 1), &SHAPE(1, 0)),
                             &SHAPE(1, weight.dims[1], weight.dims[0]));
  MlirValue zero = buildZeroPoint(b, valueDType(x));
  x = buildOp(b, "tosa.matmul",
              tensorType(b->graph->context, tosaAccumulatorOf(op), &SHAPE(1, rows, weight.dims[0])),
              VALUES(x, w, zero, zero), NULL);
  data.dims[data.rank - 1] = weight.dims[0];
  return buildReshape(b, buildCast(b, x, valueDType(resultOf(op))), &data);
}
