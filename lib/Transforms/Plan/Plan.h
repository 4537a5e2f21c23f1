// Each layer's type and its weight's encoding, as data. docs/tuning.md has the file's format.
#ifndef PRECAST_TRANSFORMS_PLAN_PLAN_H
#define PRECAST_TRANSFORMS_PLAN_PLAN_H

#include "Transforms/Compress/Encodings.h"

#define LAYER_TYPES (HALF_DTYPES | ONLY(F32) | ONLY(F64))

typedef struct PlannedLayer {
  MlirIdentifier name;
  DType type;      // in which it computes. DTYPE_NONE is f32
  Encoding weight; // without a dtype, the weight has the layer's type
} PlannedLayer;

typedef struct Plan {
  VECTOR(PlannedLayer) layers;
} Plan;

static inline const char *plannedName(const PlannedLayer *layer) {
  return mlirIdentifierStr(layer->name).data;
}

// The error names the file, and the place in it. Free the layers even if this fails.
bool planRead(MlirContext context, const char *path, Plan *plan, Error *error);
void planAppendJson(const Plan *plan, Text *json);

#endif
