// What can be told of MLIR's bytecode without parsing it, or touching its weights.
#ifndef PRECAST_TRANSLATE_BYTECODE_H
#define PRECAST_TRANSLATE_BYTECODE_H

#include <mlir-c/Support.h>

bool isBytecode(MlirStringRef source);
// Empty if the file is not whole.
MlirStringRef producerOfBytecode(MlirStringRef bytecode);

typedef enum DialectUse {
  DIALECT_UNUSED,
  DIALECT_GENERIC, // its ops' attributes can be read without it
  DIALECT_NATIVE,  // it wrote them in an encoding of its own
} DialectUse;

DialectUse findDialectInBytecode(MlirStringRef bytecode, const char *name);
// Gives the bytes of each dense_resource, in the file's order. It stops where the file is
// malformed.
void visitBlobsInBytecode(MlirStringRef bytecode, void (*visit)(MlirStringRef blob, void *argument),
                          void *argument);

#endif
