// A run of ops, each the only user of the one before, that scales and shifts by channel. Changes of
// layout may lie between its steps, and so may a ReLU and max pools, where the signs allow.
#ifndef PRECAST_TRANSFORMS_FOLD_CHAIN_H
#define PRECAST_TRANSFORMS_FOLD_CHAIN_H

#include "Transforms/Fold/ScaleShift.h"

// Where the scale is to go. It must be positive to cross a ReLU or a pool.
typedef enum Direction { TOWARD_START, TOWARD_END, IN_PLACE } Direction;

typedef struct Step {
  MlirOperation op;
  int dataOperand;
} Step;

// The value's only user, or a null op.
Step onlyUser(MlirValue value);

// The steps on one side of the ReLU, as one pair. Its axis is that at the last of them.
typedef struct Segment {
  ScaleShift pair;
  Step last; // null if there is none
} Segment;

typedef struct Chain {
  Evaluator evaluator;
  Direction direction;
  Segment segments[2];
  bool pastRelu;
  int pools;
  VECTOR(Step) steps;
  OpList crossed;
  size_t crossedBeforeLastStep;

  MlirValue end;
  // At the end, the channel is index / repeat % channels along `axis`, which is negative while
  // every step has been uniform.
  int axis;
  int64_t channels, repeat;
  MlirOperation refused; // ended the chain for the reason in the graph's error; may be null
} Chain;

// Starts a chain at the value. Release it even if this fails.
bool chainInit(Chain *chain, Graph *graph, int64_t maxGrowth, Direction direction, MlirValue start);
// Adds the op, which uses the chain's end, and then all that follow. Accepts a null op.
void chainExtend(Chain *chain, Step step);
void chainRelease(Chain *chain);

// Builds what takes the place of a segment's last step.
typedef MlirValue ReplaceSegment(Builder *b, MlirValue data, int segment, void *argument);

// Removes all steps, and returns their locations, fused.
MlirLocation chainRemove(Chain *chain, ReplaceSegment *replace, void *argument);

#endif
