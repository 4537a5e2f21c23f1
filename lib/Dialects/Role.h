// What an op means, in words that hold for every dialect. Rewrites ask for an op's role, and never
// for its name.
#ifndef PRECAST_DIALECTS_ROLE_H
#define PRECAST_DIALECTS_ROLE_H

#include <stdbool.h>

// The order says nothing. Ask the predicates below.
typedef enum Role {
  ROLE_UNKNOWN,
  ROLE_OTHER, // pure, but no rewrite knows more of it than its types
  ROLE_CONSTANT,
  ROLE_EMPTY, // a tensor with undefined contents
  ROLE_CAST,
  ROLE_ELEMENTWISE,
  ROLE_REDUCE,
  ROLE_MEAN,
  ROLE_AXIS_SIZE, // (tensor, axis)

  ROLE_RESHAPE,    // to the shape of its result type
  ROLE_SHAPE_CAST, // to a type that says more or less of the same shape
  ROLE_TRANSPOSE,
  ROLE_SLICE,
  ROLE_PAD,
  ROLE_TILE,
  ROLE_REVERSE,
  ROLE_CONCAT,
  ROLE_PACK,
  ROLE_BROADCAST,
  ROLE_GATHER,
  ROLE_MOVE, // any other op whose results hold only elements of its operands
  ROLE_DROPOUT,
  ROLE_MAX_POOL,

  ROLE_AVERAGE, // of a few neighbours, as in a pool or a resize
  ROLE_CONVOLUTION,
  ROLE_MATMUL,
  ROLE_BIAS_ADD,
  ROLE_BATCH_NORM,
  ROLE_LAYER_NORM,
  ROLE_INSTANCE_NORM,
  ROLE_GROUP_NORM,
  ROLE_L2_NORMALIZE,
  ROLE_SOFTMAX,

  ROLE_FUNCTION,
  ROLE_CALL,
  ROLE_YIELD,     // its operands become its parent's results, or the next iteration's arguments
  ROLE_CONDITION, // the same, after a condition
  ROLE_IF,        // (selector, values for its regions...)
  ROLE_SWITCH,    // the same, with a region for each of several numbers
  ROLE_SCOPE,     // runs its one region
  ROLE_WHILE,     // one set of values runs through both regions
  ROLE_TWO_PHASE_WHILE, // each region yields the other's arguments
  ROLE_FOR,             // (lower bound, upper bound, step, values...)
  ROLE_VARIABLE,
  ROLE_VARIABLE_ACCESS,

  ROLE_BITCAST,
  ROLE_RELABEL, // says that a value has another type, and leaves the rest to a later pass
  ROLE_BRANCH,
  ROLE_CONDITIONAL_BRANCH,
  ROLE_ASSERT,

  ROLE_COUNT
} Role;

// The passes know nothing of the op, and leave it and its values as they are. It may still run.
bool roleIsOpaque(Role role);
// Functions, calls, control flow and variables: they hand values on, and compute none.
bool roleIsStructure(Role role);
// The op may be erased if its results are not used.
bool roleIsPure(Role role);
// It only moves or picks elements.
bool roleMovesData(Role role);
// A concatenation or a pack.
bool roleJoins(Role role);
// A convolution or a matrix product: it sums products of two operands.
bool roleContracts(Role role);
// A norm or a softmax, whose result is about one whatever the size of its data.
bool roleNormalizes(Role role);
// The same, by statistics that it takes from the data itself. That leaves out a batch norm.
bool roleTakesStatistics(Role role);

#endif
