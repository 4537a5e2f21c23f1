// The parser reads a few bytes before each blob. In a mapped file, the kernel may answer each such
// read by mapping 2 MB, so that a few hundred weights would fill memory before any pass ran. In the
// skeleton each takes one small page.
#include "Translate/Skeleton.h"

#include "Support/Eviction.h"
#include "Translate/Bytecode.h"

#include <string.h>

enum { SMALLEST_FILE = 64 << 20 };

typedef struct Copier {
  const char *file;
  char *skeleton;
  size_t done, skipped; // of the file
  ReadWindow window;
} Copier;

static void copyUpTo(Copier *copier, size_t end) {
  memcpy(copier->skeleton + copier->done, copier->file + copier->done, end - copier->done);
}

static void skipBlob(MlirStringRef blob, void *opaque) {
  Copier *copier = opaque;
  size_t start = (size_t)(blob.data - copier->file);
  copyUpTo(copier, start);
  copier->done = start + blob.length;
  copier->skipped += blob.length;
  windowNoteTouch(&copier->window, blob.data - 1);
}

Buffer *makeSkeleton(const Buffer *file) {
  MlirStringRef bytecode = mlirStringRefCreate(file->data, file->size);
  if (file->home != HOME_FILE || file->size < SMALLEST_FILE || !isBytecode(bytecode))
    return NULL;
  Error ignored;
  Buffer *skeleton = bufferAllocateSparse(file->size, &ignored);
  if (!skeleton)
    return NULL;
  Copier copier = {.file = file->data, .skeleton = skeleton->data};
  visitBlobsInBytecode(bytecode, skipBlob, &copier);
  windowClose(&copier.window);
  // Inline constants would only be copied once more.
  if (copier.skipped < file->size / 2) {
    bufferRelease(skeleton);
    return NULL;
  }
  copyUpTo(&copier, file->size);
  return skeleton;
}
