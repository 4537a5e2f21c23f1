// Moves powers of two between layers, so that values which do not suit f16 come to suit it. A power
// of two changes only a float's exponent, so in f32 the results keep their bits.
//
//   %a = matmul(%x, %w)     bound 1e5        %a = matmul(%x, %w / 2)
//   %b = relu(%a)                       =>   %b = relu(%a)
//   %c = matmul(%b, %v)                      %c = matmul(%b, %v * 2)
//
// Network.c finds the values that must share a factor, and the products that link them. Needs.c
// says which factors each layer can bear, and which it needs. Solve.c chooses, and Apply.c checks
// the choice and makes it. If the needs cannot all be met, they are taken in program order, and
// each that cannot be met along with those before it is declined.
#include "Rewrite/Constants.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Passes.h"
#include "Transforms/Rescale/Apply.h"
#include "Transforms/Rescale/Needs.h"
#include "Transforms/Rescale/Solve.h"

static Link *linkOf(const Network *network, const Need *need) {
  return &network->links.items[need->link];
}

static bool checkLeeways(Network *network, Need *need) {
  const Link *link = linkOf(network, need);
  for (Side side = 0; side < SIDE_COUNT; ++side) {
    const End *end = &link->ends[side];
    need->leeways[side] = meetLeeways(need->leeways[side], end->leeway);
    if (!leewayIsEmpty(need->leeways[side]))
      continue;
    const char *name = sideName(network, link, side);
    if (end->whyFixed)
      return GRAPH_FAIL(network->graph, "its %s cannot be scaled: %s", name, end->whyFixed);
    return GRAPH_FAIL(network->graph,
                      "no factor makes its %s fit and keeps it clear of f16's subnormals", name);
  }
  return true;
}

// Doing it again takes the need back.
static void exchangeLeeways(Network *network, Need *need) {
  for (Side side = 0; side < SIDE_COUNT; ++side) {
    Leeway *own = &linkOf(network, need)->ends[side].leeway;
    Leeway former = *own;
    *own = need->leeways[side];
    need->leeways[side] = former;
  }
  need->isMet = !need->isMet;
}

static void declineNeed(Network *network, const Need *need) {
  Error *error = graphError(network->graph);
  if (!error->fatal)
    errorSet(error, "%s, but %s", need->reason, error->message);
  decline(network->graph, linkOf(network, need)->op);
}

static bool findExponents(Network *network) {
  if (!solveNetwork(network))
    return false;
  return checkExponents(network);
}

static void dropHopelessNeeds(Network *network, NeedList *needs) {
  size_t kept = 0;
  FOR_EACH (Need, need, needs) {
    if (checkLeeways(network, need)) {
      needs->items[kept] = *need;
      ++kept;
    } else {
      declineNeed(network, need);
    }
  }
  needs->count = kept;
}

// False if none can be met.
static bool meetNeeds(Network *network, NeedList *needs) {
  FOR_EACH (Need, need, needs)
    exchangeLeeways(network, need);
  if (findExponents(network))
    return needs->count > 0;
  FOR_EACH (Need, need, needs)
    exchangeLeeways(network, need);
  bool meetsAny = false;
  FOR_EACH (Need, need, needs) {
    exchangeLeeways(network, need);
    if (findExponents(network)) {
      meetsAny = true;
    } else {
      declineNeed(network, need);
      exchangeLeeways(network, need);
    }
  }
  return meetsAny && findExponents(network);
}

static void explainLink(const Network *network, const Link *link, const char *reason) {
  Text factors = {0};
  for (Side side = 0; side < SIDE_COUNT; ++side) {
    int exponent = exponentOfSide(network, link, side);
    if (exponent != 0)
      textFormat(&factors, "%s%s by 2^%d", factors.length ? ", " : "",
                 sideName(network, link, side), exponent);
  }
  if (factors.length)
    explain(network->graph, link->op, "rescaled %s, %s%s%s", opName(link->op), factors.data,
            reason ? ": " : "", reason ? reason : "");
  textFree(&factors);
}

// The needs are in the order of their links.
static void explainFactors(const Network *network, const NeedList *needs) {
  size_t next = 0;
  for (int i = 0; i < (int)network->links.count; ++i) {
    const char *reason = NULL;
    if (next < needs->count && needs->items[next].link == i) {
      reason = needs->items[next].isMet ? needs->items[next].reason : NULL;
      ++next;
    }
    explainLink(network, &network->links.items[i], reason);
  }
}

static bool rescaleNetwork(Network *network, const Sizes *sizes, const Options *options) {
  NeedList needs = {0};
  bool changes = findNeeds(network, sizes, options, &needs);
  if (changes) {
    dropHopelessNeeds(network, &needs);
    changes = meetNeeds(network, &needs) && !network->graph->failed;
  }
  if (changes) {
    explainFactors(network, &needs);
    applyExponents(network);
  }
  VECTOR_FREE(&needs);
  return changes;
}

static bool rescaleOnce(Graph *graph, const Options *options) {
  Sizes sizes;
  Network network = {0};
  bool changed = false;
  if (guessSizes(&sizes, graph) && mayHaveNeeds(&sizes, options) &&
      buildNetwork(&network, graph, options->maxGrowth))
    changed = rescaleNetwork(&network, &sizes, options);
  networkRelease(&network);
  sizesRelease(&sizes);
  return changed && !graph->failed;
}

// A layer that can now go narrow rounds more, which may take a later bound just past the limit.
// Only the first round says what it declines, so that no remark comes twice.
void rescale(Graph *graph, const Options *options) {
  enum { MOST_ROUNDS = 8 };
  for (int round = 0; round < MOST_ROUNDS && !graph->failed; ++round) {
    if (!rescaleOnce(graph, options))
      break;
    graph->hidesDeclines = true;
    finishPendingConstants(graph);
    graphRefresh(graph);
  }
  graph->hidesDeclines = false;
}
