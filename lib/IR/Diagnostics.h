// Hides what MLIR says of some work from the context's own handlers, and keeps the first error. It
// is for work on ops or text that the user never wrote, whose failure the caller puts in other
// words.
#ifndef PRECAST_IR_DIAGNOSTICS_H
#define PRECAST_IR_DIAGNOSTICS_H

#include "IR/Ir.h"

#include <mlir-c/Diagnostics.h>

// MLIR holds its address, so it must not move while it is set.
typedef struct DiagnosticTrap {
  MlirContext context;
  MlirDiagnosticHandlerID handler;
  Text firstError;
  MlirLocation location; // of that error; unknown until there is one
} DiagnosticTrap;

void setTrap(DiagnosticTrap *trap, MlirContext context);
// Frees the text too, so read that first.
void removeTrap(DiagnosticTrap *trap);

#endif
