// The table of TOSA 1.0. The types of each op are those of the specification's profiles and
// extensions, with i64 as in the draft of 1.1.
#include "Dialects/Tosa/Tosa.h"

#include "Dialects/Known.h"
#include "Support/Checked.h"

#define FLOATS TOSA_FLOATS
#define INTEGERS TOSA_INTEGERS
#define NUMBERS TOSA_NUMBERS
#define FLOATS_OR_SMALL (FLOATS | TOSA_SMALL_INTEGERS)
#define DATA (FLOATS | FP8_DTYPES | INTEGERS)
#define DATA_OR_BOOL (DATA | ONLY(I1))

// Each macro gives the fields that rows of its kind share. A row may add more.
#define OP(name_, role_, ports_, types_)                                                           \
  .name = "tosa." name_, .role = ROLE_##role_, .ports = (ports_), .types = (types_)
#define FORMULA(name_, op_, ports_, types_)                                                        \
  OP(name_, ELEMENTWISE, ports_, types_), .op = OPERATOR_##op_
#define ELEMENTWISE(name_, op_, types_) FORMULA(name_, op_, "T:T", types_)
#define COMPARISON(name_, op_) FORMULA(name_, op_, "T:.", NUMBERS)
// What a shift or a count of zeros gives depends on the width, so no other type will do.
#define WIDTH_BOUND(name_, op_) FORMULA(name_, op_, "T:T", 0)
#define REDUCTION(name_, op_, types_)                                                              \
  OP(name_, REDUCE, "T:T", types_), .op = OPERATOR_##op_, .attr = "axis"
#define MOVEMENT(name_, role_) OP(name_, role_, "T:T", DATA_OR_BOOL)
#define ACCUMULATES .names.accumulator = "acc_type"
#define CONVOLUTION(name_, channelAxis, describe)                                                  \
  OP(name_, CONVOLUTION, "T:T", FLOATS), ACCUMULATES, .axis = (channelAxis),                       \
      .describeContraction = (describe)

static const OpInfo OPS[] = {
    {OP("const", CONSTANT, ":T", DATA_OR_BOOL | ONLY(I4) | ONLY(I48)), .attr = "values"},
    {OP("const_shape", CONSTANT, ":.", 0), .attr = "values"},
    {OP("cast", CAST, "T:T", ANY_DTYPE)},

    {CONVOLUTION("conv2d", 3, describeTosaConvolution)},
    {CONVOLUTION("conv3d", 4, describeTosaConvolution)},
    {CONVOLUTION("depthwise_conv2d", 3, describeTosaDepthwise)},
    {CONVOLUTION("transpose_conv2d", 3, describeTosaConvolution)},
    {OP("matmul", MATMUL, "T:A", FLOATS), .describeContraction = describeTosaMatmul},
    {OP("avg_pool2d", AVERAGE, "T:T", FLOATS), ACCUMULATES, .names.window = "kernel"},
    {OP("max_pool2d", MAX_POOL, "T:T", FLOATS_OR_SMALL), .axis = 3},
    {OP("resize", AVERAGE, "T:T", FLOATS)},
    {OP("argmax", OTHER, "T:I", FLOATS_OR_SMALL), .attr = "axis",
     .greatestIndex = lastIndexOfRowAxis},
    {OP("fft2d", OTHER, "T:T", ONLY(F32))},
    {OP("rfft2d", OTHER, "T:T", ONLY(F32))},
    {OP("rescale", OTHER, NULL, 0)},
    {OP("table", OTHER, NULL, 0)},

    {ELEMENTWISE("abs", ABS, NUMBERS)},
    {ELEMENTWISE("negate", NEGATE, FLOATS | INTEGERS)},
    {ELEMENTWISE("ceil", CEIL, FLOATS)},
    {ELEMENTWISE("floor", FLOOR, FLOATS)},
    {ELEMENTWISE("exp", EXP, FLOATS)},
    {ELEMENTWISE("log", LOG, FLOATS)},
    {ELEMENTWISE("rsqrt", RSQRT, FLOATS)},
    {ELEMENTWISE("reciprocal", RECIPROCAL, FLOATS)},
    {ELEMENTWISE("sin", SIN, FLOATS)},
    {ELEMENTWISE("cos", COS, FLOATS)},
    {ELEMENTWISE("tanh", TANH, FLOATS)},
    {ELEMENTWISE("sigmoid", SIGMOID, FLOATS)},
    {ELEMENTWISE("erf", ERF, FLOATS)},
    {ELEMENTWISE("clamp", CLAMP, FLOATS_OR_SMALL), .names = {.low = "min_val", .high = "max_val"}},
    {ELEMENTWISE("bitwise_not", BITWISE_NOT, INTEGERS)},
    {ELEMENTWISE("logical_not", LOGICAL_NOT, ONLY(I1))},
    {ELEMENTWISE("add", ADD, NUMBERS)},
    {ELEMENTWISE("sub", SUBTRACT, NUMBERS)},
    {FORMULA("mul", MULTIPLY, "TT.:T", NUMBERS)},
    {ELEMENTWISE("intdiv", DIVIDE, TOSA_WORDS)},
    {ELEMENTWISE("pow", POW, FLOATS)},
    {ELEMENTWISE("maximum", MAXIMUM, NUMBERS)},
    {ELEMENTWISE("minimum", MINIMUM, NUMBERS)},
    {ELEMENTWISE("bitwise_and", BITWISE_AND, INTEGERS)},
    {ELEMENTWISE("bitwise_or", BITWISE_OR, INTEGERS)},
    {ELEMENTWISE("bitwise_xor", BITWISE_XOR, INTEGERS)},
    {ELEMENTWISE("logical_and", LOGICAL_AND, ONLY(I1))},
    {ELEMENTWISE("logical_or", LOGICAL_OR, ONLY(I1))},
    {ELEMENTWISE("logical_xor", LOGICAL_XOR, ONLY(I1))},
    {WIDTH_BOUND("clz", CLZ)},
    {WIDTH_BOUND("logical_left_shift", SHIFT_LEFT)},
    {WIDTH_BOUND("logical_right_shift", SHIFT_RIGHT_LOGICAL)},
    {WIDTH_BOUND("arithmetic_right_shift", SHIFT_RIGHT)},
    {COMPARISON("equal", EQUAL)},
    {COMPARISON("greater", GREATER)},
    {COMPARISON("greater_equal", GREATER_EQUAL)},
    {FORMULA("select", SELECT, ".T:T", FLOATS | INTEGERS | ONLY(I1))},

    {REDUCTION("reduce_sum", ADD, NUMBERS)},
    {REDUCTION("reduce_product", MULTIPLY, FLOATS)},
    {REDUCTION("reduce_max", MAXIMUM, FLOATS | INTEGERS)},
    {REDUCTION("reduce_min", MINIMUM, FLOATS | INTEGERS)},
    {REDUCTION("reduce_all", LOGICAL_AND, ONLY(I1))},
    {REDUCTION("reduce_any", LOGICAL_OR, ONLY(I1))},

    {MOVEMENT("reshape", RESHAPE)},
    {MOVEMENT("identity", RESHAPE)},
    {MOVEMENT("transpose", TRANSPOSE), .attr = "perms"},
    {MOVEMENT("slice", SLICE)},
    {MOVEMENT("pad", PAD)},
    {MOVEMENT("tile", TILE)},
    {MOVEMENT("reverse", REVERSE), .attr = "axis"},
    {MOVEMENT("concat", CONCAT), .attr = "axis"},
    {OP("gather", GATHER, "TI:T", DATA)},
    {OP("scatter", MOVE, "TIT:T", DATA)},
    {OP("dim", OTHER, "T:.", DATA_OR_BOOL)},

    {OP("cond_if", IF, "T:T", DATA_OR_BOOL)},
    {OP("while_loop", WHILE, "T:T", DATA_OR_BOOL)},
    {OP("yield", YIELD, "T:", DATA_OR_BOOL)},
    {OP("variable", VARIABLE, ":", ONLY(I8) | ONLY(F16) | ONLY(F32)), .attr = "sym_name",
     .names = {.elementType = "type", .initialValue = "initial_value"}},
    {OP("variable_read", VARIABLE_ACCESS, ":T", 0), .attr = "name"},
    {OP("variable_write", VARIABLE_ACCESS, "T:", 0), .attr = "name"},
};

static bool needsWideAccumulator(DType dtype) { return dtype == DTYPE_BF16; }

// TOSA has no empty tensors.
static bool takesShapeOf(MlirType tensor) {
  Shape shape;
  if (!shapeOf(tensor, &shape))
    return true;
  for (int axis = 0; axis < shape.rank; ++axis)
    if (shape.dims[axis] == 0)
      return false;
  return true;
}

const Dialect TOSA_DIALECT = {
    .name = "tosa",
    .ops = OPS,
    .opCount = COUNT_OF(OPS),
    .broadcasting = BROADCAST_SAME_RANK,
    .castMode = CONVERT_ROUND,
    .narrowPermutations = true,
    .describeFormula = describeTosaFormula,
    .describeReducedAxes = describeTosaReducedAxes,
    .describeSlice = describeTosaSlice,
    .describePadding = describeTosaPadding,
    .limitTypes = limitTosaTypes,
    .needsWideAccumulator = needsWideAccumulator,
    .castIsLegal = tosaCastIsLegal,
    .takesShapeOf = takesShapeOf,
    .emitCast = emitTosaCast,
    .emitShape = emitTosaShape,
    .emitElementwise = emitTosaElementwise,
    .gathersRows = tosaGathersRows,
    .emitGatherLike = emitTosaGatherLike,
    .writeSlice = writeTosaSlice,
    .writePadding = writeTosaPadding,
};
