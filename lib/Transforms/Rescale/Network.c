// Three walks over the ops find the groups and the links between them.
//
//   1. Forward, each op gets its form. A linear op that nothing scalable feeds counts as fixed.
//   2. Backward, so does one that leads only to fixed ops. A multiply at a group's border then
//      stands next to the layers, and never inside a softmax.
//   3. Each linear op joins its operands and its result in one group, and each product is a link.
//
//   %a = conv(%x, %w)      a link from the groups {%x} and {%w}
//   %b = relu(%a)          to the group {%a, %b}
//   %c = conv(%b, %v)      a link from that and {%v} to {%c}
//   %d = relu(%c)          fixed, by 2
//   return %d
//
// A constant is in no group as a value. Each of its uses is a site of its own, so scaling one
// leaves the others alone.
#include "Transforms/Rescale/Network.h"

#include "IR/Marks.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Growth.h"
#include "Rewrite/Remarks.h"

typedef struct Node {
  Form form;
  bool isInNorm; // of one that is spelled out; its sites are made with the norm's
} Node;

typedef struct Weaver {
  Network *network;
  Graph *graph;
  int64_t maxGrowth;
  Node *nodes; // one for each op
  Map nodeOfOp, groupOfValue, siteOfResult;
  Map unscaled; // the values that are right at any exponent: zeros, and undefined ones
} Weaver;

static Node *nodeOf(const Weaver *weaver, MlirOperation op) {
  int64_t index = op.ptr ? mapGet(&weaver->nodeOfOp, op.ptr, NO_INDEX) : NO_INDEX;
  return index == NO_INDEX ? NULL : &weaver->nodes[index];
}

static bool needsScaling(const Weaver *weaver, MlirValue value) {
  return isF32(value) && !mapGet(&weaver->unscaled, value.ptr, false);
}

// Null if the constant can be made again at another scale.
static const char *whyConstantIsFixed(const Weaver *weaver, MlirValue constant) {
  Graph *graph = weaver->graph;
  MlirAttribute attr = constantAttrOf(graph, definingOp(constant));
  if (isMarkedKeep(definingOp(constant)))
    return "it is marked " KEEP_ATTR;
  if (isElidedConstant(graph, constant))
    return "it is elided";
  if (attr.ptr && !mlirTypeEqual(mlirAttributeGetType(attr), mlirValueGetType(constant)))
    return "its type does not give its shape";
  bool isShared = !onlyUse(constant).ptr || bytesFreedWith(graph, constant) == 0;
  if (attr.ptr && isShared && constantBytes(attr) > weaver->maxGrowth)
    return "it is shared, and a copy would pass max-growth";
  if (attr.ptr && !checkCopies(graph, constant, constantBytes(attr), weaver->maxGrowth))
    return "it is shared, and its copies could pass max-growth";
  return NULL;
}

// Groups. Where memory runs out the graph fails, and group 0 stands in until the walk ends.

static Group *groupAt(const Weaver *weaver, int index) {
  return &weaver->network->groups.items[index];
}

static int newGroup(Weaver *weaver) {
  int index = (int)weaver->network->groups.count;
  Group group = {.parent = index, .firstEnd = NO_INDEX};
  return checkMemory(weaver->graph, VECTOR_PUSH(&weaver->network->groups, group)) ? index : 0;
}

static int rootOf(const Weaver *weaver, int index) {
  while (groupAt(weaver, index)->parent != index) {
    Group *group = groupAt(weaver, index);
    group->parent = groupAt(weaver, group->parent)->parent;
    index = group->parent;
  }
  return index;
}

static bool isInGroup(const Weaver *weaver, MlirValue value) {
  return needsScaling(weaver, value) && !isConstant(weaver->graph, value);
}

static int groupOf(Weaver *weaver, MlirValue value) {
  if (!isInGroup(weaver, value))
    return newGroup(weaver);
  int group = (int)mapGet(&weaver->groupOfValue, value.ptr, NO_INDEX);
  if (group == NO_INDEX) {
    group = newGroup(weaver);
    checkMemory(weaver->graph, mapSet(&weaver->groupOfValue, value.ptr, group));
  }
  return group;
}

static void joinGroup(Weaver *weaver, int group, MlirValue value) {
  if (!isInGroup(weaver, value))
    return;
  int own = rootOf(weaver, groupOf(weaver, value));
  groupAt(weaver, own)->parent = rootOf(weaver, group);
}

// Sites.

typedef struct Share {
  int group, degree, end;
} Share;

static Share shareOf(int group, int degree) {
  return (Share){.group = group, .degree = degree, .end = NO_INDEX};
}

static void addSite(Weaver *weaver, MlirOperation op, int operand, Share share) {
  Network *network = weaver->network;
  if (operand != AT_EPSILON &&
      !needsScaling(weaver, operand == AT_RESULT ? resultOf(op) : operandOf(op, operand)))
    return;
  if (operand == AT_RESULT)
    checkMemory(weaver->graph,
                mapSet(&weaver->siteOfResult, resultOf(op).ptr, (int64_t)network->sites.count));
  Site site = {.op = op,
               .operand = operand,
               .group = share.group,
               .degree = share.degree,
               .end = share.end,
               .source = NO_INDEX};
  checkMemory(weaver->graph, VECTOR_PUSH(&network->sites, site));
}

static void addFixedOperand(Weaver *weaver, MlirOperation op, int operand) {
  if (isInGroup(weaver, operandOf(op, operand)))
    addSite(weaver, op, operand, shareOf(groupOf(weaver, operandOf(op, operand)), 0));
}

static void addScaledOperand(Weaver *weaver, MlirOperation op, int operand, Share share) {
  joinGroup(weaver, share.group, operandOf(op, operand));
  addSite(weaver, op, operand, share);
}

static void addLinear(Weaver *weaver, MlirOperation op) {
  Share share = shareOf(groupOf(weaver, resultOf(op)), 1);
  for (int i = 0; i < operandCount(op); ++i)
    addScaledOperand(weaver, op, i, share);
  addSite(weaver, op, AT_RESULT, share);
}

static End endAt(Weaver *weaver, MlirValue value) {
  bool hasValues = needsScaling(weaver, value) && isConstant(weaver->graph, value);
  return (End){.value = value,
               .group = groupOf(weaver, value),
               .whyFixed = hasValues ? whyConstantIsFixed(weaver, value) : NULL,
               .leeway = ANY_EXPONENT};
}

static void addProduct(Weaver *weaver, MlirOperation op, const Form *form) {
  Link link = {.op = op, .divides = form->divides, .multiplied = NO_SIDE};
  link.ends[SIDE_FIRST] = endAt(weaver, operandOf(op, form->first));
  link.ends[SIDE_SECOND] = endAt(weaver, operandOf(op, form->second));
  link.ends[SIDE_RESULT] = endAt(weaver, resultOf(op));
  int firstEnd = (int)weaver->network->links.count * SIDE_COUNT;
  Share shares[SIDE_COUNT];
  for (int side = 0; side < SIDE_COUNT; ++side)
    shares[side] = (Share){.group = link.ends[side].group, .degree = 1, .end = firstEnd + side};
  if (!checkMemory(weaver->graph, VECTOR_PUSH(&weaver->network->links, link)))
    return;
  for (int i = 0; i < operandCount(op); ++i) {
    if (i == form->first)
      addScaledOperand(weaver, op, i, shares[SIDE_FIRST]);
    else if (i == form->second)
      addScaledOperand(weaver, op, i, shares[SIDE_SECOND]);
    else if (i == form->addend)
      addScaledOperand(weaver, op, i, shares[SIDE_RESULT]);
    else
      addFixedOperand(weaver, op, i);
  }
  addSite(weaver, op, AT_RESULT, shares[SIDE_RESULT]);
}

static void addNormOp(Weaver *weaver, MlirOperation op) {
  int group = groupOf(weaver, operandOf(op, NORM_DATA));
  addSite(weaver, op, NORM_DATA, shareOf(group, 1));
  addSite(weaver, op, AT_EPSILON, shareOf(group, 2));
  for (int i = NORM_DATA + 1; i < operandCount(op); ++i)
    addFixedOperand(weaver, op, i);
}

// The values within a norm are in no group, since their exponents are multiples of the data's.
static void addOpOfNorm(Weaver *weaver, const Normalization *norm, const Map *degrees, int group,
                        MlirOperation op) {
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue operand = operandOf(op, i);
    int degree = (int)mapGet(degrees, operand.ptr, 0);
    // Sites are made for other ops only later, so this one is the norm's own.
    bool isInner = mapGet(&weaver->siteOfResult, operand.ptr, NO_INDEX) != NO_INDEX;
    if (op.ptr == norm->guard.ptr && i == norm->epsilonOperand)
      addSite(weaver, op, i, shareOf(group, 2));
    else if (degree == 0)
      addFixedOperand(weaver, op, i);
    else if (!isInner)
      addScaledOperand(weaver, op, i, shareOf(group, 1));
  }
}

static void addSpelledNorm(Weaver *weaver, const Normalization *norm, const OpList *ops,
                           const Map *degrees) {
  int group = newGroup(weaver);
  FOR_EACH (const MlirOperation, op, ops) {
    int degree = (int)mapGet(degrees, resultOf(*op).ptr, 0);
    if (degree != 0)
      addSite(weaver, *op, AT_RESULT, shareOf(group, degree));
    *nodeOf(weaver, *op) = (Node){.form = {.kind = FORM_FIXED}, .isInNorm = true};
  }
  FOR_EACH (const MlirOperation, op, ops)
    addOpOfNorm(weaver, norm, degrees, group, *op);
}

// The first walk.

// Leaves each op once, and fails if one belongs to another norm.
static bool claimOps(const Weaver *weaver, OpList *ops) {
  size_t kept = 0;
  FOR_EACH (const MlirOperation, op, ops) {
    const Node *node = nodeOf(weaver, *op);
    if (!node || node->isInNorm)
      return false;
    bool isRepeat = false;
    for (size_t i = 0; i < kept; ++i)
      isRepeat |= ops->items[i].ptr == op->ptr;
    if (!isRepeat) {
      ops->items[kept] = *op;
      ++kept;
    }
  }
  ops->count = kept;
  return true;
}

static void findSpelledNorm(Weaver *weaver, MlirOperation op) {
  Graph *graph = weaver->graph;
  Normalization norm;
  OpList ops = {0};
  Map degrees = {0};
  if (findNormalization(graph, op, &norm, &ops) && claimOps(weaver, &ops) &&
      findDegreesInNorm(graph, &norm, &ops, &degrees) &&
      !whyConstantIsFixed(weaver, operandOf(norm.guard, norm.epsilonOperand)))
    addSpelledNorm(weaver, &norm, &ops, &degrees);
  VECTOR_FREE(&ops);
  mapFree(&degrees);
}

static bool canScale(const Weaver *weaver, MlirValue value) {
  if (isConstant(weaver->graph, value))
    return !whyConstantIsFixed(weaver, value);
  const Node *node = nodeOf(weaver, definingOp(value));
  return node && (node->form.kind == FORM_LINEAR || node->form.kind == FORM_PRODUCT);
}

static bool hasScalableOperands(const Weaver *weaver, MlirOperation op) {
  bool hasAny = false;
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue operand = operandOf(op, i);
    if (!needsScaling(weaver, operand))
      continue;
    bool isScalable = canScale(weaver, operand);
    if (!isScalable && isConstant(weaver->graph, operand))
      return false;
    hasAny |= isScalable;
  }
  return hasAny;
}

static bool ignoresScaleOfAll(const Weaver *weaver, MlirOperation op) {
  Role role = roleOf(weaver->graph, op);
  if (role == ROLE_CONSTANT)
    return ignoresScale(weaver->graph, resultOf(op));
  if (role == ROLE_EMPTY)
    return true;
  if (!roleMovesData(role) || nodeOf(weaver, op)->form.kind != FORM_LINEAR)
    return false;
  for (int i = 0; i < operandCount(op); ++i)
    if (needsScaling(weaver, operandOf(op, i)))
      return false;
  return true;
}

static void classify(Weaver *weaver, MlirOperation op, Node *node) {
  Graph *graph = weaver->graph;
  // A body is judged as a whole, with the op that holds it.
  if (!structuredOpAround(graph, op).ptr)
    node->form = formOf(graph, op);
  if (resultCount(op) == 1 && isF32(resultOf(op)) && ignoresScaleOfAll(weaver, op))
    checkMemory(graph, mapSet(&weaver->unscaled, resultOf(op).ptr, true));
  if (node->form.kind == FORM_LINEAR && !hasScalableOperands(weaver, op))
    node->form.kind = FORM_FIXED;
  if (node->form.kind == FORM_PRODUCT && plainOperatorOf(graph, op) != OPERATOR_NONE)
    findSpelledNorm(weaver, op);
}

// The second walk.

static bool leadsOnlyToFixedOps(const Weaver *weaver, MlirValue value) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    const Node *node = nodeOf(weaver, user);
    if (node && (node->isInNorm || (node->form.kind != FORM_FIXED && isF32(resultOf(user)))))
      return false;
  }
  return true;
}

// The third walk.

static void addSites(Weaver *weaver, MlirOperation op, const Node *node) {
  switch (node->form.kind) {
  case FORM_LINEAR: addLinear(weaver, op); break;
  case FORM_PRODUCT: addProduct(weaver, op, &node->form); break;
  case FORM_NORM: addNormOp(weaver, op); break;
  case FORM_FIXED:
    for (int i = 0; i < operandCount(op) && !node->isInNorm; ++i)
      addFixedOperand(weaver, op, i);
    break;
  }
}

static void finishSite(Weaver *weaver, Site *site) {
  site->group = rootOf(weaver, site->group);
  if (site->operand < 0)
    return;
  MlirValue value = operandOf(site->op, site->operand);
  site->isConstant = isConstant(weaver->graph, value);
  if (site->isConstant) {
    site->whyFixed = whyConstantIsFixed(weaver, value);
    return;
  }
  site->source = (int)mapGet(&weaver->siteOfResult, value.ptr, NO_INDEX);
  Group *group = groupAt(weaver, site->group);
  bool hasFixedSource = site->source == NO_INDEX;
  group->isComputed |= hasFixedSource;
  group->hasBorder |= hasFixedSource != (site->degree == 0);
}

static void finishLink(Weaver *weaver, int index) {
  Link *link = &weaver->network->links.items[index];
  for (int side = 0; side < SIDE_COUNT; ++side) {
    End *end = &link->ends[side];
    end->group = rootOf(weaver, end->group);
    Group *group = groupAt(weaver, end->group);
    end->nextInGroup = group->firstEnd;
    group->firstEnd = index * SIDE_COUNT + side;
    group->isComputed |= side == SIDE_RESULT;
  }
}

static void weave(Weaver *weaver) {
  Graph *graph = weaver->graph;
  const MlirOperation *ops = graph->ops.items;
  int count = (int)graph->ops.count;
  newGroup(weaver);
  for (int i = 0; i < count; ++i)
    checkMemory(graph, mapSet(&weaver->nodeOfOp, ops[i].ptr, i));
  for (int i = 0; i < count && !graph->failed; ++i)
    classify(weaver, ops[i], &weaver->nodes[i]);
  for (int i = count - 1; i >= 0; --i) {
    Form *form = &weaver->nodes[i].form;
    if (form->kind == FORM_LINEAR && isF32(resultOf(ops[i])) &&
        leadsOnlyToFixedOps(weaver, resultOf(ops[i])))
      form->kind = FORM_FIXED;
  }
  for (int i = 0; i < count && !graph->failed; ++i)
    addSites(weaver, ops[i], &weaver->nodes[i]);
  if (graph->failed)
    return;
  FOR_EACH (Site, site, &weaver->network->sites)
    finishSite(weaver, site);
  for (int i = 0; i < (int)weaver->network->links.count; ++i)
    finishLink(weaver, i);
}

bool buildNetwork(Network *network, Graph *graph, int64_t maxGrowth) {
  *network = (Network){.graph = graph};
  Weaver weaver = {.network = network,
                   .graph = graph,
                   .maxGrowth = maxGrowth,
                   .nodes = calloc(graph->ops.count + 1, sizeof(Node))};
  if (checkMemory(graph, weaver.nodes != NULL))
    weave(&weaver);
  free(weaver.nodes);
  mapFree(&weaver.nodeOfOp);
  mapFree(&weaver.groupOfValue);
  mapFree(&weaver.siteOfResult);
  mapFree(&weaver.unscaled);
  return !graph->failed;
}

void networkRelease(Network *network) {
  VECTOR_FREE(&network->groups);
  VECTOR_FREE(&network->links);
  VECTOR_FREE(&network->sites);
}

int exponentOfSide(const Network *network, const Link *link, Side side) {
  int exponent = network->groups.items[link->ends[side].group].exponent;
  return link->multiplied == side ? exponent + link->offset : exponent;
}

int exponentOfSite(const Network *network, const Site *site) {
  if (site->end == NO_INDEX)
    return site->degree * network->groups.items[site->group].exponent;
  return exponentOfSide(network, &network->links.items[site->end / SIDE_COUNT],
                        (Side)(site->end % SIDE_COUNT));
}
