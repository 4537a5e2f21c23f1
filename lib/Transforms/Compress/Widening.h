// Puts an encoded weight in the place of its constants.
#ifndef PRECAST_TRANSFORMS_COMPRESS_WIDENING_H
#define PRECAST_TRANSFORMS_COMPRESS_WIDENING_H

#include "Transforms/Compress/WeightEncoding.h"

// The dialects that can widen a weight whose own and whose user's cannot.
typedef struct Wideners {
  const Dialect *usual;
  const Dialect *structured; // null if the module has no structured op
} Wideners;

Wideners findWideners(Graph *graph);
const Dialect *widenerOf(Graph *graph, MlirValue weight, const Wideners *wideners);

void replaceWeight(Graph *graph, const Wideners *wideners, MlirOperation constant,
                   const EncodedWeight *encoded);

#endif
