// The rule of each kind of relay op. A rule checks the values of the op's attributes, works out the
// shape of its result from those of its operands, and compares that with the result's type.
//
// Shapes need only be compatible, since a dynamic size may be anything at run time:
//
//   concatenate of [2, ?] and [3, 4] along axis 0    must give [5, 4], so [5, ?] is valid too
#include "Dialects/Relay/RelayOps.h"
#include "Dialects/Relay/RelayReshape.h"
#include "Dialects/Relay/RelayVerify.h"
#include "Dialects/Relay/RelayWindow.h"
#include "IR/Constant.h"
#include "Support/Checked.h"

#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <string.h>

// What the rules are made of.

static Query queryOf(const Check *check) {
  return (Query){.op = check->op, .info = check->info, .error = check->error};
}

static Shape operandShape(const Check *check, int index) {
  Shape shape;
  valueShape(operandOf(check->op, index), &shape);
  return shape;
}

static Shape resultShape(const Check *check, int index) {
  Shape shape;
  valueShape(mlirOperationGetResult(check->op, index), &shape);
  return shape;
}

static int64_t lastSize(const Shape *shape) { return shape->dims[shape->rank - 1]; }

// Of two compatible sizes, the static one if there is one.
static int64_t betterKnown(int64_t a, int64_t b) { return a == DYNAMIC ? b : a; }

static bool expectResult(const Check *check, int index, const Shape *expected) {
  Shape shape = resultShape(check, index);
  if (!shapeCompatible(&shape, expected))
    return FAIL(check->error, "result #%d has shape %s, but must have %s", index,
                shapeText(&shape).text, shapeText(expected).text);
  return true;
}

static bool expectEveryResult(const Check *check, const Shape *expected) {
  for (int i = 0; i < resultCount(check->op); ++i)
    if (!expectResult(check, i, expected))
      return false;
  return true;
}

static bool expectResultLikeData(const Check *check) {
  return expectResult(check, 0, &check->data);
}

static bool expectVector(const Check *check, int index, const char *name, int64_t length) {
  Shape shape = operandShape(check, index);
  Shape expected = SHAPE(length);
  if (!shapeCompatible(&shape, &expected))
    return FAIL(check->error, "operand #%d (%s) has shape %s, but must have %s", index, name,
                shapeText(&shape).text, shapeText(&expected).text);
  return true;
}

// The attribute may be absent, here and in expectFlag.
static bool expectNumber(const Check *check, const char *name, double least, double most) {
  double value = least;
  bool isNumber = readReal(check->op, name, &value);
  bool inRange = value >= least && value <= most;
  if (!isNumber || !inRange)
    return FAIL(check->error, "attribute '%s' must be a number in [%g, %g]", name, least, most);
  return true;
}

static bool expectFlag(const Check *check, const char *name) {
  bool value = false;
  if (!readFlag(check->op, name, &value))
    return FAIL(check->error, "attribute '%s' must be true or false", name);
  return true;
}

static bool readAxis(const Check *check, int rank, int *axis) {
  Query query = queryOf(check);
  return readRowAxis(&query, rank, axis);
}

static bool readReducedAxes(const Check *check, AxisSet *axes) {
  Query query = queryOf(check);
  return describeRelayReducedAxes(&query, axes);
}

// Constants and elementwise ops.

bool verifyRelayConst(const Check *check) {
  MlirAttribute value = getAttr(check->op, "value");
  if (!value.ptr || !mlirAttributeIsAElements(value) ||
      !mlirTypeEqual(mlirAttributeGetType(value), mlirValueGetType(resultOf(check->op))))
    return FAIL(check->error, "attribute 'value' must hold elements of the result's type");
  return checkBlob(value, check->error);
}

bool verifyRelayCast(const Check *check) {
  if (valueDType(operandOf(check->op, 0)) == DTYPE_NONE ||
      valueDType(resultOf(check->op)) == DTYPE_NONE)
    return FAIL(check->error, "must convert between integer, bool and float types");
  return expectResultLikeData(check);
}

bool verifyRelayElementwise(const Check *check) {
  Shape joined = check->data;
  for (int i = 1; i < operandCount(check->op); ++i) {
    Shape shape = operandShape(check, i);
    if (!shapeBroadcast(&joined, &shape, &joined))
      return FAIL(check->error, "operand #%d has shape %s, which does not broadcast with %s", i,
                  shapeText(&shape).text, shapeText(&joined).text);
  }
  return expectResult(check, 0, &joined);
}

// The second result, if there is one, is the mask.
bool verifyRelayDropout(const Check *check) {
  if (!expectNumber(check, "rate", 0, 1))
    return false;
  return expectEveryResult(check, &check->data);
}

// Norms and reductions.

// Only a batch norm has the last two.
static const char *const NORM_OPERAND_NAMES[NORM_OPERANDS] = {[NORM_DATA] = "data",
                                                              [NORM_GAMMA] = "gamma",
                                                              [NORM_BETA] = "beta",
                                                              [NORM_MEAN] = "mean",
                                                              [NORM_VARIANCE] = "variance"};

// Each parameter has an element for each channel, and may tell how many a dynamic axis has.
static bool verifyNormParameters(const Check *check, int64_t *channels) {
  int operands = operandCount(check->op);
  assert(operands <= NORM_OPERANDS);
  for (int i = NORM_GAMMA; i < operands; ++i) {
    if (!expectVector(check, i, NORM_OPERAND_NAMES[i], *channels))
      return false;
    *channels = betterKnown(*channels, operandShape(check, i).dims[0]);
  }
  return true;
}

static bool expectTypeOfNormOperand(const Check *check, int result, int operand) {
  MlirType type = mlirValueGetType(mlirOperationGetResult(check->op, result));
  if (!mlirTypeEqual(type, mlirValueGetType(operandOf(check->op, operand))))
    return FAIL(check->error, "result #%d must have the type of operand #%d (%s)", result, operand,
                NORM_OPERAND_NAMES[operand]);
  return true;
}

// A batch norm may also give its mean and its variance.
static bool verifyNormStatistics(const Check *check) {
  enum { ALL_RESULTS = 3 };
  if (resultCount(check->op) == 1)
    return true;
  if (resultCount(check->op) != ALL_RESULTS)
    return FAIL(check->error, "must have 1 or 3 results");
  if (!expectTypeOfNormOperand(check, NORM_RESULT_MEAN, NORM_MEAN))
    return false;
  return expectTypeOfNormOperand(check, NORM_RESULT_VARIANCE, NORM_VARIANCE);
}

static bool verifyNormGroups(const Check *check, int64_t channels) {
  if (check->info->role != ROLE_GROUP_NORM)
    return true;
  int64_t groups = integerOr(check->op, "num_groups", 0);
  if (groups < 1 || (channels != DYNAMIC && channels % groups != 0))
    return FAIL(check->error, "attribute 'num_groups' must be a positive divisor of the channels");
  return true;
}

bool verifyRelayNorm(const Check *check) {
  Query query = queryOf(check);
  Norm norm;
  if (!check->info->describeNorm(&query, &norm))
    return false;
  if (!expectNumber(check, "epsilon", 0, FLT_MAX))
    return false;
  int64_t channels = check->data.dims[norm.axis];
  if (!verifyNormParameters(check, &channels))
    return false;
  if (!verifyNormStatistics(check))
    return false;
  if (!verifyNormGroups(check, channels))
    return false;
  return expectResultLikeData(check);
}

bool verifyRelayL2Normalize(const Check *check) {
  if (!hasAttr(check->op, "eps"))
    return FAIL(check->error, "attribute 'eps' is missing");
  if (!expectNumber(check, "eps", 0, FLT_MAX))
    return false;
  AxisSet axes;
  if (!readReducedAxes(check, &axes))
    return false;
  return expectResultLikeData(check);
}

bool verifyRelaySoftmax(const Check *check) {
  int axis;
  if (!readAxis(check, check->data.rank, &axis))
    return false;
  return expectResultLikeData(check);
}

bool verifyRelayReduce(const Check *check) {
  AxisSet axes;
  if (!readReducedAxes(check, &axes))
    return false;
  if (!expectFlag(check, "keepdims"))
    return false;
  bool keepsAxes = flagOr(check->op, "keepdims", false);
  Shape shape = {0};
  for (int axis = 0; axis < check->data.rank; ++axis) {
    if (!axisIn(axis, axes))
      shape = shapeInsert(&shape, shape.rank, check->data.dims[axis]);
    else if (keepsAxes)
      shape = shapeInsert(&shape, shape.rank, 1);
  }
  return expectResult(check, 0, &shape);
}

// Changes of layout.

// Takes one more operand's shape into `joined`. The sizes add up along `summedAxis`, which may be
// NO_AXIS, and must agree along every other.
static bool joinShape(Shape *joined, const Shape *shape, int summedAxis) {
  if (shape->rank != joined->rank)
    return false;
  for (int axis = 0; axis < shape->rank; ++axis) {
    int64_t size = joined->dims[axis];
    int64_t next = shape->dims[axis];
    if (axis != summedAxis) {
      if (!dimsCompatible(size, next))
        return false;
      joined->dims[axis] = betterKnown(size, next);
    } else if (size == DYNAMIC || next == DYNAMIC) {
      joined->dims[axis] = DYNAMIC;
    } else if (!checkedAdd(size, next, &joined->dims[axis])) {
      return false;
    }
  }
  return true;
}

// A pack joins its operands along a new axis, and a concatenation along one that they have.
bool verifyRelayJoin(const Check *check) {
  bool packs = check->info->role == ROLE_PACK;
  int resultRank = packs ? check->data.rank + 1 : check->data.rank;
  if (resultRank > MAX_RANK)
    return FAIL(check->error, "its result would pass the limit of %d axes", MAX_RANK);
  int axis;
  if (!readAxis(check, resultRank, &axis))
    return false;
  Shape joined = check->data;
  for (int i = 1; i < operandCount(check->op); ++i) {
    Shape shape = operandShape(check, i);
    if (!joinShape(&joined, &shape, packs ? NO_AXIS : axis))
      return FAIL(check->error, "operand #%d has shape %s, which does not fit operand #0's %s", i,
                  shapeText(&shape).text, shapeText(&check->data).text);
  }
  if (packs)
    joined = shapeInsert(&joined, axis, operandCount(check->op));
  return expectResult(check, 0, &joined);
}

// Only the plain sizes in `newshape` must be the result's, and only if no code changes the rank.
static bool verifyNewShape(const Check *check, int resultRank) {
  enum { INFERRED_SIZE = -1 };
  Shape written = shapeFilled(resultRank, INFERRED_SIZE);
  if (!readList(check->op, "newshape", &written))
    return FAIL(check->error, "attribute 'newshape' must be a list of integers");
  for (int i = 0; i < written.rank; ++i) {
    if (written.dims[i] < INFERRED_SIZE)
      return true;
    if (written.dims[i] <= 0)
      written.dims[i] = DYNAMIC;
  }
  return expectResult(check, 0, &written);
}

// Stored files may have such a result, so it is no error.
static void warnIfCodesDiffer(const Check *check, const Shape *result) {
  Shape codes;
  Shape coded;
  if (!hasAttr(check->op, "newshape") || !readList(check->op, "newshape", &codes) ||
      shapeCount(result) == 0)
    return;
  if (!applyNewShape(&check->data, &codes, flagOr(check->op, "allowzero", false), &coded) ||
      !shapeCompatible(&coded, result))
    errorSet(check->error,
             "in Relay, this 'newshape' would not take %s to %s; the result's type holds",
             shapeText(&check->data).text, shapeText(result).text);
}

bool verifyRelayReshape(const Check *check) {
  Shape result = resultShape(check, 0);
  if (!verifyNewShape(check, result.rank))
    return false;
  int64_t before = shapeCount(&check->data);
  int64_t after = shapeCount(&result);
  bool bothKnown = before >= 0 && after >= 0;
  if (bothKnown && before != after)
    return FAIL(check->error, "operand #0 has %" PRId64 " elements, but the result has %" PRId64,
                before, after);
  warnIfCodesDiffer(check, &result);
  return true;
}

bool verifyRelayExpandDims(const Check *check) {
  Shape shape = check->data;
  int axis;
  if (!readAxis(check, shape.rank + 1, &axis))
    return false;
  if (!expectNumber(check, "num_newaxis", 0, MAX_RANK - shape.rank))
    return false;
  int64_t newAxes = integerOr(check->op, "num_newaxis", 1);
  for (int64_t i = 0; i < newAxes && shape.rank < MAX_RANK; ++i)
    shape = shapeInsert(&shape, axis, 1);
  return expectResult(check, 0, &shape);
}

bool verifyRelayTranspose(const Check *check) {
  Query query = queryOf(check);
  Shape permutation;
  if (!readRowPermutation(&query, &permutation))
    return false;
  Shape shape = shapePermute(&check->data, &permutation);
  return expectResult(check, 0, &shape);
}

// Layers.

bool verifyRelayWindow(const Check *check) {
  Window window;
  if (!readWindow(check->op, &window, check->error))
    return false;
  Shape fromNhwc = invertPermutation(&window.resultToNhwc);
  Shape shape = shapePermute(&window.result, &fromNhwc);
  return expectResult(check, 0, &shape);
}

// [..., K] x [units, K] gives [..., units].
bool verifyRelayDense(const Check *check) {
  Shape shape = check->data;
  Shape weight = operandShape(check, 1);
  if (shape.rank < 1 || weight.rank != 2 || !dimsCompatible(lastSize(&shape), lastSize(&weight)))
    return FAIL(check->error,
                "operand #1 (weight) has shape %s, but must be [units, K] for data %s",
                shapeText(&weight).text, shapeText(&shape).text);
  shape.dims[shape.rank - 1] = weight.dims[0];
  return expectResult(check, 0, &shape);
}

bool verifyRelayBiasAdd(const Check *check) {
  int axis;
  if (!readAxis(check, check->data.rank, &axis))
    return false;
  if (!expectVector(check, 1, "bias", check->data.dims[axis]))
    return false;
  return expectResultLikeData(check);
}

// Ops that give sizes or indices.

bool verifyRelayShapeOf(const Check *check) {
  return expectResult(check, 0, &SHAPE(check->data.rank));
}

bool verifyRelayTopK(const Check *check) {
  const char *wanted = "both";
  bool isWord = readString(check->op, "ret_type", &wanted);
  if (!isWord || (strcmp(wanted, "both") != 0 && check->info->refine))
    return FAIL(check->error, "attribute 'ret_type' must be \"both\", \"values\" or \"indices\"");
  if (resultCount(check->op) != (check->info->refine ? 2 : 1))
    return FAIL(
        check->error,
        "must have 2 results, the values and their indices, or the 1 that 'ret_type' names");
  Shape shape = check->data;
  int axis;
  if (!readAxis(check, shape.rank, &axis))
    return false;
  if (!expectFlag(check, "is_ascend"))
    return false;
  int64_t largestK = shape.dims[axis] == DYNAMIC ? INT32_MAX : shape.dims[axis];
  int64_t k = 1;
  bool isInteger = readInteger(check->op, "k", &k);
  if (k >= 0 && !expectNumber(check, "k", 0, (double)largestK))
    return false;
  if (!isInteger)
    errorSet(check->error, "attribute 'k' is no integer, and counts as 1");
  // Less than one asks for the whole axis.
  if (k > 0)
    shape.dims[axis] = k;
  return expectEveryResult(check, &shape);
}

// A row of indices for each axis, and a column for each element that is not zero.
bool verifyRelayNonZero(const Check *check) {
  return expectResult(check, 0, &SHAPE(check->data.rank, DYNAMIC));
}

bool verifyRelayBucketize(const Check *check) {
  if (!expectVector(check, 1, "boundaries", DYNAMIC))
    return false;
  if (!expectFlag(check, "right"))
    return false;
  return expectResultLikeData(check);
}

bool verifyRelaySuppression(const Check *check) {
  enum { BOX_COORDINATES = 4 };
  const Shape *boxes = &check->data;
  if (boxes->rank < 2 || !dimsCompatible(lastSize(boxes), BOX_COORDINATES))
    return FAIL(check->error, "operand #0 (boxes) must have shape [..., boxes, 4]");
  int64_t boxCount = boxes->dims[boxes->rank - 2];
  Shape scores = operandShape(check, 1);
  if (scores.rank < 1 || !dimsCompatible(lastSize(&scores), boxCount))
    return FAIL(check->error,
                "operand #1 (scores) must have one score for each box on its last axis");
  return expectNumber(check, "iou_threshold", 0, 1);
}
