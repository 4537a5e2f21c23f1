// Chooses the type of the cheap ops that are safe in either, so that few casts are needed.
#ifndef PRECAST_TRANSFORMS_PRECISION_FOLLOWERS_H
#define PRECAST_TRANSFORMS_PRECISION_FOLLOWERS_H

#include "Analysis/TypePlan.h"

// What mixed precision does with a node.
typedef enum Choice {
  CHOICE_NONE, // it does not compute on f32 tensors
  CHOICE_WIDE,
  CHOICE_NARROW,
  CHOICE_FOLLOW,
  CHOICE_AS_OWNER, // it is in a body, which takes one type with the op that holds it
} Choice;

// Turns each CHOICE_FOLLOW into wide or narrow. The slots of all other nodes have their new types.
void settleFollowers(const TypePlan *plan, DType narrow, bool accumulatesNarrow, Choice *choices);

#endif
