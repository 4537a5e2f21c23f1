#include "Runner/MaxPool.h"

#include "Runner/Passes.h"

#include <inttypes.h>
#include <math.h>

// Its aliases are written before it.
static const char START[] = "func.func @kernel(%x: !x) -> !y {\n"
                            "  %start = arith.constant #start\n";

static const char WINDOWS[] =
    "  ^bb0(%n: index, %h: index, %w: index, %c: index):\n"
    "    tensor.yield %start : !element\n"
    "  } : !x to !padded\n"
    "  %window = tensor.empty() : !window\n"
    "  %0 = tensor.empty() : !y\n"
    "  %blank = linalg.fill ins(%start : !element) outs(%0 : !y) -> !y\n"
    "  %y = linalg.generic {indexing_maps = [#gather,\n"
    "      affine_map<(n, y, x, h, w, c) -> (h, w)>,\n"
    "      affine_map<(n, y, x, h, w, c) -> (n, y, x, c)>],\n"
    "      iterator_types = [\"parallel\", \"parallel\", \"parallel\", \"reduction\",\n"
    "                        \"reduction\", \"parallel\"]}\n"
    "      ins(%padded, %window : !padded, !window) outs(%blank : !y) {\n"
    "  ^bb0(%value: !element, %unused: !element, %best: !element):\n";

static const char END[] = "    linalg.yield %next : !element\n"
                          "  } -> !y\n"
                          "  return %y : !y\n"
                          "}\n";

static void defineAliases(Text *text, MlirOperation op, const Shape *pad, double start) {
  MlirType x = mlirValueGetType(operandOf(op, 0));
  Shape kernel = listOr(op, "kernel", SHAPE(1, 1));
  Shape stride = listOr(op, "stride", SHAPE(1, 1));
  Shape padded;
  shapeOf(x, &padded);
  padded.dims[1] += pad->dims[0] + pad->dims[1];
  padded.dims[2] += pad->dims[2] + pad->dims[3];
  textFormat(text, "!x = %s\n!y = %s\n!padded = %s\n!window = %s\n!element = %s\n",
             typeText(x).text, typeText(mlirValueGetType(resultOf(op))).text,
             typeText(typeWithShape(x, &padded)).text, typeText(typeWithShape(x, &kernel)).text,
             dtypeName(dtypeOf(x)));
  textFormat(text,
             "#gather = affine_map<(n, y, x, h, w, c) -> (n, y * %" PRId64 " + h, x * %" PRId64
             " + w, c)>\n#start = ",
             stride.dims[0], stride.dims[1]);
  mlirAttributePrint(mlirFloatAttrDoubleGet(mlirTypeGetContext(x), elementTypeOf(x), start),
                     appendToText, text);
}

MlirOperation lowerMaxPool(MlirOperation op, Error *error) {
  bool ignoresNaN = attrMentions(op, "nan_mode", "IGNORE");
  Shape pad = listOr(op, "pad", SHAPE(0, 0, 0, 0));
  Text text = {0};
  defineAliases(&text, op, &pad, ignoresNaN ? NAN : -INFINITY);
  textFormat(&text, "\n%s  %%padded = tensor.pad %%x low%s high%s {\n%s", START,
             shapeText(&SHAPE(0, pad.dims[0], pad.dims[2], 0)).text,
             shapeText(&SHAPE(0, pad.dims[1], pad.dims[3], 0)).text, WINDOWS);
  textFormat(&text, "    %%next = arith.%s %%best, %%value : !element\n%s",
             ignoresNaN ? "maxnumf" : "maximumf", END);
  MlirOperation function = parseFunction(mlirOperationGetContext(op), textString(&text), error);
  textFree(&text);
  return function;
}
