// Turns a .tosa file, where only names link things and operators may be listed in any order, into a
// TosaGraph. It starts at the block "main", and reads each block in four steps:
//
//  1. Declare its tensors and shapes.
//  2. Define: note which input or operator gives each its value.
//  3. Link: resolve the inputs of each operator, and read the blocks that it names, by recursion.
//  4. Sort the operators, so that each follows those that it needs.
//
// So `y = EXP(t); t = ABS(x)` is read as `t = ABS(x); y = EXP(t)`. Accesses to variables keep the
// order of the file. A block that nothing names is never read, and one that two operators name is
// read twice, since it may see different tensors around it.
#include "Formats/Tosa/TosaDecode.h"
#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaRegions.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Formats/Tosa/TosaScope.h"
#include "Formats/Tosa/TosaVersion.h"

#include <assert.h>

// What a block takes from the reader's allowance: about the memory of an empty one and its scope.
enum { BLOCK_COST = 264 };

typedef struct Reader {
  FlatReader *flat;
  Buffer *file;
  const TosaRegions *regions;
  TosaGraph *graph;
} Reader;

static TosaBlock *readBlock(const Reader *r, ByteSpan name, TosaScope *parent);

static bool defineInputs(TosaScope *scope) {
  FlatVector names = flatVector(scope->flat, scope->table, BLOCK_INPUTS);
  for (size_t i = 0; i < names.count && !scope->flat->failed; ++i)
    tosaDefineInput(scope, flatStringAt(scope->flat, names, i));
  return !scope->flat->failed;
}

// Adds the operator with its attribute and its outputs.
static bool defineOperator(TosaScope *scope, FlatTable table) {
  TosaOperator *op = tosaAddOperator(scope->block);
  if (!op)
    return flatOutOfMemory(scope->flat);
  if (!flatSpend(scope->flat, sizeof *op))
    return false;
  if (!tosaDecodeOperator(scope->flat, table, op))
    return false;
  FlatVector names = flatVector(scope->flat, table, OP_OUTPUTS);
  for (size_t i = 0; i < names.count && !scope->flat->failed; ++i)
    tosaDefineOutput(scope, flatStringAt(scope->flat, names, i));
  return !scope->flat->failed;
}

// Adds a step to the schedule, which uses the tensors that `table` names in `slot`.
static bool addStepUsing(TosaScope *scope, FlatTable table, int slot, TosaTensors *list) {
  if (!scheduleAddStep(&scope->schedule))
    return flatOutOfMemory(scope->flat);
  FlatVector names = flatVector(scope->flat, table, slot);
  for (size_t i = 0; i < names.count && !scope->flat->failed; ++i)
    tosaUseTensor(scope, flatStringAt(scope->flat, names, i), list);
  return !scope->flat->failed;
}

static bool linkOperator(const Reader *r, TosaScope *scope, FlatTable table, TosaOperator *op) {
  if (!addStepUsing(scope, table, OP_INPUTS, &op->inputs))
    return false;
  FOR_EACH (TosaTensor *, output, &op->outputs) {
    if (!(*output)->isVariable)
      continue;
    if (!tosaOrderAccess(scope))
      return false;
  }
  for (int i = 0; i < tosaBlockCount(op->opcode); ++i) {
    ByteSpan name = op->fields[i].bytes;
    op->fields[i].block = readBlock(r, name, scope);
    if (!op->fields[i].block)
      return false;
  }
  return true;
}

// Moves the operator at order[i] to place i.
static bool reorderOperators(TosaBlock *block, const size_t *order) {
  size_t count = block->operators.count;
  if (count == 0)
    return true;
  TosaOperator *sorted = calloc(count, sizeof *sorted);
  if (!sorted)
    return false;
  for (size_t i = 0; i < count; ++i)
    sorted[i] = block->operators.items[order[i]];
  memcpy(block->operators.items, sorted, count * sizeof *sorted);
  free(sorted);
  return true;
}

static bool sortOperators(TosaScope *scope, FlatVector operators) {
  FlatReader *flat = scope->flat;
  // The block's outputs are one more step. Nothing needs it, so it stays last.
  size_t steps = scheduleStepCount(&scope->schedule);
  assert(steps == scope->block->operators.count + 1);
  size_t *order = calloc(steps, sizeof *order);
  if (!order)
    return flatOutOfMemory(flat);
  size_t onCycle = 0;
  switch (scheduleOrder(&scope->schedule, order, &onCycle)) {
  case SCHEDULE_DONE:
    if (!reorderOperators(scope->block, order))
      flatOutOfMemory(flat);
    break;
  case SCHEDULE_CYCLE: {
    FlatTable table = flatTableAt(flat, operators, onCycle);
    flatFail(flat, "the operators form a cycle: %s depends on itself", tosaLabel(flat, table).text);
    break;
  }
  case SCHEDULE_NO_MEMORY: flatOutOfMemory(flat); break;
  }
  free(order);
  return !flat->failed;
}

static bool fillBlock(const Reader *r, TosaScope *scope, FlatVector operators) {
  TosaBlock *block = scope->block;
  if (!tosaDeclareTensors(scope))
    return false;

  if (!defineInputs(scope))
    return false;
  for (size_t i = 0; i < operators.count; ++i) {
    FlatTable table = flatTableAt(r->flat, operators, i);
    if (!defineOperator(scope, table))
      return false;
  }

  for (size_t i = 0; i < block->operators.count; ++i) {
    FlatTable table = flatTableAt(r->flat, operators, i);
    if (!linkOperator(r, scope, table, &block->operators.items[i]))
      return false;
  }
  if (!addStepUsing(scope, scope->table, BLOCK_OUTPUTS, &block->outputs))
    return false;

  return sortOperators(scope, operators);
}

// This bounds the recursion.
static bool checkNesting(FlatReader *flat, ByteSpan name, FlatTable table,
                         const TosaScope *parent) {
  int depth = 0;
  for (const TosaScope *outer = parent; outer; outer = outer->parent) {
    if (outer->table.position == table.position)
      return flatFail(flat, "the regions form a cycle: %s contains itself", quoted(name).text);
    ++depth;
  }
  if (depth > TOSA_MAX_NESTING)
    return flatFail(flat, "control flow nests more than %d deep at region %s", TOSA_MAX_NESTING,
                    quoted(name).text);
  return true;
}

// Null on failure.
static TosaBlock *readBlock(const Reader *r, ByteSpan name, TosaScope *parent) {
  FlatTable table;
  if (!tosaFindBlock(r->flat, r->regions, name, &table))
    return NULL;
  FlatVector operators = flatVector(r->flat, table, BLOCK_OPERATORS);
  if (!flatSpend(r->flat, BLOCK_COST))
    return NULL;
  if (!checkNesting(r->flat, name, table, parent))
    return NULL;
  TosaBlock *block = tosaAddBlock(r->graph);
  if (!block) {
    flatOutOfMemory(r->flat);
    return NULL;
  }
  block->name = name;
  TosaScope scope = {
      .flat = r->flat, .file = r->file, .parent = parent, .table = table, .block = block};
  bool filled = fillBlock(r, &scope, operators);
  tosaScopeFree(&scope);
  return filled ? block : NULL;
}

bool tosaRead(Buffer *file, TosaGraph *graph, Error *error) {
  FlatReader flat = flatReader(spanOfBytes(file->data, file->size), error);
  if (!tosaCheckVersion(&flat))
    return false;
  TosaRegions regions = {0};
  if (tosaIndexRegions(&flat, &regions)) {
    Reader reader = {.flat = &flat, .file = file, .regions = &regions, .graph = graph};
    readBlock(&reader, spanOf(TOSA_ENTRY), NULL);
  }
  tosaRegionsFree(&regions);
  return !flat.failed;
}
