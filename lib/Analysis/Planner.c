// Adds slots, and binds values and ports to them. A binding is skipped where the types do not
// match, so a malformed op, or a failed allocation, only leaves some values with their old types.
#include "Analysis/Planner.h"

#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"

static int nextSlot(const Planner *planner) { return (int)planner->plan->slots.count; }

int addSlot(Planner *planner, SlotKind kind, DType from, DTypeSet legal) {
  Slot slot = {.kind = kind,
               .from = from,
               .to = from,
               .legal = from ? legal : 0,
               .node = planner->node,
               .lastPort = NO_PORT};
  const Dialect *dialect = planner->kind.dialect;
  if (from && dialect->limitTypes) {
    Query query = queryAbout(planner->graph, planner->op);
    slot.limit = dialect->limitTypes(&query, from, &slot.legal);
  }
  if (from && planner->lacksCast)
    slot.limit = "no dialect here can cast a tensor that has no rank";
  int index = nextSlot(planner);
  Node *node = currentNode(planner);
  if (node->slotCount == 0)
    node->firstSlot = index;
  assert(index == node->firstSlot + node->slotCount);
  if (!checkMemory(planner->graph, VECTOR_PUSH(&planner->plan->slots, slot)))
    return NO_SLOT;
  ++node->slotCount;
  return index;
}

SlotRun addOperandSlots(Planner *planner, int firstOperand, SlotKind kind) {
  SlotRun slots = {.first = nextSlot(planner), .count = operandCount(planner->op) - firstOperand};
  for (int i = firstOperand; i < operandCount(planner->op); ++i) {
    DType dtype = valueDType(operandOf(planner->op, i));
    int slot = addSlot(planner, kind, dtype, planner->kind.info->types);
    bindOperand(planner, i, slot);
  }
  return slots;
}

SlotRun addResultSlots(Planner *planner, SlotKind kind) {
  SlotRun slots = {.first = nextSlot(planner), .count = resultCount(planner->op)};
  for (int i = 0; i < slots.count; ++i) {
    DType dtype = valueDType(mlirOperationGetResult(planner->op, i));
    addSlot(planner, kind, dtype, planner->kind.info->types);
  }
  bindResults(planner, slots.first);
  return slots;
}

bool slotHolds(const Planner *planner, int slot, DType dtype) {
  return dtype && slot >= 0 && slot < nextSlot(planner) &&
         slotAt(planner->plan, slot)->from == dtype;
}

void bindValue(Planner *planner, MlirValue value, int slot) {
  if (slotHolds(planner, slot, valueDType(value)))
    checkMemory(planner->graph, mapSet(&planner->plan->slotOfValue, value.ptr, slot));
}

void bindOperand(Planner *planner, int operand, int slot) {
  Port *port = portOf(planner->plan, planner->node, operand);
  if (!slotHolds(planner, slot, port->original))
    return;
  assert(port->slot == NO_SLOT);
  Slot *fed = slotAt(planner->plan, slot);
  port->slot = slot;
  port->previousOfSlot = fed->lastPort;
  fed->lastPort = currentNode(planner)->firstPort + operand;
}

void bindResults(Planner *planner, int firstSlot) {
  for (int i = 0; i < resultCount(planner->op); ++i)
    bindValue(planner, mlirOperationGetResult(planner->op, i), firstSlot + i);
}

void bindArguments(Planner *planner, int region, int firstArgument, SlotRun slots) {
  MlirBlock block = entryBlock(planner->op, region);
  if (!block.ptr)
    return;
  for (int i = 0; i < slots.count && firstArgument + i < mlirBlockGetNumArguments(block); ++i)
    bindValue(planner, mlirBlockGetArgument(block, firstArgument + i), slots.first + i);
}

void setYields(Planner *planner, SlotRun slots) {
  currentNode(planner)->yields = slots.first;
  currentNode(planner)->yieldCount = slots.count;
}
