// The relay dialect's verifiers. The rewrites rely on all that these check.
#include "Dialects/BuiltIn.h"
#include "Dialects/Ports.h"
#include "Dialects/Relay/RelayOps.h"
#include "Dialects/Relay/RelayWindow.h"
#include "IR/Constant.h"
#include "Support/Checked.h"

#include <inttypes.h>
#include <string.h>

// The op under test. Its operands and results are ranked tensors, as many as it takes.
typedef struct Check {
  MlirOperation op;
  const OpInfo *info;
  Shape data; // of operand #0
  Error *error;
} Check;

static Query queryOf(const Check *check) {
  return (Query){.op = check->op, .info = check->info, .error = check->error};
}

static Shape operandShape(const Check *check, int index) {
  Shape shape;
  valueShape(operandOf(check->op, index), &shape);
  return shape;
}

static bool expectResult(const Check *check, int index, const Shape *expected) {
  Shape shape;
  valueShape(mlirOperationGetResult(check->op, index), &shape);
  return shapeCompatible(&shape, expected) ||
         FAIL(check->error, "result #%d has shape %s, but must have %s", index,
              shapeText(&shape).text, shapeText(expected).text);
}

static bool expectVector(const Check *check, int index, const char *name, int64_t length) {
  Shape shape = operandShape(check, index);
  return shapeCompatible(&shape, &SHAPE(length)) ||
         FAIL(check->error, "operand #%d (%s) has shape %s, but must have %s", index, name,
              shapeText(&shape).text, shapeText(&SHAPE(length)).text);
}

static bool expectNumber(const Check *check, const char *name, double least, double most) {
  double value = least;
  return (readReal(check->op, name, &value) && value >= least && value <= most) ||
         FAIL(check->error, "attribute '%s' must be a number in [%g, %g]", name, least, most);
}

static bool expectFlag(const Check *check, const char *name) {
  return readFlag(check->op, name, &(bool){false}) ||
         FAIL(check->error, "attribute '%s' must be true or false", name);
}

static bool readAxis(const Check *check, int rank, int *axis) {
  Query query = queryOf(check);
  return readRowAxis(&query, rank, axis);
}

static bool readReducedAxes(const Check *check, AxisSet *axes) {
  Query query = queryOf(check);
  return describeRelayReducedAxes(&query, axes);
}

static bool verifyConst(const Check *check) {
  MlirAttribute value = getAttr(check->op, "value");
  if (!value.ptr || !mlirAttributeIsAElements(value) ||
      !mlirTypeEqual(mlirAttributeGetType(value), mlirValueGetType(resultOf(check->op))))
    return FAIL(check->error, "attribute 'value' must hold elements of the result's type");
  return checkBlob(value, check->error);
}

static bool verifyCast(const Check *check) {
  if (!valueDType(operandOf(check->op, 0)) || !valueDType(resultOf(check->op)))
    return FAIL(check->error, "must convert between integer, bool and float types");
  return expectResult(check, 0, &check->data);
}

static bool verifyNorm(const Check *check) {
  static const char *const NAMES[] = {"data", "gamma", "beta", "mean", "variance"};
  Norm norm;
  Query query = queryOf(check);
  if (!check->info->describeNorm(&query, &norm) ||
      !expectNumber(check, "epsilon", 0, dtypeMax(DTYPE_F32)))
    return false;
  int64_t channels = check->data.dims[norm.axis];
  for (int i = 1; i < operandCount(check->op) && i < (int)COUNT_OF(NAMES); ++i) {
    if (!expectVector(check, i, NAMES[i], channels))
      return false;
    channels = maxInt(channels, operandShape(check, i).dims[0]);
  }
  if (resultCount(check->op) == 2)
    return FAIL(check->error, "must have 1 or 3 results");
  for (int i = 1; i < resultCount(check->op); ++i)
    if (!mlirTypeEqual(mlirValueGetType(mlirOperationGetResult(check->op, i)),
                       mlirValueGetType(operandOf(check->op, i + 2))))
      return FAIL(check->error, "result #%d must have the type of operand #%d (%s)", i, i + 2,
                  NAMES[i + 2]);
  Role role = check->info->role;
  if ((role == ROLE_GROUP_NORM || role == ROLE_INSTANCE_NORM) && norm.axis == 0)
    return FAIL(check->error, "attribute 'axis' must not be the batch axis, 0");
  int64_t groups = integerOr(check->op, "num_groups", 0);
  if (role == ROLE_GROUP_NORM && (groups < 1 || (channels != DYNAMIC && channels % groups != 0)))
    return FAIL(check->error, "attribute 'num_groups' must be a positive divisor of the channels");
  return expectResult(check, 0, &check->data);
}

static bool verifyL2Normalize(const Check *check) {
  if (!hasAttr(check->op, "eps"))
    return FAIL(check->error, "attribute 'eps' is missing");
  return expectNumber(check, "eps", 0, dtypeMax(DTYPE_F32)) &&
         readReducedAxes(check, &(AxisSet){0}) && expectResult(check, 0, &check->data);
}

static bool verifyDropout(const Check *check) {
  return expectNumber(check, "rate", 0, 1) && expectResult(check, 0, &check->data) &&
         expectResult(check, resultCount(check->op) - 1, &check->data);
}

static bool verifySoftmax(const Check *check) {
  return readAxis(check, check->data.rank, &(int){0}) && expectResult(check, 0, &check->data);
}

static bool verifyJoin(const Check *check) {
  bool packs = check->info->role == ROLE_PACK;
  Shape joined = check->data;
  int axis;
  if (joined.rank + packs > MAX_RANK)
    return FAIL(check->error, "its result would pass the limit of %d axes", MAX_RANK);
  if (!readAxis(check, joined.rank + packs, &axis))
    return false;
  for (int i = 1; i < operandCount(check->op); ++i) {
    Shape shape = operandShape(check, i);
    bool fits = shape.rank == joined.rank;
    for (int d = 0; fits && d < shape.rank; ++d) {
      int64_t *size = &joined.dims[d];
      if (packs || d != axis) {
        fits = dimsCompatible(*size, shape.dims[d]);
        *size = maxInt(*size, shape.dims[d]);
      } else if (*size == DYNAMIC || shape.dims[d] == DYNAMIC) {
        *size = DYNAMIC;
      } else {
        fits = checkedAdd(*size, shape.dims[d], size);
      }
    }
    if (!fits)
      return FAIL(check->error, "operand #%d has shape %s, which does not fit operand #0's %s", i,
                  shapeText(&shape).text, shapeText(&check->data).text);
  }
  if (packs)
    joined = shapeInsert(&joined, axis, operandCount(check->op));
  return expectResult(check, 0, &joined);
}

static bool verifyReshape(const Check *check) {
  Shape result;
  valueShape(resultOf(check->op), &result);
  Shape written = shapeFilled(result.rank, -1);
  if (!readList(check->op, "newshape", &written))
    return FAIL(check->error, "attribute 'newshape' must be a list of integers");
  // Relay's other codes, from -2 down, change the rank; the result type says what they came to.
  bool isPlain = true;
  for (int i = 0; i < written.rank; ++i) {
    isPlain &= written.dims[i] >= -1;
    written.dims[i] = written.dims[i] > 0 ? written.dims[i] : DYNAMIC;
  }
  if (isPlain && !expectResult(check, 0, &written))
    return false;
  int64_t before = shapeCount(&check->data);
  int64_t after = shapeCount(&result);
  return before < 0 || after < 0 || before == after ||
         FAIL(check->error, "operand #0 has %" PRId64 " elements, but the result has %" PRId64,
              before, after);
}

static bool verifyExpandDims(const Check *check) {
  Shape shape = check->data;
  int axis;
  if (!readAxis(check, shape.rank + 1, &axis) ||
      !expectNumber(check, "num_newaxis", 0, MAX_RANK - shape.rank))
    return false;
  for (int64_t i = integerOr(check->op, "num_newaxis", 1); i > 0 && shape.rank < MAX_RANK; --i)
    shape = shapeInsert(&shape, axis, 1);
  return expectResult(check, 0, &shape);
}

static bool verifyTranspose(const Check *check) {
  Shape permutation;
  Query query = queryOf(check);
  if (!readRowPermutation(&query, &permutation))
    return false;
  Shape shape = shapePermute(&check->data, &permutation);
  return expectResult(check, 0, &shape);
}

static bool verifyWindow(const Check *check) {
  Window window;
  if (!readWindow(check->op, &window, check->error))
    return false;
  Shape back = invertPermutation(&window.toNhwc);
  Shape shape = shapePermute(&window.result, &back);
  return expectResult(check, 0, &shape);
}

static bool verifyDense(const Check *check) {
  Shape shape = check->data;
  Shape weight = operandShape(check, 1);
  if (shape.rank < 1 || weight.rank != 2 ||
      !dimsCompatible(shape.dims[shape.rank - 1], weight.dims[1]))
    return FAIL(check->error,
                "operand #1 (weight) has shape %s, but must be [units, K] for data %s",
                shapeText(&weight).text, shapeText(&shape).text);
  shape.dims[shape.rank - 1] = weight.dims[0];
  return expectResult(check, 0, &shape);
}

static bool verifyBiasAdd(const Check *check) {
  int axis;
  return readAxis(check, check->data.rank, &axis) &&
         expectVector(check, 1, "bias", check->data.dims[axis]) &&
         expectResult(check, 0, &check->data);
}

static bool verifyElementwise(const Check *check) {
  Shape joined = check->data;
  for (int i = 1; i < operandCount(check->op); ++i) {
    Shape shape = operandShape(check, i);
    if (!shapeBroadcast(&joined, &shape, &joined))
      return FAIL(check->error, "operand #%d has shape %s, which does not broadcast with %s", i,
                  shapeText(&shape).text, shapeText(&joined).text);
  }
  return expectResult(check, 0, &joined);
}

static bool verifyReduce(const Check *check) {
  uint32_t axes;
  if (!readReducedAxes(check, &axes) || !expectFlag(check, "keepdims"))
    return false;
  Shape shape = {0};
  for (int axis = 0; axis < check->data.rank; ++axis)
    if (!((axes >> axis) & 1))
      shape.dims[shape.rank++] = check->data.dims[axis];
    else if (flagOr(check->op, "keepdims", false))
      shape.dims[shape.rank++] = 1;
  return expectResult(check, 0, &shape);
}

static bool verifyShapeOf(const Check *check) {
  return expectResult(check, 0, &SHAPE(check->data.rank));
}

static bool verifyTopK(const Check *check) {
  Shape shape = check->data;
  int axis;
  if (resultCount(check->op) != 2)
    return FAIL(check->error, "must have 2 results: the values and their indices");
  if (!readAxis(check, shape.rank, &axis) || !expectFlag(check, "is_ascend") ||
      !expectNumber(check, "k", 0, shape.dims[axis] < 0 ? INT32_MAX : (double)shape.dims[axis]))
    return false;
  int64_t k = integerOr(check->op, "k", 1);
  shape.dims[axis] = k ? k : shape.dims[axis];
  return expectResult(check, 0, &shape) && expectResult(check, 1, &shape);
}

static bool verifyNonZero(const Check *check) {
  return expectResult(check, 0, &SHAPE(check->data.rank, DYNAMIC));
}

static bool verifyBucketize(const Check *check) {
  return expectVector(check, 1, "boundaries", DYNAMIC) && expectFlag(check, "right") &&
         expectResult(check, 0, &check->data);
}

static bool verifySuppression(const Check *check) {
  Shape scores = operandShape(check, 1);
  if (check->data.rank < 2 || !dimsCompatible(check->data.dims[check->data.rank - 1], 4))
    return FAIL(check->error, "operand #0 (boxes) must have shape [..., boxes, 4]");
  if (scores.rank < 1 ||
      !dimsCompatible(scores.dims[scores.rank - 1], check->data.dims[check->data.rank - 2]))
    return FAIL(check->error,
                "operand #1 (scores) must have one score for each box on its last axis");
  return expectNumber(check, "iou_threshold", 0, 1);
}

// The element type that the earlier ports of each letter had.
typedef struct Letters {
  MlirType data, parameter;
} Letters;

static bool verifyPort(const Check *check, Letters *letters, bool isResult, int index) {
  MlirOperation op = check->op;
  const char *side = isResult ? "result" : "operand";
  MlirType type =
      mlirValueGetType(isResult ? mlirOperationGetResult(op, index) : operandOf(op, index));
  if (!shapeOf(type, &(Shape){0}))
    return FAIL(check->error, "%s #%d must be a ranked tensor of at most %d axes", side, index,
                MAX_RANK);
  PortLetter letter =
      isResult ? resultLetter(check->info, index) : operandLetter(check->info, index);
  DTypeSet allowed = typesOfLetter(check->info, letter);
  if (allowed != ANY_DTYPE && !dtypeIn(dtypeOf(type), allowed))
    return FAIL(check->error, "%s #%d cannot have element type %s", side, index,
                typeText(elementTypeOf(type)).text);
  // A product may have a wider result, as with Relay's out_dtype.
  bool widens = isResult && roleContracts(check->info->role) &&
                dtypeIsFloat(dtypeOf(type)) == dtypeIsFloat(dtypeOf(letters->data)) &&
                dtypeHolds(dtypeOf(type), dtypeOf(letters->data));
  if ((letter != 'T' && letter != 'P') || widens || check->info->role == ROLE_CAST)
    return true;
  MlirType *shared = letter == 'T' ? &letters->data : &letters->parameter;
  if (!shared->ptr)
    *shared = elementTypeOf(type);
  return mlirTypeEqual(*shared, elementTypeOf(type)) ||
         FAIL(check->error,
              "%s #%d has element type %s, but must have %s like the operands before it", side,
              index, typeText(elementTypeOf(type)).text, typeText(*shared).text);
}

static bool verifyAccumulator(const Check *check) {
  MlirAttribute attr = getAttr(check->op, "acc_type");
  if (!attr.ptr || !check->info->names.accumulator)
    return true;
  DType data = valueDType(operandOf(check->op, 0));
  DType accumulator = mlirAttributeIsAType(attr) ? dtypeOf(mlirTypeAttrGetValue(attr)) : DTYPE_NONE;
  return (accumulator && dtypeIsFloat(accumulator) == dtypeIsFloat(data) &&
          dtypeHolds(accumulator, data)) ||
         FAIL(check->error, "attribute 'acc_type' must be a type that holds %s", dtypeName(data));
}

#define CONVOLUTION_ATTRIBUTES                                                                     \
  "strides, padding, dilation, groups, data_layout, kernel_layout, out_layout, acc_type, "         \
  "channels, kernel_size, out_dtype"
#define POOL_ATTRIBUTES "pool_size, strides, padding, dilation, layout, out_layout, ceil_mode"

// Some, such as `units` and `dtype`, are Relay's way to say what the types say here.
static const struct {
  const char *ops, *attributes;
} ATTRIBUTES[] = {
    {"const", "value"},
    {"cast, shape_of", "dtype"},
    {"batch_norm, layer_norm, instance_norm", "axis, epsilon, center, scale"},
    {"group_norm", "num_groups, axis, epsilon, center, scale"},
    {"l2_normalize", "eps, axis"},
    {"dropout", "rate"},
    {"softmax, pack, concatenate, bias_add", "axis"},
    {"reshape", "newshape, allowzero"},
    {"expand_dims", "axis, num_newaxis"},
    {"transpose", "axes"},
    {"conv2d", CONVOLUTION_ATTRIBUTES},
    {"conv2d_transpose", CONVOLUTION_ATTRIBUTES ", output_padding"},
    {"dense", "acc_type, units, out_dtype"},
    {"max_pool2d", POOL_ATTRIBUTES},
    {"avg_pool2d", POOL_ATTRIBUTES ", count_include_pad, acc_type"},
    {"sum, mean", "axis, keepdims, exclude, acc_type"},
    {"all, any", "axis, keepdims, exclude"},
    {"topk", "k, axis, is_ascend, dtype"},
    {"bucketize", "right"},
    {"non_max_suppression", "iou_threshold"},
};

static bool isListed(const char *list, const char *word) {
  for (; *list; list += strspn(list, ", ")) {
    size_t length = strcspn(list, ",");
    if (strncmp(list, word, length) == 0 && !word[length])
      return true;
    list += length;
  }
  return false;
}

// A misspelt attribute would silently leave its default in force.
static bool verifyAttributeNames(const Check *check) {
  const char *known = "";
  for (size_t i = 0; i < COUNT_OF(ATTRIBUTES) && !*known; ++i)
    if (isListed(ATTRIBUTES[i].ops, check->info->name + strlen("relay.")))
      known = ATTRIBUTES[i].attributes;
  for (intptr_t i = 0; i < mlirOperationGetNumAttributes(check->op); ++i) {
    const char *name = mlirIdentifierStr(mlirOperationGetAttribute(check->op, i).name).data;
    if (!strchr(name, '.') && !isListed(known, name))
      return FAIL(check->error, "has no attribute '%s'; it takes %s", name,
                  *known ? known : "none");
  }
  return true;
}

typedef struct RelayOp {
  OpSpec spec;
  bool (*verify)(const Check *check);
  int operands, mostResults;
} RelayOp;

static bool verifyRelayOp(const OpSpec *spec, MlirOperation op, Error *error);

static const RelayOp OPS[] = {
#define X(name, verifier, operands, results, ...)                                                  \
  {{"relay." #name, verifyRelayOp}, verify##verifier, operands, results},
    FOR_EACH_RELAY_OP(X)
#undef X
};

static bool verifyRelayOp(const OpSpec *spec, MlirOperation op, Error *error) {
  const RelayOp *row = (const RelayOp *)spec;
  Check check = {op, &RELAY_DIALECT.ops[row - OPS], .error = error};
  if (row->operands < 0 ? operandCount(op) < -row->operands : operandCount(op) != row->operands)
    return FAIL(error, "takes %s%d operand(s), but has %d", row->operands < 0 ? "at least " : "",
                abs(row->operands), operandCount(op));
  if (resultCount(op) < 1 || resultCount(op) > row->mostResults)
    return FAIL(error, "cannot have %d result(s)", resultCount(op));
  Letters letters = {0};
  for (int i = 0; i < operandCount(op); ++i)
    if (!verifyPort(&check, &letters, false, i))
      return false;
  for (int i = 0; i < resultCount(op); ++i)
    if (!verifyPort(&check, &letters, true, i))
      return false;
  if (operandCount(op))
    check.data = operandShape(&check, 0);
  return verifyAttributeNames(&check) && verifyAccumulator(&check) && row->verify(&check);
}

static const OpSpec *relayOpAt(size_t index) {
  return index < COUNT_OF(OPS) ? &OPS[index].spec : NULL;
}

const DialectSpec RELAY_SPEC = {"relay", relayOpAt};
