// What the files that make a TypePlan share: the op in hand, and the ways to give it slots.
#ifndef PRECAST_ANALYSIS_PLANNER_H
#define PRECAST_ANALYSIS_PLANNER_H

#include "Analysis/TypePlan.h"

typedef struct Planner {
  TypePlan *plan;
  Graph *graph;
  // Both by the characters of a symbol's name, which are interned. A pinned symbol keeps its types.
  Map nodeOfSymbol, pinnedSymbols;
  bool castsUnranked; // some dialect of the module can cast a tensor that has no rank
  int node;
  MlirOperation op;
  OpKind kind;
  bool lacksCast; // the op has such a tensor, and no dialect can
} Planner;

static inline Node *currentNode(const Planner *planner) {
  return &planner->plan->nodes[planner->node];
}

// Slots that were added one after the other, as for a list of values.
typedef struct SlotRun {
  int first, count;
} SlotRun;

// Adds a slot to the current op, within its dialect's limits. NO_SLOT if memory ran out.
int addSlot(Planner *planner, SlotKind kind, DType from, DTypeSet legal);
// Each gives a list of the op's values a slot apiece.
SlotRun addOperandSlots(Planner *planner, int firstOperand, SlotKind kind);
SlotRun addResultSlots(Planner *planner, SlotKind kind);

// Whether the slot exists and has this type. The functions below bind only to such a slot.
bool slotHolds(const Planner *planner, int slot, DType dtype);
void bindValue(Planner *planner, MlirValue value, int slot);
void bindOperand(Planner *planner, int operand, int slot);
void bindResults(Planner *planner, int firstSlot);
// The arguments of a region's entry block, from `firstArgument` on.
void bindArguments(Planner *planner, int region, int firstArgument, SlotRun slots);
// Says which slots the terminators of the op's regions feed.
void setYields(Planner *planner, SlotRun slots);

// PlanBoundaries.c. The first is for every op, before any is planned; the second for an op whose
// role is structure.
void declareSymbols(Planner *planner);
void planStructure(Planner *planner);

#endif
