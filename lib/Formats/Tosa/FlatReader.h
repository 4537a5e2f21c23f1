// Reads FlatBuffers tables, vectors and strings, and checks every offset.
//
// A table starts with a signed distance back to its vtable: two 16-bit sizes, then each slot's
// place in the table, or zero. A reference is an unsigned distance forward. A vector or a string
// starts with its 32-bit length.
//
// The first failure sticks, and from then on everything reads as absent. So callers check once,
// after a group of reads.
#ifndef PRECAST_FORMATS_TOSA_FLATREADER_H
#define PRECAST_FORMATS_TOSA_FLATREADER_H

#include "Formats/Tosa/Span.h"
#include "Support/Error.h"

#include <stdint.h>

typedef struct FlatReader {
  Span file;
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
  size_t position, count;
} FlatVector;

FlatReader flatReader(Span file, Error *error);
// Records a failure unless there is one already. Always false.
PRINTF_LIKE(2) bool flatFail(FlatReader *reader, const char *format, ...);
bool flatSpend(FlatReader *reader, uint64_t bytes);
// A range of the file.
Span flatRange(FlatReader *reader, uint64_t position, uint64_t size);

FlatTable flatRoot(FlatReader *reader);
bool flatHas(FlatReader *reader, FlatTable table, int slot);
// An unsigned field of `size` bytes.
uint64_t flatScalar(FlatReader *reader, FlatTable table, int slot, size_t size, uint64_t absent);
FlatTable flatTable(FlatReader *reader, FlatTable table, int slot);
// The bytes of a vector of scalars, which may be unaligned.
Span flatArray(FlatReader *reader, FlatTable table, int slot, size_t elementSize);
Span flatString(FlatReader *reader, FlatTable table, int slot);

FlatVector flatVector(FlatReader *reader, FlatTable table, int slot);
FlatTable flatTableAt(FlatReader *reader, FlatVector vector, size_t index);
Span flatStringAt(FlatReader *reader, FlatVector vector, size_t index);

#endif
