// Each float tensor that the copy computes gets a probe before precast-relay-to-tosa runs. The pass
// replaces the value in the probe as in any other user, however many ops it takes to compute it:
//
//   %0 = relay.relu %x                          %0 = tosa.clamp %x ...
//   precast_run.probe %0 {index = 0}     =>     precast_run.probe %0 {index = 0}
#include "Execute/Lowering/Relay.h"

#include "Execute/Ops.h"
#include "Execute/Quiet.h"

#include <assert.h>

static const char INDEX_ATTR[] = "index";

static bool isFloatTensor(MlirValue value) {
  return mlirTypeIsATensor(mlirValueGetType(value)) && dtypeIsFloat(valueDType(value));
}

// A kernel includes its op's regions, so the interpreter never sees the values in them.
static bool isInKernel(MlirOperation op) {
  for (MlirOperation outer = mlirOperationGetParentOperation(op); outer.ptr;
       outer = mlirOperationGetParentOperation(outer))
    if (isCompilable(outer) && actionOf(outer) == ACTION_COMPILE)
      return true;
  return false;
}

// False if memory ran out.
static bool probeResults(RelayTranslation *translation, MlirOperation original,
                         MlirOperation copy) {
  if (isConstantOp(copy) || isInKernel(copy))
    return true;
  for (int i = 0; i < resultCount(copy); ++i) {
    MlirValue value = mlirOperationGetResult(copy, i);
    if (!isFloatTensor(value))
      continue;
    MlirAttribute index =
        integerAttr(mlirOperationGetContext(copy), 64, (int64_t)translation->probed.count);
    if (!VECTOR_PUSH(&translation->probed, mlirOperationGetResult(original, i)))
      return false;
    MlirOperation probe = createOp(PROBE_OP, mlirOperationGetLocation(copy), VALUES(value), NULL, 0,
                                   ATTRS({INDEX_ATTR, index}));
    mlirBlockInsertOwnedOperationAfter(mlirOperationGetBlock(copy), copy, probe);
  }
  return true;
}

// A clone's ops come in the same order as the originals. False if memory ran out.
static bool addProbes(RelayTranslation *translation, const OpList *originals) {
  OpList copies = {0};
  bool ok = collectOps(mlirModuleGetOperation(translation->module), &copies);
  assert(!ok || copies.count == originals->count);
  for (size_t i = 0; ok && i < copies.count; ++i)
    ok = probeResults(translation, originals->items[i], copies.items[i]);
  VECTOR_FREE(&copies);
  return ok;
}

static bool translateCopy(MlirModule original, const OpList *originalOps,
                          RelayTranslation *translation, Error *error) {
  MlirOperation copy = mlirOperationClone(mlirModuleGetOperation(original));
  translation->module = mlirModuleFromOperation(copy);
  if (!addProbes(translation, originalOps))
    return outOfMemory(error);
  return runPassesQuietly(copy, "precast-relay-to-tosa{strict=false}", error);
}

// A probe is in no dialect, which MLIR's verifier takes only if the context allows it.
static bool translateWithProbes(MlirModule original, const OpList *originalOps,
                                RelayTranslation *translation, Error *error) {
  MlirContext context = mlirModuleGetContext(original);
  bool wereAllowed = mlirContextGetAllowUnregisteredDialects(context);
  mlirContextSetAllowUnregisteredDialects(context, true);
  bool ok = translateCopy(original, originalOps, translation, error);
  mlirContextSetAllowUnregisteredDialects(context, wereAllowed);
  return ok;
}

static bool hasRelayOp(const OpList *ops) {
  FOR_EACH (const MlirOperation, op, ops)
    if (inDialect(*op, "relay"))
      return true;
  return false;
}

bool translateRelay(MlirModule original, RelayTranslation *translation, Error *error) {
  assert(!translation->module.ptr);
  OpList ops = {0};
  bool ok = true;
  if (!collectOps(mlirModuleGetOperation(original), &ops))
    ok = outOfMemory(error);
  else if (hasRelayOp(&ops))
    ok = translateWithProbes(original, &ops, translation, error);
  VECTOR_FREE(&ops);
  return ok;
}

void relayTranslationFree(RelayTranslation *translation) {
  if (translation->module.ptr)
    mlirModuleDestroy(translation->module);
  VECTOR_FREE(&translation->probed);
  *translation = (RelayTranslation){0};
}

MlirValue findProbedValue(const RelayTranslation *translation, MlirOperation op) {
  if (!opIs(op, PROBE_OP))
    return NO_VALUE;
  // The original may have had an op of that name too.
  int64_t index = integerOr(op, INDEX_ATTR, -1);
  if (index < 0 || (size_t)index >= translation->probed.count)
    return NO_VALUE;
  return translation->probed.items[index];
}
