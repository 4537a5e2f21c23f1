// The retyping engine's constants. Each is first converted to every type that its users want, with
// a warning or an error for what that loses. Only when all have succeeded are they put in the IR.
//
//   %c = const [1, 70000] : f32    =>    %c = const [1, 65504] : f16     warning: clamped 1
//
// An elided constant has nothing to convert, and stays elided. A sparse one stays sparse. One that
// only bounds values, as in max(%x, 1e-10), keeps them from zero, and so never becomes zero.
#include "Bridge/Bridge.h"
#include "Rewrite/Builder.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Measures.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Precision/Engine.h"

#include <inttypes.h>

static void reportLosses(Engine *engine, MlirOperation op, const Tensor *tensor, Losses losses) {
  const char *name = dtypeName(tensor->dtype);
  if (losses.overflowed && engine->options->overflow == OVERFLOW_ERROR)
    failPass(engine->graph, op, "%" PRId64 " of this constant's %" PRId64 " values do not fit %s",
             losses.overflowed, tensorCount(tensor), name);
  else if (losses.overflowed || (losses.flushed && engine->flushes == WARN_OF_FLUSHES))
    emitWarning(mlirOperationGetLocation(op),
                "converting this constant to %s clamped %" PRId64 " and flushed %" PRId64
                " to zero, of %" PRId64 " values",
                name, losses.overflowed, losses.flushed, tensorCount(tensor));
}

// Where the value's elements go next, if the user only hands them on; else null.
static MlirValue handedOnAs(Graph *graph, MlirOpOperand use) {
  MlirOperation user = mlirOpOperandGetOwner(use);
  const OpInfo *info = infoOf(graph, user);
  if (roleMovesData(info->role) && resultCount(user) > 0)
    return resultOf(user);
  MlirBlock body = info->body.isStructured ? entryBlock(user, 0) : (MlirBlock){0};
  intptr_t operand = mlirOpOperandGetOperandNumber(use);
  if (body.ptr && operand < mlirBlockGetNumArguments(body))
    return mlirBlockGetArgument(body, operand);
  return NO_VALUE;
}

// OPERATOR_CLAMP has its bounds in attributes.
static bool takesBound(const OpInfo *info) {
  return info->clamps || (operatorLimits(info->op) && info->op != OPERATOR_CLAMP);
}

// Each use is by a maximum or a minimum, which may be spelled as a comparison and a selection.
static bool servesAsBound(Graph *graph, MlirValue value, int stepsLeft) {
  bool isCompared = false;
  bool isSelected = false;
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    const OpInfo *info = infoOf(graph, user);
    MlirValue next = stepsLeft > 0 ? handedOnAs(graph, use) : NO_VALUE;
    if (next.ptr) {
      if (!servesAsBound(graph, next, stepsLeft - 1))
        return false;
    } else if (info->op == OPERATOR_SELECT) {
      isSelected = true;
    } else if (resultCount(user) == 1 && valueDType(resultOf(user)) == DTYPE_I1) {
      isCompared = true;
    } else if (!takesBound(info)) {
      return false;
    }
  }
  return isUsed(value) && isCompared == isSelected;
}

static bool isBound(Graph *graph, MlirOperation constant) {
  enum { MOST_STEPS = 4 };
  return resultCount(constant) == 1 && servesAsBound(graph, resultOf(constant), MOST_STEPS);
}

// Each element that was flushed becomes the least float of its sign: zero, with the lowest bit set.
static void undoFlushes(const Tensor *source, Tensor *result) {
  for (int64_t i = 0; i < tensorStoredCount(result); ++i)
    if (tensorGetReal(result, i) == 0 && tensorGetReal(source, i) != 0)
      *(uint8_t *)tensorAt(result, i) |= 1;
}

static MlirAttribute storedValuesOf(MlirAttribute attr) {
  return mlirAttributeIsASparseElements(attr) ? mlirSparseElementsAttrGetValues(attr) : attr;
}

bool convertConstantAttr(Graph *graph, MlirAttribute attr, DType to, Tensor *result,
                         Losses *losses) {
  Tensor source;
  bool success = readAttribute(graph, storedValuesOf(attr), &source) &&
                 tensorConvert(&graph->compute, &source, to, CONVERT_SATURATE, result, losses);
  tensorRelease(&source);
  return success;
}

bool convertBound(Engine *engine, MlirOperation op, MlirAttribute attr, DType to, Tensor *result,
                  Losses *losses) {
  if (!convertConstantAttr(engine->graph, attr, to, result, losses))
    return false;
  if (!dtypeIsFloat(to) || !losses->flushed)
    return true;
  Tensor source;
  if (!readAttribute(engine->graph, storedValuesOf(attr), &source))
    return false;
  undoFlushes(&source, result);
  tensorRelease(&source);
  losses->flushed = 0;
  if (engine->flushes == WARN_OF_FLUSHES)
    emitWarning(mlirOperationGetLocation(op),
                "this bound is too near zero for %s, and grows to a magnitude of %.2g",
                dtypeName(to), dtypeMinSubnormal(to));
  return true;
}

// Then a deferred conversion need not read the weight to count its losses.
static bool isKnownToFit(const Engine *engine, MlirOperation op, DType to) {
  Span span;
  return engine->flushes == EXPECT_FLUSHES && dtypeIsFloat(to) &&
         roleOf(engine->graph, op) == ROLE_CONSTANT &&
         recallSpan(engine->graph, resultOf(op), &span) &&
         extentMagnitude(span.finite) <= dtypeMax(to);
}

// The result of the store's conversion can be neither read nor changed, as that of a bound or of a
// sparse constant is.
static bool convertValue(Engine *engine, MlirOperation op, MlirAttribute attr, DType to,
                         Tensor *result, Losses *losses) {
  Graph *graph = engine->graph;
  if (isBound(graph, op))
    return convertBound(engine, op, attr, to, result, losses);
  if (mlirAttributeIsASparseElements(attr))
    return convertConstantAttr(graph, attr, to, result, losses);
  Tensor source;
  bool success = readAttribute(graph, attr, &source) &&
                 storeConvert(&graph->constants, attr, &source, to, &graph->compute, result,
                              isKnownToFit(engine, op, to) ? NULL : losses);
  tensorRelease(&source);
  return success;
}

// Ops that name one blob, as those of a tied weight do, name one again.
static void shareWithTwin(Engine *engine, MlirOperation op, MlirAttribute attr,
                          Converted *converted) {
  Graph *graph = engine->graph;
  if (storeCountUses(&graph->constants, attr) < 2 || isBound(graph, op))
    return;
  const void *blob = bridgeBlobOf(attr).id;
  int64_t index = mapGet(&engine->conversionOfBlob, blob, -1);
  const Converted *twin = index < 0 ? NULL : &engine->converted.items[index];
  converted->from = dtypeOf(mlirAttributeGetType(attr));
  if (twin && twin->from == converted->from && twin->dtype == converted->dtype &&
      tensorCount(&twin->tensor) == tensorCount(&converted->tensor)) {
    Tensor own = converted->tensor;
    converted->tensor = tensorReshape(&twin->tensor, &own.shape);
    tensorRelease(&own);
  } else if (VECTOR_RESERVE(&engine->converted, engine->converted.count + 1)) {
    mapSet(&engine->conversionOfBlob, blob, (int64_t)engine->converted.count);
  }
}

// Adds to the engine's conversions. False if the values cannot be read or converted.
static bool addConversion(Engine *engine, int node, MlirAttribute attr, DType to) {
  Graph *graph = engine->graph;
  MlirOperation op = opOfNode(engine->plan, node);
  Converted converted = {.node = node, .dtype = to, .storage = storageOf(attr)};
  if (!isElided(attr)) {
    Losses losses = {0};
    if (!convertValue(engine, op, attr, to, &converted.tensor, &losses))
      return false;
    reportLosses(engine, op, &converted.tensor, losses);
    shareWithTwin(engine, op, attr, &converted);
  }
  if (!checkMemory(graph, VECTOR_PUSH(&engine->converted, converted)))
    tensorRelease(&converted.tensor);
  return true;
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
    // A constant that cannot be read will get a cast instead.
    bool isConverted = addConversion(engine, node, constantAttrOf(graph, op), dtype);
    if (!isConverted && graphError(graph)->fatal)
      reportError(graph, op);
  }
}

// Exporters write a number as an f64 and a cast. To a narrower type, that cast would overflow or
// flush at run time and without a word, so it is taken for a constant.
void convertCastNumber(Engine *engine, int node, DTypeSet wanted) {
  MlirOperation cast = opOfNode(engine->plan, node);
  MlirAttribute number = constantAttrOf(engine->graph, definingOp(operandOf(cast, 0)));
  DType result = valueDType(resultOf(cast));
  if (!number.ptr || !mlirAttributeIsAFloat(number) || !dtypeIsFloat(result))
    return;
  for (DType dtype = FIRST_DTYPE; dtype < DTYPE_COUNT; ++dtype)
    if (dtypeIn(dtype, wanted & REAL_DTYPES) && dtypeHolds(result, dtype) &&
        !addConversion(engine, node, number, dtype))
      reportError(engine->graph, cast);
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
static MlirAttribute retypeElided(Graph *graph, MlirAttribute attr, DType dtype) {
  MlirType type = typeWithDType(mlirAttributeGetType(attr), dtype);
  MlirStringRef key = bridgeBlobOf(attr).key;
  if (mlirStringRefEqual(key, stringRef("__elided__")))
    return bridgeRetypeBlob(attr, type);
  Text name = {0};
  textFormat(&name, "%.*s_%s", (int)key.length, key.data, dtypeName(dtype));
  storeAppendPlace(&graph->constants, &name);
  checkMemory(graph, !name.failed);
  MlirAttribute renamed = bridgeElidedBlob(type, textString(&name));
  textFree(&name);
  return renamed;
}

// Null on failure.
static MlirAttribute retypeSparse(Graph *graph, MlirAttribute attr, const Tensor *values) {
  MlirType oldValues = mlirAttributeGetType(mlirSparseElementsAttrGetValues(attr));
  MlirAttribute newValues = makeConstantAttr(typeWithDType(oldValues, values->dtype), values,
                                             STORAGE_INLINE, "", graphError(graph));
  if (!newValues.ptr)
    return NO_ATTR;
  return mlirSparseElementsAttribute(typeWithDType(mlirAttributeGetType(attr), values->dtype),
                                     mlirSparseElementsAttrGetIndices(attr), newValues);
}

// The new attribute of a constant that the store cannot make: an elided or a sparse one. Else null.
static MlirAttribute retypeUnstored(Engine *engine, MlirAttribute old, const Converted *converted) {
  if (isElided(old))
    return retypeElided(engine->graph, old, converted->dtype);
  if (!mlirAttributeIsASparseElements(old))
    return NO_ATTR;
  MlirAttribute sparse = retypeSparse(engine->graph, old, &converted->tensor);
  if (sparse.ptr)
    return sparse;
  reportError(engine->graph, opOfNode(engine->plan, converted->node));
  return old;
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
  MlirAttribute unstored = retypeUnstored(engine, old, converted);
  if (unstored.ptr)
    return emitOp(&b.emitter, info->name, declared, NULL, 0, ATTRS({info->attr, unstored}));
  // A front end's result type may say less than its value's.
  MlirType exact = typeWithDType(mlirAttributeGetType(old), dtype);
  MlirValue value = buildConstantOfType(&b, exact, &converted->tensor, converted->storage);
  mlirValueSetType(value, declared);
  tensorRelease(&converted->tensor);
  return value;
}

MlirValue remakeCastNumber(Engine *engine, int node, DType dtype) {
  Converted *converted = takeConversion(engine, node, dtype);
  if (!converted)
    return NO_VALUE;
  Builder b = builderBefore(engine->graph, opOfNode(engine->plan, node));
  return buildConstantOfType(&b, scalarType(engine->graph->context, dtype), &converted->tensor,
                             STORAGE_INLINE);
}

void replaceInitialValue(Engine *engine, int node, DType dtype) {
  Converted *converted = takeConversion(engine, node, dtype);
  if (!converted)
    return;
  Graph *graph = engine->graph;
  MlirOperation variable = opOfNode(engine->plan, node);
  const char *name = infoOf(graph, variable)->names.initialValue;
  MlirAttribute old = getAttr(variable, name);
  MlirAttribute unstored = retypeUnstored(engine, old, converted);
  if (unstored.ptr) {
    setAttr(variable, name, unstored);
    return;
  }
  MlirType type = typeWithDType(mlirAttributeGetType(old), dtype);
  if (!storeSet(&graph->constants, variable, name, type, &converted->tensor, converted->storage,
                graphError(graph)))
    reportError(graph, variable);
}
