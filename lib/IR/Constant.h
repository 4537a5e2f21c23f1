// The one way between attributes and tensors, for splat, inline, resource and scalar constants.
#ifndef PRECAST_IR_CONSTANT_H
#define PRECAST_IR_CONSTANT_H

#include "IR/Ir.h"
#include "Numeric/Tensor.h"

// Where a constant's elements lie: in the attribute, or in a blob that it names.
typedef enum Storage { STORAGE_INLINE, STORAGE_RESOURCE } Storage;

static inline Storage storageOf(MlirAttribute attr) {
  return mlirAttributeIsADenseResourceElements(attr) ? STORAGE_RESOURCE : STORAGE_INLINE;
}

// What is made from two constants is a resource if either of them is.
static inline Storage storageOfBoth(Storage a, Storage b) {
  return a == STORAGE_RESOURCE ? STORAGE_RESOURCE : b;
}

// A resource without data.
bool isElided(MlirAttribute attr);
// The same for all attributes that share a blob. Null unless it is a resource that has its data.
const void *blobIdOf(MlirAttribute attr);

// Fails, fatally, if the attribute is a resource whose blob is too short for its type.
bool checkBlob(MlirAttribute attr, Error *error);

// The tensor borrows the attribute's bytes where it can; release it all the same. Its dtype is the
// carrier dtype of the attribute's type, and a scalar has rank 0.
bool readConstantAttr(MlirAttribute attr, Tensor *tensor, Error *error);

// `type` has the tensor's shape, or is a scalar type. A splat is always made inline. A resource is
// named after `key` and shares the tensor's data, which must outlive the context if it is borrowed.
// Null on failure.
MlirAttribute makeConstantAttr(MlirType type, const Tensor *tensor, Storage storage,
                               const char *key, Error *error);

// The bytes that the attribute stores, or would store if it were not elided.
int64_t constantBytes(MlirAttribute attr);

#endif
