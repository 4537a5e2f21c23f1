// The elements of a .tosa file's constants, shapes and variables, to and from attributes.
#ifndef PRECAST_TRANSLATE_TOSA_CONSTANTS_H
#define PRECAST_TRANSLATE_TOSA_CONSTANTS_H

#include "Formats/Tosa/TosaGraph.h"
#include "IR/Ir.h"

// Both are null on failure.

// The tensor must have elements. A large one becomes a resource that shares them.
MlirAttribute importValues(MlirContext context, const TosaTensor *tensor, Error *error);
// A list of i64 as `dense<...> : tensor<Nxindex>`.
MlirAttribute importIndexList(MlirContext context, const Tensor *list, Error *error);

// Gives the attribute's elements to a tensor that has only its type, if they are of that type.
bool exportValues(MlirAttribute attr, TosaTensor *tensor, Error *error);

#endif
