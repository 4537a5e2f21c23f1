// The narrow forms in which a weight can be stored.
#ifndef PRECAST_TRANSFORMS_COMPRESS_WEIGHTENCODING_H
#define PRECAST_TRANSFORMS_COMPRESS_WEIGHTENCODING_H

#include "Transforms/Compress/Encodings.h"
#include "Transforms/Compress/Levels.h"

// The weight is about narrow * scales. If it has levels instead, both are zeroed.
typedef struct EncodedWeight {
  Tensor narrow;
  Tensor scales; // a vector along `axis`, in the weight's type; zeroed if there are none
  int axis;
  StoredLevels levels;
  Storage storage;    // of the weight
  int64_t lostInputs; // whose levels are nearly all zero
} EncodedWeight;

static inline bool encodingHasScales(DType to) { return dtypeIn(to, FP8_DTYPES); }

// Fails, with the reason, where too much would be lost. Release the result either way. Its narrow
// tensor is only for buildConstant.
bool encodeWeight(Graph *graph, const Weight *weight, Encoding encoding,
                  const EncodingPolicy *policy, EncodedWeight *result);
void encodedWeightRelease(EncodedWeight *encoded);

#endif
