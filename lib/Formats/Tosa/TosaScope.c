// A name means the nearest tensor that has a value: in this block, or else in those around it. An
// ordinary tensor gets its value once, as an input of its block or an output of an operator there.
// A variable always has one, and operators may write it any number of times, also from an inner
// block.
#include "Formats/Tosa/TosaScope.h"

#include "Formats/Tosa/ByName.h"
#include "Formats/Tosa/TosaData.h"
#include "Formats/Tosa/TosaDecode.h"
#include "Formats/Tosa/TosaSchema.h"

#include <assert.h>

struct NamedTensor {
  ByteSpan name;
  ByteSpan data; // packed, and unpacked only for a constant or a variable
  TosaTensor *tensor;
  enum { SOURCE_NONE, SOURCE_INPUT, SOURCE_OPERATOR } source; // none for a variable
  size_t producer;                                            // the operator, if that is the source
};
static_assert(offsetof(NamedTensor, name) == 0, "as ByName.h needs");

typedef bool DecodeTensor(FlatReader *reader, FlatTable table, TosaTensor *tensor, ByteSpan *data);

static bool append(TosaScope *scope, TosaTensors *list, const NamedTensor *entry) {
  if (!VECTOR_PUSH(list, entry->tensor))
    return flatOutOfMemory(scope->flat);
  return true;
}

static bool unpack(TosaScope *scope, const NamedTensor *entry) {
  if (entry->tensor->unranked)
    return flatFail(scope->flat, "tensor %s has data but no rank", quoted(entry->name).text);
  Error error;
  if (!tosaUnpack(scope->file, entry->data, &entry->tensor->value, &error))
    return flatFail(scope->flat, "tensor %s: %s", quoted(entry->name).text, error.message);
  return true;
}

static bool declare(TosaScope *scope, FlatTable table, DecodeTensor *decode) {
  NamedTensor entry = {.tensor = tosaAddTensor(scope->block)};
  if (!entry.tensor)
    return flatOutOfMemory(scope->flat);
  if (!decode(scope->flat, table, entry.tensor, &entry.data))
    return false;
  entry.name = entry.tensor->name;
  if (entry.tensor->isVariable && entry.data.size) {
    if (!unpack(scope, &entry))
      return false;
  }
  if (!VECTOR_PUSH(&scope->tensors, entry))
    return flatOutOfMemory(scope->flat);
  return true;
}

// Declares all that the block's table lists in `slot`.
static bool declareAll(TosaScope *scope, int slot, DecodeTensor *decode) {
  FlatVector tables = flatVector(scope->flat, scope->table, slot);
  for (size_t i = 0; i < tables.count; ++i) {
    if (!flatSpend(scope->flat, sizeof(NamedTensor) + sizeof(TosaTensor)))
      return false;
    FlatTable table = flatTableAt(scope->flat, tables, i);
    if (!declare(scope, table, decode))
      return false;
  }
  return !scope->flat->failed;
}

bool tosaDeclareTensors(TosaScope *scope) {
  if (!declareAll(scope, BLOCK_TENSORS, tosaDecodeTensor))
    return false;
  if (!declareAll(scope, BLOCK_SHAPES, tosaDecodeShape))
    return false;
  SORT_BY_NAME(&scope->tensors);
  for (size_t i = 1; i < scope->tensors.count; ++i) {
    ByteSpan name = scope->tensors.items[i].name;
    if (spanEqual(name, scope->tensors.items[i - 1].name))
      return flatFail(scope->flat, "two tensors of block %s are named %s",
                      quoted(scope->block->name).text, quoted(name).text);
  }
  return true;
}

typedef struct Found {
  NamedTensor *entry; // null if there is none
  TosaScope *owner;
} Found;

// The nearest tensor of that name that has a value.
static Found findValue(TosaScope *innermost, ByteSpan name) {
  for (TosaScope *scope = innermost; scope; scope = scope->parent) {
    NamedTensor *entry = FIND_BY_NAME(&scope->tensors, name);
    if (entry && (entry->source != SOURCE_NONE || entry->tensor->isVariable))
      return (Found){.entry = entry, .owner = scope};
  }
  return (Found){0};
}

// The block's own tensor of that name, or else an outer variable. Null if there is neither.
static NamedTensor *findWritable(TosaScope *scope, ByteSpan name) {
  NamedTensor *own = FIND_BY_NAME(&scope->tensors, name);
  if (own)
    return own;
  NamedTensor *outer = findValue(scope, name).entry;
  return outer && outer->tensor->isVariable ? outer : NULL;
}

static bool failUndeclared(TosaScope *scope, ByteSpan name) {
  return flatFail(scope->flat, "block %s does not declare its tensor %s",
                  quoted(scope->block->name).text, quoted(name).text);
}

static bool failDefinedTwice(TosaScope *scope, ByteSpan name) {
  return flatFail(scope->flat, "tensor %s is given a value twice", quoted(name).text);
}

bool tosaDefineInput(TosaScope *scope, ByteSpan name) {
  NamedTensor *entry = FIND_BY_NAME(&scope->tensors, name);
  if (!entry)
    return failUndeclared(scope, name);
  if (entry->tensor->isVariable)
    return flatFail(scope->flat, "variable %s is also an input", quoted(name).text);
  if (entry->source != SOURCE_NONE)
    return failDefinedTwice(scope, name);
  entry->source = SOURCE_INPUT;
  return append(scope, &scope->block->inputs, entry);
}

bool tosaDefineOutput(TosaScope *scope, ByteSpan name) {
  assert(scope->block->operators.count > 0);
  size_t producer = scope->block->operators.count - 1;
  TosaOperator *op = &scope->block->operators.items[producer];
  NamedTensor *entry = findWritable(scope, name);
  if (!entry)
    return failUndeclared(scope, name);
  if (entry->source != SOURCE_NONE)
    return failDefinedTwice(scope, name);
  if (!entry->tensor->isVariable) {
    entry->source = SOURCE_OPERATOR;
    entry->producer = producer;
  }
  if (tosaIsConstant(op->opcode) && !entry->tensor->value.data) {
    if (!unpack(scope, entry))
      return false;
  }
  return append(scope, &op->outputs, entry);
}

// An access counts in every block around it too, for the operator that holds it there.
bool tosaOrderAccess(TosaScope *scope) {
  for (; scope; scope = scope->parent) {
    assert(scheduleStepCount(&scope->schedule) > 0);
    size_t step = scheduleStepCount(&scope->schedule) - 1;
    if (scope->hasAccess && scope->lastAccess != step) {
      if (!scheduleAddNeed(&scope->schedule, scope->lastAccess))
        return flatOutOfMemory(scope->flat);
    }
    scope->hasAccess = true;
    scope->lastAccess = step;
  }
  return true;
}

bool tosaUseTensor(TosaScope *scope, ByteSpan name, TosaTensors *list) {
  Found found = findValue(scope, name);
  if (!found.entry)
    return flatFail(scope->flat,
                    "block %s uses %s, which is neither an input nor an operator's output",
                    quoted(scope->block->name).text, quoted(name).text);
  if (found.entry->tensor->isVariable) {
    if (!tosaOrderAccess(scope))
      return false;
  } else if (found.entry->source == SOURCE_OPERATOR) {
    // If the owner is an outer block, its newest step is the operator that holds this use.
    if (!scheduleAddNeed(&found.owner->schedule, found.entry->producer))
      return flatOutOfMemory(scope->flat);
  }
  return append(scope, list, found.entry);
}

void tosaScopeFree(TosaScope *scope) {
  VECTOR_FREE(&scope->tensors);
  scheduleFree(&scope->schedule);
}
