// Which element types in a module must be equal, and what each may become.
//
// A slot is one choice of type. The operands, results and block arguments that share it, within an
// op or across a region or a call, change together. A policy sets each slot's `to`; an operand
// without a slot keeps its type. Constants, casts and empty tensors have no slot for their result:
// they are made again in whichever types their users want.
#ifndef PRECAST_ANALYSIS_TYPEPLAN_H
#define PRECAST_ANALYSIS_TYPEPLAN_H

#include "Dialects/Graph.h"

enum { NO_SLOT = -1 };

typedef enum SlotKind {
  SLOT_DATA,
  SLOT_AUXILIARY, // a parameter, an index or a truth value
  SLOT_ACCUMULATOR,
  SLOT_CAST_INPUT,
  SLOT_BOUNDARY, // of a region, a private function or a variable
  SLOT_PUBLIC,   // of a public function
} SlotKind;

typedef struct Slot {
  SlotKind kind;
  DType from, to;
  DTypeSet legal;
  const char *limit; // if not null, why the type cannot change
  int node;
  int lastPort; // of the operands that feed it; the ports link to the earlier ones
} Slot;

// One operand of one op.
typedef struct Port {
  MlirValue value;
  DType original;
  int slot, previousOfSlot;
} Port;

// One op. Nodes are in the order of the graph's ops.
typedef struct Node {
  int firstPort;
  int firstSlot, slotCount;
  int data, accumulator;  // its slots for T and A, or NO_SLOT
  int yields, yieldCount; // the run of slots that its regions yield to
  bool remade;            // a constant, a plain cast or an empty tensor
} Node;

typedef struct TypePlan {
  Graph *graph;
  VECTOR(Slot) slots;
  VECTOR(Port) ports;
  Node *nodes;
  Map nodeOfOp, slotOfValue;
} TypePlan;

// Every slot starts with `to` equal to `from`. Release the plan even if this fails.
bool planTypes(TypePlan *plan, Graph *graph);
void planRelease(TypePlan *plan);

// Negative for a null op, or one that is not in the plan.
static inline int nodeOf(const TypePlan *plan, MlirOperation op) {
  return op.ptr ? (int)mapGet(&plan->nodeOfOp, op.ptr, -1) : -1;
}

static inline MlirOperation opOfNode(const TypePlan *plan, int node) {
  return plan->graph->ops.items[node];
}

// These are null where there is no slot.
static inline Slot *slotAt(const TypePlan *plan, int index) {
  return index < 0 ? NULL : &plan->slots.items[index];
}

static inline Slot *slotOfValue(const TypePlan *plan, MlirValue value) {
  return slotAt(plan, (int)mapGet(&plan->slotOfValue, value.ptr, NO_SLOT));
}

static inline Port *portOf(const TypePlan *plan, int node, int operand) {
  return &plan->ports.items[plan->nodes[node].firstPort + operand];
}

static inline bool slotAccepts(const Slot *slot, DType dtype) {
  return !slot->limit && dtypeIn(dtype, slot->legal);
}

#endif
