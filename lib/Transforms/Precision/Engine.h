// What the files of the retyping engine share.
#ifndef PRECAST_TRANSFORMS_PRECISION_ENGINE_H
#define PRECAST_TRANSFORMS_PRECISION_ENGINE_H

#include "Transforms/Precision/Retype.h"

// A constant, or a variable's initial value, in a new type.
typedef struct Converted {
  int node;
  DType from, dtype; // the first is set only for a blob that several ops name
  Tensor tensor;     // zeroed if the constant is elided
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
  Map conversionOfBlob;
  VECTOR(MlirOpOperand) uses; // scratch space
} Engine;

// RetypeConstants.c
// Saturates, and counts what is lost. Of a sparse constant it converts the values that are stored.
bool convertConstantAttr(Graph *graph, MlirAttribute attr, DType to, Tensor *result,
                         Losses *losses);
// The same for a bound that this op holds. What would be flushed stays nonzero instead.
bool convertBound(Engine *engine, MlirOperation op, MlirAttribute attr, DType to, Tensor *result,
                  Losses *losses);
// Converts a constant op's value to each of these types that the op can have.
void convertConstant(Engine *engine, int node, DTypeSet wanted);
// The same for a cast, if it is one of a scalar constant.
void convertCastNumber(Engine *engine, int node, DTypeSet wanted);
void convertInitialValue(Engine *engine, int node);
// These use up the conversions, in the order in which they were made. A value is null if
// there is none to that type.
MlirValue remakeConstant(Engine *engine, int node, DType dtype);
MlirValue remakeCastNumber(Engine *engine, int node, DType dtype);
void replaceInitialValue(Engine *engine, int node, DType dtype);

// RetypeAttributes.c
void retypeAttributes(Engine *engine, int node);

#endif
