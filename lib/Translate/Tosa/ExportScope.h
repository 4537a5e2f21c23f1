// The tensors of a block that is being exported: which value each stands for, under what name.
#ifndef PRECAST_TRANSLATE_TOSA_EXPORTSCOPE_H
#define PRECAST_TRANSLATE_TOSA_EXPORTSCOPE_H

#include "Formats/Tosa/TosaGraph.h"
#include "IR/Ir.h"
#include "Support/Map.h"

// The maps start zeroed.
typedef struct ExportScope {
  TosaBlock *block;
  Map names;  // from each name that is taken to the last suffix that was tried with it
  Map places; // from a key, such as a value, to its place in the block's tensors
} ExportScope;

// Each adds a tensor under `name`, with a suffix if that is taken, and is null on failure.
TosaTensor *scopeAddTensor(ExportScope *scope, MlirType type, ByteSpan name, Error *error);
// scopeFind gives these two for the key, or for the value's pointer.
TosaTensor *scopeAddTensorFor(ExportScope *scope, const void *key, MlirType type, ByteSpan name,
                              Error *error);
TosaTensor *scopeAddValue(ExportScope *scope, MlirValue value, ByteSpan name, Error *error);

// Null if the key has no tensor.
TosaTensor *scopeFind(const ExportScope *scope, const void *key);
void scopeFree(ExportScope *scope);

#endif
