// A guess at how large the typical element of each value is. Bounds say how far a value must come
// down; this says how far it may, before most of it is lost among the subnormals.
#ifndef PRECAST_TRANSFORMS_RESCALE_SIZES_H
#define PRECAST_TRANSFORMS_RESCALE_SIZES_H

#include "Analysis/Demands/Guesses.h"
#include "Rewrite/Graph.h"

typedef struct Size {
  double typical; // about the root of the mean square; 1 where nothing is known
  int depth;      // layers since the last argument, record, norm or function with limits
  // Errors compound in a deep network. A size is a reason to scale only near the start, or if a
  // value that has left f16's range accounts for it.
  bool isCredible;
} Size;

typedef struct Sizes {
  Graph *graph;
  bool hasRecords;
  VECTOR(Size) all;
  Map indexOfValue;
} Sizes;

// Reads only a sample of each constant. Release the sizes even if this fails.
bool guessSizes(Sizes *sizes, Graph *graph);
void sizesRelease(Sizes *sizes);

Size sizeOf(const Sizes *sizes, MlirValue value);

#endif
