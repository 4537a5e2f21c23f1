// A file is a magic number, a version, its producer's name, and then sections:
//
//   a byte, with the section's kind and whether it is aligned
//   its length, and perhaps an alignment and padding up to that
//   its data
#include "Translate/Bytecode.h"

#include <string.h>

#define MAGIC "ML\xEFR"

enum {
  STRING_SECTION = 0,
  DIALECT_SECTION = 1,
  RESOURCE_SECTION = 5,
  RESOURCE_INDEX_SECTION = 6,
  IS_ALIGNED = 0x80
};
// The versions that added to the section of dialects.
enum { WITH_DIALECT_VERSIONS = 1, WITH_OP_COUNT = 4, WITH_PROPERTIES = 5 };

static const MlirStringRef NOTHING = {.data = ""};

typedef struct Reader {
  MlirStringRef file;
  size_t at;
} Reader;

static bool take(Reader *reader, uint64_t length, MlirStringRef *bytes) {
  if (length > reader->file.length - reader->at)
    return false;
  *bytes = mlirStringRefCreate(reader->file.data + reader->at, length);
  reader->at += length;
  return true;
}

// The first byte's trailing zeros count the bytes that follow it.
static bool takeNumber(Reader *reader, uint64_t *number) {
  MlirStringRef first;
  MlirStringRef rest;
  if (!take(reader, 1, &first))
    return false;
  unsigned char lead = (unsigned char)first.data[0];
  int following = lead ? __builtin_ctz(lead) : (int)sizeof *number;
  if (!take(reader, (uint64_t)following, &rest))
    return false;
  *number = 0;
  memcpy(number, lead ? first.data : rest.data, rest.length + (lead ? 1 : 0));
  *number >>= lead ? following + 1 : 0;
  return true;
}

static bool takeHeader(Reader *reader, uint64_t *version, MlirStringRef *producer) {
  MlirStringRef magic;
  return take(reader, strlen(MAGIC), &magic) && takeNumber(reader, version) &&
         take(reader, strnlen(reader->file.data + reader->at, reader->file.length - reader->at) + 1,
              producer);
}

static bool takeSection(Reader *reader, int *kind, MlirStringRef *data) {
  MlirStringRef head;
  uint64_t length;
  uint64_t alignment = 1;
  if (!take(reader, 1, &head) || !takeNumber(reader, &length))
    return false;
  *kind = (unsigned char)head.data[0] & ~IS_ALIGNED;
  if ((head.data[0] & IS_ALIGNED) && (!takeNumber(reader, &alignment) || alignment == 0))
    return false;
  return take(reader, (alignment - reader->at % alignment) % alignment, data) &&
         take(reader, length, data);
}

bool isBytecode(MlirStringRef source) {
  return source.length >= strlen(MAGIC) && memcmp(source.data, MAGIC, strlen(MAGIC)) == 0;
}

MlirStringRef producerOfBytecode(MlirStringRef bytecode) {
  uint64_t version;
  MlirStringRef producer;
  return takeHeader(&(Reader){.file = bytecode}, &version, &producer) ? producer : NOTHING;
}

// The reader stands after the header. It then ends where the section does.
static bool enterSection(Reader *reader, int wanted) {
  MlirStringRef data;
  for (int kind; takeSection(reader, &kind, &data);) {
    if (kind == wanted) {
      reader->file.length = reader->at;
      reader->at -= data.length;
      return true;
    }
  }
  return false;
}

// The section has a count, the strings' lengths from the last to the first, and then the strings,
// each with a zero after it.
static bool findString(Reader reader, const char *wanted, uint64_t *index) {
  uint64_t length;
  if (!enterSection(&reader, STRING_SECTION) || !takeNumber(&reader, index))
    return false;
  for (size_t end = reader.file.length; *index > 0 && takeNumber(&reader, &length) && length <= end;
       end -= length) {
    --*index;
    if (length == strlen(wanted) + 1 &&
        memcmp(reader.file.data + end - length, wanted, length) == 0)
      return true;
  }
  return false;
}

// The dialects come first, each as a string's number, with a bit for whether its version follows.
static bool takeDialects(Reader *reader, uint64_t version, uint64_t name, uint64_t *found) {
  uint64_t count;
  uint64_t entry;
  *found = UINT64_MAX;
  if (!takeNumber(reader, &count))
    return false;
  for (uint64_t i = 0; i < count; ++i) {
    bool hasFlag = version >= WITH_DIALECT_VERSIONS;
    int kind;
    MlirStringRef ignored;
    if (!takeNumber(reader, &entry) ||
        (hasFlag && (entry & 1) && !takeSection(reader, &kind, &ignored)))
      return false;
    if (entry >> hasFlag == name)
      *found = i;
  }
  return version < WITH_OP_COUNT || takeNumber(reader, &count);
}

// Then come runs of one dialect's ops, each a name with a bit for whether it was registered.
static bool hasRegisteredOp(Reader *reader, uint64_t dialect) {
  uint64_t owner;
  uint64_t count;
  uint64_t entry;
  while (takeNumber(reader, &owner) && takeNumber(reader, &count))
    for (; count > 0 && takeNumber(reader, &entry); --count)
      if (owner == dialect && (entry & 1))
        return true;
  return false;
}

// The reader then stands after the list of dialects. `file` stands after the header.
static bool findDialect(Reader file, uint64_t version, const char *name, Reader *reader,
                        uint64_t *dialect) {
  uint64_t string;
  *reader = file;
  return findString(file, name, &string) && enterSection(reader, DIALECT_SECTION) &&
         takeDialects(reader, version, string, dialect) && *dialect != UINT64_MAX;
}

DialectUse findDialectInBytecode(MlirStringRef bytecode, const char *name) {
  Reader file = {.file = bytecode};
  Reader reader;
  MlirStringRef producer;
  uint64_t version;
  uint64_t dialect;
  if (!takeHeader(&file, &version, &producer) ||
      !findDialect(file, version, name, &reader, &dialect))
    return DIALECT_UNUSED;
  return version >= WITH_PROPERTIES && hasRegisteredOp(&reader, dialect) ? DIALECT_NATIVE
                                                                         : DIALECT_GENERIC;
}

typedef struct BlobWalk {
  Reader index, data;
  void (*visit)(MlirStringRef blob, void *argument);
  void *argument;
} BlobWalk;

// An entry is an alignment, a size, padding, and then the bytes.
static bool visitEntry(const BlobWalk *walk, MlirStringRef entry) {
  Reader reader = {.file = entry};
  uint64_t alignment;
  uint64_t size;
  if (!takeNumber(&reader, &alignment) || !takeNumber(&reader, &size) ||
      size > entry.length - reader.at)
    return false;
  walk->visit(mlirStringRefCreate(entry.data + entry.length - size, size), walk->argument);
  return true;
}

// The index has a count, and for each entry its key, its length and its kind.
static bool walkGroup(BlobWalk *walk, bool isVisited) {
  enum { KIND_OF_BLOB = 0 };
  uint64_t count;
  if (!takeNumber(&walk->index, &count))
    return false;
  for (uint64_t key, length; count > 0; --count) {
    MlirStringRef kind;
    MlirStringRef entry;
    if (!takeNumber(&walk->index, &key) || !takeNumber(&walk->index, &length) ||
        !take(&walk->index, 1, &kind) || !take(&walk->data, length, &entry))
      return false;
    if (isVisited && length > 0 && kind.data[0] == KIND_OF_BLOB && !visitEntry(walk, entry))
      return false;
  }
  return true;
}

// The groups of other tools come first, each under a name, and then those of dialects.
void visitBlobsInBytecode(MlirStringRef bytecode, void (*visit)(MlirStringRef blob, void *argument),
                          void *argument) {
  Reader file = {.file = bytecode};
  Reader ignored;
  MlirStringRef producer;
  uint64_t version;
  uint64_t builtin;
  uint64_t foreignGroups;
  if (!takeHeader(&file, &version, &producer) ||
      !findDialect(file, version, "builtin", &ignored, &builtin))
    return;
  BlobWalk walk = {.index = file, .data = file, .visit = visit, .argument = argument};
  if (!enterSection(&walk.index, RESOURCE_INDEX_SECTION) ||
      !enterSection(&walk.data, RESOURCE_SECTION) || !takeNumber(&walk.index, &foreignGroups))
    return;
  for (uint64_t group = 0, owner; takeNumber(&walk.index, &owner); ++group)
    if (!walkGroup(&walk, group >= foreignGroups && owner == builtin))
      return;
}
