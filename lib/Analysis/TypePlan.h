// Which element types in a module must be equal, and what each may become.
//
// A slot is one choice of type. The operands, results and block arguments that share it, within an
// op or across a region or a call, change together. A policy sets each slot's `to`; an operand
// without a slot keeps its type. Constants, casts and empty tensors have no slot for their result:
// they are made again in whichever types their users want.
#ifndef PRECAST_ANALYSIS_TYPEPLAN_H
#define PRECAST_ANALYSIS_TYPEPLAN_H

#include "Rewrite/Graph.h"

#include <assert.h>

enum { NO_SLOT = -1, NO_PORT = -1, NO_NODE = -1 };

typedef enum SlotKind {
  SLOT_DATA,        // what an op computes in
  SLOT_AUXILIARY,   // a parameter, an index or a truth value
  SLOT_ACCUMULATOR, // what it sums in
  SLOT_CAST_INPUT,
  SLOT_BOUNDARY, // of a region, a private function or a variable
  SLOT_PUBLIC,   // of a public function
} SlotKind;

typedef struct Slot {
  SlotKind kind;
  DType from, to;
  DTypeSet legal;    // what `to` may be
  const char *limit; // if not null, why the type cannot change
  int node;          // the op that it belongs to
  int lastPort;      // of the operands that feed it, or NO_PORT; each links to the one before
} Slot;

// One operand of one op.
typedef struct Port {
  MlirValue value;
  DType original;
  int slot, previousOfSlot;
} Port;

// One op. Nodes are in the order of the graph's ops.
typedef struct Node {
  int firstPort; // it has one for each operand
  int firstSlot, slotCount;
  int data, accumulator;  // its slots for T and A (the last, if it has several), or NO_SLOT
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

// NO_NODE for a null op, or one that is not in the plan.
static inline int nodeOf(const TypePlan *plan, MlirOperation op) {
  return op.ptr ? (int)mapGet(&plan->nodeOfOp, op.ptr, NO_NODE) : NO_NODE;
}

static inline MlirOperation opOfNode(const TypePlan *plan, int node) {
  return plan->graph->ops.items[node];
}

// The nodes between `node` and this one are the ops in its regions, at any depth.
int nodeAfterRegions(const TypePlan *plan, int node);

// These are null where there is no slot.
static inline Slot *slotAt(const TypePlan *plan, int index) {
  return index == NO_SLOT ? NULL : &plan->slots.items[index];
}

static inline Slot *slotOfValue(const TypePlan *plan, MlirValue value) {
  return slotAt(plan, (int)mapGet(&plan->slotOfValue, value.ptr, NO_SLOT));
}

static inline Port *portOf(const TypePlan *plan, int node, int operand) {
  return &plan->ports.items[plan->nodes[node].firstPort + operand];
}

// Null for a use by an op that was built after the plan.
static inline Port *portOfUse(const TypePlan *plan, MlirOpOperand use) {
  int node = nodeOf(plan, mlirOpOperandGetOwner(use));
  return node == NO_NODE ? NULL : portOf(plan, node, (int)mlirOpOperandGetOperandNumber(use));
}

static inline Slot *slotOfUse(const TypePlan *plan, MlirOpOperand use) {
  const Port *port = portOfUse(plan, use);
  return port ? slotAt(plan, port->slot) : NULL;
}

// The node's own slots are numbered from zero.
static inline Slot *slotOfNode(const TypePlan *plan, int node, int index) {
  assert(index < plan->nodes[node].slotCount);
  return &plan->slots.items[plan->nodes[node].firstSlot + index];
}

// Whether the value is the result of a constant, a plain cast or an empty tensor.
static inline bool isRemade(const TypePlan *plan, MlirValue value) {
  int node = nodeOf(plan, definingOp(value));
  return node != NO_NODE && plan->nodes[node].remade;
}

// Whether values pass through the slot, into or out of a region, a function or a variable.
static inline bool isBoundary(const Slot *slot) {
  return slot && (slot->kind == SLOT_BOUNDARY || slot->kind == SLOT_PUBLIC);
}

static inline bool slotChanges(const Slot *slot) { return slot && slot->to != slot->from; }

static inline bool slotAccepts(const Slot *slot, DType dtype) {
  return !slot->limit && dtypeIn(dtype, slot->legal);
}

#endif
