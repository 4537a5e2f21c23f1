// What the files of the retyping engine share.
#ifndef PRECAST_TRANSFORMS_PRECISION_ENGINE_H
#define PRECAST_TRANSFORMS_PRECISION_ENGINE_H

#include "Transforms/Precision/Retype.h"

// A constant, or a variable's initial value, in a new type.
typedef struct Converted {
  int node;
  DType dtype;
  Tensor tensor; // zeroed if the constant is elided
  Storage storage;
} Converted;

typedef struct Engine {
  TypePlan *plan;
  Graph *graph;
  const Options *options;
  Flushes flushes;
  const Dialect *usualDialect;
  VECTOR(Converted) converted; // in the order of their nodes, and then of their types
  size_t nextConverted;
  VECTOR(MlirOpOperand) uses; // scratch space
} Engine;

// RetypeConstants.c
// Saturates. `losses` may be null.
bool convertConstantAttr(Compute *compute, MlirAttribute attr, DType to, Tensor *result,
                         Losses *losses);
// Converts a constant op's value to each of these types that the op can have.
void convertConstant(Engine *engine, int node, DTypeSet wanted);
void convertInitialValue(Engine *engine, int node);
// These two use up the conversions, in the order in which they were made. The first is null if
// there is none to that type.
MlirValue remakeConstant(Engine *engine, int node, DType dtype);
void replaceInitialValue(Engine *engine, int node, DType dtype);

// RetypeAttributes.c
void retypeAttributes(Engine *engine, int node);

#endif
