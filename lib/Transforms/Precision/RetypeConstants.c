// The retyping engine's constants. Each is first converted to every type that its users want, with
// a warning or an error for what that loses. Only when all have succeeded are they put in the IR.
//
//   %c = const [1, 70000] : f32    =>    %c = const [1, 65504] : f16     warning: clamped 1
//
// An elided constant has nothing to convert, and stays elided.
#include "Bridge/Bridge.h"
#include "Rewrite/Builder.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Precision/Engine.h"

#include <inttypes.h>
#include <stdio.h>

static void reportLosses(Engine *engine, MlirOperation op, const Tensor *tensor, Losses losses) {
  const char *name = dtypeName(tensor->dtype);
  if (losses.overflowed && engine->options->refuseOverflow)
    failPass(engine->graph, op, "%" PRId64 " of this constant's %" PRId64 " values do not fit %s",
             losses.overflowed, tensorCount(tensor), name);
  else if (losses.overflowed || (losses.flushed && engine->flushes == WARN_OF_FLUSHES))
    emitWarning(mlirOperationGetLocation(op),
                "converting this constant to %s clamped %" PRId64 " and flushed %" PRId64
                " to zero, of %" PRId64 " values",
                name, losses.overflowed, losses.flushed, tensorCount(tensor));
}

// Adds to the engine's conversions. False if the values cannot be read or converted.
static bool addConversion(Engine *engine, int node, MlirAttribute attr, DType to) {
  Graph *graph = engine->graph;
  Converted converted = {.node = node, .dtype = to, .storage = storageOf(attr)};
  if (!isElided(attr)) {
    Losses losses = {0};
    if (!convertConstantAttr(&graph->compute, attr, to, &converted.tensor, &losses))
      return false;
    reportLosses(engine, opOfNode(engine->plan, node), &converted.tensor, losses);
  }
  if (!checkMemory(graph, VECTOR_PUSH(&engine->converted, converted)))
    tensorRelease(&converted.tensor);
  return true;
}

bool convertConstantAttr(Compute *compute, MlirAttribute attr, DType to, Tensor *result,
                         Losses *losses) {
  Tensor source;
  bool success = readConstantAttr(attr, &source, &compute->error);
  if (success)
    success = tensorConvert(compute, &source, to, CONVERT_SATURATE, result, losses);
  tensorRelease(&source);
  return success;
}

void convertConstant(Engine *engine, int node, DTypeSet wanted) {
  Graph *graph = engine->graph;
  MlirOperation op = opOfNode(engine->plan, node);
  const OpInfo *info = infoOf(graph, op);
  if (info->ports)
    wanted &= info->types;
  for (DType dtype = FIRST_DTYPE; dtype < DTYPE_COUNT; ++dtype) {
    if (!dtypeIn(dtype, wanted))
      continue;
    // A constant that cannot be read, such as a sparse one, will get a cast instead.
    bool isConverted = addConversion(engine, node, constantAttrOf(graph, op), dtype);
    if (!isConverted && graphError(graph)->fatal)
      reportError(graph, op);
  }
}

void convertInitialValue(Engine *engine, int node) {
  MlirOperation variable = opOfNode(engine->plan, node);
  MlirAttribute initial = getAttr(variable, infoOf(engine->graph, variable)->names.initialValue);
  const Slot *slot = slotOfNode(engine->plan, node, 0);
  if (!initial.ptr || !slotChanges(slot))
    return;
  if (!addConversion(engine, node, initial, slot->to))
    reportError(engine->graph, variable);
}

// The node's next conversion, if it is to this type.
static Converted *takeConversion(Engine *engine, int node, DType dtype) {
  if (engine->nextConverted == engine->converted.count)
    return NULL;
  Converted *next = &engine->converted.items[engine->nextConverted];
  if (next->node != node || next->dtype != dtype)
    return NULL;
  ++engine->nextConverted;
  return next;
}

// A named resource gets a new name, since data that is supplied for the old one has the old type.
static MlirAttribute retypeElided(MlirAttribute attr, DType dtype) {
  MlirType type = typeWithDType(mlirAttributeGetType(attr), dtype);
  MlirStringRef key = bridgeBlobOf(attr).key;
  if (mlirStringRefEqual(key, stringRef("__elided__")))
    return bridgeRetypeBlob(attr, type);
  char name[256];
  snprintf(name, sizeof name, "%.*s_%s", (int)key.length, key.data, dtypeName(dtype));
  return bridgeElidedBlob(type, name);
}

MlirValue remakeConstant(Engine *engine, int node, DType dtype) {
  Converted *converted = takeConversion(engine, node, dtype);
  if (!converted)
    return NO_VALUE;
  MlirOperation op = opOfNode(engine->plan, node);
  const OpInfo *info = infoOf(engine->graph, op);
  MlirAttribute old = constantAttrOf(engine->graph, op);
  MlirType declared = typeWithDType(mlirValueGetType(resultOf(op)), dtype);
  Builder b = builderBefore(engine->graph, op);
  if (isElided(old))
    return emitOp(&b.emitter, info->name, declared, NULL, 0,
                  ATTRS({info->attr, retypeElided(old, dtype)}));
  // A front end's result type may say less than its value's.
  MlirType exact = typeWithDType(mlirAttributeGetType(old), dtype);
  MlirValue value = buildConstantOfType(&b, exact, &converted->tensor, converted->storage);
  mlirValueSetType(value, declared);
  tensorRelease(&converted->tensor);
  return value;
}

void replaceInitialValue(Engine *engine, int node, DType dtype) {
  Converted *converted = takeConversion(engine, node, dtype);
  if (!converted)
    return;
  Graph *graph = engine->graph;
  MlirOperation variable = opOfNode(engine->plan, node);
  const char *name = infoOf(graph, variable)->names.initialValue;
  MlirAttribute old = getAttr(variable, name);
  if (isElided(old)) {
    setAttr(variable, name, retypeElided(old, dtype));
    return;
  }
  MlirType type = typeWithDType(mlirAttributeGetType(old), dtype);
  if (!storeSet(&graph->constants, variable, name, type, &converted->tensor, converted->storage,
                graphError(graph)))
    reportError(graph, variable);
}
