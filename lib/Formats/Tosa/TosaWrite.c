// Writes a .tosa file without copying its weights. The tables are built in memory, and the elements
// of the constants follow them, straight from their tensors and each padded to 8 bytes:
//
//   as vectors   tables | 0, count | elements | 0, count | elements | ...
//   by offset    tables | elements | elements | ...
//
// The first form is tried first. If it would pass the 2 GB that a FlatBuffer's references reach,
// the tables are built again for the second.
#include "Formats/Tosa/TosaData.h"
#include "Formats/Tosa/TosaEncode.h"
#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Support/Checked.h"

#include <assert.h>

// What comes before the elements of a vector. The references point to `count`.
typedef struct VectorPrefix {
  uint32_t padding;
  uint32_t count; // of bytes, with the padding after them
} VectorPrefix;
static_assert(sizeof(VectorPrefix) == TOSA_DATA_ALIGNMENT, "the elements stay aligned");

static int64_t paddingAfter(int64_t size) {
  return (TOSA_DATA_ALIGNMENT - size % TOSA_DATA_ALIGNMENT) % TOSA_DATA_ALIGNMENT;
}

// Points each tensor to its elements, and returns the size of the file; negative if that overflows.
static int64_t placePayloads(TosaTables *tables) {
  int64_t position = (int64_t)tables->flat.length;
  FOR_EACH (TosaPayload, payload, &tables->payloads) {
    int64_t size = tosaPackedSize(payload->tensor);
    if (size < 0)
      return -1;
    int64_t overhead = paddingAfter(size);
    if (tables->form == DATA_BY_OFFSET) {
      flatSet(&tables->flat, payload->field, (uint64_t)position, sizeof(uint64_t));
    } else {
      flatPoint(&tables->flat, payload->field, (size_t)position + offsetof(VectorPrefix, count));
      overhead += (int64_t)sizeof(VectorPrefix);
    }
    if (!checkedAdd(position, size, &position))
      return -1;
    if (!checkedAdd(position, overhead, &position))
      return -1;
  }
  return position;
}

static void writePayload(FILE *stream, const Tensor *tensor, TosaDataForm form) {
  static const char ZEROS[TOSA_DATA_ALIGNMENT] = {0};
  int64_t size = tosaPackedSize(tensor);
  int64_t padding = paddingAfter(size);
  if (form == DATA_AS_VECTOR) {
    VectorPrefix prefix = {.count = (uint32_t)(size + padding)};
    fwrite(&prefix, sizeof prefix, 1, stream);
  }
  tosaPack(stream, tensor);
  fwrite(ZEROS, 1, (size_t)padding, stream);
}

static bool writeFile(FILE *stream, const TosaTables *tables, int64_t fileSize, Error *error) {
  if (tables->flat.failed)
    return outOfMemory(error);
  if (fileSize < 0 || tables->flat.length >= FLAT_MAX_SIZE)
    return FAIL(error, "the network is too large for a .tosa file");
  fwrite(tables->flat.data, 1, tables->flat.length, stream);
  FOR_EACH (TosaPayload, payload, &tables->payloads)
    writePayload(stream, payload->tensor, tables->form);
  return true;
}

bool tosaWrite(FILE *stream, const TosaGraph *graph, Error *error) {
  TosaTables tables = tosaEncode(graph, DATA_AS_VECTOR);
  int64_t fileSize = placePayloads(&tables);
  if (fileSize >= FLAT_MAX_SIZE) {
    tosaTablesFree(&tables);
    tables = tosaEncode(graph, DATA_BY_OFFSET);
    fileSize = placePayloads(&tables);
  }
  bool written = writeFile(stream, &tables, fileSize, error);
  tosaTablesFree(&tables);
  return written;
}
