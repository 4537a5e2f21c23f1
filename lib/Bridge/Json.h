// JSON by LLVM's library, with attributes for its values.
#ifndef PRECAST_BRIDGE_JSON_H
#define PRECAST_BRIDGE_JSON_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "Support/Text.h"

// An object is a dictionary, a whole number an i64 and null a unit. On failure the result is null,
// and the error has the line and the column. The caller limits how deep the brackets nest.
MlirAttribute bridgeParseJson(MlirContext context, MlirStringRef text, Error *error);
// With its quotes.
void bridgeAppendJsonString(Text *json, const char *string);

#ifdef __cplusplus
}
#endif

#endif
