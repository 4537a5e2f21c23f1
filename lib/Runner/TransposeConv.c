// Each input pixel adds a weighted copy of the kernel to a canvas that is large enough for all of
// them and for the padding. The result is a window on that canvas, plus the bias.
#include "Runner/TransposeConv.h"

#include "Runner/Passes.h"
#include "Runner/TosaOps.h"
#include "Support/Checked.h"

#include <inttypes.h>

// Filled in by the aliases that `defineTypes` and `defineMaps` write.
static const char PRODUCTS[] =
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

static const char BIAS[] =
    "  %2 = tensor.empty() : !y\n"
    "  %y = linalg.generic {indexing_maps = [#same, #bias, #same],\n"
    "      iterator_types = [\"parallel\", \"parallel\", \"parallel\", \"parallel\"]}\n"
    "      ins(%window, %b : !window, !b) outs(%2 : !y) {\n"
    "  ^bb0(%sum: !sum, %bValue: !bElement, %unused: !yElement):\n";

static const char END[] = "    linalg.yield %biased : !yElement\n"
                          "  } -> !y\n"
                          "  return %y : !y\n"
                          "}\n";

typedef struct Convolution {
  MlirContext context;
  MlirType x, w, b, xz, wz, y;
  DType sum;
  Shape input, kernel, bias, output, stride, pad;
} Convolution;

static void defineType(Text *text, const char *name, MlirType type) {
  textFormat(text, "!%s = %s\n!%sElement = %s\n", name, typeText(type).text, name,
             dtypeName(dtypeOf(type)));
}

static int64_t canvasSize(const Convolution *c, int64_t axis) {
  return (c->input.dims[axis + 1] - 1) * c->stride.dims[axis] + c->kernel.dims[axis + 1] +
         maxInt(0, c->pad.dims[2 * axis]) + maxInt(0, c->pad.dims[2 * axis + 1]);
}

static void defineTypes(Text *text, const Convolution *c) {
  Shape hwio = shapePermute(&c->kernel, &SHAPE(1, 2, 3, 0));
  Shape canvas = SHAPE(c->input.dims[0], canvasSize(c, 0), canvasSize(c, 1), c->kernel.dims[0]);
  defineType(text, "x", c->x);
  defineType(text, "w", c->w);
  defineType(text, "b", c->b);
  defineType(text, "xz", c->xz);
  defineType(text, "wz", c->wz);
  defineType(text, "y", c->y);
  defineType(text, "hwio", typeWithShape(c->w, &hwio));
  defineType(text, "canvas", tensorType(c->context, c->sum, &canvas));
  defineType(text, "window", typeWithDType(c->y, c->sum));
  textFormat(text, "!sum = %s\n#zero = %s : !sum\n", dtypeName(c->sum),
             dtypeIsFloat(c->sum) ? "0.0" : "0");
}

static void defineMaps(Text *text, const Convolution *c) {
  textFormat(text,
             "#spread = affine_map<(n, y, x, h, w, i, o) -> (n, y * %" PRId64 " + h + %" PRId64
             ", x * %" PRId64 " + w + %" PRId64 ", o)>\n",
             c->stride.dims[0], maxInt(0, c->pad.dims[0]), c->stride.dims[1],
             maxInt(0, c->pad.dims[2]));
  textFormat(text, "#same = affine_map<(n, y, x, o) -> (n, y, x, o)>\n");
  textFormat(text, "#bias = affine_map<(n, y, x, o) -> (%s)>\n", c->bias.dims[0] == 1 ? "0" : "o");
}

// Defines %<name>As from %<name>.
static void convert(Text *text, const char *name, DType from, DType to) {
  bool isFloat = dtypeIsFloat(to);
  const char *op = from == to                        ? "bitcast"
                   : dtypeBits(from) < dtypeBits(to) ? (isFloat ? "extf" : "extsi")
                                                     : (isFloat ? "truncf" : "trunci");
  textFormat(text, "    %%%sAs = arith.%s %%%s : %s to %s\n", name, op, name, dtypeName(from),
             dtypeName(to));
}

static void writeFunction(Text *text, const Convolution *c) {
  char kind = dtypeIsFloat(c->sum) ? 'f' : 'i';
  textFormat(text, "%s", PRODUCTS);
  convert(text, "xValue", dtypeOf(c->x), c->sum);
  convert(text, "xZero", dtypeOf(c->xz), c->sum);
  convert(text, "wValue", dtypeOf(c->w), c->sum);
  convert(text, "wZero", dtypeOf(c->wz), c->sum);
  textFormat(text,
             "    %%value = arith.sub%c %%xValueAs, %%xZeroAs : !sum\n"
             "    %%weight = arith.sub%c %%wValueAs, %%wZeroAs : !sum\n"
             "    %%product = arith.mul%c %%value, %%weight : !sum\n"
             "    %%next = arith.add%c %%sum, %%product : !sum\n"
             "    linalg.yield %%next : !sum\n"
             "  } -> !canvas\n",
             kind, kind, kind, kind);
  textFormat(
      text, "  %%window = tensor.extract_slice %%canvas%s %s [1, 1, 1, 1] : !canvas to !window\n%s",
      shapeText(&SHAPE(0, maxInt(0, -c->pad.dims[0]), maxInt(0, -c->pad.dims[2]), 0)).text,
      shapeText(&c->output).text, BIAS);
  convert(text, "sum", c->sum, dtypeOf(c->y));
  convert(text, "bValue", dtypeOf(c->b), dtypeOf(c->y));
  textFormat(text, "    %%biased = arith.add%c %%sumAs, %%bValueAs : !yElement\n%s", kind, END);
}

MlirOperation lowerTransposeConv(MlirOperation op, Error *error) {
  Convolution c = {
      .context = mlirOperationGetContext(op),
      .x = mlirValueGetType(operandOf(op, 0)),
      .w = mlirValueGetType(operandOf(op, 1)),
      .b = mlirValueGetType(operandOf(op, 2)),
      .xz = mlirValueGetType(operandOf(op, 3)),
      .wz = mlirValueGetType(operandOf(op, 4)),
      .y = mlirValueGetType(resultOf(op)),
      .sum = sumDTypeOf(op),
      .stride = listOr(op, "stride", SHAPE(1, 1)),
      .pad = listOr(op, "out_pad", SHAPE(0, 0, 0, 0)),
  };
  if (!c.sum || !shapeOf(c.x, &c.input) || !shapeOf(c.w, &c.kernel) || !shapeOf(c.b, &c.bias) ||
      !shapeOf(c.y, &c.output) || shapeCount(&c.input) < 0 || shapeCount(&c.kernel) < 0) {
    errorSet(error, "its shapes or types are not known");
    return NO_OP;
  }
  Text text = {0};
  defineTypes(&text, &c);
  defineMaps(&text, &c);
  writeFunction(&text, &c);
  MlirOperation function = parseFunction(c.context, textString(&text), error);
  textFree(&text);
  return function;
}
