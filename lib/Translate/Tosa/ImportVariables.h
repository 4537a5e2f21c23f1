// A .tosa file's variables as ops of the tosa dialect. In the file, a variable is a tensor that any
// operator may take or give. In MLIR it is a tosa.variable in the module, which only
// tosa.variable_read and tosa.variable_write touch.
#ifndef PRECAST_TRANSLATE_TOSA_IMPORTVARIABLES_H
#define PRECAST_TRANSLATE_TOSA_IMPORTVARIABLES_H

#include "Formats/Tosa/TosaGraph.h"
#include "IR/Ir.h"
#include "Support/Map.h"

// The variables that have their op. It starts zeroed.
typedef struct Variables {
  VECTOR(const TosaTensor *) declared;
  Map places; // from a symbol's name to its place in `declared`
} Variables;

// Puts a tosa.variable before `function`. If the name has one already, it checks that the two
// agree.
bool declareVariable(Variables *variables, MlirOperation function, const TosaTensor *variable,
                     Error *error);
void variablesFree(Variables *variables);

// The value has the type of `result`.
MlirValue appendVariableRead(MlirBlock block, MlirLocation location, const TosaTensor *variable,
                             const TosaTensor *result);
void appendVariableWrite(MlirBlock block, MlirLocation location, const TosaTensor *variable,
                         MlirValue value);

#endif
