// The traits of each role, as one table.
#include "Dialects/Role.h"

#include <assert.h>

typedef enum Trait {
  STRUCTURE = 1 << 0,
  MOVES = 1 << 1,
  JOINS = 1 << 2,
  CONTRACTS = 1 << 3,
  NORMALIZES = 1 << 4,
  TAKES_STATISTICS = 1 << 5,
  OPAQUE = 1 << 6,
} Trait;

// A role that is not listed has none.
static const unsigned TRAITS[ROLE_COUNT] = {
    [ROLE_UNKNOWN] = OPAQUE,
    [ROLE_BITCAST] = OPAQUE,
    [ROLE_RELABEL] = OPAQUE,
    [ROLE_BRANCH] = OPAQUE,
    [ROLE_CONDITIONAL_BRANCH] = OPAQUE,
    [ROLE_ASSERT] = OPAQUE,

    [ROLE_RESHAPE] = MOVES,
    [ROLE_SHAPE_CAST] = MOVES,
    [ROLE_TRANSPOSE] = MOVES,
    [ROLE_SLICE] = MOVES,
    [ROLE_PAD] = MOVES,
    [ROLE_TILE] = MOVES,
    [ROLE_REVERSE] = MOVES,
    [ROLE_CONCAT] = MOVES | JOINS,
    [ROLE_PACK] = MOVES | JOINS,
    [ROLE_BROADCAST] = MOVES,
    [ROLE_GATHER] = MOVES,
    [ROLE_MOVE] = MOVES,
    [ROLE_DROPOUT] = MOVES,
    [ROLE_MAX_POOL] = MOVES,

    [ROLE_CONVOLUTION] = CONTRACTS,
    [ROLE_MATMUL] = CONTRACTS,

    [ROLE_BATCH_NORM] = NORMALIZES,
    [ROLE_LAYER_NORM] = NORMALIZES | TAKES_STATISTICS,
    [ROLE_INSTANCE_NORM] = NORMALIZES | TAKES_STATISTICS,
    [ROLE_GROUP_NORM] = NORMALIZES | TAKES_STATISTICS,
    [ROLE_L2_NORMALIZE] = NORMALIZES | TAKES_STATISTICS,
    [ROLE_SOFTMAX] = NORMALIZES | TAKES_STATISTICS,

    [ROLE_FUNCTION] = STRUCTURE,
    [ROLE_CALL] = STRUCTURE,
    [ROLE_YIELD] = STRUCTURE,
    [ROLE_CONDITION] = STRUCTURE,
    [ROLE_IF] = STRUCTURE,
    [ROLE_SWITCH] = STRUCTURE,
    [ROLE_SCOPE] = STRUCTURE,
    [ROLE_WHILE] = STRUCTURE,
    [ROLE_TWO_PHASE_WHILE] = STRUCTURE,
    [ROLE_FOR] = STRUCTURE,
    [ROLE_VARIABLE] = STRUCTURE,
    [ROLE_VARIABLE_ACCESS] = STRUCTURE,
};

static bool hasTrait(Role role, Trait trait) {
  assert(role < ROLE_COUNT);
  return (TRAITS[role] & trait) != 0;
}

bool roleIsOpaque(Role role) { return hasTrait(role, OPAQUE); }
bool roleIsStructure(Role role) { return hasTrait(role, STRUCTURE); }
bool roleIsPure(Role role) { return !roleIsOpaque(role) && !roleIsStructure(role); }
bool roleMovesData(Role role) { return hasTrait(role, MOVES); }
bool roleJoins(Role role) { return hasTrait(role, JOINS); }
bool roleContracts(Role role) { return hasTrait(role, CONTRACTS); }
bool roleNormalizes(Role role) { return hasTrait(role, NORMALIZES); }
bool roleTakesStatistics(Role role) { return hasTrait(role, TAKES_STATISTICS); }
