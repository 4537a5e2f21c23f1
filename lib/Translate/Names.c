#include "Translate/Names.h"

#include <ctype.h>
#include <mlir-c/Diagnostics.h>

// MLIR's parser is recursive, so it gets only short texts.
enum { LONGEST_PARSED_LOCATION = 4096 };

// Whether the text is "loc(...)", with no attribute in it.
static bool isPlainLocation(Span text) {
  if (text.size < 4 || text.size > LONGEST_PARSED_LOCATION || memcmp(text.data, "loc(", 4) != 0)
    return false;
  bool inString = false;
  for (size_t i = 0; i < text.size; ++i) {
    unsigned char c = (unsigned char)text.data[i];
    if (!isprint(c) || (!inString && !isalnum(c) && !strchr("\"()[],: ", c)))
      return false;
    inString ^= c == '"';
    i += c == '\\';
  }
  return true;
}

static MlirLogicalResult ignoreDiagnostic(MlirDiagnostic diagnostic, void *unused) {
  (void)diagnostic, (void)unused;
  return mlirLogicalResultSuccess();
}

MlirLocation locationOfText(MlirContext context, Span text) {
  MlirLocation unknown = mlirLocationUnknownGet(context);
  if (!text.size)
    return unknown;
  if (isPlainLocation(text)) {
    MlirDiagnosticHandlerID quiet =
        mlirContextAttachDiagnosticHandler(context, ignoreDiagnostic, NULL, NULL);
    MlirAttribute parsed = mlirAttributeParseGet(context, refOfSpan(text));
    mlirContextDetachDiagnosticHandler(context, quiet);
    if (parsed.ptr)
      return mlirLocationFromAttribute(parsed);
  }
  return mlirLocationFusedGet(context, 1, &unknown, mlirStringAttrGet(context, refOfSpan(text)));
}

MlirLocation locationWithName(Span name, MlirLocation inner) {
  if (!name.size)
    return inner;
  return mlirLocationNameGet(mlirLocationGetContext(inner), refOfSpan(name), inner);
}

// An op that replaced several gives the value of the last.
static MlirLocation lastPart(MlirLocation location) {
  unsigned count = mlirLocationIsAFused(location) ? mlirLocationFusedGetNumLocations(location) : 0;
  MlirLocation *parts = count ? malloc(count * sizeof *parts) : NULL;
  if (parts) {
    mlirLocationFusedGetLocations(location, parts);
    location = parts[count - 1];
  }
  free(parts);
  return location;
}

Span takeLocationName(MlirLocation *location) {
  MlirLocation named = lastPart(*location);
  if (!mlirLocationIsAName(named))
    return (Span){0};
  if (mlirLocationEqual(named, *location))
    *location = mlirLocationNameGetChildLoc(named);
  return spanOfRef(mlirIdentifierStr(mlirLocationNameGetName(named)));
}

void appendLocationText(Text *text, MlirLocation location) {
  MlirLocation unknown = mlirLocationUnknownGet(mlirLocationGetContext(location));
  MlirAttribute kept =
      mlirLocationIsAFused(location) ? mlirLocationFusedGetMetadata(location) : NO_ATTR;
  if (kept.ptr && mlirAttributeIsAString(kept) && mlirLocationEqual(lastPart(location), unknown))
    appendToText(refOfSpan(spanOfRef(mlirStringAttrGetValue(kept))), text);
  else if (!mlirLocationEqual(location, unknown))
    mlirLocationPrint(location, appendToText, text);
}
