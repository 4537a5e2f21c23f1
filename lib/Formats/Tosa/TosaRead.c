// Follows a .tosa file's names from its entry block, and checks that they form a graph.
#include "Formats/Tosa/Schedule.h"
#include "Formats/Tosa/TosaData.h"
#include "Formats/Tosa/TosaDecode.h"
#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Formats/Tosa/TosaVersion.h"

// Both kinds of entry start with their name, and are kept sorted by it.
typedef struct NamedBlock {
  Span name;
  FlatTable table;
} NamedBlock;

typedef struct NamedTensor {
  Span name, data;
  TosaTensor *tensor;
  enum { SOURCE_NONE, SOURCE_INPUT, SOURCE_OPERATOR } source;
  size_t producer;
} NamedTensor;

typedef VECTOR(NamedBlock) NamedBlocks;

typedef struct Reader {
  FlatReader *flat;
  Buffer *file;
  TosaGraph *graph;
  NamedBlocks regions, blocks;
} Reader;

// A block that is being read.
typedef struct Scope {
  struct Scope *parent;
  int depth;
  FlatTable table;
  FlatVector operators;
  TosaBlock *block;
  VECTOR(NamedTensor) names;
  Schedule schedule;
  size_t lastStateful; // one more than the last operator that touches a variable
} Scope;

static bool allocated(Reader *r, bool success) {
  return success || flatFail(r->flat, "out of memory");
}

static int compareNames(const void *a, const void *b) {
  return spanCompare(*(const Span *)a, *(const Span *)b);
}

#define SORT_BY_NAME(vector)                                                                       \
  ((vector)->count                                                                                 \
       ? qsort((vector)->items, (vector)->count, sizeof *(vector)->items, compareNames)            \
       : (void)0)
#define FIND_BY_NAME(vector, name)                                                                 \
  ((vector)->count                                                                                 \
       ? bsearch(&(name), (vector)->items, (vector)->count, sizeof *(vector)->items, compareNames) \
       : NULL)

// A region stands for the block that has its name, or else its first.
static bool indexRegion(Reader *r, FlatTable table) {
  FlatVector blocks = flatVector(r->flat, table, REGION_BLOCKS);
  NamedBlock region = {flatString(r->flat, table, REGION_NAME), flatTableAt(r->flat, blocks, 0)};
  int namesakes = 0;
  for (size_t i = 0; i < blocks.count; ++i) {
    FlatTable block = flatTableAt(r->flat, blocks, i);
    Span name = flatString(r->flat, block, BLOCK_NAME);
    if (!flatSpend(r->flat, sizeof(NamedBlock)) ||
        !allocated(r, VECTOR_PUSH(&r->blocks, (NamedBlock){name, block})))
      return false;
    if (spanCompare(name, region.name) != 0)
      continue;
    region.table = block;
    if (++namesakes > 1)
      return flatFail(r->flat, "two blocks are named %s", quoted(name).text);
  }
  return flatSpend(r->flat, sizeof region) && allocated(r, VECTOR_PUSH(&r->regions, region));
}

static bool indexRegions(Reader *r) {
  FlatVector regions = flatVector(r->flat, flatRoot(r->flat), GRAPH_REGIONS);
  for (size_t i = 0; i < regions.count; ++i)
    if (!indexRegion(r, flatTableAt(r->flat, regions, i)))
      return false;
  SORT_BY_NAME(&r->regions);
  SORT_BY_NAME(&r->blocks);
  return !r->flat->failed;
}

static bool isDoubled(const NamedBlocks *all, const NamedBlock *found) {
  return (found > all->items && compareNames(found - 1, found) == 0) ||
         (found + 1 < all->items + all->count && compareNames(found + 1, found) == 0);
}

// Control flow names a region, but in early drafts a block.
static FlatTable findBlock(Reader *r, Span name) {
  const NamedBlocks *all = FIND_BY_NAME(&r->regions, name) ? &r->regions : &r->blocks;
  const NamedBlock *found = FIND_BY_NAME(all, name);
  if (!found || !found->table.position)
    flatFail(r->flat, "there is no region %s with a block", quoted(name).text);
  else if (isDoubled(all, found))
    flatFail(r->flat, "two regions or blocks are named %s", quoted(name).text);
  else
    return found->table;
  return (FlatTable){0};
}

static bool unpack(Reader *r, const NamedTensor *entry) {
  Error error;
  if (entry->tensor->unranked)
    return flatFail(r->flat, "tensor %s has data but no rank", quoted(entry->name).text);
  return tosaUnpack(r->file, entry->data, &entry->tensor->value, &error) ||
         flatFail(r->flat, "tensor %s: %s", quoted(entry->name).text, error.message);
}

static bool declare(Reader *r, Scope *scope, int slot) {
  FlatVector tables = flatVector(r->flat, scope->table, slot);
  for (size_t i = 0; i < tables.count; ++i) {
    NamedTensor entry = {.tensor = tosaAddTensor(scope->block)};
    if (!allocated(r, entry.tensor) || !flatSpend(r->flat, sizeof entry + sizeof(TosaTensor)) ||
        !(slot == BLOCK_SHAPES ? tosaDecodeShape : tosaDecodeTensor)(
            r->flat, flatTableAt(r->flat, tables, i), entry.tensor, &entry.data))
      return false;
    entry.name = entry.tensor->name;
    if (entry.tensor->isVariable && entry.data.size && !unpack(r, &entry))
      return false;
    if (!allocated(r, VECTOR_PUSH(&scope->names, entry)))
      return false;
  }
  return !r->flat->failed;
}

static bool declareTensors(Reader *r, Scope *scope) {
  if (!declare(r, scope, BLOCK_TENSORS) || !declare(r, scope, BLOCK_SHAPES))
    return false;
  SORT_BY_NAME(&scope->names);
  FOR_EACH (NamedTensor, entry, &scope->names)
    if (entry > scope->names.items && compareNames(entry - 1, entry) == 0)
      return flatFail(r->flat, "two tensors of block %s are named %s",
                      quoted(scope->block->name).text, quoted(entry->name).text);
  return true;
}

// Finds the nearest tensor of that name that has a value. `*scope` becomes its scope.
static NamedTensor *findValue(Scope **scope, Span name) {
  for (; *scope; *scope = (*scope)->parent) {
    NamedTensor *entry = FIND_BY_NAME(&(*scope)->names, name);
    if (entry && (entry->source || entry->tensor->isVariable))
      return entry;
  }
  return NULL;
}

static bool define(Reader *r, Scope *scope, Span name, TosaOperator *producer) {
  NamedTensor *entry = FIND_BY_NAME(&scope->names, name);
  if (!entry && producer) {
    entry = findValue(&(Scope *){scope}, name);
    entry = entry && entry->tensor->isVariable ? entry : NULL;
  }
  if (!entry)
    return flatFail(r->flat, "block %s does not declare its tensor %s",
                    quoted(scope->block->name).text, quoted(name).text);
  if (!producer && entry->tensor->isVariable)
    return flatFail(r->flat, "variable %s is also an input", quoted(name).text);
  if (entry->source)
    return flatFail(r->flat, "tensor %s is given a value twice", quoted(name).text);
  if (!entry->tensor->isVariable) {
    entry->source = producer ? SOURCE_OPERATOR : SOURCE_INPUT;
    entry->producer = scope->block->operators.count - 1;
  }
  if (producer && tosaIsConstant(producer->opcode) && !entry->tensor->value.data &&
      !unpack(r, entry))
    return false;
  TosaTensors *list = producer ? &producer->outputs : &scope->block->inputs;
  return allocated(r, VECTOR_PUSH(list, entry->tensor));
}

// With no producer, the names are the block's inputs.
static bool defineAll(Reader *r, Scope *scope, FlatVector names, TosaOperator *producer) {
  for (size_t i = 0; i < names.count && !r->flat->failed; ++i)
    define(r, scope, flatStringAt(r->flat, names, i), producer);
  return !r->flat->failed;
}

// Keeps accesses to variables in the file's order, with the control flow that holds them.
static bool orderAccess(Reader *r, Scope *scope) {
  for (; scope; scope = scope->parent) {
    size_t steps = scope->schedule.firstNeed.count;
    if (scope->lastStateful && scope->lastStateful != steps &&
        !allocated(r, scheduleAddNeed(&scope->schedule, scope->lastStateful - 1)))
      return false;
    scope->lastStateful = steps;
  }
  return true;
}

// A tensor of an enclosing block is needed there, by the operator that holds this one.
static bool use(Reader *r, Scope *scope, Span name, TosaTensors *list) {
  Scope *owner = scope;
  const NamedTensor *entry = findValue(&owner, name);
  if (!entry)
    return flatFail(r->flat, "block %s uses %s, which is neither an input nor an operator's output",
                    quoted(scope->block->name).text, quoted(name).text);
  if (entry->tensor->isVariable && !orderAccess(r, scope))
    return false;
  if (entry->source == SOURCE_OPERATOR &&
      !allocated(r, scheduleAddNeed(&owner->schedule, entry->producer)))
    return false;
  return allocated(r, VECTOR_PUSH(list, entry->tensor));
}

static bool useAll(Reader *r, Scope *scope, FlatVector names, TosaTensors *list) {
  for (size_t i = 0; i < names.count && !r->flat->failed; ++i)
    use(r, scope, flatStringAt(r->flat, names, i), list);
  return !r->flat->failed;
}

static bool declareOperators(Reader *r, Scope *scope) {
  for (size_t i = 0; i < scope->operators.count; ++i) {
    FlatTable table = flatTableAt(r->flat, scope->operators, i);
    TosaOperator *op = tosaAddOperator(scope->block);
    if (!allocated(r, op) || !flatSpend(r->flat, sizeof *op) ||
        !tosaDecodeOperator(r->flat, table, op) ||
        !defineAll(r, scope, flatVector(r->flat, table, OP_OUTPUTS), op))
      return false;
  }
  return !r->flat->failed;
}

static TosaBlock *readBlock(Reader *r, Span name, Scope *parent);

static bool linkOperator(Reader *r, Scope *scope, FlatTable table, TosaOperator *op) {
  if (!allocated(r, scheduleAddStep(&scope->schedule)) ||
      !useAll(r, scope, flatVector(r->flat, table, OP_INPUTS), &op->inputs))
    return false;
  FOR_EACH (TosaTensor *, output, &op->outputs)
    if ((*output)->isVariable && !orderAccess(r, scope))
      return false;
  for (int i = 0; i < tosaBlockCount(op->opcode) && !r->flat->failed; ++i)
    op->fields[i].block = readBlock(r, op->fields[i].bytes, scope);
  return !r->flat->failed;
}

// The block's outputs are the last step of its schedule, and stay last.
static bool linkOperators(Reader *r, Scope *scope) {
  TosaBlock *block = scope->block;
  for (size_t i = 0; i < block->operators.count; ++i)
    if (!linkOperator(r, scope, flatTableAt(r->flat, scope->operators, i),
                      &block->operators.items[i]))
      return false;
  return allocated(r, scheduleAddStep(&scope->schedule)) &&
         useAll(r, scope, flatVector(r->flat, scope->table, BLOCK_OUTPUTS), &block->outputs);
}

static bool sortOperators(Reader *r, Scope *scope) {
  size_t count = scope->block->operators.count;
  TosaOperator *operators = scope->block->operators.items;
  size_t *order = calloc(count + 1, sizeof *order);
  TosaOperator *sorted = calloc(count + 1, sizeof *sorted);
  ScheduleResult result =
      order && sorted ? scheduleOrder(&scope->schedule, order) : SCHEDULE_NO_MEMORY;
  if (result == SCHEDULE_DONE) {
    for (size_t i = 0; i < count; ++i)
      sorted[i] = operators[order[i]];
    for (size_t i = 0; i < count; ++i)
      operators[i] = sorted[i];
  } else if (result == SCHEDULE_CYCLE) {
    flatFail(r->flat, "the operators form a cycle: %s depends on itself",
             tosaLabel(r->flat, flatTableAt(r->flat, scope->operators, order[0])).text);
  }
  free(order);
  free(sorted);
  return allocated(r, result != SCHEDULE_NO_MEMORY) && !r->flat->failed;
}

static bool checkNesting(Reader *r, const Scope *scope, Span name) {
  for (const Scope *outer = scope->parent; outer; outer = outer->parent)
    if (outer->table.position == scope->table.position)
      return flatFail(r->flat, "the regions form a cycle: %s contains itself", quoted(name).text);
  return scope->depth <= TOSA_MAX_NESTING ||
         flatFail(r->flat, "control flow nests more than %d deep at region %s", TOSA_MAX_NESTING,
                  quoted(name).text);
}

// A region that two operators name is read twice, since it may see different tensors.
static TosaBlock *readBlock(Reader *r, Span name, Scope *parent) {
  Scope scope = {parent, parent ? parent->depth + 1 : 0, findBlock(r, name)};
  scope.operators = flatVector(r->flat, scope.table, BLOCK_OPERATORS);
  scope.block = tosaAddBlock(r->graph);
  if (!allocated(r, scope.block) || !flatSpend(r->flat, sizeof scope + sizeof(TosaBlock)))
    return NULL;
  scope.block->name = name;
  bool ok = checkNesting(r, &scope, name) && declareTensors(r, &scope) &&
            defineAll(r, &scope, flatVector(r->flat, scope.table, BLOCK_INPUTS), NULL) &&
            declareOperators(r, &scope) && linkOperators(r, &scope) && sortOperators(r, &scope);
  VECTOR_FREE(&scope.names);
  scheduleFree(&scope.schedule);
  return ok ? scope.block : NULL;
}

bool tosaRead(Buffer *file, TosaGraph *graph, Error *error) {
  FlatReader flat = flatReader((Span){file->data, file->size}, error);
  Reader reader = {&flat, file, graph};
  bool ok = tosaCheckVersion(&flat) && indexRegions(&reader) &&
            readBlock(&reader, spanOf(TOSA_ENTRY), NULL);
  VECTOR_FREE(&reader.regions);
  VECTOR_FREE(&reader.blocks);
  return ok;
}
