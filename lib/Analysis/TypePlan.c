#include "Analysis/TypePlan.h"

#include "Bridge/Bridge.h"
#include "Support/Checked.h"

#include <string.h>

typedef struct Planner {
  TypePlan *plan;
  Graph *graph;
  Map nodeOfSymbol, pinnedSymbols; // both by the name's characters, which are interned
  int node;
  MlirOperation op;
  OpKind kind;
} Planner;

static Node *current(const Planner *planner) { return &planner->plan->nodes[planner->node]; }

static int addSlot(Planner *planner, SlotKind kind, DType from, DTypeSet legal) {
  Slot slot = {kind, from, from, from ? legal : 0, .node = planner->node, .lastPort = -1};
  const Dialect *dialect = planner->kind.dialect;
  if (from && dialect->limitTypes && kind != SLOT_AUXILIARY)
    slot.limit = dialect->limitTypes(planner->graph, planner->op, from, &slot.legal);
  if (!allocated(planner->graph, VECTOR_PUSH(&planner->plan->slots, slot)))
    return NO_SLOT;
  ++current(planner)->slotCount;
  return (int)planner->plan->slots.count - 1;
}

static int nextSlot(const Planner *planner) { return (int)planner->plan->slots.count; }

static bool slotHolds(const Planner *planner, int slot, DType dtype) {
  return dtype && slot >= 0 && slot < nextSlot(planner) &&
         slotAt(planner->plan, slot)->from == dtype;
}

static void bindValue(Planner *planner, MlirValue value, int slot) {
  if (slotHolds(planner, slot, valueDType(value)))
    allocated(planner->graph, mapSet(&planner->plan->slotOfValue, value.ptr, slot));
}

static void bindOperand(Planner *planner, int operand, int slot) {
  Port *port = portOf(planner->plan, planner->node, operand);
  if (!slotHolds(planner, slot, port->original))
    return;
  port->slot = slot;
  port->previousOfSlot = slotAt(planner->plan, slot)->lastPort;
  slotAt(planner->plan, slot)->lastPort = current(planner)->firstPort + operand;
}

// Binds the arguments of a region's entry block, from `first` on, to a run of slots.
static void bindArguments(Planner *planner, int region, int first, int slots, int count) {
  MlirBlock block = entryBlock(planner->op, region);
  for (int i = 0; block.ptr && i < count && first + i < mlirBlockGetNumArguments(block); ++i)
    bindValue(planner, mlirBlockGetArgument(block, first + i), slots + i);
}

// Both give each value a slot of its own, and return the first.
static int addOperandSlots(Planner *planner, int first, SlotKind kind) {
  int slots = nextSlot(planner);
  for (int i = first; i < operandCount(planner->op); ++i)
    bindOperand(
        planner, i,
        addSlot(planner, kind, valueDType(operandOf(planner->op, i)), planner->kind.info->types));
  return slots;
}

static void bindResults(Planner *planner, int slots) {
  for (int i = 0; i < resultCount(planner->op); ++i)
    bindValue(planner, mlirOperationGetResult(planner->op, i), slots + i);
}

static int addResultSlots(Planner *planner) {
  int slots = nextSlot(planner);
  for (int i = 0; i < resultCount(planner->op); ++i)
    addSlot(planner, SLOT_BOUNDARY, valueDType(mlirOperationGetResult(planner->op, i)),
            planner->kind.info->types);
  bindResults(planner, slots);
  return slots;
}

static void setYields(Planner *planner, int slots, int count) {
  current(planner)->yields = slots;
  current(planner)->yieldCount = count;
}

static const void *symbolKey(MlirAttribute name) {
  if (name.ptr && mlirAttributeIsASymbolRef(name))
    return mlirSymbolRefAttrGetLeafReference(name).data;
  return name.ptr && mlirAttributeIsAString(name) ? mlirStringAttrGetValue(name).data : NULL;
}

static const void *symbolOf(const Planner *planner) {
  return symbolKey(getAttr(planner->op, planner->kind.info->attr));
}

static void pinSymbol(MlirAttribute attr, void *opaque) {
  Planner *planner = opaque;
  if (mlirAttributeIsASymbolRef(attr) && symbolKey(attr))
    allocated(planner->graph, mapSet(&planner->pinnedSymbols, symbolKey(attr), true));
}

static void declareSymbol(Planner *planner) {
  const void *symbol = symbolOf(planner);
  // Nested modules may repeat a name; neither of the two is then safe to change.
  if (symbol)
    allocated(planner->graph, mapGet(&planner->nodeOfSymbol, symbol, -1) < 0
                                  ? mapSet(&planner->nodeOfSymbol, symbol, planner->node)
                                  : mapSet(&planner->pinnedSymbols, symbol, true));
}

// The node that defines the symbol which this op names, or null if that must keep its types.
static const Node *findSymbol(const Planner *planner) {
  const void *symbol = symbolOf(planner);
  int64_t node = symbol ? mapGet(&planner->nodeOfSymbol, symbol, -1) : -1;
  return node < 0 || mapGet(&planner->pinnedSymbols, symbol, false) ? NULL
                                                                    : &planner->plan->nodes[node];
}

static void pinSlots(Planner *planner, const char *limit) {
  for (int i = 0; i < current(planner)->slotCount; ++i)
    slotAt(planner->plan, current(planner)->firstSlot + i)->limit = limit;
}

// A function's slots are those of its arguments, then those of its results.
static void planFunction(Planner *planner) {
  MlirType type = mlirTypeAttrGetValue(getAttr(planner->op, "function_type"));
  bool isPublic = strcmp(stringOr(planner->op, "sym_visibility", "public"), "public") == 0;
  SlotKind kind = isPublic ? SLOT_PUBLIC : SLOT_BOUNDARY;
  int inputs = (int)mlirFunctionTypeGetNumInputs(type);
  int results = (int)mlirFunctionTypeGetNumResults(type);
  for (int i = 0; i < inputs + results; ++i)
    addSlot(planner, kind,
            dtypeOf(i < inputs ? mlirFunctionTypeGetInput(type, i)
                               : mlirFunctionTypeGetResult(type, i - inputs)),
            ANY_DTYPE);
  bindArguments(planner, 0, 0, current(planner)->firstSlot, inputs);
  setYields(planner, current(planner)->firstSlot + inputs, results);
  if (!entryBlock(planner->op, 0).ptr)
    pinSlots(planner, "it is external");
}

static void planVariable(Planner *planner) {
  DType dtype = dtypeOf(mlirTypeAttrGetValue(getAttr(planner->op, "type")));
  addSlot(planner, SLOT_BOUNDARY, dtype, planner->kind.info->types);
  setYields(planner, current(planner)->firstSlot, 1);
}

// A call, or a read or write of a variable.
static void planSymbolUser(Planner *planner) {
  const Node *symbol = findSymbol(planner);
  for (int i = 0; symbol && i < operandCount(planner->op); ++i)
    bindOperand(planner, i, symbol->firstSlot + i);
  if (symbol)
    bindResults(planner, symbol->yields);
}

static void planControlFlow(Planner *planner) {
  Role role = planner->kind.info->role;
  // A condition, or a loop's bounds and step, come before the values that are handed in.
  int first = (int)minInt(role == ROLE_IF    ? 1
                          : role == ROLE_FOR ? 3
                                             : 0,
                          operandCount(planner->op));
  int count = operandCount(planner->op) - first;
  int slots = addOperandSlots(planner, first, SLOT_BOUNDARY);
  bindArguments(planner, 0, role == ROLE_FOR, slots, count);
  if (role == ROLE_TWO_PHASE_WHILE) {
    bindArguments(planner, 1, 0, addResultSlots(planner), resultCount(planner->op));
    setYields(planner, slots, count);
    return;
  }
  bindArguments(planner, 1, 0, slots, count);
  if (role == ROLE_IF)
    slots = addResultSlots(planner);
  else
    bindResults(planner, slots);
  setYields(planner, slots, resultCount(planner->op));
}

static void planYield(Planner *planner) {
  MlirOperation parent = mlirOperationGetParentOperation(planner->op);
  int node = nodeOf(planner->plan, parent);
  if (node < 0 || (roleOf(planner->graph, parent) == ROLE_WHILE &&
                   mlirOperationGetBlock(planner->op).ptr == entryBlock(parent, 0).ptr))
    return;
  const Node *owner = &planner->plan->nodes[node];
  if (planner->kind.info->role == ROLE_CONDITION) {
    for (int i = 1; i < operandCount(planner->op); ++i)
      bindOperand(planner, i, owner->yields + owner->yieldCount + i - 1);
    return;
  }
  for (int i = 0; i < minInt(operandCount(planner->op), owner->yieldCount); ++i)
    bindOperand(planner, i, owner->yields + i);
}

static bool isSummedInto(Graph *graph, MlirValue argument) {
  FOR_EACH_USE (use, argument)
    if (kindOf(graph, mlirOpOperandGetOwner(use)).info->op == OPERATOR_ADD)
      return true;
  return false;
}

// Each operand has a type of its own, shared with one argument of the body. The last operands are
// the outputs, which the body yields and the op returns.
static void planStructured(Planner *planner) {
  MlirOperation op = planner->op;
  MlirBlock body = entryBlock(op, 0);
  MlirOperation yield = body.ptr ? mlirBlockGetTerminator(body) : NO_OP;
  if (!yield.ptr || operandCount(yield) > operandCount(op))
    return;
  int slots = addOperandSlots(planner, 0, SLOT_DATA);
  int firstOutput = operandCount(op) - operandCount(yield);
  bindArguments(planner, 0, 0, slots, operandCount(op));
  bindResults(planner, slots + firstOutput);
  setYields(planner, slots + firstOutput, operandCount(yield));
  if (planner->graph->failed || !operandCount(op))
    return;
  current(planner)->data = slots;
  bool reduces = !opIs(op, "linalg.generic") || attrMentions(op, "iterator_types", "reduction");
  for (int i = firstOutput; reduces && i < mlirBlockGetNumArguments(body); ++i) {
    if (i > 0 && isSummedInto(planner->graph, mlirBlockGetArgument(body, i))) {
      slotAt(planner->plan, slots + i)->kind = SLOT_ACCUMULATOR;
      current(planner)->accumulator = slots + i;
    }
  }
}

// The slots of one op's letters.
typedef struct Letters {
  int parameter, index;
} Letters;

static int slotOfLetter(Planner *planner, Letters *letters, char letter, DType dtype) {
  Node *node = current(planner);
  DTypeSet legal = typesOfLetter(planner->kind.info, letter);
  if (!dtype || letter == '.')
    return NO_SLOT;
  if (letter == 'B')
    return addSlot(planner, SLOT_AUXILIARY, dtype, legal);
  int *slot = letter == 'T'   ? &node->data
              : letter == 'A' ? &node->accumulator
              : letter == 'P' ? &letters->parameter
                              : &letters->index;
  SlotKind kind = letter == 'T' ? SLOT_DATA : letter == 'A' ? SLOT_ACCUMULATOR : SLOT_AUXILIARY;
  if (*slot == NO_SLOT)
    *slot = addSlot(planner, kind, dtype, legal);
  // An op with a wider result, such as a product of i8s, can only widen its operands to match.
  else if (!slotHolds(planner, *slot, dtype))
    slotAt(planner->plan, *slot)->legal &=
        DTYPE_BIT(dtype) | (dtypeIsFloat(dtype) && dtypeBits(dtype) >= 32 ? HALF_DTYPES : 0);
  return *slot;
}

static void planByPorts(Planner *planner) {
  MlirOperation op = planner->op;
  const OpInfo *info = planner->kind.info;
  Letters letters = {NO_SLOT, NO_SLOT};
  // The arithmetic in the body of a sum has the type of the sum.
  int parent = nodeOf(planner->plan, mlirOperationGetParentOperation(op));
  int sum = parent < 0 ? NO_SLOT : planner->plan->nodes[parent].accumulator;
  int first = portLetter(info, false, 0) == '.';
  if (operandCount(op) > first && slotHolds(planner, sum, valueDType(operandOf(op, first))))
    current(planner)->data = sum;
  for (int i = 0; i < operandCount(op); ++i)
    bindOperand(
        planner, i,
        slotOfLetter(planner, &letters, portLetter(info, false, i), valueDType(operandOf(op, i))));
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    bindValue(planner, result,
              slotOfLetter(planner, &letters, portLetter(info, true, i), valueDType(result)));
  }
  setYields(planner, current(planner)->data, current(planner)->data != NO_SLOT);
}

static void planCast(Planner *planner) {
  DType from = valueDType(operandOf(planner->op, 0));
  int slot = addSlot(planner, SLOT_CAST_INPUT, from, ANY_DTYPE);
  if (slot == NO_SLOT || !from || !valueDType(resultOf(planner->op)) ||
      slotAt(planner->plan, slot)->limit)
    return;
  bindOperand(planner, 0, slot);
  current(planner)->remade = true;
}

// The C API can rebuild only the types that shapeOf can read.
static bool hasHugeRank(MlirValue value) {
  MlirType type = mlirValueGetType(value);
  return mlirTypeIsARankedTensor(type) && mlirShapedTypeGetRank(type) > MAX_RANK;
}

static void checkRanks(Planner *planner) {
  bool huge = false;
  for (int i = 0; i < operandCount(planner->op); ++i)
    huge |= hasHugeRank(operandOf(planner->op, i));
  for (int i = 0; i < resultCount(planner->op); ++i)
    huge |= hasHugeRank(mlirOperationGetResult(planner->op, i));
  if (huge) {
    errorSet(&planner->graph->compute.error, "a tensor has more axes than the limit of %d",
             MAX_RANK);
    reportError(planner->graph, planner->op);
  }
}

static void planOp(Planner *planner) {
  const OpInfo *info = planner->kind.info;
  switch (info->role) {
  case ROLE_FUNCTION:
  case ROLE_VARIABLE:
    if (!findSymbol(planner))
      pinSlots(planner, "an op that Precast does not know refers to it");
    break;
  case ROLE_CONSTANT:
    current(planner)->remade =
        resultCount(planner->op) == 1 && isConstant(planner->graph, resultOf(planner->op));
    break;
  case ROLE_EMPTY: current(planner)->remade = true; break;
  case ROLE_CAST: planCast(planner); break;
  case ROLE_CALL:
  case ROLE_VARIABLE_ACCESS: planSymbolUser(planner); break;
  case ROLE_YIELD:
  case ROLE_CONDITION: planYield(planner); break;
  case ROLE_IF:
  case ROLE_FOR:
  case ROLE_WHILE:
  case ROLE_TWO_PHASE_WHILE: planControlFlow(planner); break;
  default:
    if (info->structured)
      planStructured(planner);
    else if (info->ports)
      planByPorts(planner);
  }
}

static void visit(Planner *planner, size_t node) {
  planner->node = (int)node;
  planner->op = planner->graph->ops.items[node];
  planner->kind = kindOf(planner->graph, planner->op);
  if (!current(planner)->slotCount)
    current(planner)->firstSlot = nextSlot(planner);
}

// Symbols come first, since a call may precede its function.
static void declareOp(Planner *planner) {
  TypePlan *plan = planner->plan;
  Role role = planner->kind.info->role;
  *current(planner) = (Node){(int)plan->ports.count, nextSlot(planner), 0, NO_SLOT, NO_SLOT};
  bool success = mapSet(&plan->nodeOfOp, planner->op.ptr, planner->node);
  for (int i = 0; i < operandCount(planner->op); ++i) {
    MlirValue operand = operandOf(planner->op, i);
    success =
        success && VECTOR_PUSH(&plan->ports, (Port){operand, valueDType(operand), NO_SLOT, -1});
  }
  allocated(planner->graph, success);
  checkRanks(planner);
  if (role == ROLE_UNKNOWN)
    bridgeVisitAttributes(planner->op, pinSymbol, planner);
  if (role == ROLE_FUNCTION || role == ROLE_VARIABLE) {
    declareSymbol(planner);
    (role == ROLE_FUNCTION ? planFunction : planVariable)(planner);
  }
}

bool planTypes(TypePlan *plan, Graph *graph) {
  *plan = (TypePlan){graph, .nodes = calloc(graph->ops.count + 1, sizeof(Node))};
  Planner planner = {plan, graph};
  if (!plan->nodes)
    return allocated(graph, false);
  for (int phase = 0; phase < 2; ++phase) {
    for (size_t node = 0; node < graph->ops.count && !graph->failed; ++node) {
      visit(&planner, node);
      (phase ? planOp : declareOp)(&planner);
    }
  }
  mapFree(&planner.nodeOfSymbol);
  mapFree(&planner.pinnedSymbols);
  return !graph->failed;
}

void planRelease(TypePlan *plan) {
  VECTOR_FREE(&plan->slots);
  VECTOR_FREE(&plan->ports);
  free(plan->nodes);
  mapFree(&plan->nodeOfOp);
  mapFree(&plan->slotOfValue);
}
