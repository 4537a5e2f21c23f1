// Followers that feed one another form a group, which takes one type. For each group, this counts
// the casts on its border if it goes narrow and if it stays wide, and takes the fewer:
//
//                                       casts if narrow    casts if wide
//   %a = conv(%x)       narrow
//   %b = relu(%a)       follows                            %a to f32
//   %c = max_pool(%b)   follows                            %c to f16
//   %d = conv(%c)       narrow          0                  2
//
// A value costs one cast however many users want the other type. The groups are kept as a
// union-find forest, with each one's counts at its root.
#include "Transforms/Precision/Followers.h"

#include "Rewrite/Remarks.h"

// One for each node. All but `parent` count only at a root.
typedef struct Group {
  int parent;
  int castsIfNarrow, castsIfWide;
  bool rounds;           // one of its ops does
  bool takesWide;        // one of its inputs is f32
  const void *lastInput; // the value that was last counted as an input
} Group;

typedef struct Followers {
  const TypePlan *plan;
  DType narrow;
  bool accumulatesNarrow;
  const Choice *choices;
  Group *groups;
} Followers;

static int rootOf(const Followers *followers, int node) {
  Group *groups = followers->groups;
  while (groups[node].parent != node) {
    int grandparent = groups[groups[node].parent].parent;
    groups[node].parent = grandparent;
    node = grandparent;
  }
  return node;
}

static Group *groupOf(const Followers *followers, int node) {
  return &followers->groups[rootOf(followers, node)];
}

static int deciderOf(const Followers *followers, int node) {
  if (followers->choices[node] != CHOICE_AS_OWNER)
    return node;
  return nodeOf(followers->plan, mlirOperationGetParentOperation(opOfNode(followers->plan, node)));
}

// The node that decides the slot, if that is a follower; else NO_NODE.
static int followerOf(const Followers *followers, const Slot *slot) {
  if (!slot || slot->from != DTYPE_F32)
    return NO_NODE;
  bool isInBody = followers->choices[slot->node] == CHOICE_AS_OWNER;
  int decider = deciderOf(followers, slot->node);
  bool follows = followers->choices[decider] == CHOICE_FOLLOW;
  bool isNarrowSum = slot->kind == SLOT_ACCUMULATOR && followers->accumulatesNarrow;
  return follows && (slot->kind == SLOT_DATA || isNarrowSum || isInBody) ? decider : NO_NODE;
}

static void formGroups(Followers *followers) {
  const TypePlan *plan = followers->plan;
  for (int node = 0; node < (int)plan->graph->ops.count; ++node)
    followers->groups[node].parent = node;
  FOR_EACH (const Port, port, &plan->ports) {
    int user = followerOf(followers, slotAt(plan, port->slot));
    if (user == NO_NODE)
      continue;
    int source = followerOf(followers, slotOfValue(plan, port->value));
    if (source == NO_NODE)
      continue;
    int root = rootOf(followers, source);
    groupOf(followers, user)->parent = root;
  }
}

// The type in which a value is to be had without a new cast; DTYPE_NONE if that is any type.
static DType typeOffered(const Followers *followers, MlirValue value) {
  const TypePlan *plan = followers->plan;
  if (!isRemade(plan, value)) {
    const Slot *slot = slotOfValue(plan, value);
    return slot ? slot->to : DTYPE_F32;
  }
  MlirOperation op = definingOp(value);
  bool isFromNarrow =
      roleOf(plan->graph, op) == ROLE_CAST && valueDType(operandOf(op, 0)) == followers->narrow;
  return isFromNarrow ? followers->narrow : DTYPE_NONE;
}

// A cast costs nothing if its operand comes in the type that it gives.
static DType typeAsked(const TypePlan *plan, MlirOpOperand use) {
  const Slot *slot = slotOfUse(plan, use);
  if (!slot)
    return DTYPE_F32;
  return slot->kind == SLOT_CAST_INPUT ? valueDType(resultOf(mlirOpOperandGetOwner(use)))
                                       : slot->to;
}

// For a value that no follower makes: one cast for each group that takes it in the other type.
static void countCastsIntoGroups(Followers *followers, MlirValue value) {
  DType offered = typeOffered(followers, value);
  if (!offered)
    return;
  FOR_EACH_USE (use, value) {
    int user = followerOf(followers, slotOfUse(followers->plan, use));
    Group *group = user == NO_NODE ? NULL : groupOf(followers, user);
    if (!group || group->lastInput == value.ptr)
      continue;
    group->lastInput = value.ptr;
    if (offered == followers->narrow) {
      ++group->castsIfWide;
    } else {
      ++group->castsIfNarrow;
      group->takesWide = true;
    }
  }
}

// For a value that the group makes: one cast if any user outside wants the other type.
static void countCastsOutOfGroup(Followers *followers, Group *group, MlirValue value) {
  bool askedNarrow = false;
  bool askedWide = false;
  FOR_EACH_USE (use, value) {
    if (followerOf(followers, slotOfUse(followers->plan, use)) != NO_NODE)
      continue;
    if (typeAsked(followers->plan, use) == followers->narrow)
      askedNarrow = true;
    else
      askedWide = true;
  }
  if (askedNarrow)
    ++group->castsIfWide;
  if (askedWide)
    ++group->castsIfNarrow;
}

static void countCastsAt(Followers *followers, MlirValue value) {
  int source = followerOf(followers, slotOfValue(followers->plan, value));
  if (source == NO_NODE)
    countCastsIntoGroups(followers, value);
  else
    countCastsOutOfGroup(followers, groupOf(followers, source), value);
}

// Whether the op can give a value that none of its operands has.
static bool rounds(const OpInfo *info) {
  if (roleMovesData(info->role) || operatorCompares(info->op) || info->body.isStructured ||
      !roleIsPure(info->role) || info->role == ROLE_CONSTANT)
    return false;
  switch (info->op) {
  case OPERATOR_CLAMP:
  case OPERATOR_BETWEEN:
  case OPERATOR_RELU:
  case OPERATOR_MAXIMUM:
  case OPERATOR_MINIMUM:
  case OPERATOR_ABS:
  case OPERATOR_NEGATE:
  case OPERATOR_SELECT: return false;
  default: return true;
  }
}

static bool isFirstUse(MlirOperation op, int operand) {
  MlirOpOperand first = mlirValueGetFirstUse(operandOf(op, operand));
  return mlirOpOperandGetOwner(first).ptr == op.ptr &&
         (int)mlirOpOperandGetOperandNumber(first) == operand;
}

// Each value is counted once, at its first use.
static void countCasts(Followers *followers) {
  const TypePlan *plan = followers->plan;
  for (int node = 0; node < (int)plan->graph->ops.count; ++node) {
    MlirOperation op = opOfNode(plan, node);
    int decider = deciderOf(followers, node);
    if (followers->choices[decider] == CHOICE_FOLLOW && rounds(infoOf(plan->graph, op)) &&
        resultCount(op) > 0 && (decider == node || valueDType(resultOf(op)) == DTYPE_F32))
      groupOf(followers, decider)->rounds = true;
    for (int i = 0; i < operandCount(op); ++i)
      if (valueDType(operandOf(op, i)) == DTYPE_F32 && isFirstUse(op, i))
        countCastsAt(followers, operandOf(op, i));
  }
}

// At equal cost, arithmetic on a wide value stays wide, so that it rounds once, at its end.
static bool goesNarrow(const Group *group) {
  if (group->castsIfNarrow != group->castsIfWide)
    return group->castsIfNarrow < group->castsIfWide;
  return !(group->rounds && group->takesWide);
}

void settleFollowers(const TypePlan *plan, DType narrow, bool accumulatesNarrow, Choice *choices) {
  Followers followers = {.plan = plan,
                         .narrow = narrow,
                         .accumulatesNarrow = accumulatesNarrow,
                         .choices = choices,
                         .groups = calloc(plan->graph->ops.count + 1, sizeof(Group))};
  if (!checkMemory(plan->graph, followers.groups != NULL))
    return;
  formGroups(&followers);
  countCasts(&followers);
  for (int node = 0; node < (int)plan->graph->ops.count; ++node)
    if (choices[node] == CHOICE_FOLLOW)
      choices[node] = goesNarrow(groupOf(&followers, node)) ? CHOICE_NARROW : CHOICE_WIDE;
  free(followers.groups);
}
