// Keeps MLIR's parser, which recurses, from text that nests deeply enough to exhaust the stack.
#ifndef PRECAST_TRANSLATE_BRACKETS_H
#define PRECAST_TRANSLATE_BRACKETS_H

#include "Support/Error.h"

#include <mlir-c/Support.h>

// Far below the depth that would do harm.
enum { MAX_BRACKET_DEPTH = 512 };

// The error names the path and the line.
bool checkBracketDepth(const char *path, MlirStringRef source, Error *error);

#endif
