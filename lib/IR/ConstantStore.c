// A new constant goes one of three ways (see storeSet):
//
// - If its data is still the blob that it was read from, as after a reshape, and it is to be a
//   resource, it names that blob under its own type. Nothing is copied.
// - If it is small, or has to be copied out of a blob, it gets its attribute at once.
// - Otherwise it is pending: the store holds the tensor, and the op has no value until the flush.
//
// The store counts the attributes that name each blob. When the last one goes, so does the data.
#include "IR/ConstantStore.h"

#include "Bridge/Bridge.h"
#include "Numeric/Deferred.h"

#include <inttypes.h>

enum { NO_INDEX = -1 };

static int64_t usesOf(const ConstantStore *store, const void *blobId) {
  return mapGet(&store->usesOfBlob, blobId, 0);
}

bool storeRetain(ConstantStore *store, MlirAttribute attr) {
  if (storageOf(attr) != STORAGE_RESOURCE)
    return true;
  const void *id = bridgeBlobOf(attr).id;
  return mapSet(&store->usesOfBlob, id, usesOf(store, id) + 1);
}

// Null unless this run of the pass manager made the blob.
static Buffer *bufferOfMadeBlob(const ConstantStore *store, MlirAttribute attr) {
  intptr_t address = (intptr_t)mapGet(&store->run->madeBlobs, bridgeBlobOf(attr).id, 0);
  return (Buffer *)address; // NOLINT(performance-no-int-to-ptr): a Map holds only integers
}

static void releaseResource(ConstantStore *store, MlirAttribute attr) {
  Blob blob = bridgeBlobOf(attr);
  int64_t uses = usesOf(store, blob.id) - 1;
  // If memory runs out, the blob just stays.
  if (!mapSet(&store->usesOfBlob, blob.id, uses))
    return;
  if (uses != 0 || !blob.data)
    return;
  mapRemove(&store->blobOfData, blob.data);
  // A nested module's blobs may be used outside it.
  if (!bufferOfMadeBlob(store, attr) || mlirOperationGetParentOperation(store->module).ptr)
    return;
  mapRemove(&store->run->madeBlobs, blob.id);
  bridgeReleaseBlob(attr);
}

int64_t storeCountUses(const ConstantStore *store, MlirAttribute attr) {
  return storageOf(attr) == STORAGE_RESOURCE ? usesOf(store, bridgeBlobOf(attr).id) : 1;
}

static PendingConstant *findPending(const ConstantStore *store, MlirOperation op) {
  int64_t index = mapGet(&store->pendingOfOp, op.ptr, NO_INDEX);
  return index == NO_INDEX ? NULL : &store->pending.items[index];
}

const PendingConstant *storePending(const ConstantStore *store, MlirOperation op) {
  return findPending(store, op);
}

// Its row stays in the list, so that the other rows keep their indices.
static void dropPending(ConstantStore *store, PendingConstant *constant) {
  mapRemove(&store->pendingOfOp, constant->op.ptr);
  tensorRelease(&constant->tensor);
  constant->op = NO_OP;
}

void storeRelease(ConstantStore *store, MlirOperation op, MlirAttribute attr) {
  PendingConstant *pending = findPending(store, op);
  if (pending)
    dropPending(store, pending);
  if (attr.ptr && storageOf(attr) == STORAGE_RESOURCE)
    releaseResource(store, attr);
}

// False if memory ran out.
static bool noteBlob(ConstantStore *store, MlirAttribute attr, const void *data) {
  int64_t index = mapGet(&store->blobOfData, data, NO_INDEX);
  if (index != NO_INDEX && store->blobsRead.items[index].ptr == attr.ptr)
    return true;
  return VECTOR_PUSH(&store->blobsRead, attr) &&
         mapSet(&store->blobOfData, data, (int64_t)store->blobsRead.count - 1);
}

bool storeRead(ConstantStore *store, MlirAttribute attr, Tensor *tensor, Error *error) {
  if (!readConstantAttr(attr, tensor, error) || !residenceEnter(&store->residence, tensor, error))
    return false;
  bool borrowsBlob = storageOf(attr) == STORAGE_RESOURCE && !tensor->owner;
  return !borrowsBlob || noteBlob(store, attr, tensor->data) || outOfMemory(error);
}

// The resource whose data the tensor borrows, or null.
static MlirAttribute borrowedBlob(const ConstantStore *store, const Tensor *tensor) {
  if (tensor->owner)
    return NO_ATTR;
  int64_t index = mapGet(&store->blobOfData, tensor->data, NO_INDEX);
  return index == NO_INDEX ? NO_ATTR : store->blobsRead.items[index];
}

// IREE moves a constant of up to 256 bytes into the kernel that uses it, and there widens bf16 to
// f32. It can do that to an inline one only, and fails on a resource.
static bool isSmallBf16(const Tensor *tensor) {
  enum { MOST_BYTES_IN_KERNEL = 256 };
  return tensor->dtype == DTYPE_BF16 && tensorBytes(tensor) <= MOST_BYTES_IN_KERNEL;
}

// IREE fails on a resource of truth values too.
static bool isShortMask(const Tensor *tensor) {
  return tensor->dtype == DTYPE_I1 && tensorCount(tensor) <= LONGEST_PORTABLE_MASK;
}

static Storage chooseStorage(const ConstantStore *store, const Tensor *tensor, Storage sources) {
  if (tensorStoredCount(tensor) <= 1)
    return STORAGE_INLINE;
  switch (store->choice) {
  case CHOOSE_INLINE: return STORAGE_INLINE;
  case CHOOSE_RESOURCE: return STORAGE_RESOURCE;
  case CHOOSE_AS_SOURCES: break;
  }
  return isSmallBf16(tensor) || isShortMask(tensor) ? STORAGE_INLINE : sources;
}

static bool keepOrRelease(ConstantStore *store, Tensor *tensor, Error *error) {
  if (residenceKeep(&store->residence, tensor, error))
    return true;
  tensorRelease(tensor);
  return false;
}

bool storeKeep(ConstantStore *store, Tensor *tensor, Storage sources, Error *error) {
  return chooseStorage(store, tensor, sources) == STORAGE_INLINE ||
         residenceKeep(&store->residence, tensor, error);
}

bool storeConvert(ConstantStore *store, MlirAttribute attr, const Tensor *source, DType to,
                  Compute *compute, Tensor *result, Losses *losses) {
  Deferrals *deferrals = store->run->services.deferrals;
  bool staysResource = chooseStorage(store, source, storageOf(attr)) == STORAGE_RESOURCE;
  if (!deferrals || !staysResource || !suitsDeferral(source, to))
    return tensorConvert(compute, source, to, CONVERT_SATURATE, result, losses) &&
           (!staysResource || keepOrRelease(store, result, &compute->error));
  if (losses)
    *losses = countLosses(compute->pool, source, to);
  // The blob may die before the result is written.
  Tensor lasting = *source;
  if (!lasting.owner && storageOf(attr) == STORAGE_RESOURCE)
    lasting.owner = bufferOfMadeBlob(store, attr);
  return deferConversion(deferrals, &lasting, to, result, &compute->error);
}

bool storeWouldShare(const ConstantStore *store, const Tensor *tensor, Storage sources) {
  return borrowedBlob(store, tensor).ptr &&
         chooseStorage(store, tensor, sources) == STORAGE_RESOURCE;
}

// Keeps the IR valid after a failure, without inventing values.
static void elide(const PendingConstant *constant) {
  if (mlirTypeIsAShaped(constant->type))
    setAttr(constant->op, constant->attrName, bridgeElidedBlob(constant->type, "precast_lost"));
}

// Sibling modules run on several threads, and MLIR would settle a clash of names by who came first.
// So a nested module's names end in its place, innermost first, as in precast_0_in.3.1.
void storeAppendPlace(const ConstantStore *store, Text *name) {
  MlirOperation op = store->module;
  if (mlirOperationGetParentOperation(op).ptr)
    textFormat(name, "_in");
  for (; mlirOperationGetParentOperation(op).ptr; op = mlirOperationGetParentOperation(op)) {
    int64_t index = 0;
    MlirOperation sibling = mlirBlockGetFirstOperation(mlirOperationGetBlock(op));
    for (; sibling.ptr != op.ptr; sibling = mlirOperationGetNextInBlock(sibling))
      ++index;
    textFormat(name, ".%" PRId64, index);
  }
}

static bool nameBlob(ConstantStore *store, const PendingConstant *constant, MlirAttribute blob,
                     Error *error) {
  setAttr(constant->op, constant->attrName, bridgeRetypeBlob(blob, constant->type));
  return storeRetain(store, blob) || outOfMemory(error);
}

// A live resource with the very same bytes, as where two ops hold one tied weight. Else null.
static MlirAttribute findTwin(const ConstantStore *store, const PendingConstant *constant) {
  int64_t index = mapGet(&store->blobOfData, constant->tensor.data, NO_INDEX);
  if (index == NO_INDEX || constant->storage != STORAGE_RESOURCE)
    return NO_ATTR;
  MlirAttribute blob = store->blobsRead.items[index];
  return (int64_t)bridgeBlobOf(blob).size == tensorBytes(&constant->tensor) ? blob : NO_ATTR;
}

// Makes the constant's attribute, and gives it to the op.
static bool intern(ConstantStore *store, const PendingConstant *constant, Error *error) {
  MlirAttribute twin = findTwin(store, constant);
  if (twin.ptr)
    return nameBlob(store, constant, twin, error);
  Text key = {0};
  if (constant->storage == STORAGE_RESOURCE) {
    textFormat(&key, "precast_%" PRId64, store->run->blobsNamed++);
    storeAppendPlace(store, &key);
  }
  MlirAttribute attr = NO_ATTR;
  if (key.failed)
    outOfMemory(error);
  else
    attr = makeConstantAttr(constant->type, &constant->tensor, constant->storage, textString(&key),
                            error);
  textFree(&key);
  if (!attr.ptr) {
    elide(constant);
    return false;
  }
  setAttr(constant->op, constant->attrName, attr);
  if (storageOf(attr) != STORAGE_RESOURCE)
    return true;
  if (!mapSet(&store->run->madeBlobs, bridgeBlobOf(attr).id, (intptr_t)constant->tensor.owner))
    return outOfMemory(error);
  if (!storeRetain(store, attr) || !noteBlob(store, attr, constant->tensor.data))
    return outOfMemory(error);
  return true;
}

// A splat, or an inline list as short as a shape: too little to be worth holding back.
static bool isSmall(const PendingConstant *constant) {
  if (tensorStoredCount(&constant->tensor) <= 1)
    return true;
  return constant->storage == STORAGE_INLINE && tensorCount(&constant->tensor) <= MAX_RANK;
}

static bool addPending(ConstantStore *store, PendingConstant constant, Error *error) {
  size_t index = store->pending.count;
  if (!VECTOR_RESERVE(&store->pending, index + 1))
    return outOfMemory(error);
  constant.tensor = tensorShare(&constant.tensor);
  if (constant.storage == STORAGE_RESOURCE && !keepOrRelease(store, &constant.tensor, error))
    return false;
  if (!mapSet(&store->pendingOfOp, constant.op.ptr, (int64_t)index)) {
    tensorRelease(&constant.tensor);
    return outOfMemory(error);
  }
  store->pending.items[store->pending.count++] = constant;
  return true;
}

bool storeSet(ConstantStore *store, MlirOperation op, const char *attrName, MlirType type,
              const Tensor *tensor, Storage sources, Error *error) {
  PendingConstant constant = {.op = op,
                              .attrName = attrName,
                              .type = type,
                              .tensor = *tensor,
                              .storage = chooseStorage(store, tensor, sources)};
  MlirAttribute blob = borrowedBlob(store, tensor);
  if (blob.ptr && constant.storage == STORAGE_RESOURCE)
    return nameBlob(store, &constant, blob, error);
  // A borrowed blob may be gone by the end of the pass.
  if (blob.ptr || isSmall(&constant))
    return intern(store, &constant, error);
  if (addPending(store, constant, error))
    return true;
  elide(&constant);
  return false;
}

// Goes on after a failure, so that every op ends with an attribute.
bool storeFlush(ConstantStore *store, Error *error) {
  bool success = true;
  FOR_EACH (PendingConstant, constant, &store->pending) {
    if (!constant->op.ptr)
      continue;
    if (!intern(store, constant, error))
      success = false;
    dropPending(store, constant);
  }
  store->pending.count = 0;
  return success;
}

bool storeClose(ConstantStore *store, Error *error) {
  bool success = storeFlush(store, error);
  residenceClose(&store->residence);
  VECTOR_FREE(&store->pending);
  VECTOR_FREE(&store->blobsRead);
  mapFree(&store->pendingOfOp);
  mapFree(&store->usesOfBlob);
  mapFree(&store->blobOfData);
  return success;
}
