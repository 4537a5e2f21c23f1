// Reads the tables, vectors and strings of a FlatBuffer that may be damaged or hostile.
// FlatLayout.h describes the encoding.
//
// The first failure sticks, and from then on everything reads as absent. So callers check `failed`
// once, after a group of reads.
#ifndef PRECAST_FORMATS_FLATBUFFERS_FLATREADER_H
#define PRECAST_FORMATS_FLATBUFFERS_FLATREADER_H

#include "Formats/ByteSpan.h"
#include "Formats/FlatBuffers/FlatLayout.h"
#include "Support/Error.h"

typedef struct FlatReader {
  ByteSpan file;
  // Many references may share one object, so a small file can describe a huge tree. Reading spends
  // from this allowance of bytes, which keeps time and memory in proportion to the file.
  uint64_t allowance;
  bool failed;
  Error *error;
} FlatReader;

// An absent table is zeroed, and has no fields.
typedef struct FlatTable {
  size_t position, size, vtable;
  int slots;
} FlatTable;

// A vector of references.
typedef struct FlatVector {
  size_t position; // of the first reference
  size_t count;
} FlatVector;

static inline bool flatIsPresent(FlatTable table) { return table.position != 0; }

FlatReader flatReader(ByteSpan file, Error *error);
// Both record a failure unless there is one already, and are always false.
PRINTF_LIKE(2) bool flatFail(FlatReader *reader, const char *format, ...);
bool flatOutOfMemory(FlatReader *reader);
// Takes from the allowance. Callers also spend the memory that they allocate for what they read.
bool flatSpend(FlatReader *reader, uint64_t bytes);
// A range of the file.
ByteSpan flatRange(FlatReader *reader, uint64_t position, uint64_t size);

FlatTable flatRoot(FlatReader *reader);

// The fields of a table. One that is absent reads as zero, false or empty.
bool flatHas(FlatReader *reader, FlatTable table, int slot);
bool flatBool(FlatReader *reader, FlatTable table, int slot);
uint8_t flatUint8(FlatReader *reader, FlatTable table, int slot);
uint32_t flatUint32(FlatReader *reader, FlatTable table, int slot);
uint64_t flatUint64(FlatReader *reader, FlatTable table, int slot);
int32_t flatInt32Or(FlatReader *reader, FlatTable table, int slot, int32_t absent);
FlatTable flatTable(FlatReader *reader, FlatTable table, int slot);
// The bytes of a vector of scalars, which may be unaligned.
ByteSpan flatArray(FlatReader *reader, FlatTable table, int slot, size_t elementSize);
ByteSpan flatString(FlatReader *reader, FlatTable table, int slot);
FlatVector flatVector(FlatReader *reader, FlatTable table, int slot);

// The elements of a vector. One past its end is absent.
FlatTable flatTableAt(FlatReader *reader, FlatVector vector, size_t index);
ByteSpan flatStringAt(FlatReader *reader, FlatVector vector, size_t index);

// An element of an array of i32.
static inline int32_t flatInt32At(ByteSpan array, size_t index) {
  int32_t element;
  memcpy(&element, array.data + index * sizeof element, sizeof element);
  return element;
}

#endif
