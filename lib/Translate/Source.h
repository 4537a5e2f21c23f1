// Checks on an MLIR file before the parser sees it.
#ifndef PRECAST_TRANSLATE_SOURCE_H
#define PRECAST_TRANSLATE_SOURCE_H

#include "Support/Buffer.h"

#include <mlir-c/Support.h>

// Drops a byte order mark, packs masks (Masks.h), and refuses what the parser would crash on or
// misreport. `*copy` is null, or holds the source from then on and is the caller's to release.
bool prepareSource(const char *path, MlirStringRef *source, Buffer **copy, Error *error);

// Whether the file holds ops of a front end that Precast knows but MLIR does not.
bool usesFrontEndOps(MlirStringRef source);
// Whether, somewhere in the text, the name of such an op comes right after `before`.
bool hasFrontEndOp(MlirStringRef text, char before);
// What the file is and how to get MLIR from it, or null if it is of no kind that Precast knows.
const char *describeForeignFile(MlirStringRef source);

#endif
