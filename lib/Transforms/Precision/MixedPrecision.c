// The policy that moves f32 ops to a narrow float where that is safe. Sensitive ops stay wide,
// layers go narrow, and each connected group of the cheap ops between them takes whichever type
// needs fewer casts.
#include "Analysis/Sensitivity.h"
#include "IR/Location.h"
#include "Transforms/Passes.h"
#include "Transforms/Precision/Retype.h"

#include <fnmatch.h>
#include <string.h>

typedef enum Choice { CHOICE_NONE, CHOICE_WIDE, CHOICE_NARROW, CHOICE_FOLLOW } Choice;

// A node. The counts are kept at the root of its group.
typedef struct Member {
  Choice choice;
  int parent;
  int castsIfNarrow, castsIfWide;
  bool rounds, takesWide;
  const void *lastInput;
} Member;

typedef struct Policy {
  TypePlan plan;
  Graph *graph;
  const Options *options;
  const char **reasons;
  Member *members;
} Policy;

// A pattern matches a whole name, or a leading part of it such as `layer1` in `layer1.0.conv`.
static bool matchesName(const char *name, void *pattern) {
  size_t length = strlen(pattern);
  return fnmatch(pattern, name, 0) == 0 ||
         (strncmp(name, pattern, length) == 0 && (!name[length] || strchr("./;:", name[length])));
}

static void applyKeepPattern(Policy *policy, const char *pattern) {
  bool matched = false;
  for (size_t node = 0; node < policy->graph->ops.count; ++node) {
    MlirOperation op = policy->graph->ops.items[node];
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

// The f32 slot that decides the op's type, or null. Scalars are not worth narrowing.
static Slot *dataSlot(const Policy *policy, int node) {
  Slot *slot = slotAt(&policy->plan, policy->plan.nodes[node].data);
  MlirOperation op = opOfNode(&policy->plan, node);
  bool onTensors = resultCount(op) && mlirTypeIsATensor(mlirValueGetType(resultOf(op)));
  return slot && slot->node == node && slot->from == DTYPE_F32 && onTensors ? slot : NULL;
}

static Choice firstChoice(Policy *policy, int node) {
  Graph *graph = policy->graph;
  MlirOperation op = opOfNode(&policy->plan, node);
  const OpInfo *info = kindOf(graph, op).info;
  const Slot *slot = dataSlot(policy, node);
  const char **reason = &policy->reasons[node];
  if (!slot)
    return CHOICE_NONE;
  if (!*reason && !slotAccepts(slot, policy->options->target))
    *reason = slot->limit ? slot->limit : "its dialect has no such op in the narrow type";
  bool hasKnownBody = info->structured && info->role != ROLE_OTHER;
  if (!*reason && mlirOperationGetNumRegions(op) && !hasKnownBody)
    *reason = "Precast does not analyse its body";
  if (*reason)
    return CHOICE_WIDE;
  return roleIsLinear(info->role) ? CHOICE_NARROW : CHOICE_FOLLOW;
}

static void narrowNode(Policy *policy, int index) {
  const Node *node = &policy->plan.nodes[index];
  for (int i = 0; i < node->slotCount; ++i) {
    Slot *slot = slotAt(&policy->plan, node->firstSlot + i);
    if (slot->from == DTYPE_F32 && slot->kind != SLOT_AUXILIARY &&
        slotAccepts(slot, policy->options->target))
      slot->to = policy->options->target;
  }
}

static int rootOf(const Policy *policy, int node) {
  Member *members = policy->members;
  while (members[node].parent != node)
    node = members[node].parent = members[members[node].parent].parent;
  return node;
}

// The node that decides the slot, if it follows its neighbours; else negative.
static int followerOf(const Policy *policy, const Slot *slot) {
  bool follows =
      slot && slot->kind == SLOT_DATA && policy->members[slot->node].choice == CHOICE_FOLLOW;
  return follows ? slot->node : -1;
}

static const Slot *slotOfUse(const Policy *policy, MlirOpOperand use) {
  int node = nodeOf(&policy->plan, mlirOpOperandGetOwner(use));
  return slotAt(&policy->plan,
                portOf(&policy->plan, node, (int)mlirOpOperandGetOperandNumber(use))->slot);
}

static void groupFollowers(Policy *policy) {
  FOR_EACH (const Port, port, &policy->plan.ports) {
    int user = followerOf(policy, slotAt(&policy->plan, port->slot));
    int source = user < 0 ? -1 : followerOf(policy, slotOfValue(&policy->plan, port->value));
    if (source >= 0)
      policy->members[rootOf(policy, user)].parent = rootOf(policy, source);
  }
}

// The type in which a value is to be had without a new cast; DTYPE_NONE if that is any type.
static DType typeOffered(const Policy *policy, MlirValue value) {
  MlirOperation op = definingOp(value);
  int node = nodeOf(&policy->plan, op);
  const Slot *slot = slotOfValue(&policy->plan, value);
  if (node < 0 || !policy->plan.nodes[node].remade)
    return slot ? slot->to : DTYPE_F32;
  bool isFromNarrow = roleOf(policy->graph, op) == ROLE_CAST &&
                      valueDType(operandOf(op, 0)) == policy->options->target;
  return isFromNarrow ? policy->options->target : DTYPE_NONE;
}

static DType typeAsked(const Policy *policy, MlirOpOperand use) {
  const Slot *slot = slotOfUse(policy, use);
  if (slot && slot->kind == SLOT_CAST_INPUT)
    return valueDType(resultOf(mlirOpOperandGetOwner(use)));
  return slot ? slot->to : DTYPE_F32;
}

static void countCastsAt(Policy *policy, MlirValue value) {
  int source = followerOf(policy, slotOfValue(&policy->plan, value));
  DType narrow = policy->options->target;
  DType offered = source < 0 ? typeOffered(policy, value) : DTYPE_NONE;
  bool askedNarrow = false;
  bool askedWide = false;
  FOR_EACH_USE (use, value) {
    int user = followerOf(policy, slotOfUse(policy, use));
    if (user < 0) {
      *(typeAsked(policy, use) == narrow ? &askedNarrow : &askedWide) = true;
      continue;
    }
    Member *group = &policy->members[rootOf(policy, user)];
    if (offered && group->lastInput != value.ptr) {
      group->lastInput = value.ptr;
      ++*(offered == narrow ? &group->castsIfWide : &group->castsIfNarrow);
      group->takesWide |= offered != narrow;
    }
  }
  if (source >= 0) {
    policy->members[rootOf(policy, source)].castsIfWide += askedNarrow;
    policy->members[rootOf(policy, source)].castsIfNarrow += askedWide;
  }
}

static bool rounds(const OpInfo *info) {
  return !roleMovesData(info->role) && !operatorCompares(info->op) && info->op != OPERATOR_CLAMP &&
         info->op != OPERATOR_RELU && info->op != OPERATOR_MAXIMUM &&
         info->op != OPERATOR_MINIMUM && info->op != OPERATOR_ABS && info->op != OPERATOR_NEGATE &&
         info->op != OPERATOR_SELECT;
}

static void countCasts(Policy *policy) {
  // Each value is counted at the port that holds its first use.
  for (int node = 0; node < (int)policy->graph->ops.count; ++node) {
    MlirOperation op = opOfNode(&policy->plan, node);
    if (policy->members[node].choice == CHOICE_FOLLOW)
      policy->members[rootOf(policy, node)].rounds |= rounds(kindOf(policy->graph, op).info);
    for (int i = 0; i < operandCount(op); ++i) {
      MlirValue value = operandOf(op, i);
      MlirOpOperand first = mlirValueGetFirstUse(value);
      if (valueDType(value) == DTYPE_F32 && mlirOpOperandGetOwner(first).ptr == op.ptr &&
          (int)mlirOpOperandGetOperandNumber(first) == i)
        countCastsAt(policy, value);
    }
  }
}

// At equal cost, arithmetic on a wide value stays wide, so that it rounds once, at its end.
static bool goesNarrow(const Member *group) {
  if (group->castsIfNarrow != group->castsIfWide)
    return group->castsIfNarrow < group->castsIfWide;
  return !(group->rounds && group->takesWide);
}

static void explainChoices(Policy *policy) {
  static const char *const EVIDENCE[] = {"proved", "observed", "assumed"};
  DType narrow = policy->options->target;
  // Proofs cost a pass over the weights, and must not sway the choices, so they are made apart.
  Ranges ranges;
  analyzeRanges(&ranges, policy->graph, true);
  for (int node = 0; node < (int)policy->graph->ops.count; ++node) {
    MlirOperation op = opOfNode(&policy->plan, node);
    const OpInfo *info = kindOf(policy->graph, op).info;
    if (policy->members[node].choice == CHOICE_NARROW)
      explain(policy->graph, op, "narrowed %s to %s: %s to fit", opName(op), dtypeName(narrow),
              EVIDENCE[evidenceOfFit(&ranges, op, DTYPE_F32, narrow)]);
    else if (policy->members[node].choice == CHOICE_WIDE)
      explain(policy->graph, op, "kept %s in f32: %s", opName(op), policy->reasons[node]);
    else if (!info->ports && info->role != ROLE_CONSTANT && resultCount(op) &&
             valueDType(resultOf(op)) == DTYPE_F32)
      explain(policy->graph, op, "kept %s in f32: Precast does not know which types it accepts",
              opName(op));
  }
  rangesRelease(&ranges);
}

static void chooseTypes(Policy *policy, Ranges *ranges) {
  const Options *options = policy->options;
  int count = (int)policy->graph->ops.count;
  for (int node = 0; node < count; ++node)
    if (isMarkedKeep(opOfNode(&policy->plan, node)))
      policy->reasons[node] = "it is marked " KEEP_ATTR;
  for (size_t i = 0; i < options->keep.count; ++i)
    applyKeepPattern(policy, options->keep.items[i]);
  findSensitiveOps(&policy->plan, ranges, options->target, policy->reasons);

  for (int node = 0; node < count; ++node) {
    policy->members[node] = (Member){firstChoice(policy, node), node};
    if (policy->members[node].choice == CHOICE_NARROW)
      narrowNode(policy, node);
  }
  FOR_EACH (Slot, slot, &policy->plan.slots)
    if (options->convertIo && slot->kind == SLOT_PUBLIC && slot->from == DTYPE_F32 &&
        slotAccepts(slot, options->target))
      slot->to = options->target;
  settleAccumulators(&policy->plan, options);

  groupFollowers(policy);
  countCasts(policy);
  for (int node = 0; node < count; ++node) {
    if (policy->members[node].choice != CHOICE_FOLLOW)
      continue;
    bool narrows = goesNarrow(&policy->members[rootOf(policy, node)]);
    policy->members[node].choice = narrows ? CHOICE_NARROW : CHOICE_WIDE;
    policy->reasons[node] = "its neighbours are wide, and narrowing it would save no cast";
    if (narrows)
      narrowNode(policy, node);
  }
}

// A cast that is unused or changes nothing would count as a wish for f32.
static void removeIdleCasts(Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->ops) {
    if (isErased(*op) || roleOf(graph, *op) != ROLE_CAST || hasAttr(*op, KEEP_ATTR) ||
        operandCount(*op) != 1 || resultCount(*op) != 1)
      continue;
    if (mlirTypeEqual(mlirValueGetType(operandOf(*op, 0)), mlirValueGetType(resultOf(*op))))
      replaceOp(graph, *op, operandOf(*op, 0));
    else
      eraseIfDead(graph, *op);
  }
  graphRefresh(graph);
}

void mixPrecision(Graph *graph, const Options *options) {
  removeIdleCasts(graph);
  size_t count = graph->ops.count + 1;
  Policy policy = {
      .graph = graph, options, calloc(count, sizeof(char *)), calloc(count, sizeof(Member))};
  Ranges ranges = {0};
  if (!policy.reasons || !policy.members) {
    allocated(graph, false);
  } else if (analyzeRanges(&ranges, graph, false) && planTypes(&policy.plan, graph)) {
    chooseTypes(&policy, &ranges);
    if (graph->explains)
      explainChoices(&policy);
    applyTypes(&policy.plan, options, true);
  }
  rangesRelease(&ranges);
  planRelease(&policy.plan);
  free(policy.reasons);
  free(policy.members);
}
