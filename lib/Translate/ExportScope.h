// The tensors of a block that is being exported: which value each stands for, under what name.
#ifndef PRECAST_TRANSLATE_EXPORTSCOPE_H
#define PRECAST_TRANSLATE_EXPORTSCOPE_H

#include "Formats/Tosa/TosaGraph.h"
#include "IR/Ir.h"
#include "Support/Map.h"

// The maps start zeroed.
typedef struct ExportScope {
  TosaBlock *block;
  Map names;  // from each name that is taken to the last suffix that was tried with it
  Map places; // from a key, such as a value, to its place in the block's tensors
} ExportScope;

// Adds a tensor under `name`, with a suffix if that is taken. Null on failure.
TosaTensor *scopeAddTensor(ExportScope *scope, MlirType type, Span name, Error *error);
// Makes the newest tensor the one for `key`.
bool scopeBindNewest(ExportScope *scope, const void *key, Error *error);
// Null if the key has no tensor.
TosaTensor *scopeFind(const ExportScope *scope, const void *key);
void scopeFree(ExportScope *scope);

#endif
