// Locations of ops that merge, and the names in them.
#ifndef PRECAST_IR_LOCATION_H
#define PRECAST_IR_LOCATION_H

#include "IR/Ir.h"

// A long chain of folds keeps only its first locations and its last, so that it stays linear.
enum { MAX_FUSED_LOCATIONS = 16 };

// The last part of the result is the last part of `later`.
MlirLocation fuseLocations(MlirLocation earlier, MlirLocation later);
// A location that is not a fused one is its own last part, and so is any if memory ran out.
MlirLocation lastFusedPart(MlirLocation location);
// The same through fused locations within one another.
MlirLocation innermostLastPart(MlirLocation location);

// Appends the one place that a reader would look for: a name, or a file, line and column.
//
//   fused["conv", "norm"]             ->  norm
//   callsite("gelu" at "model.py")    ->  gelu
void describeLocation(MlirLocation location, Text *text);

// Whether `test` holds for a name in the location, at any depth.
bool anyLocationName(MlirLocation location, bool (*test)(const char *name, void *argument),
                     void *argument);

#endif
