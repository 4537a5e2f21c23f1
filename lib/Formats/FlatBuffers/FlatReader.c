// Nothing is verified ahead. Every byte is reached through `load` or flatRange, which check that it
// lies in the file, and each object's own sizes are checked when it is opened.
#include "Formats/FlatBuffers/FlatReader.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

// The allowance is a base and a multiple of the file's size.
enum { BASE_ALLOWANCE = 16 << 20, EXPANSION = 16 };

// The position of a field or an object that is not there. The root's reference lies at zero, so
// nothing else can.
enum { ABSENT = 0 };

FlatReader flatReader(ByteSpan file, Error *error) {
  return (FlatReader){
      .file = file, .allowance = BASE_ALLOWANCE + (uint64_t)file.size * EXPANSION, .error = error};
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

bool flatOutOfMemory(FlatReader *reader) { return flatFail(reader, "out of memory"); }

static void failMalformed(FlatReader *reader, const char *object, size_t position) {
  flatFail(reader, "the file is damaged: the %s at offset %zu is malformed", object, position);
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

// False after an earlier failure too.
static bool checkInFile(FlatReader *reader, uint64_t position, uint64_t size) {
  if (position > reader->file.size || size > reader->file.size - position)
    return flatFail(reader,
                    "the file is truncated or damaged: it refers to %" PRIu64
                    " bytes at offset %" PRIu64 ", but ends at %zu",
                    size, position, reader->file.size);
  return !reader->failed;
}

// An unsigned number of `size` bytes. Zero on failure.
static uint64_t load(FlatReader *reader, size_t position, size_t size) {
  uint64_t value = 0;
  assert(size <= sizeof value);
  if (checkInFile(reader, position, size))
    memcpy(&value, reader->file.data + position, size);
  return value;
}

ByteSpan flatRange(FlatReader *reader, uint64_t position, uint64_t size) {
  if (!checkInFile(reader, position, size))
    return (ByteSpan){0};
  if (!flatSpend(reader, size))
    return (ByteSpan){0};
  return spanOfBytes(reader->file.data + position, size);
}

// The position that the reference at `reference` points to.
static size_t follow(FlatReader *reader, size_t reference) {
  size_t distance = load(reader, reference, FLAT_WORD);
  size_t target = reference + distance;
  if (distance < FLAT_WORD || target % FLAT_WORD != 0)
    failMalformed(reader, "reference", reference);
  return reader->failed ? ABSENT : target;
}

static FlatTable openTable(FlatReader *reader, size_t position) {
  const FlatTable none = {0};
  if (position == ABSENT)
    return none;
  int32_t distanceBack = (int32_t)load(reader, position, FLAT_WORD);
  int64_t signedVtable = (int64_t)position - distanceBack;
  if (signedVtable < 0 || signedVtable % VTABLE_ENTRY != 0) {
    failMalformed(reader, "table", position);
    return none;
  }
  size_t vtable = (size_t)signedVtable;
  size_t vtableSize = load(reader, vtable, VTABLE_ENTRY);
  size_t tableSize = load(reader, vtable + VTABLE_TABLE_SIZE_AT, VTABLE_ENTRY);
  if (vtableSize < VTABLE_SLOTS_AT || vtableSize % VTABLE_ENTRY != 0 || tableSize < FLAT_WORD)
    failMalformed(reader, "table", position);
  checkInFile(reader, vtable, vtableSize);
  checkInFile(reader, position, tableSize);
  flatSpend(reader, vtableSize);
  if (reader->failed)
    return none;
  return (FlatTable){.position = position,
                     .size = tableSize,
                     .vtable = vtable,
                     .slots = (int)(vtableSize - VTABLE_SLOTS_AT) / VTABLE_ENTRY};
}

static ByteSpan openArray(FlatReader *reader, size_t position, size_t elementSize) {
  if (position == ABSENT)
    return (ByteSpan){0};
  uint64_t count = load(reader, position, FLAT_WORD);
  return flatRange(reader, position + FLAT_WORD, count * elementSize);
}

static ByteSpan openString(FlatReader *reader, size_t position) {
  if (position == ABSENT)
    return (ByteSpan){0};
  ByteSpan string = openArray(reader, position, sizeof(char));
  if (load(reader, position + FLAT_WORD + string.size, sizeof(char)) != '\0')
    failMalformed(reader, "string", position);
  return string;
}

// The position of a field of `size` bytes.
static size_t findField(FlatReader *reader, FlatTable table, int slot, size_t size) {
  assert(slot >= 0);
  if (slot >= table.slots)
    return ABSENT;
  size_t offset = load(reader, table.vtable + vtableSlotAt((size_t)slot), VTABLE_ENTRY);
  if (offset == 0)
    return ABSENT;
  if (offset < FLAT_WORD || offset + size > table.size) {
    failMalformed(reader, "table", table.position);
    return ABSENT;
  }
  return table.position + offset;
}

static uint64_t loadField(FlatReader *reader, FlatTable table, int slot, size_t size,
                          uint64_t absent) {
  size_t position = findField(reader, table, slot, size);
  if (position == ABSENT)
    return absent;
  return load(reader, position, size);
}

static size_t followField(FlatReader *reader, FlatTable table, int slot) {
  size_t reference = findField(reader, table, slot, FLAT_WORD);
  if (reference == ABSENT)
    return ABSENT;
  return follow(reader, reference);
}

static size_t followElement(FlatReader *reader, FlatVector vector, size_t index) {
  if (index >= vector.count)
    return ABSENT;
  return follow(reader, vector.position + index * FLAT_WORD);
}

FlatTable flatRoot(FlatReader *reader) { return openTable(reader, follow(reader, FLAT_ROOT_AT)); }

bool flatHas(FlatReader *reader, FlatTable table, int slot) {
  return findField(reader, table, slot, sizeof(uint8_t)) != ABSENT;
}

bool flatBool(FlatReader *reader, FlatTable table, int slot) {
  return flatUint8(reader, table, slot) != 0;
}

uint8_t flatUint8(FlatReader *reader, FlatTable table, int slot) {
  return (uint8_t)loadField(reader, table, slot, sizeof(uint8_t), 0);
}

uint32_t flatUint32(FlatReader *reader, FlatTable table, int slot) {
  return (uint32_t)loadField(reader, table, slot, sizeof(uint32_t), 0);
}

uint64_t flatUint64(FlatReader *reader, FlatTable table, int slot) {
  return loadField(reader, table, slot, sizeof(uint64_t), 0);
}

int32_t flatInt32Or(FlatReader *reader, FlatTable table, int slot, int32_t absent) {
  return (int32_t)loadField(reader, table, slot, sizeof(int32_t), (uint32_t)absent);
}

FlatTable flatTable(FlatReader *reader, FlatTable table, int slot) {
  return openTable(reader, followField(reader, table, slot));
}

ByteSpan flatArray(FlatReader *reader, FlatTable table, int slot, size_t elementSize) {
  return openArray(reader, followField(reader, table, slot), elementSize);
}

ByteSpan flatString(FlatReader *reader, FlatTable table, int slot) {
  return openString(reader, followField(reader, table, slot));
}

FlatVector flatVector(FlatReader *reader, FlatTable table, int slot) {
  size_t position = followField(reader, table, slot);
  ByteSpan references = openArray(reader, position, FLAT_WORD);
  return (FlatVector){.position = position + FLAT_WORD, .count = references.size / FLAT_WORD};
}

FlatTable flatTableAt(FlatReader *reader, FlatVector vector, size_t index) {
  return openTable(reader, followElement(reader, vector, index));
}

ByteSpan flatStringAt(FlatReader *reader, FlatVector vector, size_t index) {
  return openString(reader, followElement(reader, vector, index));
}
