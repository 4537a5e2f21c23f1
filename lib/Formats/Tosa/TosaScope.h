// The names in a block that is being read: which tensor each means, and what gives it its value.
// Each use of a name also tells the block's schedule which operator must come first.
//
// Declare the tensors, then define the block's inputs and every operator's outputs, and only then
// use names. A failure goes to the file's reader.
#ifndef PRECAST_FORMATS_TOSA_TOSASCOPE_H
#define PRECAST_FORMATS_TOSA_TOSASCOPE_H

#include "Formats/FlatBuffers/FlatReader.h"
#include "Formats/Tosa/Schedule.h"
#include "Formats/Tosa/TosaGraph.h"

typedef struct NamedTensor NamedTensor;

// The members that the caller does not set start zeroed.
typedef struct TosaScope {
  FlatReader *flat;
  Buffer *file;             // which constants share
  struct TosaScope *parent; // of the block whose operator holds this one; null for the entry
  FlatTable table;
  TosaBlock *block;

  VECTOR(NamedTensor) tensors; // sorted by name
  Schedule schedule;           // step i is operator i
  bool hasAccess;              // whether a step so far touches a variable
  size_t lastAccess;           // the last such step
} TosaScope;

// Adds the tensors and shapes that the block's table lists.
bool tosaDeclareTensors(TosaScope *scope);
bool tosaDefineInput(TosaScope *scope, ByteSpan name);
// For the newest operator of the block.
bool tosaDefineOutput(TosaScope *scope, ByteSpan name);

// Both speak for the newest step of the schedule.

// Appends the tensor of that name to `list`.
bool tosaUseTensor(TosaScope *scope, ByteSpan name, TosaTensors *list);
// Keeps the step after the last one that touched any variable.
bool tosaOrderAccess(TosaScope *scope);

void tosaScopeFree(TosaScope *scope);

#endif
