// The types of a .tosa file's tensors and shapes, to and from MLIR.
#ifndef PRECAST_TRANSLATE_TOSA_TENSORTYPES_H
#define PRECAST_TRANSLATE_TOSA_TENSORTYPES_H

#include "Formats/Tosa/TosaGraph.h"
#include "IR/Ir.h"

MlirType importType(MlirContext context, const TosaTensor *tensor);

// Fails, and names the type, if the format cannot hold it. ui8 and ui16 become i8 and i16, since
// the format keeps signedness on the operator.
bool exportType(MlirType type, TosaTensor *tensor, Error *error);

#endif
