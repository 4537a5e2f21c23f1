// Finds the ops that must stay wide. One walk in program order gives each value a few facts, and
// each op a reason where its role, its operands' facts or its range call for one. An op that needs
// exact inputs also asks for a backward search (ExactInputs.c), and those run at the end.
//
//                            facts                  kept wide, because
//   %s = reduce_sum(%x)      fromSum, statistic     it is a long sum
//   %e = add(%s, 1e-5)       the same, guarded      it takes a sum that is kept wide
//   %r = rsqrt(%e)           the same               it is part of a norm's statistics
//   %y = mul(%x, %r)         none                   it takes an inverse that is kept wide
//   %z = matmul(%y, %w)      none                   (not kept)
//
// A result has a fact only if all of the op's data operands have it, so facts end where they meet
// ordinary data. They pass through regions and calls by way of the boundary slots.
#include "Analysis/Sensitivity.h"

#include "Analysis/ExactInputs.h"
#include "Analysis/Scale.h"
#include "Dialects/Ports.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"

typedef enum Fact {
  FACT_STATISTIC = 1 << 0, // a sum, a square or an inverse that is kept wide
  FACT_POSITION = 1 << 1,  // made of integers that the narrow type cannot hold
  FACT_FROM_SUM = 1 << 2,
  FACT_GUARDED = 1 << 3, // an epsilon keeps it from zero
} Fact;

typedef struct Facts {
  unsigned set;
  double scale; // as in Scale.h; zero until it is known
} Facts;

typedef struct Analysis {
  const TypePlan *plan;
  Graph *graph;
  Ranges *ranges;
  DType narrow;
  const char **reasons;
  Facts *nodeFacts, *slotFacts;
  SearchList searches;
} Analysis;

// One op, and the facts of its float operands that are not constants.
typedef struct Visit {
  Analysis *analysis;
  int node;
  MlirOperation op;
  const OpInfo *info;
  unsigned ofAny, ofAll;
  double largestScale; // this counts constants too
  Facts *result;
} Visit;

// Guards are rarely larger than this, and ordinary constants rarely smaller.
static const double LARGEST_EPSILON = 1.1e-3;

static const char UNFIT_CONSTANT[] = "the narrow type cannot hold one of its constants";

static double provedMagnitude(const Analysis *analysis, MlirValue value) {
  return extentMagnitude(rangeOf(analysis->ranges, value).proved);
}

static bool hasValues(const Analysis *analysis, MlirValue value) {
  MlirAttribute attr = constantAttrOf(analysis->graph, definingOp(value));
  return attr.ptr && !isElided(attr);
}

static Facts *factsOfSlot(const Analysis *analysis, const Slot *slot) {
  return &analysis->slotFacts[slot - analysis->plan->slots.items];
}

static Facts factsOf(const Analysis *analysis, MlirValue value) {
  if (hasValues(analysis, value))
    return (Facts){.scale = provedMagnitude(analysis, value)};
  const Slot *slot = slotOfValue(analysis->plan, value);
  int node = nodeOf(analysis->plan, definingOp(value));
  Facts facts = {0};
  if (isBoundary(slot))
    facts = *factsOfSlot(analysis, slot);
  else if (node != NO_NODE)
    facts = analysis->nodeFacts[node];
  facts.scale = facts.scale > 0 ? facts.scale : 1;
  return facts;
}

// The first reason stands.
static void keepWide(const Visit *visit, const char *reason) {
  if (!visit->analysis->reasons[visit->node])
    visit->analysis->reasons[visit->node] = reason;
}

static void keepOperandsExact(const Visit *visit, Reach reach, const char *reason) {
  Analysis *analysis = visit->analysis;
  requestExactOperands(analysis->graph, &analysis->searches, visit->op, reach, reason);
}

static void keepWithSources(const Visit *visit, Reach reach, const char *reason) {
  keepWide(visit, reason);
  keepOperandsExact(visit, reach, reason);
}

// Also hands each operand's facts to the boundary that it feeds, if any.
static void gatherOperands(Visit *visit) {
  Analysis *analysis = visit->analysis;
  bool isFirst = true;
  for (int i = 0; i < operandCount(visit->op); ++i) {
    const Port *port = portOf(analysis->plan, visit->node, i);
    if (!dtypeIsFloat(port->original))
      continue;
    Facts facts = factsOf(analysis, port->value);
    const Slot *slot = slotAt(analysis->plan, port->slot);
    if (isBoundary(slot)) {
      Facts *carried = factsOfSlot(analysis, slot);
      carried->set |= facts.set;
      carried->scale = fmax(carried->scale, facts.scale);
    }
    visit->largestScale = fmax(visit->largestScale, facts.scale);
    if (isConstant(analysis->graph, port->value))
      continue;
    visit->ofAny |= facts.set;
    visit->ofAll = isFirst ? facts.set : visit->ofAll & facts.set;
    isFirst = false;
  }
}

static double operandScale(const Visit *visit, int index) {
  if (index >= operandCount(visit->op))
    return 1;
  return factsOf(visit->analysis, operandOf(visit->op, index)).scale;
}

static double resultScale(const Visit *visit) {
  OperandScales operands = {.first = operandScale(visit, 0),
                            .second = operandScale(visit, 1),
                            .third = operandScale(visit, 2),
                            .largest = visit->largestScale};
  return scaleOfResult(visit->analysis->ranges, visit->op, operands, visit->analysis->narrow);
}

// One tiny factor ruins its whole channel, whereas a tiny weight or addend is lost among others.
static bool hasUnfitFactor(const Visit *visit, MlirValue constant) {
  if (visit->info->op != OPERATOR_MULTIPLY && visit->info->op != OPERATOR_DIVIDE)
    return false;
  Tensor tensor;
  if (!readConstant(visit->analysis->graph, constant, &tensor, NULL))
    return false;
  bool unfit = false;
  for (int64_t i = 0, count = tensorStoredCount(&tensor); i < count && !unfit; ++i)
    unfit = isOutOfRange(visit->analysis->narrow, fabs(tensorGetReal(&tensor, i)));
  tensorRelease(&tensor);
  return unfit;
}

// Judges a value by the best that is known of it: its elements, a range, or else its scale.
static void checkMagnitude(const Visit *visit, MlirValue value, const Slot *slot, bool isBias) {
  Analysis *analysis = visit->analysis;
  if (!slot || !dtypeIsFloat(slot->from) || slot->kind != SLOT_DATA)
    return;
  Range range = rangeOf(analysis->ranges, value);
  double magnitude = extentMagnitude(range.observed);
  bool isUnfit = isOutOfRange(analysis->narrow, magnitude);
  if (hasValues(analysis, value)) {
    bool isTinyBias = isBias && magnitude < 1;
    if ((isUnfit && !isTinyBias) || hasUnfitFactor(visit, value))
      keepWide(visit, UNFIT_CONSTANT);
  } else if (isTight(&range)) {
    if (isUnfit)
      keepWide(visit, magnitude > 1 ? "its range comes near overflow"
                                    : "its range is too small for the narrow type");
  } else if (isOutOfRange(analysis->narrow, factsOf(analysis, value).scale)) {
    keepWide(visit, "constants have scaled its values out of the narrow type's range");
  }
}

static void checkMagnitudes(const Visit *visit) {
  enum { FACTORS = 2 };
  const TypePlan *plan = visit->analysis->plan;
  for (int i = 0; i < resultCount(visit->op); ++i) {
    MlirValue result = mlirOperationGetResult(visit->op, i);
    checkMagnitude(visit, result, slotOfValue(plan, result), false);
  }
  for (int i = 0; i < operandCount(visit->op); ++i) {
    const Port *port = portOf(plan, visit->node, i);
    bool isBias = roleContracts(visit->info->role) && i >= FACTORS;
    checkMagnitude(visit, port->value, slotAt(plan, port->slot), isBias);
  }
}

// The positive number that the op adds to its data, or raises it to; else zero or less.
static double floorAddedBy(const Visit *visit) {
  Analysis *analysis = visit->analysis;
  Operator op = visit->info->op;
  if (op == OPERATOR_CLAMP)
    return clampBoundsOf(analysis->graph, visit->op).low;
  if (op != OPERATOR_ADD && op != OPERATOR_MAXIMUM)
    return 0;
  double least = 0;
  for (int i = 0; i < operandCount(visit->op); ++i) {
    MlirValue operand = operandOf(visit->op, i);
    if (!hasValues(analysis, operand))
      continue;
    Extent extent = rangeOf(analysis->ranges, operand).proved;
    if (extent.low > 0 && extent.low == extent.high)
      least = extent.low;
  }
  return least;
}

static void visitPossibleGuard(const Visit *visit) {
  double least = floorAddedBy(visit);
  if (least > 0 && isOutOfRange(visit->analysis->narrow, least))
    keepWide(visit, UNFIT_CONSTANT);
  if (least > 0 && least <= LARGEST_EPSILON)
    visit->result->set |= FACT_GUARDED;
}

static void visitCast(const Visit *visit) {
  Analysis *analysis = visit->analysis;
  MlirValue source = operandOf(visit->op, 0);
  double largestExactInteger = ldexp(2, DTYPES[analysis->narrow].mantissaBits);
  if (!dtypeIsFloat(valueDType(source))) {
    if (provedMagnitude(analysis, source) > largestExactInteger)
      visit->result->set |= FACT_POSITION;
  } else if (!dtypeIsFloat(valueDType(resultOf(visit->op)))) {
    keepOperandsExact(visit, REACH_LAYERS, "it feeds a cast to an integer");
  }
}

static void visitSum(const Visit *visit) {
  // The error of a sum grows with its length, and bf16 has three bits fewer to lose.
  double longest = visit->analysis->narrow == DTYPE_BF16 ? 4 : 16;
  if ((visit->ofAny & FACT_FROM_SUM) || summedLength(visit->analysis->graph, visit->op) > longest) {
    keepWide(visit, "it is a long sum");
    visit->result->set |= FACT_STATISTIC;
  }
  visit->result->set |= FACT_FROM_SUM;
}

// A quotient has already applied its statistic to the data. The other results have yet to.
static void markStatisticUnlessQuotient(const Visit *visit) {
  if (visit->info->op != OPERATOR_DIVIDE)
    visit->result->set |= FACT_STATISTIC;
}

static MlirValue divisorOf(MlirOperation quotient) { return operandOf(quotient, 1); }

// The ops that divide by a value, or take its root, power or logarithm.
static void visitNormalizer(const Visit *visit) {
  MlirValue operand =
      visit->info->op == OPERATOR_DIVIDE ? divisorOf(visit->op) : operandOf(visit->op, 0);
  unsigned facts = factsOf(visit->analysis, operand).set;
  if (facts & FACT_FROM_SUM)
    keepWithSources(visit, REACH_SUM, "it is part of the statistics of a norm or a softmax");
  else if (facts & FACT_GUARDED)
    keepWithSources(visit, REACH_SUM, "it is part of a division that an epsilon guards");
  else
    return;
  markStatisticUnlessQuotient(visit);
}

// These reach 65504, where f16 overflows, from modest inputs.
static bool growsFast(const Visit *visit) {
  switch (visit->info->op) {
  case OPERATOR_POW:
  case OPERATOR_RECIPROCAL:
  case OPERATOR_RSQRT: return true;
  case OPERATOR_DIVIDE: return !isConstant(visit->analysis->graph, divisorOf(visit->op));
  case OPERATOR_MULTIPLY: return operandOf(visit->op, 0).ptr == operandOf(visit->op, 1).ptr;
  default: return false;
  }
}

static bool mayOverflow(const Visit *visit) {
  Analysis *analysis = visit->analysis;
  return analysis->narrow == DTYPE_F16 && growsFast(visit) &&
         evidenceOfFit(analysis->ranges, visit->op, DTYPE_F32, DTYPE_F16) == EVIDENCE_ASSUMED;
}

static void visitArithmetic(const Visit *visit) {
  Operator op = visit->info->op;
  // A front end's op may be malformed. A clamp has its bounds as attributes.
  if (op != OPERATOR_CLAMP && operandCount(visit->op) < operatorArity(op))
    return;
  switch (op) {
  case OPERATOR_SIN:
  case OPERATOR_COS:
  case OPERATOR_TAN:
    keepWithSources(visit, REACH_ALL, "it feeds the angle of a sine or a cosine");
    visit->result->set &= ~(unsigned)(FACT_POSITION | FACT_STATISTIC);
    break;
  case OPERATOR_EXP:
    keepWithSources(visit, REACH_LAYERS,
                    "it is or feeds an exponential, as in a softmax with its mask");
    visit->result->set |= FACT_STATISTIC;
    break;
  case OPERATOR_FLOOR:
  case OPERATOR_CEIL:
    keepWithSources(visit, REACH_LAYERS, "it feeds a rounding to whole numbers");
    break;
  case OPERATOR_SQRT:
  case OPERATOR_RSQRT:
  case OPERATOR_RECIPROCAL:
  case OPERATOR_DIVIDE:
  case OPERATOR_POW:
  case OPERATOR_LOG: visitNormalizer(visit); break;
  default: visitPossibleGuard(visit);
  }
  if (mayOverflow(visit)) {
    keepWide(visit, "a power or an inverse may overflow f16");
    markStatisticUnlessQuotient(visit);
  }
}

// A sum or a product of many values, whose rounding errors build up.
static bool accumulates(const OpInfo *info) {
  if (info->role == ROLE_REDUCE)
    return info->op == OPERATOR_ADD || info->op == OPERATOR_MULTIPLY;
  return info->role == ROLE_MEAN;
}

static void visitFloatOp(const Visit *visit) {
  Role role = visit->info->role;
  if (accumulates(visit->info))
    visitSum(visit);
  else if (role == ROLE_AVERAGE)
    visit->result->set |= FACT_FROM_SUM;
  else if (roleTakesStatistics(role))
    keepWithSources(visit, REACH_LAYERS, "it is or feeds a norm or a softmax");
  else if (role != ROLE_REDUCE && visit->info->op != OPERATOR_NONE)
    visitArithmetic(visit);
  else if (role == ROLE_OTHER)
    keepWide(visit, "no rule shows that it is safe in a narrow type");

  if (visit->ofAny & FACT_POSITION)
    keepWide(visit, "it computes with positions or sizes cast from integers");
  if ((visit->ofAny & FACT_STATISTIC) && !roleContracts(role))
    keepWide(visit, "it takes a sum, a power or an inverse that is kept wide");
  checkMagnitudes(visit);
}

static void visitNode(Analysis *analysis, int node) {
  MlirOperation op = opOfNode(analysis->plan, node);
  Visit visit = {.analysis = analysis,
                 .node = node,
                 .op = op,
                 .info = infoOf(analysis->graph, op),
                 .result = &analysis->nodeFacts[node]};
  Role role = visit.info->role;
  gatherOperands(&visit);
  if (operandCount(op) == 0 || resultCount(op) == 0 || roleIsStructure(role))
    return;
  bool computesFloats = dtypeIsFloat(valueDType(operandOf(op, firstDataOperand(visit.info))));
  *visit.result = (Facts){.set = roleContracts(role) ? 0 : visit.ofAll,
                          .scale = computesFloats ? resultScale(&visit) : 1};
  if (role == ROLE_CAST)
    visitCast(&visit);
  else if (computesFloats)
    visitFloatOp(&visit);
}

static void visitAllNodes(Analysis *analysis) {
  for (int node = 0; node < (int)analysis->graph->ops.count; ++node)
    visitNode(analysis, node);
}

// Into a loop, or into a function that precedes its caller.
static bool factsMayFlowBack(const TypePlan *plan) {
  FOR_EACH (const Slot, slot, &plan->slots)
    if (slot->kind == SLOT_BOUNDARY && slot->lastPort != NO_PORT)
      return true;
  return false;
}

void findSensitiveOps(const TypePlan *plan, Ranges *ranges, DType narrow, const char **reasons) {
  Graph *graph = plan->graph;
  Analysis analysis = {.plan = plan,
                       .graph = graph,
                       .ranges = ranges,
                       .narrow = narrow,
                       .reasons = reasons,
                       .nodeFacts = calloc(graph->ops.count + 1, sizeof(Facts)),
                       .slotFacts = calloc(plan->slots.count + 1, sizeof(Facts))};
  if (checkMemory(graph, analysis.nodeFacts && analysis.slotFacts)) {
    visitAllNodes(&analysis);
    if (factsMayFlowBack(plan))
      visitAllNodes(&analysis);
    keepSourcesWide(plan, &analysis.searches, reasons);
  }
  VECTOR_FREE(&analysis.searches);
  free(analysis.nodeFacts);
  free(analysis.slotFacts);
}
