#include "Formats/Tosa/FlatReader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { WORD = 4, VTABLE_ENTRY = 2, VTABLE_HEADER = 4, EXPANSION = 16, BASE_ALLOWANCE = 16 << 20 };

FlatReader flatReader(Span file, Error *error) {
  return (FlatReader){file, BASE_ALLOWANCE + (uint64_t)file.size * EXPANSION, false, error};
}

bool flatFail(FlatReader *reader, const char *format, ...) {
  if (reader->failed)
    return false;
  reader->failed = true;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reader->error->message, sizeof reader->error->message, format, arguments);
  va_end(arguments);
  return false;
}

bool flatSpend(FlatReader *reader, uint64_t bytes) {
  if (bytes > reader->allowance)
    return flatFail(reader,
                    "the file shares its parts so often that they unfold to more than %d "
                    "times its size",
                    EXPANSION);
  reader->allowance -= bytes;
  return !reader->failed;
}

static bool inFile(FlatReader *reader, uint64_t position, uint64_t size) {
  if (position <= reader->file.size && size <= reader->file.size - position)
    return !reader->failed;
  return flatFail(reader,
                  "the file is truncated or damaged: it refers to %" PRIu64
                  " bytes at offset %" PRIu64 ", but ends at %zu",
                  size, position, reader->file.size);
}

static void damaged(FlatReader *reader, const char *object, size_t position) {
  flatFail(reader, "the file is damaged: the %s at offset %zu is malformed", object, position);
}

static uint64_t load(FlatReader *reader, size_t position, size_t size) {
  uint64_t value = 0;
  if (inFile(reader, position, size))
    memcpy(&value, reader->file.data + position, size);
  return value;
}

Span flatRange(FlatReader *reader, uint64_t position, uint64_t size) {
  if (!inFile(reader, position, size) || !flatSpend(reader, size))
    return (Span){0};
  return (Span){reader->file.data + position, size};
}

// In the functions below, position zero stands for an absent object.

static size_t follow(FlatReader *reader, size_t reference) {
  size_t distance = load(reader, reference, WORD);
  if (distance < WORD || (reference + distance) % WORD)
    damaged(reader, "reference", reference);
  return reader->failed ? 0 : reference + distance;
}

static FlatTable tableAt(FlatReader *reader, size_t position) {
  if (!position)
    return (FlatTable){0};
  int64_t vtable = (int64_t)position - (int32_t)load(reader, position, WORD);
  if (vtable < 0 || vtable % VTABLE_ENTRY)
    damaged(reader, "table", position);
  size_t vtableSize = load(reader, (size_t)vtable, VTABLE_ENTRY);
  size_t size = load(reader, (size_t)vtable + VTABLE_ENTRY, VTABLE_ENTRY);
  if (vtableSize < VTABLE_HEADER || vtableSize % VTABLE_ENTRY || size < WORD)
    damaged(reader, "table", position);
  if (!inFile(reader, (size_t)vtable, vtableSize) || !inFile(reader, position, size) ||
      !flatSpend(reader, vtableSize))
    return (FlatTable){0};
  return (FlatTable){position, size, (size_t)vtable,
                     (int)(vtableSize - VTABLE_HEADER) / VTABLE_ENTRY};
}

static size_t findField(FlatReader *reader, FlatTable table, int slot, size_t size) {
  if (slot >= table.slots)
    return 0;
  size_t offset =
      load(reader, table.vtable + VTABLE_HEADER + (size_t)slot * VTABLE_ENTRY, VTABLE_ENTRY);
  if (offset && (offset < WORD || offset + size > table.size))
    damaged(reader, "table", table.position);
  return offset && !reader->failed ? table.position + offset : 0;
}

static size_t followField(FlatReader *reader, FlatTable table, int slot) {
  size_t reference = findField(reader, table, slot, WORD);
  return reference ? follow(reader, reference) : 0;
}

static Span arrayAt(FlatReader *reader, size_t position, size_t elementSize) {
  if (!position)
    return (Span){0};
  return flatRange(reader, position + WORD, load(reader, position, WORD) * elementSize);
}

static Span stringAt(FlatReader *reader, size_t position) {
  Span string = arrayAt(reader, position, 1);
  if (position && load(reader, position + WORD + string.size, 1) != 0)
    damaged(reader, "string", position);
  return string;
}

FlatTable flatRoot(FlatReader *reader) { return tableAt(reader, follow(reader, 0)); }

bool flatHas(FlatReader *reader, FlatTable table, int slot) {
  return findField(reader, table, slot, 1) != 0;
}

uint64_t flatScalar(FlatReader *reader, FlatTable table, int slot, size_t size, uint64_t absent) {
  size_t position = findField(reader, table, slot, size);
  return position ? load(reader, position, size) : absent;
}

FlatTable flatTable(FlatReader *reader, FlatTable table, int slot) {
  return tableAt(reader, followField(reader, table, slot));
}

Span flatArray(FlatReader *reader, FlatTable table, int slot, size_t elementSize) {
  return arrayAt(reader, followField(reader, table, slot), elementSize);
}

Span flatString(FlatReader *reader, FlatTable table, int slot) {
  return stringAt(reader, followField(reader, table, slot));
}

FlatVector flatVector(FlatReader *reader, FlatTable table, int slot) {
  size_t position = followField(reader, table, slot);
  return (FlatVector){position + WORD, arrayAt(reader, position, WORD).size / WORD};
}

FlatTable flatTableAt(FlatReader *reader, FlatVector vector, size_t index) {
  return tableAt(reader, index < vector.count ? follow(reader, vector.position + index * WORD) : 0);
}

Span flatStringAt(FlatReader *reader, FlatVector vector, size_t index) {
  return stringAt(reader,
                  index < vector.count ? follow(reader, vector.position + index * WORD) : 0);
}
