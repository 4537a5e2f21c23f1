// A weight that is stored as 8- or 4-bit levels, and the ops that widen it again.
#ifndef PRECAST_TRANSFORMS_COMPRESS_LEVELS_H
#define PRECAST_TRANSFORMS_COMPRESS_LEVELS_H

#include "Numeric/Quantize.h"
#include "Rewrite/Builder.h"

// Groups of one size. Both tensors are [outer, groups, 1 if packed, bytes of a group, inner], and
// have no `inner` if that is one.
typedef struct LevelPart {
  Tensor levels, scales;
  bool isPacked;
} LevelPart;

// The second part has the short last groups, and is zeroed if there are none.
typedef struct StoredLevels {
  Grouping grouping;
  LevelPart parts[2];
} StoredLevels;

// Release the result even if this fails.
bool arrangeLevels(Graph *graph, const Quantized *quantized, const Grouping *grouping, int bits,
                   Storage sources, StoredLevels *stored);
void storedLevelsRelease(StoredLevels *stored);

// The constants of one weight, in the IR.
typedef struct BuiltLevels {
  Grouping grouping;
  Decoding parts[2];
} BuiltLevels;

bool canDecode(const Dialect *dialect, MlirValue weight);
BuiltLevels buildLevels(Builder *b, const StoredLevels *stored, Storage sources);
// Gives a value of the weight's type.
MlirValue buildDecoded(Builder *b, const BuiltLevels *levels, MlirType weight);
// The result of a look-up, for which only what it takes is widened. The table's rows must be whole
// groups, and the result of a gather must have a static shape.
MlirValue buildDecodedRows(Builder *b, const BuiltLevels *levels, MlirOperation lookUp);

#endif
