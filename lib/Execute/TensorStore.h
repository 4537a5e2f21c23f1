// Tensors by key: the values of one call, or a module's variables.
#ifndef PRECAST_EXECUTE_TENSORSTORE_H
#define PRECAST_EXECUTE_TENSORSTORE_H

#include "Numeric/Tensor.h"
#include "Support/Map.h"
#include "Support/Vector.h"

typedef struct StoredTensor {
  Tensor tensor; // zeroed once no use is left
  int64_t usesLeft;
} StoredTensor;

// It starts zeroed.
typedef struct TensorStore {
  Map indices;
  VECTOR(StoredTensor) entries;
} TensorStore;

// Null if nothing was ever put under the key. Valid until the next put.
StoredTensor *tensorStoreFind(const TensorStore *store, const void *key);
// Replaces what the key had with a reference to the tensor, to be kept for so many uses.
bool tensorStorePut(TensorStore *store, const void *key, const Tensor *tensor, int64_t uses,
                    Error *error);
// Releases the tensor if this was its last use.
void storedTensorCountUse(StoredTensor *stored);
void tensorStoreFree(TensorStore *store);

#endif
