// Finds the block of a .tosa file that a name means: the entry, a branch, or a part of a loop.
#ifndef PRECAST_FORMATS_TOSA_TOSAREGIONS_H
#define PRECAST_FORMATS_TOSA_TOSAREGIONS_H

#include "Formats/FlatBuffers/FlatReader.h"
#include "Support/Vector.h"

typedef struct NamedBlock {
  ByteSpan name;
  FlatTable table; // absent for a region without blocks
} NamedBlock;

typedef VECTOR(NamedBlock) NamedBlocks;

// It starts zeroed. Both lists are sorted by name.
typedef struct TosaRegions {
  NamedBlocks byRegionName, byBlockName;
} TosaRegions;

// Free the index after a failure too.
bool tosaIndexRegions(FlatReader *reader, TosaRegions *regions);
// Fails unless the name means exactly one block.
bool tosaFindBlock(FlatReader *reader, const TosaRegions *regions, ByteSpan name, FlatTable *block);
void tosaRegionsFree(TosaRegions *regions);

#endif
