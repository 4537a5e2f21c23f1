// Checks on an MLIR file before and after the parser sees it.
#ifndef PRECAST_TRANSLATE_SOURCE_H
#define PRECAST_TRANSLATE_SOURCE_H

#include "Support/Error.h"

#include <mlir-c/Support.h>

// Drops a byte order mark, and refuses what the parser would crash on or misreport.
bool prepareSource(const char *path, MlirStringRef *source, Error *error);

// Whether the file holds generic ops of a front end that Precast knows but MLIR does not.
bool usesFrontEndOps(MlirStringRef source);

// The likely cause of a failure to parse this text, and the way out. Null if none is known.
const char *explainParseFailure(MlirStringRef source);

#endif
