// The functions of f64 that the C library also has for vectors, on this processor.
#ifndef PRECAST_EXECUTE_RUNTIME_VECTORFUNCTIONS_H
#define PRECAST_EXECUTE_RUNTIME_VECTORFUNCTIONS_H

#include "Support/Text.h"

#include <mlir-c/ExecutionEngine.h>

typedef struct VectorFunction {
  const char *op; // of the math dialect; null ends the table
  const char *name, *vectorName;
  void *scalar, *vector;
  // If it is negative, all lower arguments give the same f32. The library is slow on those.
  double flatBelow;
} VectorFunction;

// Null if there is none for this op.
const VectorFunction *findVectorFunction(const char *op);

// Appends declarations in MLIR, which tell LLVM of each function's vector form.
void declareVectorFunctions(Text *text);
void bindVectorFunctions(MlirExecutionEngine engine);

#endif
