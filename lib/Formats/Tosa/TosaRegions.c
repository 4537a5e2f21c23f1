// In TOSA 1.0, control flow names a region, which stands for its block of the same name, or else
// for its first. In early drafts it names a block of any region. So there are two indices, and that
// of the regions is asked first.
#include "Formats/Tosa/TosaRegions.h"

#include "Formats/Tosa/ByName.h"
#include "Formats/Tosa/TosaSchema.h"

#include <assert.h>

static_assert(offsetof(NamedBlock, name) == 0, "as ByName.h needs");

static bool addEntry(FlatReader *reader, NamedBlocks *index, NamedBlock entry) {
  if (!flatSpend(reader, sizeof entry))
    return false;
  if (!VECTOR_PUSH(index, entry))
    return flatOutOfMemory(reader);
  return true;
}

static bool indexRegion(FlatReader *reader, TosaRegions *regions, FlatTable table) {
  FlatVector blocks = flatVector(reader, table, REGION_BLOCKS);
  NamedBlock region;
  region.name = flatString(reader, table, REGION_NAME);
  region.table = flatTableAt(reader, blocks, 0);
  bool hasNamesake = false;
  for (size_t i = 0; i < blocks.count; ++i) {
    NamedBlock block;
    block.table = flatTableAt(reader, blocks, i);
    block.name = flatString(reader, block.table, BLOCK_NAME);
    if (!addEntry(reader, &regions->byBlockName, block))
      return false;
    if (!spanEqual(block.name, region.name))
      continue;
    if (hasNamesake)
      return flatFail(reader, "two blocks are named %s", quoted(block.name).text);
    hasNamesake = true;
    region.table = block.table;
  }
  return addEntry(reader, &regions->byRegionName, region);
}

bool tosaIndexRegions(FlatReader *reader, TosaRegions *regions) {
  FlatTable root = flatRoot(reader);
  FlatVector tables = flatVector(reader, root, GRAPH_REGIONS);
  for (size_t i = 0; i < tables.count; ++i) {
    FlatTable table = flatTableAt(reader, tables, i);
    if (!indexRegion(reader, regions, table))
      return false;
  }
  SORT_BY_NAME(&regions->byRegionName);
  SORT_BY_NAME(&regions->byBlockName);
  return !reader->failed;
}

// Sorting has put entries of one name side by side.
static bool isDoubled(const NamedBlocks *index, const NamedBlock *entry) {
  size_t at = (size_t)(entry - index->items);
  bool sameBefore = at > 0 && spanEqual(index->items[at - 1].name, entry->name);
  bool sameAfter = at + 1 < index->count && spanEqual(index->items[at + 1].name, entry->name);
  return sameBefore || sameAfter;
}

bool tosaFindBlock(FlatReader *reader, const TosaRegions *regions, ByteSpan name,
                   FlatTable *block) {
  const NamedBlocks *index = &regions->byRegionName;
  if (!FIND_BY_NAME(index, name))
    index = &regions->byBlockName;
  const NamedBlock *found = FIND_BY_NAME(index, name);
  if (!found || !flatIsPresent(found->table))
    return flatFail(reader, "there is no region %s with a block", quoted(name).text);
  if (isDoubled(index, found))
    return flatFail(reader, "two regions or blocks are named %s", quoted(name).text);
  *block = found->table;
  return true;
}

void tosaRegionsFree(TosaRegions *regions) {
  VECTOR_FREE(&regions->byRegionName);
  VECTOR_FREE(&regions->byBlockName);
}
