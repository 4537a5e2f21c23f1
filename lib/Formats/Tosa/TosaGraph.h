// A TOSA network as a .tosa file holds it, but with its names resolved to pointers.
#ifndef PRECAST_FORMATS_TOSA_TOSAGRAPH_H
#define PRECAST_FORMATS_TOSA_TOSAGRAPH_H

#include "Formats/Tosa/TosaOperators.h"
#include "Numeric/Tensor.h"
#include "Support/Vector.h"

// How deep control flow may nest.
enum { TOSA_MAX_NESTING = 64 };

typedef struct TosaBlock TosaBlock;

typedef struct TosaTensor {
  ByteSpan name;
  // The type, and for a constant or an initialised variable the elements; otherwise `data` is null.
  Tensor value;
  bool unranked;
  bool isShape; // a list of i64, for an operator such as RESHAPE
  // Any operator reads a variable by taking it as an input, and writes it by giving it as an
  // output. Each block may have a tensor for it; `variableName` says which are the same.
  bool isVariable;
  ByteSpan variableName;
} TosaTensor;

// Makes the tensor a shape of `length` entries, without values.
static inline void tosaMakeShape(TosaTensor *tensor, int64_t length) {
  tensor->isShape = true;
  tensor->value = (Tensor){.dtype = DTYPE_I64, .shape = SHAPE(length)};
}

typedef VECTOR(TosaTensor *) TosaTensors;

// The field's kind says which member holds it.
typedef union TosaField {
  int32_t number; // an integer, a flag, an enum's number or a DType
  ByteSpan bytes;
  TosaBlock *block;
} TosaField;

typedef struct TosaOperator {
  TosaOpcode opcode;
  TosaField fields[TOSA_MAX_FIELDS];
  TosaTensors inputs, outputs;
  ByteSpan location;
} TosaOperator;

// Operators come after those whose outputs they use. They may use tensors of enclosing blocks.
struct TosaBlock {
  ByteSpan name;
  TosaTensors tensors, inputs, outputs;
  VECTOR(TosaOperator) operators;
};

// It starts zeroed, and owns its blocks, their tensors, and what it was asked to keep.
typedef struct TosaGraph {
  VECTOR(TosaBlock *) blocks; // the first is the entry
  VECTOR(void *) kept;
} TosaGraph;

// These three return a zeroed object, or null if memory ran out. An operator moves when the next
// one is added to its block.
TosaBlock *tosaAddBlock(TosaGraph *graph);
TosaTensor *tosaAddTensor(TosaBlock *block);
TosaOperator *tosaAddOperator(TosaBlock *block);
// Makes a copy of the bytes that lives as long as the graph. False if memory ran out.
bool tosaKeep(TosaGraph *graph, ByteSpan bytes, ByteSpan *kept);
// For an operator that is in no block.
void tosaOperatorFree(TosaOperator *op);
void tosaGraphFree(TosaGraph *graph);

#endif
