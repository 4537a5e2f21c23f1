// Finds the ops that make demands. A replay of the trace gives each value a few facts, and each op
// a guess where its role or its operands' facts call for one. An op that needs more of its inputs
// also asks for a backward search (Search.c), and those run at the end.
//
//                            facts                  kept wide, because
//   %s = reduce_sum(%x)      fromSum, statistic     it is a long sum
//   %e = add(%s, 1e-5)       the same, guarded      it takes a sum that is kept wide
//   %r = rsqrt(%e)           the same               it is part of a norm's statistics
//   %y = mul(%x, %r)         none                   it takes an inverse that is kept wide
//   %z = matmul(%y, %w)      none                   (not kept)
//
// A result has a fact only if all of the op's data operands have it, so facts end where they meet
// ordinary data. An offset is the exception: it stays in a sum until a layer or a function ends it.
#include "Analysis/Demands/Demands.h"

#include "Analysis/Demands/Search.h"
#include "Analysis/Rules/Rounding.h"
#include "Dialects/Ports.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"

typedef enum Fact {
  FACT_STATISTIC = 1 << 0, // a sum, a square or an inverse that is kept wide
  FACT_POSITION = 1 << 1,  // made of whole numbers that the narrow type may not hold
  FACT_FROM_SUM = 1 << 2,
  FACT_GUARDED = 1 << 3,  // an epsilon keeps it from zero
  FACT_OFFSET = 1 << 4,   // a large constant has been added
  FACT_CONSTANT = 1 << 5, // made of constants alone
  FACT_EXPONENTIAL = 1 << 6,
} Fact;

typedef struct Replay {
  Demands *demands;
  Bounds *bounds;
  Graph *graph;
  unsigned *facts; // the demands' own
  SearchList searches;
} Replay;

// One op, and the facts of its float operands that are not constants.
typedef struct Visit {
  Replay *replay;
  const Step *step;
  MlirOperation op;
  const OpInfo *info;
  unsigned ofAny, ofAll;
  unsigned *result;
} Visit;

static unsigned factsOf(const Replay *replay, MlirValue value) {
  int place = placeOf(replay->bounds, value);
  return place == NO_PLACE ? 0 : replay->facts[place];
}

bool isExponential(const Demands *demands, MlirValue value) {
  int place = placeOf(demands->bounds, value);
  return place != NO_PLACE && (demands->facts[place] & FACT_EXPONENTIAL);
}

static Extent extentOf(const Visit *visit, MlirValue value) {
  return boundOf(visit->replay->bounds, value).extent;
}

static void keep(const Visit *visit, Guess guess) {
  keepWide(visit->replay->demands, visit->op, guess);
}

static void searchOperands(const Visit *visit, Reach reach, Guess guess) {
  searchFromOperands(visit->replay->demands, &visit->replay->searches, visit->op, reach, guess);
}

static void keepWithSources(const Visit *visit, Reach reach, Guess guess) {
  keep(visit, guess);
  searchOperands(visit, reach, guess);
}

// Constants that the op adds.

// An epsilon is added to the data, or is the least that it may be. It may differ by channel. A
// clamp has it as an attribute, and then `constant` is null.
static void visitGuard(const Visit *visit, MlirValue constant, double least) {
  Replay *replay = visit->replay;
  if (least <= 0 || least > LARGEST_EPSILON)
    return;
  *visit->result |= FACT_GUARDED;
  if (constant.ptr)
    searchFromValue(replay->demands, &replay->searches, constant, REACH_SMALL, GUESS_GUARDED);
  else if (isOutOfRange(replay->demands->narrow, least))
    keep(visit, GUESS_UNFIT_CONSTANT);
}

static void visitOffset(const Visit *visit, const Bound *offset) {
  bool isMask = offset->extent.low <= MASK_DEPTH && offset->extent.high <= 0;
  double magnitude = boundMagnitude(offset);
  // What the type cannot hold at all has a reason of its own.
  DType narrow = visit->replay->demands->narrow;
  if (isMask || !isTight(offset) || magnitude < largeOffsetIn(narrow))
    return;
  keep(visit, isOutOfRange(narrow, magnitude) ? GUESS_UNFIT_CONSTANT : GUESS_OFFSET);
  searchOperands(visit, REACH_DIGITS, GUESS_OFFSET);
  *visit->result |= FACT_OFFSET;
}

static void visitAddends(const Visit *visit) {
  Operator op = visit->info->role == ROLE_BIAS_ADD ? OPERATOR_ADD : visit->info->op;
  if (op == OPERATOR_CLAMP)
    visitGuard(visit, NO_VALUE, clampBoundsOf(visit->replay->graph, visit->op).low);
  for (int i = 0; i < operandCount(visit->op); ++i) {
    MlirValue operand = operandOf(visit->op, i);
    if (!(factsOf(visit->replay, operand) & FACT_CONSTANT) || !dtypeIsFloat(valueDType(operand)))
      continue;
    Bound bound = boundWithWeightsRead(visit->replay->demands, operand);
    if (op == OPERATOR_ADD || op == OPERATOR_MAXIMUM)
      visitGuard(visit, operand, bound.extent.low);
    if (op == OPERATOR_ADD || op == OPERATOR_SUBTRACT)
      visitOffset(visit, &bound);
  }
}

// Sums and their users.

static void visitSum(const Visit *visit, double terms) {
  if ((visit->ofAny & FACT_FROM_SUM) || terms > longestNarrowSum(visit->replay->demands->narrow)) {
    keep(visit, GUESS_LONG_SUM);
    *visit->result |= FACT_STATISTIC;
  }
  *visit->result |= FACT_FROM_SUM;
}

// A quotient has already applied its statistic to the data. The other results have yet to.
static void markStatisticUnlessQuotient(const Visit *visit) {
  if (visit->info->op != OPERATOR_DIVIDE)
    *visit->result |= FACT_STATISTIC;
}

static MlirValue divisorOf(MlirOperation quotient) { return operandOf(quotient, 1); }

// Whether the op's result is large where this operand is small.
static bool magnifiesSmallValues(const Visit *visit, MlirValue operand) {
  Operator op = visit->info->op;
  if (op == OPERATOR_SQRT ||
      (op == OPERATOR_POW && extentOf(visit, operandOf(visit->op, 1)).low >= 0))
    return false;
  return intervalAbs(extentOf(visit, operand)).low < SAFE_DIVISOR;
}

// The ops that divide by a value, or take its root, power or logarithm.
static void visitNormalizer(const Visit *visit) {
  Replay *replay = visit->replay;
  MlirValue operand =
      visit->info->op == OPERATOR_DIVIDE ? divisorOf(visit->op) : operandOf(visit->op, 0);
  unsigned facts = factsOf(replay, operand);
  // A softmax or a sigmoid ends so, whether or not the bounds recognise it.
  if (!(facts & FACT_CONSTANT))
    *visit->result &= ~(unsigned)FACT_EXPONENTIAL;
  if (facts & (FACT_FROM_SUM | FACT_GUARDED)) {
    Guess guess = facts & FACT_FROM_SUM ? GUESS_STATISTICS : GUESS_GUARDED;
    // A product before the dividend is a layer, and no sum.
    keepWithSources(visit, REACH_PATH, guess);
    searchFromValue(replay->demands, &replay->searches, operand, REACH_SUM, guess);
    markStatisticUnlessQuotient(visit);
  } else if (magnifiesSmallValues(visit, operand)) {
    if (losesSmallValues(replay->demands))
      keep(visit, GUESS_SMALL_VALUES);
    searchFromValue(replay->demands, &replay->searches, operand, REACH_SMALL_PAST_LAYER,
                    GUESS_SMALL_VALUES);
  }
}

static bool growsFast(const Visit *visit) {
  switch (visit->info->op) {
  case OPERATOR_POW:
  case OPERATOR_SQUARE:
  case OPERATOR_RECIPROCAL:
  case OPERATOR_RSQRT: return true;
  case OPERATOR_DIVIDE: return !(factsOf(visit->replay, divisorOf(visit->op)) & FACT_CONSTANT);
  case OPERATOR_MULTIPLY: return operandOf(visit->op, 0).ptr == operandOf(visit->op, 1).ptr;
  default: return false;
  }
}

// A large operand is no reason: an inverse is the smaller for it. The bound of a result that is
// already f16 ends at the limit, and has an infinity instead.
static bool resultMayPassF16(const Visit *visit) {
  Bound result = boundOf(visit->replay->bounds, resultOf(visit->op));
  return boundMagnitude(&result) > dtypeMax(DTYPE_F16) || mayBeInfinite(&result);
}

static void visitPower(const Visit *visit) {
  bool isF16 = visit->replay->demands->narrow == DTYPE_F16;
  if (isF16 && growsFast(visit) && resultMayPassF16(visit)) {
    keep(visit, GUESS_POWER);
    markStatisticUnlessQuotient(visit);
  }
}

// Each kind of op.

// Past this, the narrow type skips whole numbers.
static bool mayHoldLargeIntegers(const Visit *visit, MlirValue value) {
  return extentMagnitude(extentOf(visit, value)) >
         ldexp(2, DTYPES[visit->replay->demands->narrow].mantissaBits);
}

static void visitArithmetic(const Visit *visit) {
  Operator op = visit->info->op;
  // A front end's op may be malformed.
  if (operandCount(visit->op) < operandsOfOperator(op))
    return;
  switch (operatorFamily(op)) {
  case OPERATOR_SIN:
  case OPERATOR_COS:
  case OPERATOR_TAN:
    keepWithSources(visit, REACH_ALL, GUESS_ANGLE);
    *visit->result &= ~(unsigned)(FACT_POSITION | FACT_STATISTIC);
    break;
  case OPERATOR_EXP:
    keepWithSources(visit, REACH_PATH, GUESS_EXPONENTIAL);
    *visit->result |= FACT_STATISTIC | FACT_EXPONENTIAL;
    break;
  case OPERATOR_REMAINDER:
  case OPERATOR_CEIL:
    keepWithSources(visit, REACH_WHOLE_NUMBERS, GUESS_ROUNDING);
    // What is left of a coordinate, less its whole part, needs all the digits of both.
    *visit->result |= FACT_POSITION;
    break;
  case OPERATOR_LOG1P:
    // It magnifies what is near -1, as the logarithm of a difference does.
    if (extentOf(visit, operandOf(visit->op, 0)).low < SAFE_DIVISOR - 1)
      keepWithSources(visit, REACH_DIGITS_PAST_LAYER, GUESS_DIFFERENCE);
    *visit->result &= ~(unsigned)FACT_EXPONENTIAL;
    break;
  case OPERATOR_SQRT:
  case OPERATOR_RSQRT:
  case OPERATOR_RECIPROCAL:
  case OPERATOR_DIVIDE:
  case OPERATOR_POW:
  case OPERATOR_LOG: visitNormalizer(visit); break;
  default: visitAddends(visit);
  }
  visitPower(visit);
}

static void visitCast(const Visit *visit) {
  MlirValue source = operandOf(visit->op, 0);
  if (!dtypeIsFloat(valueDType(source))) {
    if (!dtypeIsFloat(valueDType(resultOf(visit->op))) || !mayHoldLargeIntegers(visit, source))
      return;
    *visit->result |= FACT_POSITION;
    // A cast is made again in the type that its users want, but a body takes one type as a whole.
    if (structuredOpAround(visit->replay->graph, visit->op).ptr)
      keep(visit, GUESS_POSITION);
  } else if (!dtypeIsFloat(valueDType(resultOf(visit->op)))) {
    searchOperands(visit, REACH_WHOLE_NUMBERS, GUESS_INTEGER_CAST);
  }
}

// A sum or a product of many values, whose rounding errors build up.
static bool accumulates(const OpInfo *info) {
  if (info->role == ROLE_REDUCE)
    return info->op == OPERATOR_ADD || info->op == OPERATOR_MULTIPLY;
  return info->role == ROLE_MEAN;
}

static void visitFloatOp(const Visit *visit) {
  const OpInfo *info = visit->info;
  if (visit->step->terms > 0)
    visitSum(visit, visit->step->terms);
  else if (accumulates(info))
    visitSum(visit, summedLength(visit->replay->graph, visit->op));
  else if (info->role == ROLE_AVERAGE)
    *visit->result |= FACT_FROM_SUM;
  else if (roleTakesStatistics(info->role))
    keepWithSources(visit, REACH_PATH, GUESS_NORM_OP);
  else if (info->role == ROLE_BIAS_ADD)
    visitAddends(visit);
  else if (info->role != ROLE_REDUCE && info->op != OPERATOR_NONE)
    visitArithmetic(visit);
  else if (info->role == ROLE_OTHER)
    keep(visit, GUESS_NO_RULE);
  // A product of many values grows as an exponential does.
  if (info->role == ROLE_REDUCE && info->op == OPERATOR_MULTIPLY)
    *visit->result |= FACT_EXPONENTIAL;
  if (info->greatestIndex && info->role != ROLE_AXIS_SIZE)
    searchOperands(visit, REACH_DIGITS, GUESS_ORDER);

  if (visit->ofAny & FACT_POSITION)
    keep(visit, GUESS_POSITION);
  if ((visit->ofAny & FACT_STATISTIC) && !roleContracts(info->role))
    keep(visit, GUESS_TAKES_STATISTIC);
  if ((visit->ofAny & FACT_OFFSET) && !roleContracts(info->role))
    keep(visit, GUESS_OFFSET);
}

static bool endsOffset(const OpInfo *info) {
  switch (operatorFamily(info->op)) {
  case OPERATOR_EXP:
  case OPERATOR_LOG:
  case OPERATOR_TANH:
  case OPERATOR_SIGMOID:
  case OPERATOR_ERF: return true;
  default:
    return operatorTakesAngle(info->op) || roleContracts(info->role) || roleNormalizes(info->role);
  }
}

// The facts that the result has before the op's own rule adds any.
static unsigned gatherOperands(Visit *visit) {
  bool isConstant = operandCount(visit->op) > 0;
  bool isFirst = true;
  bool takesShape = !visit->info->body.isStructured &&
                    (visit->info->role == ROLE_BROADCAST || keepsElementOrder(visit->info));
  for (int i = 0; i < operandCount(visit->op); ++i) {
    MlirValue operand = operandOf(visit->op, i);
    unsigned facts = factsOf(visit->replay, operand);
    bool isOnlyShape =
        roleOf(visit->replay->graph, definingOp(operand)) == ROLE_EMPTY || (i > 0 && takesShape);
    if ((facts & FACT_CONSTANT) || isOnlyShape)
      continue;
    isConstant = false;
    if (!dtypeIsFloat(valueDType(operand)))
      continue;
    visit->ofAny |= facts;
    visit->ofAll = isFirst ? facts : visit->ofAll & facts;
    isFirst = false;
  }
  unsigned shared = roleContracts(visit->info->role) ? 0 : visit->ofAll & ~(unsigned)FACT_OFFSET;
  unsigned offset = endsOffset(visit->info) ? 0 : visit->ofAny & FACT_OFFSET;
  return shared | offset | (isConstant ? FACT_CONSTANT : 0);
}

static void visitComputation(Replay *replay, const Step *step) {
  MlirOperation op = step->op;
  Visit visit = {.replay = replay,
                 .step = step,
                 .op = op,
                 .info = infoOf(replay->graph, op),
                 .result = &replay->facts[step->to]};
  *visit.result = gatherOperands(&visit);
  bool countsInFloats =
      visit.info->greatestIndex && resultCount(op) == 1 && dtypeIsFloat(valueDType(resultOf(op)));
  if (countsInFloats && mayHoldLargeIntegers(&visit, resultOf(op)))
    *visit.result |= FACT_POSITION;
  int data = firstDataOperand(visit.info);
  if (operandCount(op) <= data || roleIsStructure(visit.info->role))
    return;
  if (onlyChangesType(visit.info))
    visitCast(&visit);
  else if (dtypeIsFloat(valueDType(operandOf(op, data))))
    visitFloatOp(&visit);
}

static void replayTrace(Replay *replay) {
  FOR_EACH (const Step, step, &replay->bounds->trace.steps) {
    if (step->to == NO_PLACE)
      continue;
    if (step->kind == STEP_COMPUTE)
      visitComputation(replay, step);
    else if (step->kind == STEP_PASS)
      replay->facts[step->to] = replay->facts[step->from];
    else
      replay->facts[step->to] |= replay->facts[step->from] & ~(unsigned)FACT_CONSTANT;
  }
}

static void markConstants(Replay *replay) {
  FOR_EACH (MlirOperation, op, &replay->graph->ops) {
    if (isErased(*op) || roleOf(replay->graph, *op) != ROLE_CONSTANT || resultCount(*op) != 1)
      continue;
    int place = placeOf(replay->bounds, resultOf(*op));
    if (place != NO_PLACE)
      replay->facts[place] = FACT_CONSTANT;
  }
}

bool findDemands(Demands *demands, Bounds *bounds, DType narrow) {
  *demands = (Demands){.bounds = bounds,
                       .narrow = narrow,
                       .needs = calloc(bounds->places.count + 1, sizeof(Needs)),
                       .facts = calloc(bounds->places.count + 1, sizeof(unsigned))};
  Replay replay = {
      .demands = demands, .bounds = bounds, .graph = bounds->graph, .facts = demands->facts};
  if (checkMemory(bounds->graph, demands->needs && demands->facts)) {
    markConstants(&replay);
    replayTrace(&replay);
    if (bounds->trace.flowsBack)
      replayTrace(&replay);
    runSearches(demands, &replay.searches);
  }
  VECTOR_FREE(&replay.searches);
  return !bounds->graph->failed;
}

void demandsRelease(Demands *demands) {
  mapFree(&demands->guessOfOp);
  free(demands->needs);
  free(demands->facts);
}

typedef struct Harm {
  bool losesDigits, losesSmallValues;
} Harm;

// Fewer bits are scaled first, so only a 16-bit float is known to hold a value as it is.
static Harm harmOfNarrowing(Graph *graph, MlirValue constant, DType narrow) {
  Harm harm = {.losesDigits = !dtypeIn(narrow, HALF_DTYPES),
               .losesSmallValues = !dtypeIsFloat(narrow)};
  Tensor tensor;
  if (!dtypeIsFloat(narrow) || !readConstant(graph, constant, &tensor, NULL))
    return harm;
  Precision precision = precisionOf(narrow, DTYPE_NONE);
  for (int64_t i = 0, count = tensorStoredCount(&tensor); i < count; ++i) {
    double magnitude = fabs(tensorGetReal(&tensor, i));
    harm.losesDigits |= roundExtent(&precision, interval(magnitude, magnitude)).low < magnitude;
    harm.losesSmallValues |= magnitude > 0 && magnitude < precision.flush;
  }
  tensorRelease(&tensor);
  return harm;
}

Guess demandOnConstant(const Demands *demands, MlirValue constant, DType stored) {
  int place = placeOf(demands->bounds, constant);
  Needs needs = place == NO_PLACE ? (Needs){0} : demands->needs[place];
  if (!needs.digits && !needs.smallValues)
    return GUESS_NONE;
  Harm harm = harmOfNarrowing(demands->bounds->graph, constant, stored);
  if (needs.digits && harm.losesDigits)
    return needs.digits;
  return harm.losesSmallValues ? needs.smallValues : GUESS_NONE;
}
