// A wide op gains nothing if its operands have been rounded already. So a search runs backward from
// each op that needs exact inputs, as far as its reach allows:
//
//   %a = matmul(%q, %k)     narrow: a search with REACH_LAYERS stops here
//   %b = add(%a, %mask)     wide, for the reason of %c
//   %c = exp(%b)            asks for the search
//
// The list of searches is the work list. It runs in order, so an op gets the reason of the nearest
// op that needs it. A node or a slot is passed again only with a greater reach, which keeps the
// whole linear.
#include "Analysis/ExactInputs.h"

#include "Rewrite/Remarks.h"

typedef struct Searcher {
  const TypePlan *plan;
  SearchList *searches;
  const char **reasons;
  unsigned *nodeReach, *slotReach; // all that has passed through each
} Searcher;

void requestExactOperands(Graph *graph, SearchList *searches, MlirOperation op, Reach reach,
                          const char *reason) {
  for (int i = 0; i < operandCount(op); ++i) {
    Search search = {.value = operandOf(op, i), .reach = reach, .reason = reason};
    if (dtypeIsFloat(valueDType(search.value)))
      checkMemory(graph, VECTOR_PUSH(searches, search));
  }
}

// False if an earlier search has gone at least as far from here.
static bool extendReach(unsigned *reached, Reach reach) {
  bool goesFurther = (reach & ~*reached) != 0;
  *reached |= reach;
  return goesFurther;
}

// The value is an argument or the result of control flow: its sources are whatever feeds its slot.
static void searchSlot(Searcher *searcher, const Slot *slot, Search search) {
  const TypePlan *plan = searcher->plan;
  if (!extendReach(&searcher->slotReach[slot - plan->slots.items], search.reach))
    return;
  for (int port = slot->lastPort; port != NO_PORT; port = plan->ports.items[port].previousOfSlot) {
    search.value = plan->ports.items[port].value;
    checkMemory(plan->graph, VECTOR_PUSH(searcher->searches, search));
  }
}

static bool passesThrough(Reach reach, Role role) {
  if (!roleContracts(role) || (reach & THROUGH_LAYERS))
    return true;
  return role == ROLE_MATMUL && (reach & THROUGH_SUMMING_PRODUCT);
}

// Whether the op can be the sum that REACH_SUM looks for. Any product before that is a layer.
static bool maySum(MlirOperation op, Role role) {
  return role == ROLE_MATMUL || role == ROLE_REDUCE || role == ROLE_MEAN || role == ROLE_AVERAGE ||
         mlirOperationGetNumRegions(op) > 0;
}

static void searchOp(Searcher *searcher, int node, Search search) {
  Graph *graph = searcher->plan->graph;
  MlirOperation op = opOfNode(searcher->plan, node);
  Role role = roleOf(graph, op);
  if (!passesThrough(search.reach, role))
    return;
  if (!extendReach(&searcher->nodeReach[node], search.reach))
    return;
  if (!searcher->reasons[node])
    searcher->reasons[node] = search.reason;
  Reach onward = search.reach == REACH_SUM && maySum(op, role) ? REACH_LAYERS : search.reach;
  requestExactOperands(graph, searcher->searches, op, onward, search.reason);
}

static void searchFrom(Searcher *searcher, Search search) {
  const Slot *slot = slotOfValue(searcher->plan, search.value);
  int node = nodeOf(searcher->plan, definingOp(search.value));
  if (slot && (node == NO_NODE || isBoundary(slot)))
    searchSlot(searcher, slot, search);
  else if (node != NO_NODE)
    searchOp(searcher, node, search);
}

void keepSourcesWide(const TypePlan *plan, SearchList *searches, const char **reasons) {
  Searcher searcher = {.plan = plan,
                       .searches = searches,
                       .reasons = reasons,
                       .nodeReach = calloc(plan->graph->ops.count + 1, sizeof(unsigned)),
                       .slotReach = calloc(plan->slots.count + 1, sizeof(unsigned))};
  if (checkMemory(plan->graph, searcher.nodeReach && searcher.slotReach))
    for (size_t next = 0; next < searches->count; ++next)
      searchFrom(&searcher, searches->items[next]);
  free(searcher.nodeReach);
  free(searcher.slotReach);
}
