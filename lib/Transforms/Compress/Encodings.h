// The form in which each weight is to be stored, and what may round it.
#ifndef PRECAST_TRANSFORMS_COMPRESS_ENCODINGS_H
#define PRECAST_TRANSFORMS_COMPRESS_ENCODINGS_H

#include "Numeric/Quantize.h"
#include "Transforms/Compress/WeightReaders.h"

#define LEVEL_DTYPES (ONLY(I8) | ONLY(I4))
#define STORED_DTYPES (HALF_DTYPES | FP8_DTYPES | LEVEL_DTYPES)

enum { WHOLE_CHANNEL = 0, DEFAULT_GROUP = 32 };

typedef struct Encoding {
  DType dtype;   // DTYPE_NONE to leave the weight as it is
  int64_t group; // for levels
} Encoding;

// A weight, as the ops that hold it. There are several where they name one blob.
typedef struct Weight {
  OpList constants;
  WeightReaders readers;
} Weight;

// Takes the place of `quantize`.
typedef struct Rounder {
  bool (*round)(void *argument, Compute *compute, const Weight *weight, const Tensor *values,
                const Grouping *grouping, int bits, Quantized *result);
  void *argument;
} Rounder;

typedef struct EncodingPolicy {
  bool isPlanned;      // so each weight that is left gets a warning of its own
  DType demandsOf;     // the narrow type for which the analysis looks at the model
  const char *outcome; // as in Leftovers
  Encoding (*choose)(void *argument, const Weight *weight);
  void *argument;
  const Rounder *rounder; // may be null
} EncodingPolicy;

// CompressWeights.c
void compressByPolicy(Graph *graph, const EncodingPolicy *policy);

// Weights.c

// Each constant that is large enough to compress, in order. Release the list even if this fails.
typedef VECTOR(Weight) Weights;
void findWeights(Graph *graph, Weights *weights);
void weightsRelease(Weights *weights);

// How the weight's groups would lie. Fails, with the reason, if it has no axis that suits levels.
bool findGrouping(Graph *graph, const Weight *weight, Encoding encoding, Grouping *grouping);
bool isTable(Graph *graph, const Weight *weight);

#endif
