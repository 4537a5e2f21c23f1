#include "IR/ConstantStore.h"

#include "Bridge/Bridge.h"

#include <inttypes.h>
#include <stdio.h>

bool storeRetain(ConstantStore *store, MlirAttribute attr) {
  if (storageOf(attr) != STORAGE_RESOURCE)
    return true;
  const void *id = bridgeBlobOf(attr).id;
  return mapSet(&store->usesOfBlob, id, mapGet(&store->usesOfBlob, id, 0) + 1);
}

static PendingConstant *findPending(const ConstantStore *store, MlirOperation op) {
  int64_t index = mapGet(&store->pendingOfOp, op.ptr, -1);
  return index < 0 ? NULL : &store->pending.items[index];
}

const PendingConstant *storePending(const ConstantStore *store, MlirOperation op) {
  return findPending(store, op);
}

void storeRelease(ConstantStore *store, MlirOperation op, MlirAttribute attr) {
  PendingConstant *pending = findPending(store, op);
  if (pending) {
    tensorRelease(&pending->tensor);
    pending->op = NO_OP;
    mapRemove(&store->pendingOfOp, op.ptr);
  }
  if (!attr.ptr || storageOf(attr) != STORAGE_RESOURCE)
    return;
  Blob blob = bridgeBlobOf(attr);
  int64_t uses = mapGet(&store->usesOfBlob, blob.id, 0) - 1;
  if (!mapSet(&store->usesOfBlob, blob.id, uses) || uses != 0 || !blob.data)
    return;
  mapRemove(&store->blobOfData, blob.data);
  if (store->seesAllUses && mapGet(&store->run->madeBlobs, blob.id, false))
    bridgeReleaseBlob(attr);
  else
    memoryEvictMapped(blob.data, blob.size);
}

bool storeIsShared(const ConstantStore *store, MlirAttribute attr) {
  return storageOf(attr) == STORAGE_RESOURCE &&
         mapGet(&store->usesOfBlob, bridgeBlobOf(attr).id, 0) > 1;
}

bool storeRead(ConstantStore *store, MlirAttribute attr, Tensor *tensor, Error *error) {
  if (!readConstantAttr(attr, tensor, error))
    return false;
  if (storageOf(attr) != STORAGE_RESOURCE || tensor->owner)
    return true;
  return (VECTOR_PUSH(&store->blobsRead, attr) &&
          mapSet(&store->blobOfData, tensor->data, (int64_t)store->blobsRead.count - 1)) ||
         outOfMemory(error);
}

static MlirAttribute borrowedBlob(const ConstantStore *store, const Tensor *tensor) {
  int64_t index = tensor->owner ? -1 : mapGet(&store->blobOfData, tensor->data, -1);
  return index < 0 ? NO_ATTR : store->blobsRead.items[index];
}

static Storage chooseStorage(const ConstantStore *store, const Tensor *tensor, Storage sources) {
  if (store->choice == CHOOSE_INLINE || tensorStoredCount(tensor) <= 1)
    return STORAGE_INLINE;
  return store->choice == CHOOSE_RESOURCE ? STORAGE_RESOURCE : sources;
}

bool storeWouldShare(const ConstantStore *store, const Tensor *tensor, Storage sources) {
  return borrowedBlob(store, tensor).ptr &&
         chooseStorage(store, tensor, sources) == STORAGE_RESOURCE;
}

// Keeps the IR valid after a failure, without inventing values.
static bool elide(const PendingConstant *constant) {
  if (mlirTypeIsAShaped(constant->type))
    setAttr(constant->op, constant->attrName, bridgeElidedBlob(constant->type, "precast_lost"));
  return false;
}

static bool intern(ConstantStore *store, const PendingConstant *constant, Error *error) {
  char key[32] = "";
  if (constant->storage == STORAGE_RESOURCE)
    snprintf(key, sizeof key, "precast_%" PRId64, store->run->blobsNamed++);
  MlirAttribute attr =
      makeConstantAttr(constant->type, &constant->tensor, constant->storage, key, error);
  if (!attr.ptr)
    return elide(constant);
  setAttr(constant->op, constant->attrName, attr);
  return storageOf(attr) != STORAGE_RESOURCE ||
         mapSet(&store->run->madeBlobs, bridgeBlobOf(attr).id, true) || outOfMemory(error);
}

bool storeSet(ConstantStore *store, MlirOperation op, const char *attrName, MlirType type,
              const Tensor *tensor, Storage sources, Error *error) {
  PendingConstant constant = {op, attrName, type, *tensor, chooseStorage(store, tensor, sources)};
  MlirAttribute blob = borrowedBlob(store, tensor);
  if (blob.ptr && constant.storage == STORAGE_RESOURCE) {
    setAttr(op, attrName, bridgeRetypeBlob(blob, type));
    return storeRetain(store, blob) || outOfMemory(error);
  }
  // A borrowed blob may be gone by the end of the pass.
  if (blob.ptr || tensorStoredCount(tensor) <= 1 ||
      (constant.storage == STORAGE_INLINE && tensorCount(tensor) <= MAX_RANK))
    return intern(store, &constant, error);
  if (!VECTOR_RESERVE(&store->pending, store->pending.count + 1) ||
      !mapSet(&store->pendingOfOp, op.ptr, (int64_t)store->pending.count))
    return outOfMemory(error) || elide(&constant);
  constant.tensor = tensorShare(tensor);
  store->pending.items[store->pending.count++] = constant;
  return true;
}

bool storeFlush(ConstantStore *store, Error *error) {
  bool success = true;
  FOR_EACH (PendingConstant, constant, &store->pending) {
    if (constant->op.ptr) {
      success &=
          intern(store, constant, error) &&
          (storeRetain(store, getAttr(constant->op, constant->attrName)) || outOfMemory(error));
      mapRemove(&store->pendingOfOp, constant->op.ptr);
    }
    tensorRelease(&constant->tensor);
  }
  store->pending.count = 0;
  return success;
}

bool storeClose(ConstantStore *store, Error *error) {
  bool success = storeFlush(store, error);
  VECTOR_FREE(&store->pending);
  VECTOR_FREE(&store->blobsRead);
  mapFree(&store->pendingOfOp);
  mapFree(&store->usesOfBlob);
  mapFree(&store->blobOfData);
  return success;
}
