// Questions about the ops that read a value. Each follows the value through the ops that hand
// the matter on, until one of them shows it or hides it.
//
//                                  a faint channel            the sign of a zero
//   %b = relu(%a)                  goes on                    goes on
//   %c = conv(%b, W)               is hidden by the others    is hidden by the sum
//   %d = reciprocal(%b)            shows                      shows
#include "Analysis/Bounds/Interval.h"
#include "Analysis/Demands/Guesses.h"
#include "Analysis/Folds/FoldSafety.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Evaluate.h"

typedef enum Effect { HIDES, HANDS_ON, SHOWS } Effect;

// A use of the value, or of one that was made from it.
typedef struct Reader {
  MlirOperation op;
  int operand;
  double gain; // the most that constants have multiplied the value by
} Reader;

typedef Effect JudgeReader(Graph *graph, Reader *reader);

typedef struct Reached {
  MlirValue value;
  double gain;
} Reached;

// Keeps a pass linear. Between two layers, a network has far fewer.
enum { MOST_READERS = 128 };

// Where the value goes if the reader is only its way into a body, or out of one. Else null.
static MlirValue crossBorderOfBody(Graph *graph, const Reader *reader) {
  MlirOperation op = reader->op;
  MlirOperation around = structuredOpAround(graph, op);
  if (roleOf(graph, op) == ROLE_YIELD && around.ptr && reader->operand < resultCount(around))
    return mlirOperationGetResult(around, reader->operand);
  if (!isStructured(graph, op) || resultCount(op) == 0)
    return NO_VALUE;
  if (roleContracts(roleOf(graph, op)))
    return reader->operand < inputCountOf(op) ? NO_VALUE : resultOf(op);
  MlirBlock body = entryBlock(op, 0);
  return reader->operand < mlirBlockGetNumArguments(body)
             ? mlirBlockGetArgument(body, reader->operand)
             : NO_VALUE;
}

// The argument that the value becomes, if the reader calls a function of the module. Else null.
static MlirValue crossIntoCallee(Graph *graph, const Reader *reader) {
  const OpInfo *call = infoOf(graph, reader->op);
  if (call->role != ROLE_CALL)
    return NO_VALUE;
  const void *name = symbolKey(getAttr(reader->op, call->attr));
  FOR_EACH_OP_IN (op, entryBlock(graph->module, 0)) {
    const OpInfo *info = infoOf(graph, op);
    MlirBlock body = info->role == ROLE_FUNCTION ? entryBlock(op, 0) : (MlirBlock){0};
    if (body.ptr && symbolKey(getAttr(op, info->attr)) == name &&
        reader->operand < mlirBlockGetNumArguments(body))
      return mlirBlockGetArgument(body, reader->operand);
  }
  return NO_VALUE;
}

// HANDS_ON if the search gave up.
static Effect followReaders(Graph *graph, MlirValue start, JudgeReader *judge) {
  Reached pending[2 * MOST_READERS + 1] = {{.value = start, .gain = 1}};
  int pendingCount = 1;
  int judged = 0;
  while (pendingCount > 0) {
    Reached reached = pending[--pendingCount];
    FOR_EACH_USE (use, reached.value) {
      if (judged++ == MOST_READERS)
        return HANDS_ON;
      Reader reader = {.op = mlirOpOperandGetOwner(use),
                       .operand = (int)mlirOpOperandGetOperandNumber(use),
                       .gain = reached.gain};
      MlirValue across = crossBorderOfBody(graph, &reader);
      if (across.ptr)
        pending[pendingCount++] = (Reached){.value = across, .gain = reader.gain};
      if (across.ptr || roleOf(graph, reader.op) == ROLE_AXIS_SIZE)
        continue;
      Effect effect = judge(graph, &reader);
      // A function may also give back what it is given.
      MlirValue inCallee = effect == HIDES ? crossIntoCallee(graph, &reader) : NO_VALUE;
      if (inCallee.ptr) {
        pending[pendingCount++] = (Reached){.value = inCallee, .gain = reader.gain};
        effect = HANDS_ON;
      }
      if (effect == SHOWS)
        return SHOWS;
      if (effect == HANDS_ON && resultCount(reader.op) > 0)
        pending[pendingCount++] = (Reached){.value = resultOf(reader.op), .gain = reader.gain};
    }
  }
  return HIDES;
}

// Near zero, such an op gives about what it takes, or zero.
static bool keepsSmallValues(const OpInfo *info) {
  if (roleMovesData(info->role) || info->role == ROLE_CAST)
    return true;
  switch (info->op) {
  case OPERATOR_ABS:
  case OPERATOR_NEGATE:
  case OPERATOR_RELU:
  case OPERATOR_CLAMP:
  case OPERATOR_BETWEEN:
  case OPERATOR_MAXIMUM:
  case OPERATOR_MINIMUM:
  case OPERATOR_SELECT:
  case OPERATOR_TANH:
  case OPERATOR_ERF:
  case OPERATOR_EXPM1:
  case OPERATOR_LOG1P:
  case OPERATOR_SINH:
  case OPERATOR_SIN:
  case OPERATOR_TAN: return true;
  default: return false;
  }
}

static Effect judgeSignOfZero(Graph *graph, Reader *reader) {
  const OpInfo *info = infoOf(graph, reader->op);
  // Such as atan2 and copysign.
  bool isUnknownPair = info->role == ROLE_OTHER && info->op == OPERATOR_NONE && !info->compares &&
                       !info->body.isStructured && operandCount(reader->op) == 2;
  if (info->role == ROLE_BITCAST || isUnknownPair)
    return SHOWS;
  switch (operatorFamily(info->op)) {
  case OPERATOR_RECIPROCAL:
  case OPERATOR_RSQRT: return SHOWS;
  case OPERATOR_POW: return reader->operand == 0 ? SHOWS : HIDES;
  case OPERATOR_DIVIDE: return reader->operand == 1 ? SHOWS : HANDS_ON;
  case OPERATOR_ABS: return HIDES;
  case OPERATOR_MULTIPLY:
  case OPERATOR_SQRT:
  case OPERATOR_REMAINDER:
  case OPERATOR_CEIL: return HANDS_ON;
  default: return keepsSmallValues(info) ? HANDS_ON : HIDES;
  }
}

static Effect judgeWholeNumbers(Graph *graph, Reader *reader) {
  const OpInfo *info = infoOf(graph, reader->op);
  if (onlyChangesType(info) || info->operandCast) {
    DType to = info->operandCast ? info->operandCast(reader->op, reader->operand)
                                 : valueDType(resultOf(reader->op));
    if (dtypeIsFloat(to))
      return HANDS_ON;
    return to == DTYPE_I1 ? HIDES : SHOWS;
  }
  if (roleMovesData(info->role) || info->role == ROLE_BIAS_ADD || info->role == ROLE_REDUCE ||
      info->role == ROLE_MEAN)
    return HANDS_ON;
  switch (operatorFamily(info->op)) {
  case OPERATOR_CEIL:
  case OPERATOR_REMAINDER: return SHOWS;
  case OPERATOR_ABS:
  case OPERATOR_NEGATE:
  case OPERATOR_RELU:
  case OPERATOR_SELECT:
  case OPERATOR_ADD:
  case OPERATOR_SUBTRACT:
  case OPERATOR_MULTIPLY:
  case OPERATOR_DIVIDE: return HANDS_ON;
  default: return operatorLimits(info->op) ? HANDS_ON : HIDES;
  }
}

// As in a ReLU that is spelled x > 0 ? x : 0, where the selection hands the value on.
static bool onlySteersOwnSelection(Graph *graph, const Reader *reader) {
  MlirOpOperand use = onlyUse(resultOf(reader->op));
  MlirOperation user = use.ptr ? mlirOpOperandGetOwner(use) : NO_OP;
  MlirValue value = operandOf(reader->op, reader->operand);
  return isOperator(graph, user, OPERATOR_SELECT) &&
         (operandOf(user, 1).ptr == value.ptr || operandOf(user, 2).ptr == value.ptr);
}

static Effect judgeTies(Graph *graph, Reader *reader) {
  const OpInfo *info = infoOf(graph, reader->op);
  if (info->compares || operatorCompares(info->op))
    return onlySteersOwnSelection(graph, reader) ? HIDES : SHOWS;
  return judgeWholeNumbers(graph, reader) == HANDS_ON ? HANDS_ON : HIDES;
}

bool tiesMatter(Graph *graph, MlirValue value) {
  return followReaders(graph, value, judgeTies) == SHOWS;
}

bool wholeNumbersMatter(Graph *graph, MlirValue value) {
  return followReaders(graph, value, judgeWholeNumbers) == SHOWS;
}

bool signOfZeroMatters(Graph *graph, MlirValue value) {
  return followReaders(graph, value, judgeSignOfZero) == SHOWS;
}

// The magnitudes of the op's other operand. Data, and a constant that cannot be read, count as one.
static Extent factorsOf(Graph *graph, const Reader *reader) {
  MlirValue other = operandOf(reader->op, reader->operand == 0 ? 1 : 0);
  Evaluator evaluator = {.graph = graph, .maxGrowth = INT64_MAX};
  Tensor factors;
  if (!isConstantExpression(graph, other) || !evaluateCompact(&evaluator, other, &factors))
    return interval(1, 1);
  Extent extent = tensorExtent(graph->compute.pool, &factors);
  tensorRelease(&factors);
  return intervalAbs(extent);
}

static Effect judgeFaintChannel(Graph *graph, Reader *reader) {
  const OpInfo *info = infoOf(graph, reader->op);
  bool isBinary = reader->operand < 2 && operandCount(reader->op) >= 2;
  if (roleContracts(info->role) && isBinary)
    return reader->gain * factorsOf(graph, reader).high > HARMLESS_GAIN ? SHOWS : HIDES;
  if (keepsSmallValues(info) || info->role == ROLE_AVERAGE || info->role == ROLE_MEAN ||
      info->role == ROLE_REDUCE || info->role == ROLE_BIAS_ADD)
    return HANDS_ON;
  if (info->role != ROLE_ELEMENTWISE)
    return SHOWS;
  if (operatorCompares(info->op) && onlySteersOwnSelection(graph, reader))
    return HIDES;
  if (info->op == OPERATOR_SIGMOID || info->op == OPERATOR_ERFC || info->op == OPERATOR_EXP ||
      info->op == OPERATOR_COS)
    return reader->gain > HARMLESS_GAIN ? SHOWS : HIDES;
  if (!isBinary)
    return SHOWS;
  if (info->op == OPERATOR_ADD || info->op == OPERATOR_SUBTRACT) {
    // Other data hides it, as on a residual path. A constant may be as faint as it is.
    MlirValue other = operandOf(reader->op, 1 - reader->operand);
    bool hides = reader->gain <= HARMLESS_GAIN && !isConstantExpression(graph, other);
    return hides ? HIDES : HANDS_ON;
  }
  if (info->op == OPERATOR_MULTIPLY)
    reader->gain *= factorsOf(graph, reader).high;
  else if (info->op == OPERATOR_DIVIDE && reader->operand == 0)
    reader->gain /= factorsOf(graph, reader).low;
  else
    return SHOWS;
  return HANDS_ON;
}

bool faintChannelMatters(Graph *graph, MlirValue value) {
  return followReaders(graph, value, judgeFaintChannel) != HIDES;
}
