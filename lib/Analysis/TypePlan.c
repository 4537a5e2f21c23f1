// Finds the choices of type that a precision policy has, so that it never makes an invalid op.
//
// A first walk gives each op a node, and each operand a port, and declares functions and variables,
// since a call may precede its function. A second gives each op its slots: by the letters of its
// row's ports (Dialects/Ports.h), by its body, or by the values that it hands on
// (PlanBoundaries.c).
//
//   %w = const                                  no slot: it is made again in any type
//   %a = matmul(%x, %w)       ports "T:A"       slot 0: the ports of %x and %w;  slot 1: %a
//   %b = mul(%a, %a, %shift)  ports "TT.:T"     slot 2: both ports of %a, and %b
//
// A value's slot is that of the op which makes it, and a port's is that of the op which takes it.
// Where a policy gives the two different types, a cast goes between them.
#include "Analysis/TypePlan.h"

#include "Analysis/Planner.h"
#include "Dialects/Ports.h"
#include "IR/Marks.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Remarks.h"

static bool picksAnOperand(const OpInfo *info) {
  return info->op == OPERATOR_MAXIMUM || info->op == OPERATOR_MINIMUM ||
         info->op == OPERATOR_SELECT;
}

// Whether the body computes with the value, or with what it picks between that and others. To
// compare it, or to yield it as it is, rounds nothing.
static bool entersArithmetic(Graph *graph, MlirValue value, int picksLeft) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (resultCount(user) == 0) {
      // A yield from a region within the body hands the value to ops that are not followed.
      if (!structuredOpAround(graph, user).ptr)
        return true;
    } else if (picksAnOperand(infoOf(graph, user))) {
      if (picksLeft == 0 || entersArithmetic(graph, resultOf(user), picksLeft - 1))
        return true;
    } else if (valueDType(resultOf(user)) != DTYPE_I1) {
      return true;
    }
  }
  return false;
}

// An output is an accumulator if the loops come back to its elements, and the body computes with
// them: in a sum, a difference, a fused product or anything else that would round at each step.
static void markAccumulators(Planner *planner, SlotRun slots, int firstOutput) {
  enum { MOST_PICKS = 4 };
  MlirBlock body = entryBlock(planner->op, 0);
  if (planner->kind.info->body.isParallel)
    return;
  for (int i = firstOutput; i < mlirBlockGetNumArguments(body); ++i) {
    if (entersArithmetic(planner->graph, mlirBlockGetArgument(body, i), MOST_PICKS)) {
      slotAt(planner->plan, slots.first + i)->kind = SLOT_ACCUMULATOR;
      currentNode(planner)->accumulator = slots.first + i;
    }
  }
}

// Each operand has a type of its own, shared with one argument of the body. The last operands are
// the outputs, which the body yields and the op returns.
static void planByBody(Planner *planner) {
  MlirOperation op = planner->op;
  MlirBlock body = entryBlock(op, 0);
  MlirOperation yield = body.ptr ? mlirBlockGetTerminator(body) : NO_OP;
  if (!yield.ptr || operandCount(yield) > operandCount(op))
    return;
  SlotRun slots = addOperandSlots(planner, 0, SLOT_DATA);
  int firstOutput = operandCount(op) - operandCount(yield);
  SlotRun outputs = {.first = slots.first + firstOutput, .count = operandCount(yield)};
  bindArguments(planner, 0, 0, slots);
  bindResults(planner, outputs.first);
  setYields(planner, outputs);
  if (planner->graph->failed || slots.count == 0)
    return;
  currentNode(planner)->data = slots.first;
  markAccumulators(planner, slots, firstOutput);
}

// The slots of the letters that one op's ports share. Its node has those of the other two.
typedef struct Letters {
  int parameter, index;
} Letters;

// Gives `*shared` a slot if this is the first port with its letter.
static int shareSlot(Planner *planner, int *shared, SlotKind kind, PortLetter letter, DType dtype) {
  if (*shared == NO_SLOT) {
    *shared = addSlot(planner, kind, dtype, typesOfLetter(planner->kind.info, letter));
  } else if (!slotHolds(planner, *shared, dtype)) {
    // The op has a wider result, as a product of i8s does, and that keeps its type. Its operands
    // may widen to match it; under a result of f32 or more, they may also be any 16-bit float.
    bool isWideFloat = dtypeIsFloat(dtype) && dtypeBits(dtype) >= 32;
    slotAt(planner->plan, *shared)->legal &= DTYPE_BIT(dtype) | (isWideFloat ? HALF_DTYPES : 0);
  }
  return *shared;
}

static int slotOfLetter(Planner *planner, Letters *letters, PortLetter letter, DType dtype) {
  Node *node = currentNode(planner);
  if (!dtype)
    return NO_SLOT;
  switch (letter) {
  case PORT_DATA: return shareSlot(planner, &node->data, SLOT_DATA, letter, dtype);
  case PORT_ACCUMULATOR:
    return shareSlot(planner, &node->accumulator, SLOT_ACCUMULATOR, letter, dtype);
  case PORT_PARAMETER:
    return shareSlot(planner, &letters->parameter, SLOT_AUXILIARY, letter, dtype);
  case PORT_INDEX: return shareSlot(planner, &letters->index, SLOT_AUXILIARY, letter, dtype);
  case PORT_TRUTH:
    return addSlot(planner, SLOT_AUXILIARY, dtype, typesOfLetter(planner->kind.info, letter));
  default: return NO_SLOT;
  }
}

// The arithmetic in the body of a sum has the type of the sum, unless it must keep its own.
static void joinEnclosingSum(Planner *planner) {
  MlirOperation op = planner->op;
  const OpInfo *info = planner->kind.info;
  int parent = nodeOf(planner->plan, mlirOperationGetParentOperation(op));
  int data = firstDataOperand(info);
  if (parent == NO_NODE || planner->plan->nodes[parent].accumulator == NO_SLOT ||
      data >= operandCount(op) || !info->types || isMarkedKeep(op))
    return;
  const Node *sum = &planner->plan->nodes[parent];
  for (int slot = sum->firstSlot; slot < sum->firstSlot + sum->slotCount; ++slot)
    if (slotAt(planner->plan, slot)->kind == SLOT_ACCUMULATOR &&
        slotHolds(planner, slot, valueDType(operandOf(op, data))))
      currentNode(planner)->data = slot;
}

static void planByPorts(Planner *planner) {
  MlirOperation op = planner->op;
  const OpInfo *info = planner->kind.info;
  Letters letters = {.parameter = NO_SLOT, .index = NO_SLOT};
  joinEnclosingSum(planner);
  for (int i = 0; i < operandCount(op); ++i) {
    int slot =
        slotOfLetter(planner, &letters, operandLetter(info, i), valueDType(operandOf(op, i)));
    bindOperand(planner, i, slot);
  }
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    int slot = slotOfLetter(planner, &letters, resultLetter(info, i), valueDType(result));
    bindValue(planner, result, slot);
  }
  // A region of such an op, as of a pad, yields one element of its data.
  int data = currentNode(planner)->data;
  if (data != NO_SLOT)
    setYields(planner, (SlotRun){.first = data, .count = 1});
}

static void planCast(Planner *planner) {
  DType from = valueDType(operandOf(planner->op, 0));
  DType to = valueDType(resultOf(planner->op));
  int slot = addSlot(planner, SLOT_CAST_INPUT, from, ANY_DTYPE);
  if (slot == NO_SLOT || !from || !to || slotAt(planner->plan, slot)->limit)
    return;
  bindOperand(planner, 0, slot);
  currentNode(planner)->remade = true;
}

static void planOp(Planner *planner) {
  MlirOperation op = planner->op;
  const OpInfo *info = planner->kind.info;
  if (roleIsStructure(info->role))
    planStructure(planner);
  else if (info->role == ROLE_CONSTANT)
    currentNode(planner)->remade = resultCount(op) == 1 && isConstant(planner->graph, resultOf(op));
  else if (info->role == ROLE_EMPTY)
    currentNode(planner)->remade = true;
  else if (info->role == ROLE_CAST)
    planCast(planner);
  else if (info->body.isStructured)
    planByBody(planner);
  else if (info->ports)
    planByPorts(planner);
}

// The C API can rebuild only the types that shapeOf can read.
static void checkRanks(Graph *graph, MlirOperation op) {
  for (int i = 0; i < touchedValueCount(op); ++i) {
    MlirType type = mlirValueGetType(touchedValue(op, i));
    if (mlirTypeIsARankedTensor(type) && mlirShapedTypeGetRank(type) > MAX_RANK)
      failPass(graph, op, "a tensor has more axes than the limit of %d", MAX_RANK);
  }
}

static void declareOp(Planner *planner) {
  TypePlan *plan = planner->plan;
  *currentNode(planner) =
      (Node){.firstPort = (int)plan->ports.count, .data = NO_SLOT, .accumulator = NO_SLOT};
  checkMemory(planner->graph, mapSet(&plan->nodeOfOp, planner->op.ptr, planner->node));
  for (int i = 0; i < operandCount(planner->op); ++i) {
    MlirValue operand = operandOf(planner->op, i);
    Port port = {.value = operand,
                 .original = valueDType(operand),
                 .slot = NO_SLOT,
                 .previousOfSlot = NO_PORT};
    checkMemory(planner->graph, VECTOR_PUSH(&plan->ports, port));
  }
  checkRanks(planner->graph, planner->op);
  declareSymbols(planner);
}

static bool touchesUnranked(const Planner *planner) {
  for (int i = 0; i < touchedValueCount(planner->op); ++i)
    if (mlirTypeIsAUnrankedTensor(mlirValueGetType(touchedValue(planner->op, i))))
      return true;
  const char *signature = planner->kind.info->names.signature;
  return signature && attrMentions(planner->op, signature, "<*x");
}

static void forEachOp(Planner *planner, void (*visit)(Planner *)) {
  Graph *graph = planner->graph;
  for (int node = 0; node < (int)graph->ops.count && !graph->failed; ++node) {
    planner->node = node;
    planner->op = graph->ops.items[node];
    planner->kind = kindOf(graph, planner->op);
    planner->lacksCast = !planner->castsUnranked && touchesUnranked(planner);
    visit(planner);
  }
}

bool planTypes(TypePlan *plan, Graph *graph) {
  // The one spare node keeps an empty module from looking like a lack of memory.
  *plan = (TypePlan){.graph = graph, .nodes = calloc(graph->ops.count + 1, sizeof(Node))};
  if (!checkMemory(graph, plan->nodes != NULL))
    return false;
  Planner planner = {.plan = plan, .graph = graph};
  MlirType unranked = mlirUnrankedTensorTypeGet(scalarType(graph->context, DTYPE_F32));
  for (size_t i = 0; !planner.castsUnranked && i < graph->ops.count; ++i)
    planner.castsUnranked = canCast(dialectOf(graph, graph->ops.items[i]), unranked);
  forEachOp(&planner, declareOp);
  forEachOp(&planner, planOp);
  mapFree(&planner.nodeOfSymbol);
  mapFree(&planner.pinnedSymbols);
  return !graph->failed;
}

int nodeAfterRegions(const TypePlan *plan, int node) {
  int next = node + 1;
  while (next < (int)plan->graph->ops.count &&
         nodeOf(plan, mlirOperationGetParentOperation(opOfNode(plan, next))) >= node)
    ++next;
  return next;
}

void planRelease(TypePlan *plan) {
  VECTOR_FREE(&plan->slots);
  VECTOR_FREE(&plan->ports);
  free(plan->nodes);
  mapFree(&plan->nodeOfOp);
  mapFree(&plan->slotOfValue);
}
