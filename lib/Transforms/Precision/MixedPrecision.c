// The policy that moves f32 ops to a narrow float where that is safe. It decides in this order:
//
//   1. Ops that the user named, and sensitive ones (Analysis/Sensitivity.c), stay wide.
//   2. The other convolutions and matrix products go narrow.
//   3. The cheap ops between them follow, to whichever type needs fewer casts (Followers.c).
//
//   %a = conv(%x, %w)      narrow, by 2
//   %b = relu(%a)          narrow, by 3
//   %c = conv(%b, %v)      narrow, by 2
//   %d = exp(%c)           wide, by 1
//
// The engine (Retype.c) then converts the weights, and casts %x and %c.
#include "Analysis/Sensitivity.h"
#include "IR/Location.h"
#include "IR/Marks.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Passes.h"
#include "Transforms/Precision/Accumulators.h"
#include "Transforms/Precision/Followers.h"
#include "Transforms/Precision/Retype.h"

#include <fnmatch.h>
#include <string.h>

typedef struct Policy {
  TypePlan plan;
  Graph *graph;
  const Options *options;
  Ranges ranges;
  // One of each for every node.
  Choice *choices;
  const char **reasons; // why it must stay wide; null if it need not
} Policy;

static int nodeCount(const Policy *policy) { return (int)policy->graph->ops.count; }

// A pattern matches a whole name, or a leading part of it such as `layer1` in `layer1.0.conv`.
static bool matchesName(const char *name, void *pattern) {
  if (fnmatch(pattern, name, 0) == 0)
    return true;
  size_t length = strlen(pattern);
  return strncmp(name, pattern, length) == 0 && (!name[length] || strchr("./;:", name[length]));
}

static void applyKeepPattern(Policy *policy, const char *pattern) {
  bool matched = false;
  for (int node = 0; node < nodeCount(policy); ++node) {
    MlirOperation op = opOfNode(&policy->plan, node);
    if (fnmatch(pattern, opName(op), 0) == 0 ||
        anyLocationName(mlirOperationGetLocation(op), matchesName, (void *)pattern)) {
      policy->reasons[node] = "the keep option names it";
      matched = true;
    }
  }
  if (!matched)
    emitWarning(mlirOperationGetLocation(policy->graph->module),
                "keep pattern '%s' matches no op name and no location name", pattern);
}

static void findReasonsToStayWide(Policy *policy) {
  const Options *options = policy->options;
  for (int node = 0; node < nodeCount(policy); ++node)
    if (isMarkedKeep(opOfNode(&policy->plan, node)))
      policy->reasons[node] = "it is marked " KEEP_ATTR;
  for (size_t i = 0; i < options->keep.count; ++i)
    applyKeepPattern(policy, options->keep.items[i]);
  findSensitiveOps(&policy->plan, &policy->ranges, options->target, policy->reasons);
}

// The f32 slot that decides the op's type, or null. Scalars are not worth narrowing.
static const Slot *decidingSlot(const Policy *policy, int node) {
  const Slot *slot = slotAt(&policy->plan, policy->plan.nodes[node].data);
  MlirOperation op = opOfNode(&policy->plan, node);
  bool onTensors = resultCount(op) > 0 && mlirTypeIsATensor(mlirValueGetType(resultOf(op)));
  return slot && slot->node == node && slot->from == DTYPE_F32 && onTensors ? slot : NULL;
}

// Null if the op can be narrow, as far as its dialect goes.
static const char *whyCannotNarrow(const Policy *policy, MlirOperation op, const Slot *slot) {
  if (slot->limit)
    return slot->limit;
  if (!dtypeIn(policy->options->target, slot->legal))
    return "its dialect has no such op in the narrow type";
  const OpInfo *info = infoOf(policy->graph, op);
  bool hasKnownBody = info->body.isStructured && info->role != ROLE_OTHER;
  if (mlirOperationGetNumRegions(op) > 0 && !hasKnownBody)
    return "Precast does not analyse its body";
  return NULL;
}

static Choice firstChoice(Policy *policy, int node) {
  MlirOperation op = opOfNode(&policy->plan, node);
  const Slot *slot = decidingSlot(policy, node);
  if (!slot)
    return CHOICE_NONE;
  if (!policy->reasons[node])
    policy->reasons[node] = whyCannotNarrow(policy, op, slot);
  if (policy->reasons[node])
    return CHOICE_WIDE;
  return roleContracts(roleOf(policy->graph, op)) ? CHOICE_NARROW : CHOICE_FOLLOW;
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

static void narrowSignatures(Policy *policy) {
  FOR_EACH (Slot, slot, &policy->plan.slots)
    if (slot->kind == SLOT_PUBLIC)
      narrowSlot(policy, slot);
}

static void chooseTypes(Policy *policy) {
  findReasonsToStayWide(policy);
  for (int node = 0; node < nodeCount(policy); ++node) {
    policy->choices[node] = firstChoice(policy, node);
    if (policy->choices[node] == CHOICE_NARROW)
      narrowNode(policy, node);
  }
  if (policy->options->convertIo)
    narrowSignatures(policy);
  // The followers must know which layers give an f32 result.
  settleAccumulators(&policy->plan, policy->options);
  settleFollowers(&policy->plan, policy->options->target, policy->choices);
  for (int node = 0; node < nodeCount(policy); ++node) {
    bool isLayer = roleContracts(roleOf(policy->graph, opOfNode(&policy->plan, node)));
    if (policy->choices[node] == CHOICE_NARROW && !isLayer)
      narrowNode(policy, node);
  }
}

static void explainChoice(const Policy *policy, Ranges *proofs, int node) {
  static const char *const EVIDENCE[EVIDENCE_COUNT] = {[EVIDENCE_PROVED] = "proved",
                                                       [EVIDENCE_OBSERVED] = "observed",
                                                       [EVIDENCE_ASSUMED] = "assumed"};
  Graph *graph = policy->graph;
  DType narrow = policy->options->target;
  MlirOperation op = opOfNode(&policy->plan, node);
  const OpInfo *info = infoOf(graph, op);
  const char *reason = policy->reasons[node];
  if (policy->choices[node] == CHOICE_NARROW)
    explain(graph, op, "narrowed %s to %s: %s to fit", opName(op), dtypeName(narrow),
            EVIDENCE[evidenceOfFit(proofs, op, DTYPE_F32, narrow)]);
  else if (policy->choices[node] == CHOICE_WIDE)
    explain(graph, op, "kept %s in f32: %s", opName(op),
            reason ? reason : "its neighbours are wide, and narrowing it would save no cast");
  else if (!info->ports && info->role != ROLE_CONSTANT && resultCount(op) > 0 &&
           valueDType(resultOf(op)) == DTYPE_F32)
    explain(graph, op, "kept %s in f32: Precast does not know which types it accepts", opName(op));
}

// Proofs cost a pass over the weights, and must not sway the choices, so they are made apart.
static void explainChoices(const Policy *policy) {
  Ranges proofs;
  analyzeRanges(&proofs, policy->graph, SUM_ALL_WEIGHTS);
  for (int node = 0; node < nodeCount(policy); ++node)
    explainChoice(policy, &proofs, node);
  rangesRelease(&proofs);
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
  if (!analyzeRanges(&policy->ranges, policy->graph, SUM_WEIGHTS_NEAR_STATED))
    return;
  if (!planTypes(&policy->plan, policy->graph))
    return;
  chooseTypes(policy);
  if (policy->graph->explains)
    explainChoices(policy);
  applyTypes(&policy->plan, policy->options, EXPECT_FLUSHES);
}

void mixPrecision(Graph *graph, const Options *options) {
  removeIdleCasts(graph);
  Policy policy = {.graph = graph,
                   .options = options,
                   .choices = calloc(graph->ops.count + 1, sizeof(Choice)),
                   .reasons = calloc(graph->ops.count + 1, sizeof(const char *))};
  if (checkMemory(graph, policy.choices && policy.reasons))
    runPolicy(&policy);
  rangesRelease(&policy.ranges);
  planRelease(&policy.plan);
  free(policy.choices);
  free(policy.reasons);
}
