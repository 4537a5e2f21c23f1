// Each group starts at the exponent nearest to 0 that all its ends allow. That leaves some links
// out of balance. Each of those, in order, is mended by the first of these that works:
//
//   1. A constant factor takes the difference.
//   2. Another of its groups does, if that costs no new multiply, and if the links that this puts
//      out of balance can all be mended by 1 or 2.
//   3. A multiply stands at one of its sides.
//
// In a gated MLP whose product must be halved:
//
//   %g = mul(%s, sigmoid(%s))     would need a multiply, since the sigmoid is fixed
//   %u = matmul(%x, %up)          %up takes 2^-1, by 1
//   %p = mul(%g, %u)              starts at 2^-1, and hands that to %u, by 2
//   %y = matmul(%p, %down)        %down takes 2^1, by 1
#include "Transforms/Rescale/Solve.h"

#include "Rewrite/Remarks.h"
#include "Support/Checked.h"

// These keep the search for one link short, and its recursion shallow.
enum { MOST_DEPTH = 12, MOST_MOVES = 4096 };

typedef struct Move {
  int group, from;
} Move;

typedef struct Solver {
  Network *network;
  VECTOR(Move) trail; // of the search for one link
  int movesLeft;
} Solver;

static Group *groupAt(const Solver *solver, int index) {
  return &solver->network->groups.items[index];
}

// A link is in balance when its sides' exponents, with these signs, add up to zero.
static int signOf(const Link *link, Side side) {
  return side == SIDE_RESULT || (side == SIDE_SECOND && link->divides) ? -1 : 1;
}

static int excessOf(const Solver *solver, const Link *link) {
  int excess = 0;
  for (Side side = 0; side < SIDE_COUNT; ++side)
    excess += signOf(link, side) * exponentOfSide(solver->network, link, side);
  return excess;
}

static void undoMoves(Solver *solver, size_t kept) {
  for (; solver->trail.count > kept; --solver->trail.count) {
    Move move = solver->trail.items[solver->trail.count - 1];
    groupAt(solver, move.group)->exponent = move.from;
    groupAt(solver, move.group)->hasMoved = false;
  }
}

static bool mendByMoving(Solver *solver, const Link *link, int depth);

static bool mendLinksOf(Solver *solver, int group, int depth) {
  for (int end = groupAt(solver, group)->firstEnd; end != NO_INDEX;) {
    const Link *link = &solver->network->links.items[end / SIDE_COUNT];
    if (link->multiplied != NO_SIDE || !mendByMoving(solver, link, depth))
      return false;
    end = link->ends[end % SIDE_COUNT].nextInGroup;
  }
  return true;
}

static bool moveGroup(Solver *solver, int index, int exponent, int depth) {
  Group *group = groupAt(solver, index);
  if (group->hasMoved || (group->hasBorder && group->exponent == 0) ||
      !leewayHolds(group->leeway, exponent) || solver->movesLeft == 0)
    return false;
  size_t before = solver->trail.count;
  Move move = {.group = index, .from = group->exponent};
  if (!checkMemory(solver->network->graph, VECTOR_PUSH(&solver->trail, move)))
    return false;
  --solver->movesLeft;
  group->hasMoved = true;
  group->exponent = exponent;
  if (mendLinksOf(solver, index, depth + 1))
    return true;
  undoMoves(solver, before);
  return false;
}

// A group may be on two sides, as in a square.
static bool moveSide(Solver *solver, const Link *link, Side side, int depth) {
  int group = link->ends[side].group;
  int weight = 0;
  for (Side other = 0; other < SIDE_COUNT; ++other)
    if (link->ends[other].group == group)
      weight += signOf(link, other);
  int excess = excessOf(solver, link);
  if (weight == 0 || excess % weight != 0)
    return false;
  return moveGroup(solver, group, groupAt(solver, group)->exponent - excess / weight, depth);
}

static bool isComputed(const Solver *solver, const Link *link, Side side) {
  return groupAt(solver, link->ends[side].group)->isComputed;
}

static const Side RESULT_FIRST[SIDE_COUNT] = {SIDE_RESULT, SIDE_FIRST, SIDE_SECOND};

static bool mendByMoving(Solver *solver, const Link *link, int depth) {
  if (excessOf(solver, link) == 0)
    return true;
  if (depth > MOST_DEPTH)
    return false;
  for (Side side = SIDE_FIRST; side <= SIDE_SECOND; ++side)
    if (!isComputed(solver, link, side) && moveSide(solver, link, side, depth))
      return true;
  for (int i = 0; i < SIDE_COUNT; ++i)
    if (isComputed(solver, link, RESULT_FIRST[i]) && moveSide(solver, link, RESULT_FIRST[i], depth))
      return true;
  return false;
}

static bool mendByMultiplying(const Solver *solver, Link *link) {
  for (int i = 0; i < SIDE_COUNT; ++i) {
    Side side = RESULT_FIRST[i];
    int offset = -excessOf(solver, link) * signOf(link, side);
    int exponent = exponentOfSide(solver->network, link, side) + offset;
    if (isComputed(solver, link, side) && leewayHolds(link->ends[side].leeway, exponent)) {
      link->multiplied = side;
      link->offset = offset;
      return true;
    }
  }
  return false;
}

static bool mend(Solver *solver, Link *link) {
  solver->movesLeft = MOST_MOVES;
  bool hasMoved = mendByMoving(solver, link, 0);
  FOR_EACH (const Move, move, &solver->trail)
    groupAt(solver, move->group)->hasMoved = false;
  solver->trail.count = 0;
  if (hasMoved || mendByMultiplying(solver, link))
    return true;
  return GRAPH_FAIL(
      solver->network->graph,
      "neither the weights nor the values of %s can take the factor within f16's range",
      opName(link->op));
}

static bool startGroups(Solver *solver) {
  Network *network = solver->network;
  for (size_t i = 0; i < network->groups.count; ++i)
    network->groups.items[i].leeway = ANY_EXPONENT;
  FOR_EACH (Link, link, &network->links) {
    link->multiplied = NO_SIDE;
    for (Side side = 0; side < SIDE_COUNT; ++side) {
      Leeway *leeway = &groupAt(solver, link->ends[side].group)->leeway;
      *leeway = meetLeeways(*leeway, link->ends[side].leeway);
    }
  }
  for (size_t i = 0; i < network->groups.count; ++i) {
    Leeway leeway = network->groups.items[i].leeway;
    if (leewayIsEmpty(leeway))
      return GRAPH_FAIL(network->graph,
                        "the factor would take another op's values out of f16's range");
    network->groups.items[i].exponent = (int)maxInt(leeway.low, minInt(0, leeway.high));
  }
  return true;
}

bool solveNetwork(Network *network) {
  Solver solver = {.network = network};
  bool isSolved = startGroups(&solver);
  for (size_t i = 0; isSolved && i < network->links.count; ++i)
    isSolved = mend(&solver, &network->links.items[i]);
  VECTOR_FREE(&solver.trail);
  return isSolved;
}
