#include "IR/Location.h"

enum { MAX_LOCATION_DEPTH = 64 };

// The parts of a fused location, in memory to free. Null for any other location.
static MlirLocation *partsOf(MlirLocation location, unsigned *count) {
  *count = mlirLocationIsAFused(location) ? mlirLocationFusedGetNumLocations(location) : 0;
  MlirLocation *parts = *count ? malloc(*count * sizeof *parts) : NULL;
  if (parts)
    mlirLocationFusedGetLocations(location, parts);
  return parts;
}

MlirLocation fuseLocations(MlirLocation earlier, MlirLocation later) {
  MlirContext context = mlirLocationGetContext(later);
  if (mlirLocationEqual(earlier, later))
    return later;
  MlirLocation fused = mlirLocationFusedGet(context, 2, (MlirLocation[]){earlier, later}, NO_ATTR);
  unsigned count;
  MlirLocation *parts = partsOf(fused, &count);
  if (parts && count > MAX_FUSED_LOCATIONS) {
    parts[MAX_FUSED_LOCATIONS - 1] = parts[count - 1];
    fused = mlirLocationFusedGet(context, MAX_FUSED_LOCATIONS, parts, NO_ATTR);
  }
  free(parts);
  return fused;
}

typedef struct NameSearch {
  bool (*test)(const char *name, void *argument);
  void *argument;
} NameSearch;

static bool search(const NameSearch *names, MlirLocation location, int depth) {
  if (depth > MAX_LOCATION_DEPTH)
    return false;
  if (mlirLocationIsAName(location))
    return names->test(mlirIdentifierStr(mlirLocationNameGetName(location)).data,
                       names->argument) ||
           search(names, mlirLocationNameGetChildLoc(location), depth + 1);
  if (mlirLocationIsACallSite(location))
    return search(names, mlirLocationCallSiteGetCallee(location), depth + 1) ||
           search(names, mlirLocationCallSiteGetCaller(location), depth + 1);
  unsigned count;
  MlirLocation *parts = partsOf(location, &count);
  bool found = false;
  for (unsigned i = 0; parts && i < count && !found; ++i)
    found = search(names, parts[i], depth + 1);
  free(parts);
  return found;
}

bool anyLocationName(MlirLocation location, bool (*test)(const char *name, void *argument),
                     void *argument) {
  return search(&(NameSearch){test, argument}, location, 0);
}
