// Types also sit in attributes, which must change with the op's slots. The op's row names them:
//
//   a function's signature
//   a variable's element type, and its initial value
//   the type in which a layer adds
//   a clamp's bounds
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
static void retypeBound(Graph *graph, MlirOperation op, const char *name, DType to) {
  Tensor bound = {0};
  Losses losses = {0};
  MlirAttribute attr = NO_ATTR;
  if (convertConstantAttr(&graph->compute, getAttr(op, name), to, /*staysNonzero=*/true, &bound,
                          &losses))
    attr = makeConstantAttr(scalarType(graph->context, to), &bound, STORAGE_INLINE, "",
                            graphError(graph));
  if (attr.ptr)
    setAttr(op, name, attr);
  else
    reportError(graph, op);
  tensorRelease(&bound);
}

void retypeAttributes(Engine *engine, int node) {
  MlirOperation op = opOfNode(engine->plan, node);
  const OpInfo *info = infoOf(engine->graph, op);
  if (info->role == ROLE_FUNCTION)
    retypeSignature(engine, node);
  if (info->role == ROLE_VARIABLE)
    retypeVariable(engine, node);
  const Slot *data = slotAt(engine->plan, engine->plan->nodes[node].data);
  if (!slotChanges(data))
    return;
  if (info->names.accumulator)
    retypeAccumulator(engine, op, data->to);
  if (info->names.low)
    retypeBound(engine->graph, op, info->names.low, data->to);
  if (info->names.high)
    retypeBound(engine->graph, op, info->names.high, data->to);
}
