// A run of ops, each the only user of the one before, that scales and shifts by channel. Changes of
// layout may lie between its steps, and so may a ReLU and max pools, where the signs allow.
#ifndef PRECAST_TRANSFORMS_FOLD_CHAIN_H
#define PRECAST_TRANSFORMS_FOLD_CHAIN_H

#include "Transforms/Fold/ScaleShift.h"

// Where the scale is to go. It must be positive to cross a ReLU or a pool.
typedef enum Direction { TOWARD_START, TOWARD_END, IN_PLACE } Direction;

// A chain without a ReLU lies wholly on the first side.
typedef enum ReluSide { BEFORE_RELU, AFTER_RELU, RELU_SIDES } ReluSide;

// The steps on one side, as one pair. Its axis is that at the last of them.
typedef struct Segment {
  ScaleShift pair;
  MlirOperation last; // null if there is none
} Segment;

typedef struct Chain {
  Evaluator evaluator;
  Direction direction;
  Segment segments[RELU_SIDES];
  VECTOR(ChainStep) steps;
  OpList crossed; // the ops that are no steps: changes of layout, the ReLU and the pools
  size_t crossedBeforeLastStep;
  int pools;
  bool adds, negates; // some step has a shift, even of zero; some step has a negative scale

  MlirValue end;
  ReluSide side; // of the end
  // At the end, the channel is index / repeat % channels along `axis`, which is NO_AXIS while
  // every step has been uniform.
  int axis;
  int64_t channels, repeat;
  MlirOperation refused; // ended the chain for the reason in the graph's error; may be null
  bool roundsQuotient;   // a division has become a product with an inverse that is not exact
} Chain;

// Starts a chain at the value. Release it even if this fails.
bool chainInit(Chain *chain, Graph *graph, int64_t maxGrowth, Direction direction, MlirValue start);
// Adds the step, whose op uses the chain's end, and then all that follow. Accepts a null op.
void chainExtend(Chain *chain, ChainStep step);
void chainRelease(Chain *chain);

static inline MlirOperation chainLastStep(const Chain *chain) {
  return chain->steps.items[chain->steps.count - 1].op;
}

bool chainHasBatchNorm(const Chain *chain);

// Whether a ReLU or a max pool lies in it.
static inline bool chainIsNonlinear(const Chain *chain) {
  return chain->side == AFTER_RELU || chain->pools > 0;
}

// Builds what takes the place of the last step on one side.
typedef MlirValue ReplaceSegment(Builder *b, MlirValue data, ReluSide side, void *argument);

// Removes all steps, and returns their locations, fused.
MlirLocation chainRemove(Chain *chain, ReplaceSegment *replace, void *argument);

#endif
