// An operator's attribute fields, to and from an op's attributes, as the operator table says.
// Fields for blocks are left to the caller.
#ifndef PRECAST_TRANSLATE_TOSA_FIELDS_H
#define PRECAST_TRANSLATE_TOSA_FIELDS_H

#include "Formats/Tosa/TosaGraph.h"
#include "IR/Ir.h"

bool importFields(const TosaOperator *source, MlirOperation op, Error *error);

// `op` is verified. The fields point into its context, or to bytes that `graph` keeps.
bool exportFields(MlirOperation op, TosaGraph *graph, TosaOperator *result, Error *error);

#endif
