// Types also sit in attributes, which must change with the op's slots. The op's row names them:
//
//   a function's signature
//   a variable's element type, and its initial value
//   the type in which a layer adds
//   a clamp's bounds
//
// A region that the row hides counts as one more attribute.
#include "Rewrite/Remarks.h"
#include "Transforms/Precision/Accumulators.h"
#include "Transforms/Precision/Engine.h"

// A function's slots are those of its arguments, then those of its results.
static void retypeSignature(Engine *engine, int node) {
  Graph *graph = engine->graph;
  MlirOperation function = opOfNode(engine->plan, node);
  MlirType old = signatureOf(infoOf(graph, function), function);
  int inputs = (int)mlirFunctionTypeGetNumInputs(old);
  int results = (int)mlirFunctionTypeGetNumResults(old);
  MlirType *types = calloc((size_t)(inputs + results) + 1, sizeof *types);
  if (!checkMemory(graph, types != NULL))
    return;
  for (int i = 0; i < inputs + results; ++i) {
    MlirType type =
        i < inputs ? mlirFunctionTypeGetInput(old, i) : mlirFunctionTypeGetResult(old, i - inputs);
    const Slot *slot = slotOfNode(engine->plan, node, i);
    types[i] = slotChanges(slot) ? typeWithDType(type, slot->to) : type;
  }
  MlirType signature = mlirFunctionTypeGet(graph->context, inputs, types, results, types + inputs);
  setAttr(function, infoOf(graph, function)->names.signature, mlirTypeAttrGet(signature));
  free(types);
}

static MlirAttribute typeAttr(Graph *graph, DType dtype) {
  return mlirTypeAttrGet(scalarType(graph->context, dtype));
}

static void retypeVariable(Engine *engine, int node) {
  MlirOperation variable = opOfNode(engine->plan, node);
  const Slot *slot = slotOfNode(engine->plan, node, 0);
  if (!slotChanges(slot))
    return;
  const char *name = infoOf(engine->graph, variable)->names.elementType;
  MlirType old = mlirTypeAttrGetValue(getAttr(variable, name));
  setAttr(variable, name, mlirTypeAttrGet(typeWithDType(old, slot->to)));
  replaceInitialValue(engine, node, slot->to);
}

// Integers add in their own type, which needs no attribute.
static void retypeAccumulator(Engine *engine, MlirOperation op, DType data) {
  OpKind kind = kindOf(engine->graph, op);
  DType sum = accumulatorFor(engine->options, kind.dialect, data, data);
  setAttr(op, kind.info->names.accumulator,
          dtypeIsFloat(sum) ? typeAttr(engine->graph, sum) : NO_ATTR);
}

// A bound past the new type's range bounds nothing there, so it saturates without a warning. One
// that is too small for the type must still keep the values from zero.
static void convertAttribute(Engine *engine, MlirOperation op, const char *name, MlirType type) {
  Graph *graph = engine->graph;
  DType to = dtypeOf(type);
  Tensor bound = {0};
  Losses losses = {0};
  MlirAttribute attr = NO_ATTR;
  if (convertBound(engine, op, getAttr(op, name), to, &bound, &losses))
    attr = makeConstantAttr(type, &bound, STORAGE_INLINE, "", graphError(graph));
  if (attr.ptr)
    setAttr(op, name, attr);
  else
    reportError(graph, op);
  tensorRelease(&bound);
}

// The op's slots have different types, so a value's type tells which of them it follows.
static void retypeHiddenValue(const TypePlan *plan, int node, MlirValue value) {
  for (int i = 0; i < plan->nodes[node].slotCount; ++i) {
    const Slot *slot = slotOfNode(plan, node, i);
    if (slot->from == valueDType(value)) {
      mlirValueSetType(value, typeWithDType(mlirValueGetType(value), slot->to));
      return;
    }
  }
}

static void retypeHiddenConstant(Engine *engine, MlirOperation constant) {
  const char *name = infoOf(engine->graph, constant)->attr;
  MlirType type = mlirValueGetType(resultOf(constant));
  if (!mlirTypeEqual(type, mlirAttributeGetType(getAttr(constant, name))))
    convertAttribute(engine, constant, name, type);
}

static void retypeHiddenRegion(Engine *engine, int node) {
  MlirBlock body = entryBlock(opOfNode(engine->plan, node), 0);
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(body); ++i)
    retypeHiddenValue(engine->plan, node, mlirBlockGetArgument(body, i));
  FOR_EACH_OP_IN (op, body) {
    for (int i = 0; i < resultCount(op); ++i)
      retypeHiddenValue(engine->plan, node, mlirOperationGetResult(op, i));
    if (operandCount(op) == 0 && resultCount(op) == 1)
      retypeHiddenConstant(engine, op);
  }
}

void retypeAttributes(Engine *engine, int node) {
  MlirOperation op = opOfNode(engine->plan, node);
  const OpInfo *info = infoOf(engine->graph, op);
  if (info->role == ROLE_FUNCTION)
    retypeSignature(engine, node);
  if (info->role == ROLE_VARIABLE)
    retypeVariable(engine, node);
  if (info->hidesRegions)
    retypeHiddenRegion(engine, node);
  const Slot *data = slotAt(engine->plan, engine->plan->nodes[node].data);
  if (!slotChanges(data))
    return;
  MlirType element = scalarType(engine->graph->context, data->to);
  if (info->names.accumulator)
    retypeAccumulator(engine, op, data->to);
  if (info->names.low)
    convertAttribute(engine, op, info->names.low, element);
  if (info->names.high)
    convertAttribute(engine, op, info->names.high, element);
}
