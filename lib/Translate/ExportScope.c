#include "Translate/ExportScope.h"

#include "Translate/Names.h"
#include "Translate/TensorTypes.h"

#include <inttypes.h>

// The context interns the name, which makes it a key and keeps it alive.
static bool takeName(ExportScope *scope, MlirContext context, Span wanted, Span *name) {
  MlirIdentifier base = mlirIdentifierGet(context, refOfSpan(wanted));
  MlirIdentifier candidate = base;
  int64_t suffix = mapGet(&scope->names, base.ptr, 0);
  Text text = {0};
  while (mapGet(&scope->names, candidate.ptr, -1) >= 0 && !text.failed) {
    text.length = 0;
    appendToText(refOfSpan(wanted), &text);
    textFormat(&text, "_%" PRId64, ++suffix);
    candidate = mlirIdentifierGet(context, mlirStringRefCreate(textString(&text), text.length));
  }
  *name = spanOfRef(mlirIdentifierStr(candidate));
  bool ok = !text.failed && mapSet(&scope->names, candidate.ptr, 0) &&
            mapSet(&scope->names, base.ptr, suffix);
  textFree(&text);
  return ok;
}

TosaTensor *scopeAddTensor(ExportScope *scope, MlirType type, Span name, Error *error) {
  TosaTensor *tensor = tosaAddTensor(scope->block);
  bool added = (tensor && takeName(scope, mlirTypeGetContext(type), name, &tensor->name)) ||
               outOfMemory(error);
  return added && exportType(type, tensor, error) ? tensor : NULL;
}

bool scopeBindNewest(ExportScope *scope, const void *key, Error *error) {
  return mapSet(&scope->places, key, (int64_t)scope->block->tensors.count - 1) ||
         outOfMemory(error);
}

TosaTensor *scopeFind(const ExportScope *scope, const void *key) {
  int64_t place = mapGet(&scope->places, key, -1);
  return place < 0 ? NULL : scope->block->tensors.items[place];
}

void scopeFree(ExportScope *scope) {
  mapFree(&scope->names);
  mapFree(&scope->places);
}
