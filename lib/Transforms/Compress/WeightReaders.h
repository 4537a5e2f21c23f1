// The layers that read a weight, and the part of it that each adds up.
#ifndef PRECAST_TRANSFORMS_COMPRESS_WEIGHTREADERS_H
#define PRECAST_TRANSFORMS_COMPRESS_WEIGHTREADERS_H

#include "Rewrite/Graph.h"

// The middle axis of a tensor that is seen as [outer, length, inner]. No reshape changes it.
typedef struct Run {
  int64_t length, inner;
} Run;

typedef struct WeightReader {
  MlirOperation layer;
  int operand;
  Run summed;     // in the constant. For a look-up, one of its rows
  bool isInOrder; // nothing but reshapes lie between the two
} WeightReader;

typedef VECTOR(WeightReader) WeightReaders;

// Appends those that get the constant directly, or through reshapes, transposes and broadcasts.
void findWeightReaders(Graph *graph, MlirValue constant, WeightReaders *readers);

#endif
