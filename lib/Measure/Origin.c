// A location is unwrapped to the one place that a reader would look for:
//
//   fused["conv", "norm"]             ->  norm
//   callsite("gelu" at "model.py")    ->  gelu
#include "Measure/Origin.h"

// Without memory, it stops early.
static MlirLocation lastPart(MlirLocation location) {
  while (mlirLocationIsAFused(location)) {
    unsigned count = mlirLocationFusedGetNumLocations(location);
    MlirLocation *parts = count ? malloc(count * sizeof *parts) : NULL;
    if (!parts)
      break;
    mlirLocationFusedGetLocations(location, parts);
    location = parts[count - 1];
    free(parts);
  }
  return location;
}

MlirLocation originOf(MlirValue value) { return lastPart(mlirValueGetLocation(value)); }

void describeOrigin(MlirValue value, Text *text) {
  MlirLocation location = originOf(value);
  while (mlirLocationIsACallSite(location))
    location = lastPart(mlirLocationCallSiteGetCallee(location));
  if (mlirLocationIsAName(location))
    textFormat(text, "%s", mlirIdentifierStr(mlirLocationNameGetName(location)).data);
  else if (mlirLocationIsAFileLineColRange(location))
    textFormat(text, "%s:%d:%d",
               mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)).data,
               mlirLocationFileLineColRangeGetStartLine(location),
               mlirLocationFileLineColRangeGetStartColumn(location));
  else
    textFormat(text, "an unknown location");
}

void describeValueAndOrigin(MlirValue value, Text *text) {
  MlirOperation op = definingOp(value);
  if (op.ptr)
    textFormat(text, "'%s' at ", opName(op));
  else
    textFormat(text, "argument %d at ", (int)mlirBlockArgumentGetArgNumber(value));
  describeOrigin(value, text);
}
