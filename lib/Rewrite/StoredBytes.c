// Attributes are uniqued, so equal inline constants have the same one. Resources of different
// shapes can share a blob.
#include "Rewrite/StoredBytes.h"

#include "Dialects/Dialect.h"
#include "IR/Constant.h"
#include "Support/Map.h"

typedef struct Counter {
  StoredBytes bytes;
  Map isCounted;
} Counter;

static MlirWalkResult countOp(MlirOperation op, void *opaque) {
  Counter *counter = opaque;
  const OpInfo *info = findOpKind(opName(op)).info;
  MlirAttribute attr = info->role == ROLE_CONSTANT ? getAttr(op, info->attr) : NO_ATTR;
  if (!attr.ptr || !constantBytes(attr) || isElided(attr))
    return MlirWalkResultAdvance;
  const void *data = blobIdOf(attr) ? blobIdOf(attr) : attr.ptr;
  if (!mapGet(&counter->isCounted, data, false) && mapSet(&counter->isCounted, data, true)) {
    MlirType element = elementTypeOf(mlirAttributeGetType(attr));
    DType dtype = mlirTypeIsAIndex(element) ? DTYPE_I64 : dtypeOf(element);
    counter->bytes.byDType[dtype] += constantBytes(attr);
  }
  return MlirWalkResultAdvance;
}

StoredBytes countStoredBytes(MlirOperation module) {
  Counter counter = {0};
  mlirOperationWalk(module, countOp, &counter, MlirWalkPreOrder);
  mapFree(&counter.isCounted);
  return counter.bytes;
}
