// The forms of one model that differ only in how its weights are stored.
#ifndef PRECAST_SEARCH_VARIANTS_H
#define PRECAST_SEARCH_VARIANTS_H

#include "Search/Covariance.h"
#include "Search/Judge.h"

// A weight that may be compressed. It is known by the first of its layers in the plan.
typedef struct Candidate {
  int64_t layer;
  int64_t values;
  int ownBits, bits;    // as it is in the base, and in the next variant
  Quantized rounded[2]; // in 8 bits and in 4, once a variant has needed it
  Grouping groupings[2];
  const void *source; // the data that those were made from
  bool takesLevels;   // the pass has asked for them
  double loss;        // of its layer's outputs at 4 bits (Feedback.h)
  double harm;        // of the model's results at 4 bits
} Candidate;

enum { NO_CANDIDATE = -1, NO_COVARIANCE = -1 };

// Of one entry of the plan.
typedef struct LayerState {
  int64_t candidate, covariance;
  bool channelsComeLast; // in its weight's summed run, which then is so many runs of channels
} LayerState;

typedef struct Variants {
  Judge *judge;
  MlirModule base; // folded, in its types, and with its layers' tags
  RunState run;    // that made it
  Plan plan;       // with the types that the base has
  LayerState *layers;
  VECTOR(Candidate) candidates;
  VECTOR(Covariance) covariances;
  // A blob's name is taken for ever. These all have as many digits, so that a variant's size is the
  // same each time that it is built.
  int64_t blobsNamed;
  bool resultsAreProducts; // as logits are
} Variants;

// A module, with the blobs that only it has.
typedef struct Variant {
  MlirModule module;
  RunState run;
} Variant;

// Each is false after a diagnostic. Close the variants even if this fails.
bool variantsOpen(Variants *variants, Judge *judge, DType type);
// Accepts zeroed variants.
void variantsClose(Variants *variants);

// With each candidate's `bits`, which also go into the plan. Free the variant even if this fails.
bool buildVariant(Variants *variants, Variant *variant);
void variantFree(Variant *variant);

#endif
