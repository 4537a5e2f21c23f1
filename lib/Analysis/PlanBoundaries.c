// The slots through which values pass into and out of regions, functions and variables. Each
// carried value has one, which all the places that it passes through share:
//
//   %r = for %i = %low to %high step %one iter_args(%a = %x) {     %x's port, %a, %y's port
//     %y = ...                                                     and %r are one slot
//     yield %y
//   }
//
// A function owns a slot for each argument and result, and a variable owns one. Calls, returns,
// reads and writes bind to those and have none of their own.
#include "Analysis/Planner.h"
#include "Bridge/Bridge.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"

// The symbol that the current op defines or uses.
static const void *currentSymbol(const Planner *planner) {
  return symbolKey(getAttr(planner->op, planner->kind.info->attr));
}

static void pinSymbol(Planner *planner, const void *symbol) {
  checkMemory(planner->graph, mapSet(&planner->pinnedSymbols, symbol, true));
}

static void pinIfSymbol(MlirAttribute attr, void *planner) {
  if (mlirAttributeIsASymbolRef(attr) && symbolKey(attr))
    pinSymbol(planner, symbolKey(attr));
}

static void defineSymbol(Planner *planner) {
  const void *symbol = currentSymbol(planner);
  if (!symbol)
    return;
  // Nested modules may repeat a name; neither of the two is then safe to change.
  if (mapGet(&planner->nodeOfSymbol, symbol, NO_NODE) != NO_NODE)
    pinSymbol(planner, symbol);
  else
    checkMemory(planner->graph, mapSet(&planner->nodeOfSymbol, symbol, planner->node));
}

// The node that defines the current op's symbol, or null if that must keep its types.
static const Node *findDefinition(const Planner *planner) {
  const void *symbol = currentSymbol(planner);
  if (!symbol || mapGet(&planner->pinnedSymbols, symbol, false))
    return NULL;
  int64_t node = mapGet(&planner->nodeOfSymbol, symbol, NO_NODE);
  return node == NO_NODE ? NULL : &planner->plan->nodes[node];
}

static void pinSlots(Planner *planner, const char *limit) {
  for (int i = 0; i < currentNode(planner)->slotCount; ++i)
    slotOfNode(planner->plan, planner->node, i)->limit = limit;
}

// A function's slots are those of its arguments, then those of its results.
static void declareFunction(Planner *planner) {
  MlirType type = signatureOf(planner->kind.info, planner->op);
  SlotKind kind = isPublic(planner->kind.info, planner->op) ? SLOT_PUBLIC : SLOT_BOUNDARY;
  int inputs = (int)mlirFunctionTypeGetNumInputs(type);
  int results = (int)mlirFunctionTypeGetNumResults(type);
  for (int i = 0; i < inputs; ++i)
    addSlot(planner, kind, dtypeOf(mlirFunctionTypeGetInput(type, i)), ANY_DTYPE);
  for (int i = 0; i < results; ++i)
    addSlot(planner, kind, dtypeOf(mlirFunctionTypeGetResult(type, i)), ANY_DTYPE);
  int first = currentNode(planner)->firstSlot;
  bindArguments(planner, 0, 0, (SlotRun){.first = first, .count = inputs});
  setYields(planner, (SlotRun){.first = first + inputs, .count = results});
  if (!entryBlock(planner->op, 0).ptr)
    pinSlots(planner, "it is external");
}

// To its users, a variable is a function whose one slot is both argument and result.
static void declareVariable(Planner *planner) {
  const OpInfo *info = planner->kind.info;
  DType dtype = dtypeOf(mlirTypeAttrGetValue(getAttr(planner->op, info->names.elementType)));
  int slot = addSlot(planner, SLOT_BOUNDARY, dtype, info->types);
  setYields(planner, (SlotRun){.first = slot, .count = 1});
}

void declareSymbols(Planner *planner) {
  Role role = planner->kind.info->role;
  if (roleIsOpaque(role)) {
    bridgeVisitAttributes(planner->op, pinIfSymbol, planner);
  } else if (role == ROLE_FUNCTION) {
    defineSymbol(planner);
    declareFunction(planner);
  } else if (role == ROLE_VARIABLE) {
    defineSymbol(planner);
    declareVariable(planner);
  }
}

// A call, or a read or write of a variable.
static void planSymbolUser(Planner *planner) {
  const Node *definition = findDefinition(planner);
  if (!definition)
    return;
  for (int i = 0; i < operandCount(planner->op); ++i)
    bindOperand(planner, i, definition->firstSlot + i);
  bindResults(planner, definition->yields);
}

// The operands after the first `controls` are handed into the op's regions.
static SlotRun addCarriedSlots(Planner *planner, int controls) {
  return addOperandSlots(planner, (int)minInt(controls, operandCount(planner->op)), SLOT_BOUNDARY);
}

// Just one of the op's regions runs, once.
static void planBranches(Planner *planner) {
  enum { SELECTOR = 1 };
  SlotRun inputs = addCarriedSlots(planner, SELECTOR);
  bindArguments(planner, 0, 0, inputs);
  bindArguments(planner, 1, 0, inputs);
  setYields(planner, addResultSlots(planner, SLOT_BOUNDARY));
}

static void planFor(Planner *planner) {
  enum { BOUNDS_AND_STEP = 3, COUNTER = 1 };
  SlotRun carried = addCarriedSlots(planner, BOUNDS_AND_STEP);
  bindArguments(planner, 0, COUNTER, carried);
  bindResults(planner, carried.first);
  setYields(planner, carried);
}

static void planWhile(Planner *planner) {
  SlotRun carried = addCarriedSlots(planner, 0);
  bindArguments(planner, 0, 0, carried);
  bindArguments(planner, 1, 0, carried);
  bindResults(planner, carried.first);
  setYields(planner, carried);
}

// The second phase yields to the first one's slots. The results' slots come straight after those.
static void planTwoPhaseWhile(Planner *planner) {
  SlotRun before = addCarriedSlots(planner, 0);
  bindArguments(planner, 0, 0, before);
  SlotRun after = addResultSlots(planner, SLOT_BOUNDARY);
  bindArguments(planner, 1, 0, after);
  setYields(planner, before);
}

static void planYield(Planner *planner, const Node *owner) {
  // The first region of a one-phase loop yields only its condition.
  MlirOperation parent = mlirOperationGetParentOperation(planner->op);
  if (roleOf(planner->graph, parent) == ROLE_WHILE &&
      mlirOperationGetBlock(planner->op).ptr == entryBlock(parent, 0).ptr)
    return;
  for (int i = 0; i < minInt(operandCount(planner->op), owner->yieldCount); ++i)
    bindOperand(planner, i, owner->yields + i);
}

static void planCondition(Planner *planner, const Node *loop) {
  enum { CONDITION = 1 };
  int firstResultSlot = loop->yields + loop->yieldCount;
  for (int i = CONDITION; i < operandCount(planner->op); ++i)
    bindOperand(planner, i, firstResultSlot + i - CONDITION);
}

static void planTerminator(Planner *planner) {
  int parent = nodeOf(planner->plan, mlirOperationGetParentOperation(planner->op));
  if (parent == NO_NODE)
    return;
  if (planner->kind.info->role == ROLE_CONDITION)
    planCondition(planner, &planner->plan->nodes[parent]);
  else
    planYield(planner, &planner->plan->nodes[parent]);
}

void planStructure(Planner *planner) {
  switch (planner->kind.info->role) {
  case ROLE_FUNCTION:
  case ROLE_VARIABLE:
    if (!findDefinition(planner))
      pinSlots(planner, "an op that Precast does not know refers to it");
    break;
  case ROLE_CALL:
  case ROLE_VARIABLE_ACCESS: planSymbolUser(planner); break;
  case ROLE_YIELD:
  case ROLE_CONDITION: planTerminator(planner); break;
  case ROLE_IF:
  case ROLE_SWITCH:
  case ROLE_SCOPE: planBranches(planner); break;
  case ROLE_FOR: planFor(planner); break;
  case ROLE_WHILE: planWhile(planner); break;
  case ROLE_TWO_PHASE_WHILE: planTwoPhaseWhile(planner); break;
  default: assert(!"every role of structure has a case");
  }
}
