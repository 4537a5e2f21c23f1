// A location text comes from the file, so MLIR's parser sees it only after a check that it is short
// and holds no attribute. On the way out, a pass may have fused the locations of several ops; the
// last of them then gives the name.
#include "Translate/Tosa/Names.h"

#include "IR/Diagnostics.h"
#include "IR/Location.h"

#include <ctype.h>

#define INTERFACE_NAME "ml_program.identifier"
#define LOCATION_START "loc("

// MLIR's parser is recursive, so it gets only short texts.
enum { LONGEST_PARSED_LOCATION = 4096 };

// Whether the text is "loc(...)", with no attribute in it.
static bool isPlainLocation(ByteSpan text) {
  ByteSpan start = spanOf(LOCATION_START);
  if (text.size < start.size || text.size > LONGEST_PARSED_LOCATION ||
      memcmp(text.data, start.data, start.size) != 0)
    return false;
  bool inString = false;
  for (size_t i = 0; i < text.size; ++i) {
    unsigned char c = (unsigned char)text.data[i];
    if (!isprint(c))
      return false;
    if (!inString && !isalnum(c) && !strchr("\"()[],: ", c))
      return false;
    if (c == '"')
      inString = !inString;
    else if (c == '\\')
      ++i; // past the escaped character
  }
  return true;
}

// Null if the text is no attribute.
static MlirAttribute parseQuietly(MlirContext context, ByteSpan text) {
  DiagnosticTrap trap;
  setTrap(&trap, context);
  MlirAttribute parsed = mlirAttributeParseGet(context, refOfSpan(text));
  removeTrap(&trap);
  return parsed;
}

MlirLocation locationOfText(MlirContext context, ByteSpan text) {
  MlirLocation unknown = mlirLocationUnknownGet(context);
  if (!text.size)
    return unknown;
  if (isPlainLocation(text)) {
    MlirAttribute parsed = parseQuietly(context, text);
    if (parsed.ptr)
      return mlirLocationFromAttribute(parsed);
  }
  return mlirLocationFusedGet(context, 1, &unknown, mlirStringAttrGet(context, refOfSpan(text)));
}

MlirLocation locationOfName(MlirContext context, ByteSpan name) {
  return locationWithName(name, mlirLocationUnknownGet(context));
}

MlirLocation locationWithName(ByteSpan name, MlirLocation inner) {
  if (!name.size)
    return inner;
  return mlirLocationNameGet(mlirLocationGetContext(inner), refOfSpan(name), inner);
}

bool setInterfaceNames(MlirOperation function, const char *list, const TosaTensors *tensors) {
  if (!tensors->count)
    return true;
  MlirAttribute *dictionaries = calloc(tensors->count, sizeof *dictionaries);
  if (!dictionaries)
    return false;
  MlirContext context = mlirOperationGetContext(function);
  MlirIdentifier key = mlirIdentifierGet(context, stringRef(INTERFACE_NAME));
  for (size_t i = 0; i < tensors->count; ++i) {
    MlirAttribute name = mlirStringAttrGet(context, refOfSpan(tensors->items[i]->name));
    MlirNamedAttribute entry = mlirNamedAttributeGet(key, name);
    dictionaries[i] = mlirDictionaryAttrGet(context, 1, &entry);
  }
  setAttr(function, list, mlirArrayAttrGet(context, (intptr_t)tensors->count, dictionaries));
  free(dictionaries);
  return true;
}

ByteSpan locationName(MlirLocation location) {
  MlirLocation named = lastFusedPart(location);
  if (!mlirLocationIsAName(named))
    return (ByteSpan){0};
  return spanOfRef(mlirIdentifierStr(mlirLocationNameGetName(named)));
}

// A fused location stays whole, since its other parts are not in the name.
MlirLocation locationWithoutName(MlirLocation location) {
  return mlirLocationIsAName(location) ? mlirLocationNameGetChildLoc(location) : location;
}

ByteSpan valueName(MlirValue value) {
  MlirLocation location = mlirValueGetLocation(value);
  intptr_t earlierResults = mlirValueIsAOpResult(value) ? mlirOpResultGetResultNumber(value) : 0;
  for (intptr_t i = 0; i < earlierResults; ++i)
    location = locationWithoutName(location);
  return locationName(location);
}

ByteSpan interfaceName(MlirOperation owner, const char *list, intptr_t index) {
  if (!opIs(owner, "func.func") || !hasAttr(owner, list))
    return (ByteSpan){0};
  MlirAttribute dictionary = mlirArrayAttrGetElement(getAttr(owner, list), index);
  MlirAttribute name = mlirDictionaryAttrGetElementByName(dictionary, stringRef(INTERFACE_NAME));
  if (!name.ptr || !mlirAttributeIsAString(name))
    return (ByteSpan){0};
  return spanOfRef(mlirStringAttrGetValue(name));
}

static bool isUnknown(MlirLocation location) {
  return mlirLocationEqual(location, mlirLocationUnknownGet(mlirLocationGetContext(location)));
}

// The string of fused<"text">[unknown]; otherwise null.
static MlirAttribute textKeptWhole(MlirLocation location) {
  if (!mlirLocationIsAFused(location))
    return NO_ATTR;
  MlirAttribute metadata = mlirLocationFusedGetMetadata(location);
  if (!metadata.ptr || !mlirAttributeIsAString(metadata) || !isUnknown(lastFusedPart(location)))
    return NO_ATTR;
  return metadata;
}

void appendLocationText(Text *text, MlirLocation location) {
  MlirAttribute kept = textKeptWhole(location);
  if (kept.ptr)
    appendSpanToText(spanOfRef(mlirStringAttrGetValue(kept)), text);
  else if (!isUnknown(location))
    mlirLocationPrint(location, appendToText, text);
}
