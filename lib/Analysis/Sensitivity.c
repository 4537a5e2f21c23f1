// Facts flow forward from the ops that cause them, and keep the ops that they reach wide. Some ops
// also need exact inputs; from those, a search runs backward to the nearest layers.
#include "Analysis/Sensitivity.h"

#include "Support/Checked.h"

typedef struct Facts {
  bool statistic; // a sum, a square or an inverse, which has yet to meet ordinary data
  bool position;  // made of integers that the narrow type cannot hold
  bool fromSum;
  bool guarded; // an epsilon keeps it from zero
  double scale; // what constants have done to a value of about one; zero until it is known
} Facts;

// How far a backward search goes. Each goes at least as far as the one before.
typedef enum Reach {
  REACH_NONE,
  REACH_LAYERS,
  REACH_SUM, // as far as the layers, but a product that stands for the sum is included
  REACH_ALL
} Reach;

typedef struct Search {
  MlirValue value;
  Reach reach;
  const char *reason;
} Search;

typedef struct Analysis {
  const TypePlan *plan;
  Graph *graph;
  Ranges *ranges;
  DType narrow;
  const char **reasons;
  Facts *facts;   // of each node, then of each slot
  Reach *reached; // likewise
  VECTOR(Search) searches;
} Analysis;

// Guards are rarely larger than this, and ordinary constants rarely smaller.
static const double LARGEST_EPSILON = 1.1e-3;

static bool isBoundary(const Slot *slot) { return slot && slot->kind >= SLOT_BOUNDARY; }

static size_t indexOfSlot(const Analysis *analysis, const Slot *slot) {
  return analysis->graph->ops.count + (size_t)(slot - analysis->plan->slots.items);
}

static double magnitudeOf(const Analysis *analysis, MlirValue value) {
  return extentMagnitude(rangeOf(analysis->ranges, value).proved);
}

static bool hasValues(const Analysis *analysis, MlirValue value) {
  MlirAttribute attr = constantAttrOf(analysis->graph, definingOp(value));
  return attr.ptr && !isElided(attr);
}

static Facts factsOf(const Analysis *analysis, MlirValue value) {
  const Slot *slot = slotOfValue(analysis->plan, value);
  int node = nodeOf(analysis->plan, definingOp(value));
  Facts facts = {0};
  if (hasValues(analysis, value))
    return (Facts){.scale = magnitudeOf(analysis, value)};
  if (isBoundary(slot))
    facts = analysis->facts[indexOfSlot(analysis, slot)];
  else if (node >= 0)
    facts = analysis->facts[node];
  facts.scale = facts.scale > 0 ? facts.scale : 1;
  return facts;
}

static bool isOutOfRange(const Analysis *analysis, double magnitude) {
  return magnitude * HEADROOM > dtypeMax(analysis->narrow) ||
         (magnitude > 0 && magnitude < dtypeMinNormal(analysis->narrow));
}

// One op, and what its float operands that are not constants have in common.
typedef struct Visit {
  Analysis *analysis;
  int node;
  MlirOperation op;
  const OpInfo *info;
  Facts any, all;
  Facts *result;
} Visit;

static void keepWide(const Visit *visit, const char *reason) {
  if (!visit->analysis->reasons[visit->node])
    visit->analysis->reasons[visit->node] = reason;
}

static void searchOperands(Analysis *analysis, MlirOperation op, Reach reach, const char *reason) {
  for (int i = 0; i < operandCount(op); ++i)
    if (dtypeIsFloat(valueDType(operandOf(op, i))))
      allocated(analysis->graph,
                VECTOR_PUSH(&analysis->searches, (Search){operandOf(op, i), reach, reason}));
}

static void keepWithSources(const Visit *visit, Reach reach, const char *reason) {
  keepWide(visit, reason);
  searchOperands(visit->analysis, visit->op, reach, reason);
}

static void mergeFacts(Facts *into, Facts facts) {
  *into = (Facts){into->statistic || facts.statistic, into->position || facts.position,
                  into->fromSum || facts.fromSum, into->guarded || facts.guarded,
                  fmax(into->scale, facts.scale)};
}

static void gatherOperands(Visit *visit) {
  Analysis *analysis = visit->analysis;
  bool first = true;
  for (int i = 0; i < operandCount(visit->op); ++i) {
    const Port *port = portOf(analysis->plan, visit->node, i);
    const Slot *slot = slotAt(analysis->plan, port->slot);
    if (!dtypeIsFloat(port->original))
      continue;
    Facts facts = factsOf(analysis, port->value);
    if (isBoundary(slot))
      mergeFacts(&analysis->facts[indexOfSlot(analysis, slot)], facts);
    visit->any.scale = fmax(visit->any.scale, facts.scale);
    if (isConstant(analysis->graph, port->value))
      continue;
    mergeFacts(&visit->any, facts);
    Facts *all = &visit->all;
    *all = first ? facts
                 : (Facts){all->statistic && facts.statistic, all->position && facts.position,
                           all->fromSum && facts.fromSum, all->guarded && facts.guarded};
    first = false;
  }
}

static double operandScale(const Visit *visit, int index) {
  return index < operandCount(visit->op)
             ? factsOf(visit->analysis, operandOf(visit->op, index)).scale
             : 1;
}

// A layer of ordinary weights brings an ordinary input back to about one.
static double layerScale(const Visit *visit) {
  double a = operandScale(visit, 0);
  double b = operandScale(visit, 1);
  double bias = visit->info->role == ROLE_CONVOLUTION ? operandScale(visit, 2) : 0;
  bool ordinary = !isOutOfRange(visit->analysis, a) && !isOutOfRange(visit->analysis, b);
  double scale = ordinary ? 1 : a * b;
  return bias * HEADROOM > dtypeMax(visit->analysis->narrow) ? fmax(scale, bias) : scale;
}

static double scaleOf(const Visit *visit) {
  Role role = visit->info->role;
  if (roleIsLinear(role))
    return layerScale(visit);
  if (role >= ROLE_BATCH_NORM && role <= ROLE_SOFTMAX)
    return 1;
  if (role == ROLE_REDUCE || role == ROLE_MEAN || visit->info->op == OPERATOR_NONE)
    return visit->any.scale;
  double a = operandScale(visit, 0);
  double bound = INFINITY;
  switch (visit->info->op) {
  case OPERATOR_MULTIPLY: return a * operandScale(visit, 1);
  case OPERATOR_DIVIDE: return a / operandScale(visit, 1);
  case OPERATOR_POW: return pow(a, fmin(operandScale(visit, 1), 4));
  case OPERATOR_SQRT: return sqrt(a);
  case OPERATOR_RSQRT: return 1 / sqrt(a);
  case OPERATOR_RECIPROCAL: return 1 / a;
  case OPERATOR_TANH:
  case OPERATOR_ERF:
  case OPERATOR_SIN: return fmin(a, 1);
  case OPERATOR_EXP:
  case OPERATOR_LOG:
  case OPERATOR_COS:
  case OPERATOR_SIGMOID: return 1;
  case OPERATOR_CLAMP:
    bound = magnitudeOf(visit->analysis, resultOf(visit->op));
    return fmin(a, bound);
  default: return visit->any.scale;
  }
}

// One tiny factor ruins its whole channel, whereas a tiny weight or addend is lost among others.
static bool hasTinyFactor(const Visit *visit, MlirValue constant) {
  Tensor tensor;
  bool tiny = false;
  bool isFactor = visit->info->op == OPERATOR_MULTIPLY || visit->info->op == OPERATOR_DIVIDE;
  if (!isFactor || !readConstant(visit->analysis->graph, constant, &tensor, NULL))
    return false;
  for (int64_t i = 0, count = tensorStoredCount(&tensor); i < count && !tiny; ++i)
    tiny = isOutOfRange(visit->analysis, fabs(tensorGetReal(&tensor, i)));
  tensorRelease(&tensor);
  return tiny;
}

static void checkMagnitudes(const Visit *visit) {
  Analysis *analysis = visit->analysis;
  bool isLayer = roleIsLinear(visit->info->role);
  for (int i = -resultCount(visit->op); i < operandCount(visit->op); ++i) {
    MlirValue value = i < 0 ? mlirOperationGetResult(visit->op, -i - 1) : operandOf(visit->op, i);
    const Slot *slot = i < 0 ? slotOfValue(analysis->plan, value)
                             : slotAt(analysis->plan, portOf(analysis->plan, visit->node, i)->slot);
    if (!slot || !dtypeIsFloat(slot->from) || slot->kind != SLOT_DATA)
      continue;
    Range range = rangeOf(analysis->ranges, value);
    double magnitude = extentMagnitude(range.observed);
    if (hasValues(analysis, value)) {
      bool isTinyBias = isLayer && i > 1 && magnitude < 1;
      if ((isOutOfRange(analysis, magnitude) && !isTinyBias) || hasTinyFactor(visit, value))
        keepWide(visit, "the narrow type cannot hold one of its constants");
    } else if (isTight(&range)) {
      if (isOutOfRange(analysis, magnitude))
        keepWide(visit, magnitude > 1 ? "its range comes near overflow"
                                      : "its range is too small for the narrow type");
    } else if (isOutOfRange(analysis, factsOf(analysis, value).scale)) {
      keepWide(visit, "constants have scaled its values out of the narrow type's range");
    }
  }
}

static bool addsEpsilon(const Visit *visit) {
  Operator op = visit->info->op;
  double least = 0;
  if (op == OPERATOR_CLAMP)
    readReal(visit->op, "min_val", &least);
  bool guards = visit->info->role != ROLE_REDUCE && (op == OPERATOR_ADD || op == OPERATOR_MAXIMUM);
  for (int i = 0; guards && i < operandCount(visit->op); ++i) {
    MlirValue operand = operandOf(visit->op, i);
    Extent extent = hasValues(visit->analysis, operand)
                        ? rangeOf(visit->analysis->ranges, operand).proved
                        : EMPTY_EXTENT;
    least = extent.low > 0 && extent.low == extent.high ? extent.low : least;
  }
  if (least > 0 && isOutOfRange(visit->analysis, least))
    keepWide(visit, "the narrow type cannot hold one of its constants");
  return least > 0 && least <= LARGEST_EPSILON;
}

static void visitCast(const Visit *visit) {
  Analysis *analysis = visit->analysis;
  MlirValue source = operandOf(visit->op, 0);
  if (!dtypeIsFloat(valueDType(source)))
    visit->result->position =
        magnitudeOf(analysis, source) > ldexp(2, DTYPES[analysis->narrow].mantissaBits);
  else if (!dtypeIsFloat(valueDType(resultOf(visit->op))))
    searchOperands(analysis, visit->op, REACH_LAYERS, "it feeds a cast to an integer");
}

static void visitSum(const Visit *visit) {
  // The error of a sum grows with its length, and bf16 has three bits fewer to lose.
  double longest = visit->analysis->narrow == DTYPE_BF16 ? 4 : 16;
  if (visit->any.fromSum || summedLength(visit->analysis->graph, visit->op) > longest) {
    keepWide(visit, "it is a long sum");
    visit->result->statistic = true;
  }
  visit->result->fromSum = true;
}

// The ops that divide by a value, or take its root or logarithm.
static void visitNormalizer(const Visit *visit) {
  Operator op = visit->info->op;
  MlirValue operand = operandOf(visit->op, op == OPERATOR_DIVIDE);
  Facts facts = factsOf(visit->analysis, operand);
  if (facts.fromSum || facts.guarded) {
    keepWithSources(visit, REACH_SUM,
                    facts.fromSum ? "it is part of the statistics of a norm or a softmax"
                                  : "it is part of a division that an epsilon guards");
    visit->result->statistic |= op != OPERATOR_DIVIDE;
  }
}

// f16 overflows at 65504, which these reach from modest inputs.
static bool mayOverflow(const Visit *visit) {
  Operator op = visit->info->op;
  MlirValue last = operandOf(visit->op, operatorArity(op) == 2);
  bool grows = op == OPERATOR_POW || op == OPERATOR_RECIPROCAL || op == OPERATOR_RSQRT ||
               (op == OPERATOR_DIVIDE && !isConstant(visit->analysis->graph, last)) ||
               (op == OPERATOR_MULTIPLY && operandOf(visit->op, 0).ptr == last.ptr);
  return grows && visit->analysis->narrow == DTYPE_F16 &&
         evidenceOfFit(visit->analysis->ranges, visit->op, DTYPE_F32, DTYPE_F16) ==
             EVIDENCE_ASSUMED;
}

static void visitArithmetic(const Visit *visit) {
  Operator op = visit->info->op;
  if (op != OPERATOR_CLAMP && operandCount(visit->op) < operatorArity(op))
    return;
  switch (op) {
  case OPERATOR_SIN:
  case OPERATOR_COS:
    keepWithSources(visit, REACH_ALL, "it feeds the angle of a sine or a cosine");
    visit->result->position = visit->result->statistic = false;
    break;
  case OPERATOR_EXP:
    keepWithSources(visit, REACH_LAYERS,
                    "it is or feeds an exponential, as in a softmax with its mask");
    visit->result->statistic = true;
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
  default: visit->result->guarded |= addsEpsilon(visit);
  }
  if (mayOverflow(visit)) {
    keepWide(visit, "a power or an inverse may overflow f16");
    visit->result->statistic |= op != OPERATOR_DIVIDE;
  }
}

static void visitNode(Analysis *analysis, int node) {
  MlirOperation op = opOfNode(analysis->plan, node);
  Visit visit = {analysis, node, op, kindOf(analysis->graph, op).info,
                 .result = &analysis->facts[node]};
  Role role = visit.info->role;
  gatherOperands(&visit);
  if (!operandCount(op) || !resultCount(op) || role >= ROLE_FUNCTION)
    return;
  bool computesFloats = dtypeIsFloat(valueDType(operandOf(op, visit.info->op == OPERATOR_SELECT)));
  *visit.result = roleIsLinear(role) ? (Facts){0} : visit.all;
  visit.result->scale = computesFloats ? scaleOf(&visit) : 1;
  if (role == ROLE_CAST)
    visitCast(&visit);
  if (role == ROLE_CAST || !computesFloats)
    return;

  if (role == ROLE_MEAN || (role == ROLE_REDUCE && (visit.info->op == OPERATOR_ADD ||
                                                    visit.info->op == OPERATOR_MULTIPLY)))
    visitSum(&visit);
  else if (role == ROLE_AVERAGE)
    visit.result->fromSum = true;
  else if (role >= ROLE_LAYER_NORM && role <= ROLE_SOFTMAX)
    keepWithSources(&visit, REACH_LAYERS, "it is or feeds a norm or a softmax");
  else if (role != ROLE_REDUCE && visit.info->op != OPERATOR_NONE)
    visitArithmetic(&visit);
  else if (role == ROLE_OTHER)
    keepWide(&visit, "no rule shows that it is safe in a narrow type");
  if (visit.any.position)
    keepWide(&visit, "it computes with positions or sizes cast from integers");
  if (visit.any.statistic && !roleIsLinear(role))
    keepWide(&visit, "it takes a sum, a power or an inverse that is kept wide");
  checkMagnitudes(&visit);
}

static bool advance(Analysis *analysis, size_t index, Reach reach) {
  bool isNew = analysis->reached[index] < reach;
  analysis->reached[index] = isNew ? reach : analysis->reached[index];
  return isNew;
}

// The value is an argument or the result of control flow: its sources are whatever feeds its slot.
static void searchSlot(Analysis *analysis, const Slot *slot, Search search) {
  if (!advance(analysis, indexOfSlot(analysis, slot), search.reach))
    return;
  for (int index = slot->lastPort; index >= 0;
       index = analysis->plan->ports.items[index].previousOfSlot) {
    search.value = analysis->plan->ports.items[index].value;
    allocated(analysis->graph, VECTOR_PUSH(&analysis->searches, search));
  }
}

static void searchFrom(Analysis *analysis, Search search) {
  MlirOperation op = definingOp(search.value);
  const Slot *slot = slotOfValue(analysis->plan, search.value);
  int node = nodeOf(analysis->plan, op);
  if (slot && (node < 0 || isBoundary(slot))) {
    searchSlot(analysis, slot, search);
    return;
  }
  Role role = roleOf(analysis->graph, op);
  bool isTheSum = search.reach == REACH_SUM && role == ROLE_MATMUL;
  if (node < 0 || (roleIsLinear(role) && search.reach != REACH_ALL && !isTheSum) ||
      !advance(analysis, (size_t)node, search.reach))
    return;
  if (!analysis->reasons[node])
    analysis->reasons[node] = search.reason;
  bool sums = isTheSum || role == ROLE_REDUCE || role == ROLE_MEAN || role == ROLE_AVERAGE ||
              mlirOperationGetNumRegions(op) > 0;
  searchOperands(analysis, op, search.reach == REACH_SUM && sums ? REACH_LAYERS : search.reach,
                 search.reason);
}

void findSensitiveOps(const TypePlan *plan, Ranges *ranges, DType narrow, const char **reasons) {
  Graph *graph = plan->graph;
  size_t count = graph->ops.count + plan->slots.count + 1;
  Analysis analysis = {plan,
                       graph,
                       ranges,
                       narrow,
                       reasons,
                       calloc(count, sizeof(Facts)),
                       calloc(count, sizeof(Reach))};
  // A second round carries facts into loops, and into functions that precede their callers.
  bool flowsBack = false;
  FOR_EACH (const Slot, slot, &plan->slots)
    flowsBack |= isBoundary(slot) && slot->lastPort >= 0 && slot->kind == SLOT_BOUNDARY;
  if (analysis.facts && analysis.reached) {
    for (int round = 0; round <= flowsBack; ++round)
      for (size_t node = 0; node < graph->ops.count; ++node)
        visitNode(&analysis, (int)node);
    // In order, so that each op gets the reason of the first op that needs it.
    for (size_t next = 0; next < analysis.searches.count; ++next)
      searchFrom(&analysis, analysis.searches.items[next]);
  } else {
    allocated(graph, false);
  }
  VECTOR_FREE(&analysis.searches);
  free(analysis.facts);
  free(analysis.reached);
}
