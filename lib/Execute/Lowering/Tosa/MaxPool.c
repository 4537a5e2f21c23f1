// The kernel is written as text and parsed. It pads the image with a start value, and reduces each
// window from that value:
//
//   y[n, y, x, c] = max over h, w of padded[n, y * stride_y + h, x * stride_x + w, c]
//
// The start is -inf. If NaNs are to be ignored it is a NaN, which loses to every number and is left
// only by a window of NaNs.
#include "Execute/Lowering/Tosa/MaxPool.h"

#include "Execute/Lowering/Tosa/Window.h"
#include "Execute/Quiet.h"

#include <inttypes.h>
#include <math.h>

// It uses the aliases of `defineAliases`, and is a format for the low padding, the high padding and
// the op that picks. %window has no contents: its shape gives the bounds of h and w.
#define FUNCTION_FORMAT                                                                            \
  "func.func @kernel(%%x: !x) -> !y {\n"                                                           \
  "  %%start = arith.constant #start\n"                                                            \
  "  %%padded = tensor.pad %%x low%s high%s {\n"                                                   \
  "  ^bb0(%%n: index, %%h: index, %%w: index, %%c: index):\n"                                      \
  "    tensor.yield %%start : !element\n"                                                          \
  "  } : !x to !padded\n"                                                                          \
  "  %%window = tensor.empty() : !window\n"                                                        \
  "  %%0 = tensor.empty() : !y\n"                                                                  \
  "  %%blank = linalg.fill ins(%%start : !element) outs(%%0 : !y) -> !y\n"                         \
  "  %%y = linalg.generic {indexing_maps = [#gather,\n"                                            \
  "      affine_map<(n, y, x, h, w, c) -> (h, w)>,\n"                                              \
  "      affine_map<(n, y, x, h, w, c) -> (n, y, x, c)>],\n"                                       \
  "      iterator_types = [\"parallel\", \"parallel\", \"parallel\", \"reduction\",\n"             \
  "                        \"reduction\", \"parallel\"]}\n"                                        \
  "      ins(%%padded, %%window : !padded, !window) outs(%%blank : !y) {\n"                        \
  "  ^bb0(%%value: !element, %%unused: !element, %%best: !element):\n"                             \
  "    %%next = %s %%best, %%value : !element\n"                                                   \
  "    linalg.yield %%next : !element\n"                                                           \
  "  } -> !y\n"                                                                                    \
  "  return %%y : !y\n"                                                                            \
  "}\n"

static void defineAliases(Text *text, MlirOperation op, const Shape *pad, double start) {
  MlirType input = mlirValueGetType(operandOf(op, 0));
  Shape window = listOr(op, "kernel", SHAPE(1, 1));
  Shape stride = listOr(op, "stride", SHAPE(1, 1));
  Shape padded;
  shapeOf(input, &padded);
  padded.dims[IMAGE_HEIGHT] += pad->dims[PAD_TOP] + pad->dims[PAD_BOTTOM];
  padded.dims[IMAGE_WIDTH] += pad->dims[PAD_LEFT] + pad->dims[PAD_RIGHT];

  textFormat(text, "!x = %s\n", typeText(input).text);
  textFormat(text, "!y = %s\n", typeText(mlirValueGetType(resultOf(op))).text);
  textFormat(text, "!padded = %s\n", typeText(typeWithShape(input, &padded)).text);
  textFormat(text, "!window = %s\n", typeText(typeWithShape(input, &window)).text);
  textFormat(text, "!element = %s\n", dtypeName(dtypeOf(input)));
  textFormat(text,
             "#gather = affine_map<(n, y, x, h, w, c) -> (n, y * %" PRId64 " + h, x * %" PRId64
             " + w, c)>\n",
             stride.dims[STRIDE_Y], stride.dims[STRIDE_X]);
  textFormat(text, "#start = ");
  mlirAttributePrint(mlirFloatAttrDoubleGet(mlirTypeGetContext(input), elementTypeOf(input), start),
                     appendToText, text);
  textFormat(text, "\n");
}

MlirOperation lowerMaxPool(MlirOperation op, Error *error) {
  bool ignoresNaN = attrMentions(op, "nan_mode", "IGNORE");
  Shape pad = listOr(op, "pad", SHAPE(0, 0, 0, 0));
  Shape low = SHAPE(0, pad.dims[PAD_TOP], pad.dims[PAD_LEFT], 0);
  Shape high = SHAPE(0, pad.dims[PAD_BOTTOM], pad.dims[PAD_RIGHT], 0);

  Text text = {0};
  defineAliases(&text, op, &pad, ignoresNaN ? NAN : -INFINITY);
  textFormat(&text, FUNCTION_FORMAT, shapeText(&low).text, shapeText(&high).text,
             ignoresNaN ? "arith.maxnumf" : "arith.maximumf");
  MlirOperation function =
      parseFunctionQuietly(mlirOperationGetContext(op), textString(&text), error);
  textFree(&text);
  return function;
}
