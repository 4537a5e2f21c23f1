// Reads TOSA's ops. MLIR has verified them, so their operands and attributes are all there; but a
// shape, a shift or a zero point is an operand, and need not be a constant.
#include "Dialects/Tosa/Tosa.h"

enum { CONVOLUTION_BIAS = 2 };
enum { MUL_SHIFT = 2 };
enum { NEGATE_INPUT_ZERO_POINT = 1, NEGATE_OUTPUT_ZERO_POINT = 2 };

static Contraction convolutionWith(const Query *query, int weightInput, int weightOutput) {
  int last = (int)query->info->axis;
  ChannelAxes channels = {
      .input = last, .output = last, .weightInput = weightInput, .weightOutput = weightOutput};
  Contraction convolution = plainConvolution(channels, last + 1);
  convolution.bias = CONVOLUTION_BIAS;
  // A transposed convolution has out_pad instead, and always leaves gaps.
  convolution.seesAllTaps = hasAttr(query->op, "pad") && listIsAll(query->op, "pad", 0);
  return convolution;
}

// The weight is OHWI, or ODHWI.
bool describeTosaConvolution(const Query *query, Contraction *contraction) {
  *contraction = convolutionWith(query, (int)query->info->axis, 0);
  return true;
}

// The weight is HWIM, with M outputs for each input channel.
bool describeTosaDepthwise(const Query *query, Contraction *contraction) {
  *contraction = convolutionWith(query, 2, 3);
  contraction->groups = GROUP_PER_INPUT;
  contraction->outputsPerGroup = true;
  return true;
}

// [N, H, C] x [N, C, W] -> [N, H, W]
bool describeTosaMatmul(const Query *query, Contraction *contraction) {
  (void)query;
  *contraction = plainProduct();
  contraction->symmetric = true;
  addBatchAxis(contraction, (AxisLink){.input = 0, .weight = 0, .result = 0});
  addInputFreeAxis(contraction, 1, 1);
  addSummedAxis(contraction, 2, 1);
  addWeightFreeAxis(contraction, 2, 2);
  return true;
}

// A float's zero point can only be zero.
static bool readScalarOperand(const Query *query, int operand, int64_t *value) {
  Tensor tensor;
  if (!queryConstant(query, operand, &tensor))
    return false;
  *value = dtypeIsFloat(tensor.dtype) ? 0 : tensorGetInteger(&tensor, 0);
  tensorRelease(&tensor);
  return true;
}

static bool describeProduct(const Query *query, Formula *formula) {
  int64_t shift;
  if (!readScalarOperand(query, MUL_SHIFT, &shift))
    return false;
  formula->shift = (int)shift;
  return true;
}

// -(x - input zero point) + output zero point, clipped to the type
static bool describeNegation(const Query *query, Formula *formula) {
  int64_t input;
  int64_t output;
  if (!readScalarOperand(query, NEGATE_INPUT_ZERO_POINT, &input))
    return false;
  if (!readScalarOperand(query, NEGATE_OUTPUT_ZERO_POINT, &output))
    return false;
  formula->saturate = true;
  formula->offset = (int64_t)((uint64_t)input + (uint64_t)output);
  return true;
}

bool describeTosaFormula(const Query *query, Formula *formula) {
  formula->ignoreNan = attrMentions(query->op, "nan_mode", "IGNORE");
  formula->round = flagOr(query->op, "round", false);
  if (opIs(query->op, "tosa.mul"))
    return describeProduct(query, formula);
  if (opIs(query->op, "tosa.negate"))
    return describeNegation(query, formula);
  return true;
}

bool describeTosaReducedAxes(const Query *query, AxisSet *axes) {
  int rank = valueRank(operandOf(query->op, 0));
  if (rank < 0)
    return FAIL(query->error, "its operand has no known rank");
  int axis;
  if (!readRowAxis(query, rank, &axis))
    return false;
  *axes = onlyAxis(axis);
  return true;
}

bool describeTosaSlice(const Query *query, Slice *slice) {
  *slice = (Slice){0};
  if (!queryList(query, TOSA_SLICE_START, &slice->start))
    return false;
  slice->hasConstantSize = queryList(query, TOSA_SLICE_SIZE, &slice->size);
  return true;
}

// The list is [before, after] for the first axis, then for the second, and so on.
bool describeTosaPadding(const Query *query, Padding *padding) {
  Shape pairs;
  if (!queryList(query, TOSA_PAD_PADDING, &pairs))
    return false;
  int rank = pairs.rank / 2;
  *padding = (Padding){.before = {.rank = rank},
                       .after = {.rank = rank},
                       .fill = operandOf(query->op, TOSA_PAD_FILL)};
  for (int64_t axis = 0; axis < rank; ++axis) {
    padding->before.dims[axis] = pairs.dims[2 * axis];
    padding->after.dims[axis] = pairs.dims[2 * axis + 1];
  }
  return true;
}

static bool hasZeroPoints(const Query *negation) {
  return !queryIsAll(negation, NEGATE_INPUT_ZERO_POINT, 0) ||
         !queryIsAll(negation, NEGATE_OUTPUT_ZERO_POINT, 0);
}

const char *limitTosaTypes(const Query *query, DType from, DTypeSet *types) {
  MlirOperation op = query->op;
  if (dtypeIsFloat(from))
    return NULL;
  if (roleContracts(query->info->role) || query->info->role == ROLE_AVERAGE)
    return "it is quantised";
  if (opIs(op, "tosa.mul") && !queryIsAll(query, MUL_SHIFT, 0))
    return "it shifts its product";
  if (opIs(op, "tosa.negate") && hasZeroPoints(query))
    return "it has zero points";
  if (opIs(op, "tosa.argmax") && dtypeIn(valueDType(operandOf(op, 0)), TOSA_WORDS))
    return "TOSA has an argmax of wide integers only with an i64 result";
  // MLIR accepts such a clamp and exporters write it, so it may as well follow its neighbours.
  if (opIs(op, "tosa.clamp") && !dtypeIn(from, *types))
    *types |= TOSA_WORDS;
  return NULL;
}
