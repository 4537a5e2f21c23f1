// StableHLO's ops whose region is a function of single elements. Each gets a row by what that
// function is, and by the value that it starts from:
//
//   reduce(%x, 0) { add }               a sum
//   reduce_window(%x, -inf) { maximum } a max pool
//   reduce(%x, iota, -inf, 0) { ... }   an argmax, if it only compares and selects
//   scatter { return the update }       a move
//
// Any other is an unknown op.
#include "Dialects/StableHlo/StableHlo.h"

#include "Dialects/StableHlo/StableHloAttributes.h"
#include "IR/Constant.h"
#include "IR/Regions.h"
#include "Support/Checked.h"

#include <math.h>

enum { DATA, START };

// Verifiers.

bool describeHloListedAxes(const Query *query, AxisSet *axes) {
  Shape list;
  if (query->info->windowSize)
    return FAIL(query->error, "it reduces windows, and not whole axes");
  if (!requireList(query, "dimensions", -1, &list))
    return false;
  if (!axesOfList(&list, valueRank(operandOf(query->op, DATA)), axes))
    return FAIL(query->error, "its dimensions are not distinct axes of its operand");
  return true;
}

// It has an input, a start and a result for each of the values that it combines.
static bool checkReduction(const Query *query) {
  MlirOperation op = query->op;
  int count = (int)maxInt(resultCount(op), 1);
  if (!checkCounts(query, 2 * count, count, 1))
    return false;
  for (int i = 0; i < count; ++i) {
    if (valueRank(operandOf(op, count + i)) != 0)
      return FAIL(query->error, "it does not start from a single value");
    if (!checkSameElements(query, operandOf(op, i), operandOf(op, count + i)))
      return false;
  }
  return true;
}

bool verifyHloReduce(const Query *query) {
  AxisSet axes;
  if (!checkReduction(query) || !describeHloListedAxes(query, &axes))
    return false;
  Shape data = shapeOfOperand(query->op, DATA);
  Shape left = shapeOfAxes(&data, ~axes);
  return checkResultShape(query, &left);
}

static bool readWindow(MlirOperation op, HloWindow *window) {
  return readHloWindow(op, valueRank(operandOf(op, DATA)), window);
}

bool verifyHloReduceWindow(const Query *query) {
  HloWindow window;
  if (!checkReduction(query))
    return false;
  if (!readWindow(query->op, &window))
    return FAIL(query->error, "its window must have positive sizes and steps for each axis");
  Shape any = shapeFilled(window.sizes.rank, DYNAMIC);
  return checkResultShape(query, &any);
}

// Regions.

// The op's one block, if its arguments are single values of the op's first `kinds` operands in
// turn, and it returns `returned` values. Else null.
static MlirBlock findBody(MlirOperation op, int kinds, int returned) {
  MlirBlock body = entryBlock(op, 0);
  MlirBlock none = {NULL};
  if (mlirOperationGetNumRegions(op) != 1 || !body.ptr || mlirBlockGetNextInRegion(body).ptr ||
      mlirBlockGetNumArguments(body) != 2 * (intptr_t)kinds)
    return none;
  for (int i = 0; i < 2 * kinds; ++i) {
    MlirValue argument = mlirBlockGetArgument(body, i);
    if (valueRank(argument) != 0 || !valueDType(argument) ||
        valueDType(argument) != valueDType(operandOf(op, i % kinds)))
      return none;
  }
  MlirOperation last = terminatorOf(body);
  return opIs(last, "stablehlo.return") && operandCount(last) == returned ? body : none;
}

// OPERATOR_NONE unless the body is one op on its two arguments.
static Operator combinerOf(MlirOperation op) {
  MlirBlock body = resultCount(op) == 1 ? findBody(op, 1, 1) : (MlirBlock){NULL};
  if (!body.ptr || valueDType(resultOf(op)) != valueDType(operandOf(op, DATA)))
    return OPERATOR_NONE;
  MlirOperation first = mlirBlockGetFirstOperation(body);
  MlirOperation last = terminatorOf(body);
  if (mlirOperationGetNextInBlock(first).ptr != last.ptr || operandCount(first) != 2 ||
      resultCount(first) != 1 || operandOf(last, 0).ptr != resultOf(first).ptr ||
      valueDType(resultOf(first)) != valueDType(resultOf(op)))
    return OPERATOR_NONE;
  for (int i = 0; i < 2; ++i)
    if (!onlyUse(mlirBlockGetArgument(body, i)).ptr)
      return OPERATOR_NONE;
  return rowByName(first)->op;
}

static bool isPlainConstant(MlirOperation op) {
  MlirAttribute value = getAttr(op, "value");
  return rowByName(op)->role == ROLE_CONSTANT && resultCount(op) == 1 && value.ptr &&
         mlirAttributeIsADenseElements(value) && valueRank(resultOf(op)) == 0 &&
         mlirTypeEqual(mlirAttributeGetType(value), mlirValueGetType(resultOf(op)));
}

// Zero, one and the infinities are the same in all real types.
static bool keepsIdentities(MlirOperation op) {
  Role role = rowByName(op)->role;
  if ((role != ROLE_BROADCAST && role != ROLE_CAST) || operandCount(op) != 1 ||
      resultCount(op) != 1)
    return false;
  DType from = valueDType(operandOf(op, 0));
  DType to = valueDType(resultOf(op));
  return from == to || (dtypeIn(from, REAL_DTYPES) && dtypeIn(to, REAL_DTYPES));
}

// JAX may put an op that changes nothing between a constant and its use, and retyping a cast.
static bool readSingleValue(MlirValue value, Tensor *tensor) {
  enum { MOST_STEPS = 4 };
  MlirOperation op = definingOp(value);
  for (int step = 0; step < MOST_STEPS && keepsIdentities(op); ++step)
    op = definingOp(operandOf(op, 0));
  Error ignored;
  return op.ptr && isPlainConstant(op) &&
         constantBytes(getAttr(op, "value")) <= (int64_t)sizeof(double) &&
         readConstantAttr(getAttr(op, "value"), tensor, &ignored);
}

static bool isIdentityOf(Operator combiner, const Tensor *start) {
  DType dtype = start->dtype;
  if (dtypeIsFloat(dtype) && combiner == OPERATOR_MAXIMUM)
    return tensorIsAll(start, -INFINITY);
  if (dtypeIsFloat(dtype) && combiner == OPERATOR_MINIMUM)
    return tensorIsAll(start, INFINITY);
  switch (combiner) {
  case OPERATOR_ADD: return tensorIsAll(start, 0);
  case OPERATOR_MULTIPLY: return tensorIsAll(start, 1);
  case OPERATOR_MAXIMUM: return tensorGetInteger(start, 0) == dtypeMinInteger(dtype);
  case OPERATOR_MINIMUM: return (uint64_t)tensorGetInteger(start, 0) == dtypeMaxInteger(dtype);
  case OPERATOR_BITWISE_AND: return dtype == DTYPE_I1 && tensorIsAll(start, 1);
  case OPERATOR_BITWISE_OR: return dtype == DTYPE_I1 && tensorIsAll(start, 0);
  default: return false;
  }
}

static bool startsFromIdentity(MlirValue start, Operator combiner) {
  Tensor tensor;
  if (!readSingleValue(start, &tensor))
    return false;
  bool isIdentity = isIdentityOf(combiner, &tensor);
  tensorRelease(&tensor);
  return isIdentity;
}

// OPERATOR_NONE also if the op starts from anything but the combiner's identity.
static Operator reducerOf(MlirOperation op) {
  Operator combiner = combinerOf(op);
  return combiner && startsFromIdentity(operandOf(op, START), combiner) ? combiner : OPERATOR_NONE;
}

// Such a body means the same in any type that holds its values.
static bool onlyComparesAndSelects(MlirBlock body) {
  FOR_EACH_OP_IN (op, body) {
    const OpInfo *info = rowByName(op);
    bool isLogic = resultCount(op) == 1 && valueDType(resultOf(op)) == DTYPE_I1 &&
                   info->role == ROLE_ELEMENTWISE;
    bool isFloatConstant = isPlainConstant(op) && dtypeIsFloat(valueDType(resultOf(op)));
    if (!isLogic && !isFloatConstant && !info->compares && info->op != OPERATOR_SELECT &&
        info->role != ROLE_YIELD)
      return false;
    for (int i = 0; i < operandCount(op); ++i)
      if (definingBlock(operandOf(op, i)).ptr != body.ptr)
        return false;
  }
  return true;
}

// Whether the body returns, for each of two inputs, one of that input's own two arguments.
static bool picksAmongArguments(MlirBlock body) {
  enum { INPUTS = 2, SELECT_OPERANDS = 3 };
  for (int input = 0; input < INPUTS; ++input) {
    MlirOperation select = definingOp(operandOf(terminatorOf(body), input));
    if (rowByName(select)->op != OPERATOR_SELECT || operandCount(select) != SELECT_OPERANDS)
      return false;
    for (int i = 1; i < SELECT_OPERANDS; ++i) {
      MlirValue picked = operandOf(select, i);
      if (definingOp(picked).ptr || mlirBlockArgumentGetArgNumber(picked) % INPUTS != input)
        return false;
    }
  }
  return true;
}

// A conversion may have left it in a narrower type, which must then hold every position.
static bool isIota(MlirValue positions) {
  MlirOperation op = definingOp(positions);
  if (!opIs(op, "stablehlo.convert") || operandCount(op) != 1)
    return opIs(op, "stablehlo.iota");
  MlirValue source = operandOf(op, 0);
  int64_t size = greatestSizeOf(source);
  return opIs(definingOp(source), "stablehlo.iota") && size != DYNAMIC &&
         dtypeIn(valueDType(source), SIGNED_DTYPES | UNSIGNED_DTYPES) &&
         (uint64_t)size <= dtypeMaxInteger(valueDType(source));
}

static bool isArgmax(MlirOperation op) {
  enum { VALUES, POSITIONS, FIRST_POSITION = 3 };
  MlirBlock body = resultCount(op) == 2 ? findBody(op, 2, 2) : (MlirBlock){NULL};
  if (!body.ptr || !onlyComparesAndSelects(body) || !picksAmongArguments(body))
    return false;
  MlirValue positions = operandOf(op, POSITIONS);
  return dtypeIsFloat(valueDType(operandOf(op, VALUES))) &&
         dtypeIn(valueDType(positions), INDEX_DTYPES) &&
         valueDType(mlirOperationGetResult(op, POSITIONS)) == valueDType(positions) &&
         isIota(positions) && !isUsed(resultOf(op)) &&
         startsFromIdentity(operandOf(op, FIRST_POSITION), OPERATOR_ADD);
}

static int64_t lastPosition(const Query *query) {
  return lastIndexOfSize(greatestSizeOf(operandOf(query->op, 1)));
}

// Rows.

#define COMBINING(name_, role_, op_)                                                               \
  HLO_OP(name_, role_, "T:T", HLO_NUMBERS), .op = OPERATOR_##op_, .hidesRegions = true
#define REDUCTION(op_) COMBINING("reduce", REDUCE, op_), .startsFromIdentity = true

const OpInfo *refineHloReduce(MlirOperation op) {
  static const OpInfo ROWS[] = {{REDUCTION(ADD)},         {REDUCTION(MULTIPLY)},
                                {REDUCTION(MAXIMUM)},     {REDUCTION(MINIMUM)},
                                {REDUCTION(BITWISE_AND)}, {REDUCTION(BITWISE_OR)}};
  static const OpInfo ARGMAX = {HLO_OP("reduce", OTHER, "TITI:TI", REAL_DTYPES),
                                .hidesRegions = true, .greatestIndex = lastPosition};
  Operator reducer = reducerOf(op);
  for (size_t i = 0; i < COUNT_OF(ROWS); ++i)
    if (ROWS[i].op == reducer)
      return &ROWS[i];
  return isArgmax(op) ? &ARGMAX : unknownRow();
}

static double windowSize(const Query *query) {
  HloWindow window;
  int64_t count = readWindow(query->op, &window) ? shapeCount(&window.sizes) : -1;
  return count < 0 ? INFINITY : (double)count;
}

static bool everyWindowHoldsData(MlirOperation op) {
  HloWindow window;
  Shape data = shapeOfOperand(op, DATA);
  if (!readWindow(op, &window))
    return false;
  for (int64_t axis = 0; axis < data.rank; ++axis) {
    int64_t before = window.padding.dims[2 * axis];
    int64_t after = window.padding.dims[2 * axis + 1];
    bool isPadded = before != 0 || after != 0;
    if (window.baseDilations.dims[axis] != 1 ||
        (isPadded &&
         (window.dilations.dims[axis] != 1 || data.dims[axis] < 1 || minInt(before, after) < 0 ||
          maxInt(before, after) >= window.sizes.dims[axis])))
      return false;
  }
  return true;
}

// A pool picks its greatest or its least element, and either way is a move.
const OpInfo *refineHloReduceWindow(MlirOperation op) {
  static const OpInfo SUM = {COMBINING("reduce_window", REDUCE, ADD), .startsFromIdentity = true,
                             .windowSize = windowSize};
  static const OpInfo MAX_POOL = {COMBINING("reduce_window", MAX_POOL, NONE),
                                  .startsFromIdentity = true};
  static const OpInfo PICKING = {COMBINING("reduce_window", MOVE, NONE)};
  Operator combiner = combinerOf(op);
  if (reducerOf(op) == OPERATOR_ADD)
    return &SUM;
  if (reducerOf(op) == OPERATOR_MAXIMUM && everyWindowHoldsData(op))
    return &MAX_POOL;
  return combiner == OPERATOR_MAXIMUM || combiner == OPERATOR_MINIMUM ? &PICKING : unknownRow();
}

// The last axis along which each window is one element, in its own place.
int hloPoolChannelAxis(const Query *query) {
  HloWindow window;
  if (!readWindow(query->op, &window))
    return NO_AXIS;
  for (int64_t axis = window.sizes.rank - 1; axis >= 0; --axis)
    if (window.sizes.dims[axis] == 1 && window.strides.dims[axis] == 1 &&
        window.padding.dims[2 * axis] == 0 && window.padding.dims[2 * axis + 1] == 0)
      return (int)axis;
  return NO_AXIS;
}

static bool hasDataOfOneType(MlirOperation op, int operands) {
  return operandCount(op) == operands && resultCount(op) == 1 && valueRank(resultOf(op)) >= 0 &&
         valueDType(operandOf(op, DATA)) == valueDType(resultOf(op)) &&
         valueDType(operandOf(op, operands - 1)) == valueDType(resultOf(op));
}

const OpInfo *refineHloScatter(MlirOperation op) {
  enum { OPERANDS = 3, UPDATE_ARGUMENT = 1 };
  static const OpInfo OVERWRITING = {HLO_OP("scatter", MOVE, "TIT:T", ANY_DTYPE),
                                     .hidesRegions = true};
  MlirBlock body = hasDataOfOneType(op, OPERANDS) ? findBody(op, 1, 1) : (MlirBlock){NULL};
  if (!body.ptr)
    return unknownRow();
  MlirOperation first = mlirBlockGetFirstOperation(body);
  bool overwrites = first.ptr == terminatorOf(body).ptr &&
                    operandOf(first, 0).ptr == mlirBlockGetArgument(body, UPDATE_ARGUMENT).ptr;
  return overwrites ? &OVERWRITING : unknownRow();
}

const OpInfo *refineHloSort(MlirOperation op) {
  static const OpInfo SORT = {HLO_OP("sort", MOVE, "T:T", HLO_NUMBERS), .hidesRegions = true};
  MlirBlock body = hasDataOfOneType(op, 1) ? findBody(op, 1, 1) : (MlirBlock){NULL};
  return body.ptr && onlyComparesAndSelects(body) ? &SORT : unknownRow();
}
