// A location is a tree. A name has a child, a call site has a callee and a caller, and a fused
// location has a list of parts:
//
//   loc(fused["conv1"("model.py":12:8), callsite("bn1" at "forward")])
//
// MLIR flattens a fused location within another, so the ops of a chain of folds give one list.
#include "IR/Location.h"

#include "Support/Checked.h"

// Bounds the recursion, whatever the input.
enum { MAX_LOCATION_DEPTH = 64 };

typedef struct Parts {
  MlirLocation *items; // to free
  unsigned count;
} Parts;

// There are none if the location is not a fused one, or if memory ran out.
static Parts partsOf(MlirLocation location) {
  unsigned count = mlirLocationIsAFused(location) ? mlirLocationFusedGetNumLocations(location) : 0;
  if (count == 0)
    return (Parts){0};
  MlirLocation *items = malloc(count * sizeof *items);
  if (!items)
    return (Parts){0};
  mlirLocationFusedGetLocations(location, items);
  return (Parts){.items = items, .count = count};
}

MlirLocation fuseLocations(MlirLocation earlier, MlirLocation later) {
  if (mlirLocationEqual(earlier, later))
    return later;
  MlirContext context = mlirLocationGetContext(later);
  MlirLocation both[] = {earlier, later};
  MlirLocation fused = mlirLocationFusedGet(context, COUNT_OF(both), both, NO_ATTR);
  Parts parts = partsOf(fused);
  if (parts.count > MAX_FUSED_LOCATIONS) {
    parts.items[MAX_FUSED_LOCATIONS - 1] = parts.items[parts.count - 1];
    fused = mlirLocationFusedGet(context, MAX_FUSED_LOCATIONS, parts.items, NO_ATTR);
  }
  free(parts.items);
  return fused;
}

MlirLocation lastFusedPart(MlirLocation location) {
  Parts parts = partsOf(location);
  MlirLocation last = parts.count > 0 ? parts.items[parts.count - 1] : location;
  free(parts.items);
  return last;
}

MlirLocation innermostLastPart(MlirLocation location) {
  MlirLocation last = lastFusedPart(location);
  while (!mlirLocationEqual(last, location)) {
    location = last;
    last = lastFusedPart(location);
  }
  return last;
}

void describeLocation(MlirLocation location, Text *text) {
  location = innermostLastPart(location);
  while (mlirLocationIsACallSite(location))
    location = innermostLastPart(mlirLocationCallSiteGetCallee(location));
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

typedef struct NameSearch {
  bool (*test)(const char *name, void *argument);
  void *argument;
} NameSearch;

static bool findsName(const NameSearch *search, MlirLocation location, int depth) {
  if (depth > MAX_LOCATION_DEPTH)
    return false;
  if (mlirLocationIsAName(location)) {
    const char *name = mlirIdentifierStr(mlirLocationNameGetName(location)).data;
    if (search->test(name, search->argument))
      return true;
    return findsName(search, mlirLocationNameGetChildLoc(location), depth + 1);
  }
  if (mlirLocationIsACallSite(location)) {
    if (findsName(search, mlirLocationCallSiteGetCallee(location), depth + 1))
      return true;
    return findsName(search, mlirLocationCallSiteGetCaller(location), depth + 1);
  }
  Parts parts = partsOf(location);
  bool found = false;
  for (unsigned i = 0; i < parts.count && !found; ++i)
    found = findsName(search, parts.items[i], depth + 1);
  free(parts.items);
  return found;
}

bool anyLocationName(MlirLocation location, bool (*test)(const char *name, void *argument),
                     void *argument) {
  NameSearch search = {.test = test, .argument = argument};
  return findsName(&search, location, 0);
}
