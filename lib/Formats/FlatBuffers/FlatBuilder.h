// Writes a FlatBuffer from front to back; FlatLayout.h describes the encoding.
//
// References point forward, so a parent comes before its children. Each function that adds an
// object takes the `referrer`: the position of the reference that shall point to it.
//
//   FlatField fields[] = {flatReference(), flatInt32Field(7)};
//   flatAddTable(&builder, FLAT_ROOT_AT, fields, 2);
//   flatAddString(&builder, fields[0].position, spanOf("name"));
#ifndef PRECAST_FORMATS_FLATBUFFERS_FLATBUILDER_H
#define PRECAST_FORMATS_FLATBUFFERS_FLATBUILDER_H

#include "Formats/ByteSpan.h"
#include "Formats/FlatBuffers/FlatLayout.h"
#include "Support/Text.h"

// `failed` is set if memory ran out. Building may go on, so check it once at the end.
typedef Text FlatBuilder;

// A zeroed field is absent.
typedef struct FlatField {
  size_t size;
  uint64_t value;
  size_t position; // set by flatAddTable
} FlatField;

static inline FlatField flatReference(void) { return (FlatField){.size = FLAT_WORD}; }
static inline FlatField flatUint8Field(uint8_t value) {
  return (FlatField){.size = sizeof value, .value = value};
}
static inline FlatField flatUint32Field(uint32_t value) {
  return (FlatField){.size = sizeof value, .value = value};
}
static inline FlatField flatUint64Field(uint64_t value) {
  return (FlatField){.size = sizeof value, .value = value};
}
static inline FlatField flatInt32Field(int32_t value) { return flatUint32Field((uint32_t)value); }
static inline FlatField flatBoolField(bool value) { return flatUint8Field(value ? 1 : 0); }

// Starts a file. The identifier has four letters.
FlatBuilder flatBuilder(const char *identifier);
// Pads with zeros. The alignment is at most 8.
void flatAlign(FlatBuilder *builder, size_t alignment);
// Overwrites a field, or with flatPoint a reference.
void flatSet(FlatBuilder *builder, size_t position, uint64_t value, size_t size);
void flatPoint(FlatBuilder *builder, size_t referrer, size_t target);

// Field i is slot i.
void flatAddTable(FlatBuilder *builder, size_t referrer, FlatField *fields, size_t count);
// A vector of scalars, aligned to 8 bytes.
void flatAddArray(FlatBuilder *builder, size_t referrer, ByteSpan bytes, size_t elementSize);
void flatAddString(FlatBuilder *builder, size_t referrer, ByteSpan string);
// A vector of references. Returns the position of the first; they are FLAT_WORD bytes apart.
size_t flatAddVector(FlatBuilder *builder, size_t referrer, size_t count);

#endif
