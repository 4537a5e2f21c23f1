// An entry stays when its tensor is released, so a loop's next iteration fills it again.
#include "Execute/TensorStore.h"

#include <assert.h>

enum { ABSENT = -1 };

StoredTensor *tensorStoreFind(const TensorStore *store, const void *key) {
  int64_t index = mapGet(&store->indices, key, ABSENT);
  return index == ABSENT ? NULL : &store->entries.items[index];
}

// Null if memory ran out.
static StoredTensor *findOrAdd(TensorStore *store, const void *key) {
  StoredTensor *stored = tensorStoreFind(store, key);
  if (stored)
    return stored;
  size_t index = store->entries.count;
  if (!VECTOR_PUSH(&store->entries, (StoredTensor){.usesLeft = 0}))
    return NULL;
  if (!mapSet(&store->indices, key, (int64_t)index))
    return NULL;
  return &store->entries.items[index];
}

bool tensorStorePut(TensorStore *store, const void *key, const Tensor *tensor, int64_t uses,
                    Error *error) {
  StoredTensor *stored = findOrAdd(store, key);
  if (!stored)
    return outOfMemory(error);
  tensorRelease(&stored->tensor);
  if (uses)
    stored->tensor = tensorShare(tensor);
  stored->usesLeft = uses;
  return true;
}

void storedTensorCountUse(StoredTensor *stored) {
  assert(stored->usesLeft > 0);
  --stored->usesLeft;
  if (!stored->usesLeft)
    tensorRelease(&stored->tensor);
}

void tensorStoreFree(TensorStore *store) {
  FOR_EACH (StoredTensor, stored, &store->entries)
    tensorRelease(&stored->tensor);
  VECTOR_FREE(&store->entries);
  mapFree(&store->indices);
}
