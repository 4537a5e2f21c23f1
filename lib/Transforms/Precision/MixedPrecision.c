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
// The engine (Retype.c) then converts the weights, and casts %x and %c.
#include "Analysis/Demands/Embeddings.h"
#include "Analysis/Safety.h"
#include "IR/Location.h"
#include "IR/Marks.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Passes.h"
#include "Transforms/Precision/Accumulators.h"
#include "Transforms/Precision/Followers.h"
#include "Transforms/Precision/Retype.h"
#include "Transforms/Precision/Signatures.h"

#include <fnmatch.h>
#include <string.h>

typedef struct Policy {
  TypePlan plan;
  Graph *graph;
  const Options *options;
  Safety safety;
  // One of each for every node.
  Choice *choices;
  Verdict *verdicts;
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
      policy->verdicts[node].reason = "the keep option names it";
      matched = true;
    }
  }
  if (!matched)
    emitWarning(mlirOperationGetLocation(policy->graph->module),
                "keep pattern '%s' matches no op name and no location name", pattern);
}

static void applyUsersWishes(Policy *policy) {
  const Options *options = policy->options;
  for (int node = 0; node < nodeCount(policy); ++node)
    if (isMarkedKeep(opOfNode(&policy->plan, node)))
      policy->verdicts[node].reason = "it is marked " KEEP_ATTR;
  for (size_t i = 0; i < options->keep.count; ++i)
    applyKeepPattern(policy, options->keep.items[i]);
}

// These hold the weights, and so are worth a cast.
static bool leads(const Policy *policy, MlirOperation op) {
  return roleContracts(roleOf(policy->graph, op)) ||
         (policy->options->target == DTYPE_F16 && isEmbedding(policy->graph, op));
}

// The f32 slot that decides the op's type, or null. Arithmetic on scalars is not worth narrowing.
static const Slot *decidingSlot(const Policy *policy, int node) {
  const Slot *slot = slotAt(&policy->plan, policy->plan.nodes[node].data);
  MlirOperation op = opOfNode(&policy->plan, node);
  bool onTensors = resultCount(op) > 0 && mlirTypeIsATensor(mlirValueGetType(resultOf(op)));
  bool isOwnF32 = slot && slot->node == node && slot->from == DTYPE_F32;
  return isOwnF32 && (onTensors || leads(policy, op)) ? slot : NULL;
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
    return "Precast does not narrow its body";
  return NULL;
}

// As far as the user and the dialect go.
static bool mayNarrow(const void *opaque, MlirOperation op) {
  const Policy *policy = opaque;
  int node = nodeOf(&policy->plan, op);
  const Slot *slot = node == NO_NODE ? NULL : decidingSlot(policy, node);
  return slot && !policy->verdicts[node].reason && !whyCannotNarrow(policy, op, slot);
}

static Choice firstChoice(Policy *policy, int node) {
  MlirOperation op = opOfNode(&policy->plan, node);
  const Slot *slot = decidingSlot(policy, node);
  if (!slot)
    return CHOICE_NONE;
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
  settleFollowers(&policy->plan, policy->options->target, policy->choices);
  for (int node = 0; node < nodeCount(policy); ++node) {
    if (policy->choices[node] == CHOICE_NARROW && !leads(policy, opOfNode(&policy->plan, node)))
      narrowNode(policy, node);
  }
}

static void explainChoice(const Policy *policy, int node) {
  Graph *graph = policy->graph;
  MlirOperation op = opOfNode(&policy->plan, node);
  const OpInfo *info = infoOf(graph, op);
  const Verdict *verdict = &policy->verdicts[node];
  Text why = {0};
  appendVerdict(&why, verdict);
  if (policy->choices[node] == CHOICE_NARROW)
    explain(graph, op, "narrowed %s to %s: %s", opName(op), dtypeName(policy->options->target),
            textString(&why));
  else if (policy->choices[node] == CHOICE_WIDE)
    explain(graph, op, "kept %s in f32: %s", opName(op),
            verdict->reason ? textString(&why)
                            : "its neighbours are wide, and narrowing it would save no cast");
  else if (!info->ports && info->role != ROLE_CONSTANT && resultCount(op) > 0 &&
           valueDType(resultOf(op)) == DTYPE_F32)
    explain(graph, op, "kept %s in f32: Precast does not know which types it accepts", opName(op));
  textFree(&why);
}

// A user who asked for evidence is told if that left more than a tenth of the layers wide.
static void warnOfLayersWithoutEvidence(const Policy *policy) {
  int layers = 0;
  int lacking = 0;
  int first = NO_NODE;
  for (int node = 0; node < nodeCount(policy); ++node) {
    if (!policy->choices[node] ||
        !roleContracts(roleOf(policy->graph, opOfNode(&policy->plan, node))))
      continue;
    ++layers;
    if (!policy->verdicts[node].lacksEvidence)
      continue;
    ++lacking;
    first = first == NO_NODE ? node : first;
  }
  if (lacking * 10 <= layers)
    return;
  Text why = {0};
  appendVerdict(&why, &policy->verdicts[first]);
  emitWarning(mlirOperationGetLocation(opOfNode(&policy->plan, first)),
              "evidence=%s leaves %d of %d layers in f32, and this one first: %s",
              evidenceName(policy->options->evidence), lacking, layers, textString(&why));
  textFree(&why);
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
  warnOfLayersWithoutEvidence(policy);
  for (int node = 0; policy->graph->explains && node < nodeCount(policy); ++node)
    explainChoice(policy, node);
  applyTypes(&policy->plan, policy->options, EXPECT_FLUSHES);
}

void mixPrecision(Graph *graph, const Options *options) {
  removeIdleCasts(graph);
  Policy policy = {.graph = graph,
                   .options = options,
                   .choices = calloc(graph->ops.count + 1, sizeof(Choice)),
                   .verdicts = calloc(graph->ops.count + 1, sizeof(Verdict))};
  if (checkMemory(graph, policy.choices && policy.verdicts))
    runPolicy(&policy);
  safetyRelease(&policy.safety);
  planRelease(&policy.plan);
  free(policy.choices);
  free(policy.verdicts);
}
