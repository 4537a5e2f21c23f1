// A .tosa file is known by its identifier, or, in version 0.40, which has none, by its outline.
// Files that are too old are recognised so that the message can say what to do about them.
#include "Formats/Tosa/TosaVersion.h"

#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"

#define HOW_TO_UPGRADE                                                                             \
  "; to upgrade, export the network again with a converter that writes TOSA 1.0, such as a "       \
  "current ExecuTorch or tosa-converter-for-tflite"

// Early writers left out each number that was their schema's default.
enum { ABSENT_MAJOR = 0, ABSENT_MINOR = -1 };

static bool hasIdentifier(ByteSpan file) {
  if (file.size < FLAT_IDENTIFIER_AT + FLAT_IDENTIFIER_SIZE)
    return false;
  // The root's reference has a zero byte in practice. Text that says TOSA in that place has none.
  bool isBinary = memchr(file.data + FLAT_ROOT_AT, 0, FLAT_WORD) != NULL;
  return isBinary &&
         memcmp(file.data + FLAT_IDENTIFIER_AT, TOSA_IDENTIFIER, FLAT_IDENTIFIER_SIZE) == 0;
}

// The root of version 0.40 holds a version table, then blocks that start with "main".
static bool isEarlyTosaFile(ByteSpan file) {
  Error ignored;
  FlatReader reader = flatReader(file, &ignored);
  FlatTable root = flatRoot(&reader);
  FlatTable version = flatTable(&reader, root, GRAPH_VERSION);
  FlatVector blocks = flatVector(&reader, root, GRAPH_REGIONS);
  FlatTable firstBlock = flatTableAt(&reader, blocks, 0);
  int32_t major = flatInt32Or(&reader, version, VERSION_MAJOR, ABSENT_MAJOR);
  ByteSpan name = flatString(&reader, firstBlock, BLOCK_NAME);
  return flatIsPresent(version) && major == 0 && spanEqual(name, spanOf(TOSA_ENTRY));
}

bool isTosaFile(ByteSpan file) { return hasIdentifier(file) || isEarlyTosaFile(file); }

bool tosaCheckVersion(FlatReader *reader) {
  if (!reader->file.size)
    return flatFail(reader, "the file is empty");
  if (!isTosaFile(reader->file))
    return flatFail(reader, "this is not a .tosa file: it lacks the identifier " TOSA_IDENTIFIER);
  FlatTable root = flatRoot(reader);
  FlatTable version = flatTable(reader, root, GRAPH_VERSION);
  if (!flatIsPresent(version))
    return flatFail(reader, "the file is damaged: it has no version");
  int32_t major = flatInt32Or(reader, version, VERSION_MAJOR, ABSENT_MAJOR);
  int32_t minor = flatInt32Or(reader, version, VERSION_MINOR, ABSENT_MINOR);
  if (major == 0 && minor < 0)
    return flatFail(
        reader,
        "this is an early TOSA 0.x file, such as 0.40, and only 1.0 is supported" HOW_TO_UPGRADE);
  if (major == 0)
    return flatFail(reader, "this is a TOSA 0.%d file, and only 1.0 is supported" HOW_TO_UPGRADE,
                    minor);
  if (major != 1 || minor < 0 || minor > 1)
    return flatFail(
        reader, "this is a TOSA %d.%d file, and only 1.0 and the same part of 1.1 are supported",
        major, minor);
  return !reader->failed;
}
