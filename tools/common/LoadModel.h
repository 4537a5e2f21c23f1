// Opens a network in any form that the tools take.
#ifndef PRECAST_COMMON_LOADMODEL_H
#define PRECAST_COMMON_LOADMODEL_H

#include <mlir-c/IR.h>

// Both report their own error, and then return a null module. "-" is the standard input.

// MLIR text, MLIR bytecode or a .tosa file, told apart by content.
MlirModule loadModel(MlirContext context, const char *path);
MlirModule loadTosaFile(MlirContext context, const char *path);

#endif
