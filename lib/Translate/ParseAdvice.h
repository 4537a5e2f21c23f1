// Why a file does not parse, in a user's terms.
#ifndef PRECAST_TRANSLATE_PARSEADVICE_H
#define PRECAST_TRANSLATE_PARSEADVICE_H

#include <mlir-c/IR.h>

// The likely cause and the way out. Null if none is known, or if the file does parse. It parses the
// file again in the context, and keeps the diagnostics to itself.
const char *explainParseFailure(MlirContext context, MlirStringRef source);

#endif
