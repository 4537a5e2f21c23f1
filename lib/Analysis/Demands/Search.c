// A wide op gains nothing if its operands have been rounded already. So a search runs backward
// along the trace from each op that has a demand, as far as its reach allows:
//
//   %a = matmul(%q, %k)     narrow: a search with REACH_PATH stops here
//   %b = add(%a, %mask)     wide, for the reason of %c
//   %c = exp(%b)            asks for the search
//
// The list of searches is the work list. It runs in order, so an op gets the reason of the nearest
// op that needs it. Each reach passes a place once, which keeps the whole linear.
#include "Analysis/Demands/Search.h"

#include "Analysis/Demands/Embeddings.h"
#include "Analysis/Rules/Rule.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Remarks.h"

void keepWide(Demands *demands, MlirOperation op, Guess guess) {
  if (!demandOnOp(demands, op))
    checkMemory(demands->bounds->graph, mapSet(&demands->guessOfOp, op.ptr, guess));
  MlirOperation around = structuredOpAround(demands->bounds->graph, op);
  if (around.ptr && !demandOnOp(demands, around))
    keepWide(demands, around, guess);
}

static void addSearch(Demands *demands, SearchList *searches, Search search) {
  if (search.place != NO_PLACE && search.reach != REACH_NONE)
    checkMemory(demands->bounds->graph, VECTOR_PUSH(searches, search));
}

void searchFromValue(Demands *demands, SearchList *searches, MlirValue value, Reach reach,
                     Guess guess) {
  Search search = {.place = placeOf(demands->bounds, value), .reach = reach, .guess = guess};
  if (dtypeIsFloat(valueDType(value)))
    addSearch(demands, searches, search);
}

void searchFromOperands(Demands *demands, SearchList *searches, MlirOperation op, Reach reach,
                        Guess guess) {
  for (int i = 0; i < operandCount(op); ++i)
    searchFromValue(demands, searches, operandOf(op, i), reach, guess);
}

static bool asksOnlyForPath(Reach reach) { return reach == REACH_PATH || reach == REACH_SUM; }

static bool asksForSmallValues(Reach reach) {
  return reach == REACH_SMALL || reach == REACH_SMALL_PAST_LAYER;
}

// What lies between the op's operands and its result.

Bound boundWithWeightsRead(Demands *demands, MlirValue value) {
  Bound bound = boundOf(demands->bounds, value);
  bool isUnread = bound.looseness == UNANCHORED && isConstant(demands->bounds->graph, value);
  return isUnread ? constantBound(demands->bounds, value, READ_ALL_WEIGHTS) : bound;
}

// Zero unless the operand may really be as large as its bound.
static double tightMagnitude(Demands *demands, MlirOperation op, int operand) {
  Bound bound = boundWithWeightsRead(demands, operandOf(op, operand));
  return bound.looseness == 0 ? boundMagnitude(&bound) : 0;
}

static bool hasLargeFactor(Demands *demands, MlirOperation op) {
  const OpInfo *info = infoOf(demands->bounds->graph, op);
  if (operandCount(op) < 2)
    return false;
  if (info->op == OPERATOR_DIVIDE) {
    double divisor = tightMagnitude(demands, op, 1);
    return divisor > 0 && divisor * LARGE_FACTOR <= 1;
  }
  bool multiplies = info->op == OPERATOR_MULTIPLY || info->op == OPERATOR_MULTIPLY_ADD ||
                    roleContracts(info->role);
  return multiplies &&
         fmax(tightMagnitude(demands, op, 0), tightMagnitude(demands, op, 1)) >= LARGE_FACTOR;
}

// A layer's third operand is its bias, or the start of its sum.
static bool hasLargeBias(Demands *demands, MlirOperation layer) {
  enum { BIAS = 2 };
  return operandCount(layer) > BIAS &&
         tightMagnitude(demands, layer, BIAS) >= largeOffsetIn(demands->narrow);
}

// Whether two values of some size can give a small one.
static bool mayCancel(const Demands *demands, MlirOperation op) {
  const OpInfo *info = infoOf(demands->bounds->graph, op);
  if ((info->op != OPERATOR_ADD && info->op != OPERATOR_SUBTRACT) || operandCount(op) != 2)
    return false;
  Extent a = boundOf(demands->bounds, operandOf(op, 0)).extent;
  Extent b = boundOf(demands->bounds, operandOf(op, 1)).extent;
  if (info->op == OPERATOR_SUBTRACT)
    b = intervalNegate(b);
  return (a.low < 0 && b.high > 0) || (a.high > 0 && b.low < 0);
}

// The search that goes on from a layer's operands. REACH_NONE if the layer may be narrow.
static Reach reachPastLayer(Demands *demands, MlirOperation layer, Reach reach) {
  switch (reach) {
  case REACH_SUM:
    return roleOf(demands->bounds->graph, layer) == ROLE_MATMUL ? REACH_PATH : REACH_NONE;
  case REACH_SMALL_PAST_LAYER: return losesSmallValues(demands) ? REACH_SMALL : REACH_NONE;
  case REACH_DIGITS: return hasLargeBias(demands, layer) ? REACH_DIGITS : REACH_NONE;
  case REACH_WHOLE_NUMBERS:
    return hasLargeBias(demands, layer) || hasLargeFactor(demands, layer) ? REACH_DIGITS
                                                                          : REACH_NONE;
  case REACH_DIGITS_PAST_LAYER: return REACH_DIGITS;
  case REACH_ALL: return REACH_ALL;
  default: return REACH_NONE;
  }
}

static bool sums(const Step *step, Role role) {
  return step->terms > 0 || role == ROLE_REDUCE || role == ROLE_MEAN || role == ROLE_AVERAGE;
}

// The search that goes on from the operands of an op that is no layer.
static Search searchPastOp(Demands *demands, const Step *step, Search search) {
  const OpInfo *info = infoOf(demands->bounds->graph, step->op);
  bool wantsSmall = asksForSmallValues(search.reach);
  bool makesSmall = info->op == OPERATOR_EXP || info->op == OPERATOR_EXP2 ||
                    info->op == OPERATOR_SIGMOID || roleTakesStatistics(info->role);
  if (search.reach == REACH_SUM && sums(step, info->role)) {
    search.reach = REACH_PATH;
  } else if (wantsSmall && makesSmall) {
    search.reach = losesSmallValues(demands) ? REACH_PATH : REACH_NONE;
  } else if (wantsSmall && step->terms == 0 && mayCancel(demands, step->op)) {
    search.reach = search.reach == REACH_SMALL ? REACH_DIGITS : REACH_DIGITS_PAST_LAYER;
    search.guess = GUESS_DIFFERENCE;
  } else if (search.reach == REACH_WHOLE_NUMBERS && hasLargeFactor(demands, step->op)) {
    search.reach = REACH_DIGITS_PAST_LAYER;
  }
  return search;
}

static void passOp(Demands *demands, SearchList *searches, const Step *step, Search search) {
  Graph *graph = demands->bounds->graph;
  // In f16, a table's rounding costs a fourth digit, and its width a fifth of the file.
  if (asksOnlyForPath(search.reach) && demands->narrow == DTYPE_F16 &&
      isEmbedding(graph, step->op) && hasOrdinaryRows(graph, step->op))
    return;
  Search onward = search;
  if (roleContracts(roleOf(graph, step->op)))
    onward.reach = reachPastLayer(demands, step->op, search.reach);
  else
    onward = searchPastOp(demands, step, search);
  if (onward.reach == REACH_NONE)
    return;
  // With the range of f32, such a search only looks for a difference.
  if (losesSmallValues(demands) || !asksForSmallValues(onward.reach))
    keepWide(demands, step->op, onward.guess);
  searchFromOperands(demands, searches, step->op, onward.reach, onward.guess);
}

// False if a search with the same reach has been here.
static bool enterPlace(Demands *demands, Search search) {
  Needs *needs = &demands->needs[search.place];
  unsigned bit = 1U << search.reach;
  if (needs->reaches & bit)
    return false;
  needs->reaches |= bit;
  bool wantsSmall = asksForSmallValues(search.reach);
  Guess *need = wantsSmall ? &needs->smallValues : &needs->digits;
  if (!asksOnlyForPath(search.reach) && !*need)
    *need = search.guess;
  return true;
}

void runSearches(Demands *demands, SearchList *searches) {
  const Trace *trace = &demands->bounds->trace;
  for (size_t next = 0; next < searches->count; ++next) {
    Search search = searches->items[next];
    if (!enterPlace(demands, search))
      continue;
    FOR_EACH_STEP_INTO (step, trace, search.place) {
      if (step->kind == STEP_COMPUTE)
        passOp(demands, searches, step, search);
      else
        addSearch(demands, searches,
                  (Search){.place = step->from, .reach = search.reach, .guess = search.guess});
    }
  }
}
