// The kernel is written as text and parsed. Each input pixel adds a weighted copy of the filter to
// a canvas that is large enough for all of them and for the padding:
//
//   canvas[n, y * stride_y + h + top, x * stride_x + w + left, o] +=
//       (x[n, y, x, i] - x_zero) * (w[o, h, w, i] - w_zero)
//
// The result is a window on that canvas, plus the bias. Positive padding widens the canvas, and
// negative padding moves the window in.
#include "Execute/Lowering/Tosa/TransposeConv.h"

#include "Execute/Lowering/Tosa/TosaOps.h"
#include "Execute/Lowering/Tosa/Window.h"
#include "Execute/Quiet.h"
#include "Support/Checked.h"

#include <inttypes.h>

// The fixed parts of the function. They use the aliases that `defineTypes` and `defineMaps` write.
static const char PRODUCTS_HEAD[] =
    "func.func @kernel(%x: !x, %w: !w, %b: !b, %xz: !xz, %wz: !wz) -> !y {\n"
    "  %c0 = arith.constant 0 : index\n"
    "  %xZero = tensor.extract %xz[%c0] : !xz\n"
    "  %wZero = tensor.extract %wz[%c0] : !wz\n"
    "  %0 = tensor.empty() : !hwio\n"
    "  %hwio = linalg.transpose ins(%w : !w) outs(%0 : !hwio) permutation = [1, 2, 3, 0]\n"
    "  %zero = arith.constant #zero\n"
    "  %1 = tensor.empty() : !canvas\n"
    "  %blank = linalg.fill ins(%zero : !sum) outs(%1 : !canvas) -> !canvas\n"
    "  %canvas = linalg.generic {indexing_maps = [\n"
    "      affine_map<(n, y, x, h, w, i, o) -> (n, y, x, i)>,\n"
    "      affine_map<(n, y, x, h, w, i, o) -> (h, w, i, o)>, #spread],\n"
    "      iterator_types = [\"parallel\", \"reduction\", \"reduction\", \"reduction\",\n"
    "                        \"reduction\", \"reduction\", \"parallel\"]}\n"
    "      ins(%x, %hwio : !x, !hwio) outs(%blank : !canvas) {\n"
    "  ^bb0(%xValue: !xElement, %wValue: !wElement, %sum: !sum):\n";

static const char BIAS_HEAD[] =
    "  %2 = tensor.empty() : !y\n"
    "  %y = linalg.generic {indexing_maps = [#same, #bias, #same],\n"
    "      iterator_types = [\"parallel\", \"parallel\", \"parallel\", \"parallel\"]}\n"
    "      ins(%window, %b : !window, !b) outs(%2 : !y) {\n"
    "  ^bb0(%sum: !sum, %bValue: !bElement, %unused: !yElement):\n";

static const char BIAS_TAIL[] = "    linalg.yield %biased : !yElement\n"
                                "  } -> !y\n"
                                "  return %y : !y\n"
                                "}\n";

// The op's operands.
enum { INPUT, WEIGHT, BIAS, INPUT_ZERO, WEIGHT_ZERO };

typedef struct Convolution {
  MlirContext context;
  MlirType input, weight, bias, inputZero, weightZero, output;
  DType sum;
  Shape inputShape, weightShape, biasShape, outputShape;
  Shape stride, pad;
} Convolution;

static MlirType operandType(MlirOperation op, int index) {
  return mlirValueGetType(operandOf(op, index));
}

// False unless the shapes are known.
static bool readShapes(Convolution *c) {
  if (!shapeOf(c->input, &c->inputShape) || shapeCount(&c->inputShape) < 0)
    return false;
  if (!shapeOf(c->weight, &c->weightShape) || shapeCount(&c->weightShape) < 0)
    return false;
  if (!shapeOf(c->bias, &c->biasShape))
    return false;
  return shapeOf(c->output, &c->outputShape);
}

static int64_t addedAt(const Convolution *c, int side) { return maxInt(0, c->pad.dims[side]); }

static int64_t croppedAt(const Convolution *c, int side) { return maxInt(0, -c->pad.dims[side]); }

static Shape canvasShape(const Convolution *c) {
  const int64_t *input = c->inputShape.dims;
  const int64_t *filter = c->weightShape.dims;
  int64_t height = (input[IMAGE_HEIGHT] - 1) * c->stride.dims[STRIDE_Y] + filter[IMAGE_HEIGHT] +
                   addedAt(c, PAD_TOP) + addedAt(c, PAD_BOTTOM);
  int64_t width = (input[IMAGE_WIDTH] - 1) * c->stride.dims[STRIDE_X] + filter[IMAGE_WIDTH] +
                  addedAt(c, PAD_LEFT) + addedAt(c, PAD_RIGHT);
  int64_t outputChannels = filter[0];
  return SHAPE(input[IMAGE_BATCH], height, width, outputChannels);
}

// Defines !<name> and !<name>Element.
static void defineType(Text *text, const char *name, MlirType type) {
  textFormat(text, "!%s = %s\n", name, typeText(type).text);
  textFormat(text, "!%sElement = %s\n", name, dtypeName(dtypeOf(type)));
}

static void defineTypes(Text *text, const Convolution *c) {
  // With its output channels last, the innermost loop reads the weight in order.
  Shape hwio = shapePermute(&c->weightShape, &SHAPE(1, 2, 3, 0));
  Shape canvas = canvasShape(c);
  defineType(text, "x", c->input);
  defineType(text, "w", c->weight);
  defineType(text, "b", c->bias);
  defineType(text, "xz", c->inputZero);
  defineType(text, "wz", c->weightZero);
  defineType(text, "y", c->output);
  defineType(text, "hwio", typeWithShape(c->weight, &hwio));
  defineType(text, "canvas", tensorType(c->context, c->sum, &canvas));
  defineType(text, "window", typeWithDType(c->output, c->sum));
  textFormat(text, "!sum = %s\n", dtypeName(c->sum));
  textFormat(text, "#zero = %s : !sum\n", dtypeIsFloat(c->sum) ? "0.0" : "0");
}

static void defineMaps(Text *text, const Convolution *c) {
  textFormat(text,
             "#spread = affine_map<(n, y, x, h, w, i, o) -> (n, y * %" PRId64 " + h + %" PRId64
             ", x * %" PRId64 " + w + %" PRId64 ", o)>\n",
             c->stride.dims[STRIDE_Y], addedAt(c, PAD_TOP), c->stride.dims[STRIDE_X],
             addedAt(c, PAD_LEFT));
  textFormat(text, "#same = affine_map<(n, y, x, o) -> (n, y, x, o)>\n");
  bool sharesBias = c->biasShape.dims[0] == 1;
  textFormat(text, "#bias = affine_map<(n, y, x, o) -> (%s)>\n", sharesBias ? "0" : "o");
}

static const char *castOpName(DType from, DType to) {
  if (from == to)
    return "arith.bitcast";
  bool widens = dtypeBits(from) < dtypeBits(to);
  if (dtypeIsFloat(to))
    return widens ? "arith.extf" : "arith.truncf";
  return widens ? "arith.extsi" : "arith.trunci";
}

// Defines %<name>As from %<name>.
static void writeCast(Text *text, const char *name, DType from, DType to) {
  textFormat(text, "    %%%sAs = %s %%%s : %s to %s\n", name, castOpName(from, to), name,
             dtypeName(from), dtypeName(to));
}

// As in arith.addf and arith.addi.
static char arithSuffix(const Convolution *c) { return dtypeIsFloat(c->sum) ? 'f' : 'i'; }

static void writeProducts(Text *text, const Convolution *c) {
  char suffix = arithSuffix(c);
  textFormat(text, "%s", PRODUCTS_HEAD);
  writeCast(text, "xValue", dtypeOf(c->input), c->sum);
  writeCast(text, "xZero", dtypeOf(c->inputZero), c->sum);
  writeCast(text, "wValue", dtypeOf(c->weight), c->sum);
  writeCast(text, "wZero", dtypeOf(c->weightZero), c->sum);
  textFormat(text,
             "    %%value = arith.sub%c %%xValueAs, %%xZeroAs : !sum\n"
             "    %%weight = arith.sub%c %%wValueAs, %%wZeroAs : !sum\n"
             "    %%product = arith.mul%c %%value, %%weight : !sum\n"
             "    %%next = arith.add%c %%sum, %%product : !sum\n"
             "    linalg.yield %%next : !sum\n"
             "  } -> !canvas\n",
             suffix, suffix, suffix, suffix);
}

static void writeWindow(Text *text, const Convolution *c) {
  Shape offsets = SHAPE(0, croppedAt(c, PAD_TOP), croppedAt(c, PAD_LEFT), 0);
  textFormat(text,
             "  %%window = tensor.extract_slice %%canvas%s %s [1, 1, 1, 1] : !canvas to !window\n",
             shapeText(&offsets).text, shapeText(&c->outputShape).text);
}

static void writeBias(Text *text, const Convolution *c) {
  textFormat(text, "%s", BIAS_HEAD);
  writeCast(text, "sum", c->sum, dtypeOf(c->output));
  writeCast(text, "bValue", dtypeOf(c->bias), dtypeOf(c->output));
  textFormat(text, "    %%biased = arith.add%c %%sumAs, %%bValueAs : !yElement\n", arithSuffix(c));
  textFormat(text, "%s", BIAS_TAIL);
}

MlirOperation lowerTransposeConv(MlirOperation op, Error *error) {
  Convolution c = {
      .context = mlirOperationGetContext(op),
      .input = operandType(op, INPUT),
      .weight = operandType(op, WEIGHT),
      .bias = operandType(op, BIAS),
      .inputZero = operandType(op, INPUT_ZERO),
      .weightZero = operandType(op, WEIGHT_ZERO),
      .output = mlirValueGetType(resultOf(op)),
      .sum = tosaSumDType(op),
      .stride = listOr(op, "stride", SHAPE(1, 1)),
      .pad = listOr(op, "out_pad", SHAPE(0, 0, 0, 0)),
  };
  if (!c.sum || !readShapes(&c)) {
    errorSet(error, "its shapes or types are not known");
    return NO_OP;
  }
  Text text = {0};
  defineTypes(&text, &c);
  defineMaps(&text, &c);
  writeProducts(&text, &c);
  writeWindow(&text, &c);
  writeBias(&text, &c);
  MlirOperation function = parseFunctionQuietly(c.context, textString(&text), error);
  textFree(&text);
  return function;
}
