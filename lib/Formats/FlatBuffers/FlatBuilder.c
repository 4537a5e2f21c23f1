// Everything is appended to one growing string. What is not known yet, such as a reference or a
// vtable's entry, goes in as zero and is overwritten later. Each table gets a vtable of its own,
// just before it.
#include "Formats/FlatBuffers/FlatBuilder.h"

#include <assert.h>

enum { ARRAY_ALIGNMENT = 8 };

// Appends the low `size` bytes of the value.
static void appendScalar(FlatBuilder *builder, uint64_t value, size_t size) {
  assert(size <= sizeof value);
  textAppend(builder, (const char *)&value, size);
}

static void appendSpan(FlatBuilder *builder, ByteSpan bytes) {
  if (bytes.size)
    textAppend(builder, bytes.data, bytes.size);
}

static size_t paddingFor(size_t position, size_t alignment) {
  return (alignment - position % alignment) % alignment;
}

FlatBuilder flatBuilder(const char *identifier) {
  assert(strlen(identifier) == FLAT_IDENTIFIER_SIZE);
  FlatBuilder builder = {0};
  appendScalar(&builder, 0, FLAT_WORD); // the reference to the root
  textAppend(&builder, identifier, FLAT_IDENTIFIER_SIZE);
  return builder;
}

void flatAlign(FlatBuilder *builder, size_t alignment) {
  appendScalar(builder, 0, paddingFor(builder->length, alignment));
}

void flatSet(FlatBuilder *builder, size_t position, uint64_t value, size_t size) {
  if (builder->failed)
    return;
  assert(size <= sizeof value && position + size <= builder->length);
  memcpy(builder->data + position, &value, size);
}

void flatPoint(FlatBuilder *builder, size_t referrer, size_t target) {
  flatSet(builder, referrer, target - referrer, FLAT_WORD);
}

// Appends a vtable in which every slot is absent, and returns its position.
static size_t addVtable(FlatBuilder *builder, size_t slots) {
  flatAlign(builder, VTABLE_ENTRY);
  size_t vtable = builder->length;
  appendScalar(builder, VTABLE_SLOTS_AT + slots * VTABLE_ENTRY, VTABLE_ENTRY);
  appendScalar(builder, 0, VTABLE_ENTRY); // the table's size
  for (size_t slot = 0; slot < slots; ++slot)
    appendScalar(builder, 0, VTABLE_ENTRY);
  return vtable;
}

void flatAddTable(FlatBuilder *builder, size_t referrer, FlatField *fields, size_t count) {
  // Absent fields at the end need no slots.
  while (count && !fields[count - 1].size)
    --count;
  size_t vtable = addVtable(builder, count);

  flatAlign(builder, FLAT_WORD);
  size_t table = builder->length;
  flatPoint(builder, referrer, table);
  appendScalar(builder, table - vtable, FLAT_WORD);
  for (size_t slot = 0; slot < count; ++slot) {
    FlatField *field = &fields[slot];
    if (!field->size)
      continue;
    flatAlign(builder, field->size);
    field->position = builder->length;
    appendScalar(builder, field->value, field->size);
    flatSet(builder, vtable + vtableSlotAt(slot), field->position - table, VTABLE_ENTRY);
  }
  flatSet(builder, vtable + VTABLE_TABLE_SIZE_AT, builder->length - table, VTABLE_ENTRY);
}

// Appends the count, so placed that the elements after it have the alignment.
static void startVector(FlatBuilder *builder, size_t referrer, size_t count, size_t alignment) {
  appendScalar(builder, 0, paddingFor(builder->length + FLAT_WORD, alignment));
  flatPoint(builder, referrer, builder->length);
  appendScalar(builder, count, FLAT_WORD);
}

void flatAddArray(FlatBuilder *builder, size_t referrer, ByteSpan bytes, size_t elementSize) {
  assert(bytes.size % elementSize == 0);
  startVector(builder, referrer, bytes.size / elementSize, ARRAY_ALIGNMENT);
  appendSpan(builder, bytes);
}

void flatAddString(FlatBuilder *builder, size_t referrer, ByteSpan string) {
  startVector(builder, referrer, string.size, FLAT_WORD);
  appendSpan(builder, string);
  appendScalar(builder, '\0', sizeof(char));
}

size_t flatAddVector(FlatBuilder *builder, size_t referrer, size_t count) {
  startVector(builder, referrer, count, FLAT_WORD);
  size_t first = builder->length;
  for (size_t i = 0; i < count; ++i)
    appendScalar(builder, 0, FLAT_WORD);
  return first;
}
