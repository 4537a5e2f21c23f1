#include "Formats/Tosa/TosaVersion.h"

#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"

#define HOW_TO_UPGRADE                                                                             \
  "; to upgrade, export the network again with a converter that writes TOSA 1.0, such as a "       \
  "current ExecuTorch or tosa-converter-for-tflite"

// The root's offset comes first, and has a zero byte in practice. Text that says TOSA there has
// none.
static bool hasIdentifier(Span file) {
  return file.size >= 8 && memcmp(file.data + 4, TOSA_IDENTIFIER, 4) == 0 &&
         memchr(file.data, 0, 4);
}

// Version 0.40 has no identifier. Its root holds a version table, then blocks that start with
// "main".
static bool isEarlyTosaFile(Span file) {
  Error ignored;
  FlatReader reader = flatReader(file, &ignored);
  FlatTable root = flatRoot(&reader);
  FlatTable version = flatTable(&reader, root, GRAPH_VERSION);
  FlatTable block = flatTableAt(&reader, flatVector(&reader, root, GRAPH_REGIONS), 0);
  return version.position && (int32_t)flatScalar(&reader, version, VERSION_MAJOR, 4, 0) == 0 &&
         spanCompare(flatString(&reader, block, BLOCK_NAME), spanOf(TOSA_ENTRY)) == 0;
}

bool isTosaFile(Span file) { return hasIdentifier(file) || isEarlyTosaFile(file); }

bool tosaCheckVersion(FlatReader *reader) {
  if (!reader->file.size)
    return flatFail(reader, "the file is empty");
  if (!isTosaFile(reader->file))
    return flatFail(reader, "this is not a .tosa file: it lacks the identifier " TOSA_IDENTIFIER);
  FlatTable version = flatTable(reader, flatRoot(reader), GRAPH_VERSION);
  if (!version.position)
    return flatFail(reader, "the file is damaged: it has no version");
  // Early writers left out each number that was their schema's default.
  int32_t major = (int32_t)flatScalar(reader, version, VERSION_MAJOR, 4, 0);
  int32_t minor = (int32_t)flatScalar(reader, version, VERSION_MINOR, 4, UINT32_MAX);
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
