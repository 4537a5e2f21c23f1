// One attempt to fold a chain into a layer, and what the two directions of that share. Each first
// plans, which computes the new constants and may fail, and then applies, which cannot.
#ifndef PRECAST_TRANSFORMS_FOLD_CHAINFOLD_H
#define PRECAST_TRANSFORMS_FOLD_CHAINFOLD_H

#include "Analysis/Folds/FoldSafety.h"
#include "Transforms/Fold/Chain.h"
#include "Transforms/Fold/Layer.h"

// One round of the pass.
typedef struct Folder {
  Graph *graph;
  FoldSafety *safety;
  int64_t maxGrowth;
  bool sparesProducts; // their weights may become levels, whose groups lie across the inputs
  Map settled;         // steps that are already as folded as they can be
  bool changed;
} Folder;

void settle(Folder *folder, MlirOperation step);

// It starts zeroed, but for its folder.
typedef struct Fold {
  Folder *folder;
  Chain chain;
  Layer layer;
  Tensor scale;                  // of the whole chain
  Tensor leftShifts[RELU_SIDES]; // what each side must still add, rounded; zeroed for nothing
} Fold;

void foldRelease(Fold *fold);
// Starts the fold's chain at a step, and extends it. False if it has no step.
bool startChain(Fold *fold, ChainStep head, Direction direction);
// Sets the fold's scale.
bool multiplyScales(Fold *fold);
// Whether the fold does more than put the same adds in the same number of places.
bool isProgress(const Fold *fold, size_t addsLeft);
// Fails unless the op's dialect can apply a vector to its result with this operator.
bool checkCanBuild(Graph *graph, MlirOperation op, Operator needed);
// Fails if the chain's result may change from -0 to 0 or back, or miss a whole number, where that
// matters.
bool checkReadersOfChain(const Chain *chain);
// Plans an add in the place of that side's last step.
bool leaveShift(Fold *fold, ReluSide side, const Tensor *shift);
void declineFold(const Fold *fold, MlirOperation op);

// Removes the steps, adds the shifts that are left, and gives the layer its new constants and its
// share of the locations.
void commitFold(Fold *fold);
// The op's result now holds other values. `range` is what was recorded of those; it may be null.
void outdate(Folder *folder, MlirOperation op, MlirAttribute range);
// The same for the first `count` ops that the chain crossed.
void outdateCrossed(Fold *fold, size_t count, MlirAttribute range);
// Adds a rounded shift to the layer's result: by the dialect's bias add, if it has one.
MlirValue buildBias(Builder *b, const Fold *fold, const Tensor *shift, int axis);

// FoldBackward.c: folds the chain that follows the layer into it.
void foldBackward(Folder *folder, MlirOperation layer);
// FoldForward.c: folds the chain that starts at `head` into the layer after it, if it can.
bool foldForward(Folder *folder, ChainStep head);

#endif
