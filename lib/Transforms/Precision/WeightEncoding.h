// The narrow forms in which a weight can be stored.
#ifndef PRECAST_TRANSFORMS_PRECISION_WEIGHTENCODING_H
#define PRECAST_TRANSFORMS_PRECISION_WEIGHTENCODING_H

#include "Rewrite/Graph.h"

// The weight is about narrow * scales.
typedef struct EncodedWeight {
  Tensor narrow;
  Tensor scales; // a vector along `axis`, in the weight's type; zeroed if there are none
  int axis;
  Storage storage; // of the weight
} EncodedWeight;

static inline bool encodingHasScales(DType to) { return dtypeIn(to, FP8_DTYPES); }

// `axis` is that of the output channels. Fails, with the reason, where too much would be lost.
// Release the result either way. Its narrow tensor is only for buildConstant.
bool encodeWeight(Graph *graph, MlirValue constant, DType to, int axis, EncodedWeight *result);
void encodedWeightRelease(EncodedWeight *encoded);

#endif
