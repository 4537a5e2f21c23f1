#include "Formats/Tosa/FlatBuilder.h"

enum { VTABLE_ENTRY = 2, WIDEST = 8 };

static void append(FlatBuilder *builder, uint64_t value, size_t size) {
  textAppend(builder, (const char *)&value, size);
}

static size_t paddingFor(size_t position, size_t alignment) {
  return (alignment - position % alignment) % alignment;
}

FlatBuilder flatBuilder(const char *identifier) {
  FlatBuilder builder = {0};
  append(&builder, 0, FLAT_WORD);
  textAppend(&builder, identifier, FLAT_WORD);
  return builder;
}

void flatAlign(FlatBuilder *builder, size_t alignment) {
  append(builder, 0, paddingFor(builder->length, alignment));
}

void flatSet(FlatBuilder *builder, size_t position, uint64_t value, size_t size) {
  if (!builder->failed)
    memcpy(builder->data + position, &value, size);
}

void flatPoint(FlatBuilder *builder, size_t referrer, size_t target) {
  flatSet(builder, referrer, target - referrer, FLAT_WORD);
}

void flatAddTable(FlatBuilder *builder, size_t referrer, FlatField *fields, size_t count) {
  while (count && !fields[count - 1].size)
    --count;
  flatAlign(builder, VTABLE_ENTRY);
  size_t vtable = builder->length;
  size_t vtableSize = (2 + count) * VTABLE_ENTRY;
  append(builder, vtableSize, VTABLE_ENTRY);
  for (size_t i = 0; i <= count; ++i)
    append(builder, 0, VTABLE_ENTRY);

  flatAlign(builder, FLAT_WORD);
  size_t table = builder->length;
  flatPoint(builder, referrer, table);
  append(builder, table - vtable, FLAT_WORD);
  for (size_t i = 0; i < count; ++i) {
    if (!fields[i].size)
      continue;
    flatAlign(builder, fields[i].size);
    fields[i].position = builder->length;
    append(builder, fields[i].value, fields[i].size);
    flatSet(builder, vtable + (2 + i) * VTABLE_ENTRY, fields[i].position - table, VTABLE_ENTRY);
  }
  flatSet(builder, vtable + VTABLE_ENTRY, builder->length - table, VTABLE_ENTRY);
}

static void startVector(FlatBuilder *builder, size_t referrer, size_t count, size_t alignment) {
  append(builder, 0, paddingFor(builder->length + FLAT_WORD, alignment));
  flatPoint(builder, referrer, builder->length);
  append(builder, count, FLAT_WORD);
}

void flatAddArray(FlatBuilder *builder, size_t referrer, Span bytes, size_t elementSize) {
  startVector(builder, referrer, bytes.size / elementSize, WIDEST);
  if (bytes.size)
    textAppend(builder, bytes.data, bytes.size);
}

void flatAddString(FlatBuilder *builder, size_t referrer, Span string) {
  startVector(builder, referrer, string.size, FLAT_WORD);
  if (string.size)
    textAppend(builder, string.data, string.size);
  append(builder, 0, 1);
}

size_t flatAddVector(FlatBuilder *builder, size_t referrer, size_t count) {
  startVector(builder, referrer, count, FLAT_WORD);
  size_t first = builder->length;
  for (size_t i = 0; i < count; ++i)
    append(builder, 0, FLAT_WORD);
  return first;
}
