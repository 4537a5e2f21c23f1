// A name that is taken gets the first free suffix: "add", "add_1", "add_2". Each name remembers its
// last suffix, so that many tensors of one name take linear time. MLIR's context interns the names,
// which makes them keys for a map and keeps them alive.
#include "Translate/Tosa/ExportScope.h"

#include "Translate/Tosa/Names.h"
#include "Translate/Tosa/TensorTypes.h"

#include <inttypes.h>

enum { NOT_FOUND = -1 };

static bool isTaken(const ExportScope *scope, MlirIdentifier name) {
  return mapGet(&scope->names, name.ptr, NOT_FOUND) != NOT_FOUND;
}

// Both are false if memory ran out.

static bool nameWithSuffix(MlirContext context, ByteSpan base, int64_t suffix,
                           MlirIdentifier *name) {
  Text text = {0};
  appendSpanToText(base, &text);
  textFormat(&text, "_%" PRId64, suffix);
  bool complete = !text.failed;
  if (complete)
    *name = mlirIdentifierGet(context, mlirStringRefCreate(text.data, text.length));
  textFree(&text);
  return complete;
}

static bool takeName(ExportScope *scope, MlirContext context, ByteSpan wanted, ByteSpan *name) {
  MlirIdentifier base = mlirIdentifierGet(context, refOfSpan(wanted));
  MlirIdentifier candidate = base;
  int64_t suffix = mapGet(&scope->names, base.ptr, 0);
  while (isTaken(scope, candidate)) {
    ++suffix;
    if (!nameWithSuffix(context, wanted, suffix, &candidate))
      return false;
  }
  *name = spanOfRef(mlirIdentifierStr(candidate));
  if (!mapSet(&scope->names, candidate.ptr, 0))
    return false;
  return mapSet(&scope->names, base.ptr, suffix);
}

static TosaTensor *failWithoutMemory(Error *error) {
  outOfMemory(error);
  return NULL;
}

TosaTensor *scopeAddTensor(ExportScope *scope, MlirType type, ByteSpan name, Error *error) {
  TosaTensor *tensor = tosaAddTensor(scope->block);
  if (!tensor)
    return failWithoutMemory(error);
  if (!takeName(scope, mlirTypeGetContext(type), name, &tensor->name))
    return failWithoutMemory(error);
  if (!exportType(type, tensor, error))
    return NULL;
  return tensor;
}

TosaTensor *scopeAddTensorFor(ExportScope *scope, const void *key, MlirType type, ByteSpan name,
                              Error *error) {
  int64_t place = (int64_t)scope->block->tensors.count;
  TosaTensor *tensor = scopeAddTensor(scope, type, name, error);
  if (!tensor)
    return NULL;
  if (!mapSet(&scope->places, key, place))
    return failWithoutMemory(error);
  return tensor;
}

TosaTensor *scopeAddValue(ExportScope *scope, MlirValue value, ByteSpan name, Error *error) {
  return scopeAddTensorFor(scope, value.ptr, mlirValueGetType(value), name, error);
}

TosaTensor *scopeFind(const ExportScope *scope, const void *key) {
  int64_t place = mapGet(&scope->places, key, NOT_FOUND);
  return place == NOT_FOUND ? NULL : scope->block->tensors.items[place];
}

void scopeFree(ExportScope *scope) {
  mapFree(&scope->names);
  mapFree(&scope->places);
}
