// The policy that moves f32 ops to a narrow float where that is safe. It decides in this order:
//
//   1. Ops that the user named, and those that are not safe (Analysis/Safety.c), stay wide.
//   2. The other convolutions and matrix products go narrow, and in f16 so do embeddings.
//   3. The cheap ops between them follow, to whichever type needs fewer casts (Followers.c).
//
//   %a = conv(%x, %w)      narrow, by 2
//   %b = relu(%a)          narrow, by 3
//   %c = conv(%b, %v)      narrow, by 2
//   %d = exp(%c)           wide, by 1
//
// The engine (Retype.c) then converts the weights, and casts %x and %c. An op with a body is
// one unit: it goes narrow with all of its body, or not at all.
#include "Analysis/Demands/Embeddings.h"
#include "Analysis/Safety.h"
#include "IR/Marks.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Layers.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Passes.h"
#include "Transforms/Plan/ApplyPlan.h"
#include "Transforms/Precision/Accumulators.h"
#include "Transforms/Precision/Followers.h"
#include "Transforms/Precision/KeepPatterns.h"
#include "Transforms/Precision/Retype.h"
#include "Transforms/Precision/Signatures.h"
#include "Transforms/Precision/WidePlan.h"

typedef struct Policy {
  TypePlan plan;
  Graph *graph;
  const Options *options;
  Safety safety;
  // One of each for every node.
  Choice *choices;
  Verdict *verdicts;
  bool *isKeptByUser; // by the keep option, a mark or the plan
} Policy;

static int nodeCount(const Policy *policy) { return (int)policy->graph->ops.count; }

static bool isPlannedNarrow(const Policy *policy, MlirOperation op) {
  const PlannedLayer *layer = plannedLayerOf(policy->options->plan, op);
  return layer && layer->type == policy->options->target;
}

static const char *findUsersWish(const Policy *policy, int node) {
  MlirOperation op = opOfNode(&policy->plan, node);
  if (policy->isKeptByUser[node])
    return "the keep option names it";
  if (policy->options->plan && isLayer(policy->graph, op) && !isPlannedNarrow(policy, op))
    return "the plan does not give it this type";
  return whyKept(policy->graph, op);
}

static void applyUsersWishes(Policy *policy) {
  findNamedOps(policy->graph, policy->options->keep, policy->isKeptByUser);
  for (int node = 0; node < nodeCount(policy); ++node) {
    const char *wish = findUsersWish(policy, node);
    policy->verdicts[node].reason = wish;
    policy->isKeptByUser[node] = wish != NULL;
  }
}

// These hold the weights, and so are worth a cast.
static bool leads(const Policy *policy, MlirOperation op) {
  return roleContracts(roleOf(policy->graph, op)) ||
         (policy->options->target == DTYPE_F16 && isEmbedding(policy->graph, op));
}

static const Slot *firstF32Slot(const TypePlan *plan, int node) {
  for (int i = 0; i < plan->nodes[node].slotCount; ++i)
    if (slotOfNode(plan, node, i)->from == DTYPE_F32)
      return slotOfNode(plan, node, i);
  return NULL;
}

// The f32 slot that decides the op's type, or null. Arithmetic on scalars is not worth narrowing.
static const Slot *decidingSlot(const Policy *policy, int node) {
  MlirOperation op = opOfNode(&policy->plan, node);
  bool hasFreeOperands = isStructured(policy->graph, op) && roleOf(policy->graph, op) == ROLE_OTHER;
  const Slot *slot = hasFreeOperands ? firstF32Slot(&policy->plan, node)
                                     : slotAt(&policy->plan, policy->plan.nodes[node].data);
  bool onTensors = resultCount(op) > 0 && mlirTypeIsATensor(mlirValueGetType(resultOf(op)));
  bool isOwnF32 = slot && slot->node == node && slot->from == DTYPE_F32;
  return isOwnF32 && (onTensors || leads(policy, op)) ? slot : NULL;
}

// Whether the op is in a body that takes one type with the op round it. A layer's body has the type
// of its sum instead.
static bool goesWithOwner(const Policy *policy, MlirOperation op) {
  MlirOperation owner = mlirOperationGetParentOperation(op);
  Role role = roleOf(policy->graph, owner);
  return isStructured(policy->graph, owner) && role == ROLE_OTHER && !leads(policy, op);
}

static const char *whySlotCannotNarrow(const Policy *policy, const Slot *slot) {
  if (slot->limit)
    return slot->limit;
  return dtypeIn(policy->options->target, slot->legal)
             ? NULL
             : "its dialect has no such op in the narrow type";
}

// What a body only hands on has no op that a demand could keep wide.
static bool handsOnF32(MlirOperation yield) {
  for (int i = 0; i < operandCount(yield); ++i)
    if (valueDType(operandOf(yield, i)) == DTYPE_F32 && !definingOp(operandOf(yield, i)).ptr)
      return true;
  return false;
}

static const char *whyBodyCannotNarrow(const Policy *policy, MlirOperation op) {
  static const char UNKNOWN[] = "Precast does not narrow all that its body does";
  FOR_EACH_OP_IN (inner, entryBlock(op, 0)) {
    int node = nodeOf(&policy->plan, inner);
    const Slot *slot = firstF32Slot(&policy->plan, node);
    Role role = roleOf(policy->graph, inner);
    if (policy->isKeptByUser[node])
      return "the user keeps an op of its body";
    if (mlirOperationGetNumRegions(inner) > 0 || (role == ROLE_YIELD && handsOnF32(inner)))
      return UNKNOWN;
    if (role != ROLE_YIELD && touchesF32(inner) &&
        (!roleIsPure(role) || !infoOf(policy->graph, inner)->ports))
      return UNKNOWN;
    if (slot && whySlotCannotNarrow(policy, slot))
      return whySlotCannotNarrow(policy, slot);
  }
  return NULL;
}

// A pad's region may yield a value from outside, and no more.
static bool regionOnlyYields(Graph *graph, MlirOperation op) {
  FOR_EACH_OP_IN (inner, entryBlock(op, 0))
    if (roleOf(graph, inner) != ROLE_YIELD && roleOf(graph, inner) != ROLE_CONSTANT)
      return false;
  return roleMovesData(roleOf(graph, op));
}

// Null if the op can be narrow, as far as its dialect goes.
static const char *whyCannotNarrow(const Policy *policy, MlirOperation op, const Slot *slot) {
  Graph *graph = policy->graph;
  if (whySlotCannotNarrow(policy, slot))
    return whySlotCannotNarrow(policy, slot);
  if (isStructured(graph, op))
    return roleOf(graph, op) == ROLE_OTHER ? whyBodyCannotNarrow(policy, op) : NULL;
  if (hasOpenRegions(graph, op) && !regionOnlyYields(graph, op))
    return "Precast does not narrow its body";
  return NULL;
}

// As far as the user and the dialect go.
static bool mayNarrow(const void *opaque, MlirOperation op) {
  const Policy *policy = opaque;
  int node = nodeOf(&policy->plan, op);
  const Slot *slot = node == NO_NODE ? NULL : decidingSlot(policy, node);
  return slot && !policy->isKeptByUser[node] && !whyCannotNarrow(policy, op, slot);
}

static Choice firstChoice(Policy *policy, int node) {
  MlirOperation op = opOfNode(&policy->plan, node);
  const Slot *slot = decidingSlot(policy, node);
  if (!slot)
    return goesWithOwner(policy, op) ? CHOICE_AS_OWNER : CHOICE_NONE;
  Verdict *verdict = &policy->verdicts[node];
  const char *limit = whyCannotNarrow(policy, op, slot);
  if (!verdict->reason && limit && !demandOnOp(&policy->safety.demands, op))
    verdict->reason = limit;
  if (!verdict->reason)
    *verdict = verdictOnOp(&policy->safety, op);
  if (verdict->reason)
    return CHOICE_WIDE;
  return leads(policy, op) ? CHOICE_NARROW : CHOICE_FOLLOW;
}

static void narrowSlot(const Policy *policy, Slot *slot) {
  if (slot->from == DTYPE_F32 && slotAccepts(slot, policy->options->target))
    slot->to = policy->options->target;
}

static void narrowNode(Policy *policy, int node) {
  for (int i = 0; i < policy->plan.nodes[node].slotCount; ++i) {
    Slot *slot = slotOfNode(&policy->plan, node, i);
    if (slot->kind != SLOT_AUXILIARY)
      narrowSlot(policy, slot);
  }
}

static void narrowNodeWithBody(Policy *policy, int node) {
  narrowNode(policy, node);
  int end = nodeAfterRegions(&policy->plan, node);
  for (int inner = node + 1; inner < end; ++inner)
    if (policy->choices[inner] == CHOICE_AS_OWNER)
      narrowNode(policy, inner);
}

static void chooseTypes(Policy *policy) {
  for (int node = 0; node < nodeCount(policy); ++node) {
    policy->choices[node] = firstChoice(policy, node);
    if (policy->choices[node] == CHOICE_NARROW)
      narrowNode(policy, node);
  }
  if (policy->options->convertIo)
    narrowSignatures(&policy->plan, &policy->safety);
  // The followers must know which layers give an f32 result.
  settleAccumulators(&policy->plan, policy->options);
  settleFollowers(&policy->plan, policy->options->target, policy->options->accumulateNarrow,
                  policy->choices);
  for (int node = 0; node < nodeCount(policy); ++node) {
    if (policy->choices[node] == CHOICE_NARROW && !leads(policy, opOfNode(&policy->plan, node)))
      narrowNodeWithBody(policy, node);
  }
  settleAccumulators(&policy->plan, policy->options);
}

static void appendWhyWide(Text *why, const Verdict *verdict) {
  if (verdict->reason)
    appendVerdict(why, verdict);
  else
    textFormat(why, "its neighbours are wide, and narrowing it would save no cast");
}

static void explainChoice(const Policy *policy, int node) {
  Graph *graph = policy->graph;
  MlirOperation op = opOfNode(&policy->plan, node);
  const OpInfo *info = infoOf(graph, op);
  const Verdict *verdict = &policy->verdicts[node];
  DType target = policy->options->target;
  Text why = {0};
  if (policy->choices[node] == CHOICE_NARROW) {
    appendVerdict(&why, verdict);
    explainRetyped(graph, op, target, "narrowed %s to %s: %s", opName(op), dtypeName(target),
                   textString(&why));
  } else if (policy->choices[node] == CHOICE_WIDE) {
    appendWhyWide(&why, verdict);
    explainLeft(graph, op, DTYPE_F32, "kept %s in f32: %s", opName(op), textString(&why));
  } else if (!info->ports && info->role != ROLE_CONSTANT && resultCount(op) > 0 &&
             valueDType(resultOf(op)) == DTYPE_F32) {
    explainLeft(graph, op, DTYPE_F32, "kept %s in f32: %s", opName(op), whyUnknown(graph, op));
  }
  textFree(&why);
}

static const char *wayOnFor(const Policy *policy, int node) {
  const Verdict *verdict = &policy->verdicts[node];
  if (policy->isKeptByUser[node])
    return "keep fewer ops to save more";
  if (verdict->guess && verdict->limit > 0 && policy->options->target == DTYPE_F16)
    return "precast-rescale, or bf16, may bring it into range";
  if (verdict->lacksEvidence && policy->options->evidence == EVIDENCE_PROVED)
    return "evidence=proved needs a precast.range on each float argument; or record ranges with "
           "precast-run --record-ranges, and ask for evidence=observed";
  if (verdict->lacksEvidence)
    return "evidence=observed needs the ranges that precast-run --record-ranges writes";
  return "precast-compress-weights stores weights narrow without changing any op, and "
         "explain=summary lists all reasons";
}

static void findExcuse(const void *opaque, const Slot *slot, Excuse *excuse) {
  const Policy *policy = opaque;
  if (isBoundary(slot)) {
    errorSet(&excuse->reason, "it hands a weight to a function, a region or a caller");
    excuse->wayOn = "precast-compress-weights stores it narrow, and precast-simplify-inference "
                    "inlines JAX's helpers";
    return;
  }
  int node = slot->node;
  if (policy->choices[node] == CHOICE_AS_OWNER)
    node = nodeOf(&policy->plan, mlirOperationGetParentOperation(opOfNode(&policy->plan, node)));
  Text why = {0};
  appendWhyWide(&why, &policy->verdicts[node]);
  errorSet(&excuse->reason, "%s", textString(&why));
  excuse->wayOn = wayOnFor(policy, node);
  textFree(&why);
}

static void warnOfRefusedLayers(const Policy *policy) {
  for (int node = 0; node < nodeCount(policy); ++node) {
    MlirOperation op = opOfNode(&policy->plan, node);
    if (policy->choices[node] != CHOICE_WIDE || !isPlannedNarrow(policy, op))
      continue;
    Text why = {0};
    appendWhyWide(&why, &policy->verdicts[node]);
    emitWarning(mlirOperationGetLocation(op),
                "this layer is not moved to %s, which the plan asks for: %s",
                dtypeName(policy->options->target), textString(&why));
    textFree(&why);
  }
}

// A cast that is unused or changes nothing would count as a wish for f32.
static void removeIdleCasts(Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->ops) {
    if (isErased(*op) || roleOf(graph, *op) != ROLE_CAST || isMarkedKeep(*op) ||
        operandCount(*op) != 1 || resultCount(*op) != 1)
      continue;
    if (mlirTypeEqual(mlirValueGetType(operandOf(*op, 0)), mlirValueGetType(resultOf(*op))))
      replaceOp(graph, *op, operandOf(*op, 0));
    else
      eraseIfDead(graph, *op);
  }
  graphRefresh(graph);
}

static void runPolicy(Policy *policy) {
  const Options *options = policy->options;
  if (!planTypes(&policy->plan, policy->graph))
    return;
  applyUsersWishes(policy);
  Narrowing narrowing = {.type = options->target,
                         .accumulatesNarrow = options->accumulateNarrow,
                         .narrowsSignatures = options->convertIo,
                         .mayMove = mayNarrow,
                         .policy = policy};
  if (!analyzeSafety(&policy->safety, policy->graph, narrowing, options->evidence))
    return;
  chooseTypes(policy);
  if (options->plan)
    warnOfRefusedLayers(policy);
  else
    warnOfWidePlan(&policy->plan, ONLY(F32), findExcuse, policy);
  for (int node = 0; isExplaining(policy->graph) && node < nodeCount(policy); ++node)
    explainChoice(policy, node);
  applyTypes(&policy->plan, policy->options, EXPECT_FLUSHES);
}

void mixPrecision(Graph *graph, const Options *options) {
  removeIdleCasts(graph);
  Policy policy = {.graph = graph,
                   .options = options,
                   .choices = calloc(graph->ops.count + 1, sizeof(Choice)),
                   .verdicts = calloc(graph->ops.count + 1, sizeof(Verdict)),
                   .isKeptByUser = calloc(graph->ops.count + 1, sizeof(bool))};
  if (checkMemory(graph, policy.choices && policy.verdicts && policy.isKeptByUser))
    runPolicy(&policy);
  safetyRelease(&policy.safety);
  planRelease(&policy.plan);
  free(policy.choices);
  free(policy.verdicts);
  free(policy.isKeptByUser);
}
