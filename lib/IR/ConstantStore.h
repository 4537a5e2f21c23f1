// The data of the constants that a pass makes and kills.
//
// An inline attribute lives as long as its context, so a new constant of any size stays a plain
// tensor, pending, until the pass ends: a chain of folds interns only its last value.
//
// A dead blob is freed only if this run of the pass manager made it. Any other may belong to the
// host, or back a second module in the context.
#ifndef PRECAST_IR_CONSTANTSTORE_H
#define PRECAST_IR_CONSTANTSTORE_H

#include "IR/Constant.h"
#include "IR/Residence.h"
#include "Numeric/Convert.h"

// MLIR prints a longer one in hex, which later versions spell in another way.
enum { LONGEST_PORTABLE_MASK = 100 };

// How new constants are stored: as those that they were made from, or all in one way. The first
// choice leaves small bf16 constants and short masks inline.
typedef enum StorageChoice { CHOOSE_AS_SOURCES, CHOOSE_INLINE, CHOOSE_RESOURCE } StorageChoice;

typedef struct PendingConstant {
  MlirOperation op; // null once it is erased
  const char *attrName;
  MlirType type;
  Tensor tensor;
  Storage storage;
} PendingConstant;

// Set the first four fields, and zero the rest.
typedef struct ConstantStore {
  StorageChoice choice;
  RunState *run;
  MlirOperation module;
  Residence residence;
  VECTOR(PendingConstant) pending;
  Map pendingOfOp; // from an op to its index in `pending`
  Map usesOfBlob;  // from a blob's id to the number of attributes that name it
  Map blobOfData;  // from the address of a blob's data to an index in `blobsRead`
  VECTOR(MlirAttribute) blobsRead;
} ConstantStore;

// Counts one more use of a resource; other attributes are ignored. False if memory ran out.
bool storeRetain(ConstantStore *store, MlirAttribute attr);
// Forgets the constant op, whose attribute is null if it is pending.
void storeRelease(ConstantStore *store, MlirOperation op, MlirAttribute attr);
// How many attributes name a resource's blob. One for any other attribute.
int64_t storeCountUses(const ConstantStore *store, MlirAttribute attr);
// Makes the name of a new resource differ from those of sibling modules.
void storeAppendPlace(const ConstantStore *store, Text *name);

// Null unless the op is pending.
const PendingConstant *storePending(const ConstantStore *store, MlirOperation op);
// As readConstantAttr, and remembers the blob, so that a reshape of it need not be copied.
bool storeRead(ConstantStore *store, MlirAttribute attr, Tensor *tensor, Error *error);
// Converts a constant's elements, saturating. `source` is what storeRead gave for `attr`. A result
// that is to be a resource may be deferred: it is only for storeSet, and `losses` may be null to
// spare their count.
bool storeConvert(ConstantStore *store, MlirAttribute attr, const Tensor *source, DType to,
                  Compute *compute, Tensor *result, Losses *losses);
// For a finished tensor that several constants will share. Its data may move.
bool storeKeep(ConstantStore *store, Tensor *tensor, Storage sources, Error *error);
// Whether a constant made of this tensor would share a blob that exists.
bool storeWouldShare(const ConstantStore *store, const Tensor *tensor, Storage sources);

// Gives the op's attribute this value, now or when the store closes. On failure it is elided.
// `sources` is the storage of the constants that the value was made from.
bool storeSet(ConstantStore *store, MlirOperation op, const char *attrName, MlirType type,
              const Tensor *tensor, Storage sources, Error *error);
// Gives the pending constants their values now, and leaves the store open.
bool storeFlush(ConstantStore *store, Error *error);
// Flushes the store, and frees it even if that fails.
bool storeClose(ConstantStore *store, Error *error);

#endif
