// The dialects that Precast knows without a host. Only a lowering may ask for one of them.
#ifndef PRECAST_DIALECTS_KNOWN_H
#define PRECAST_DIALECTS_KNOWN_H

#include "Dialects/Dialect.h"

extern const Dialect TOSA_DIALECT, RELAY_DIALECT;
extern const Dialect ARITH_DIALECT, MATH_DIALECT, TENSOR_DIALECT, LINALG_DIALECT, SCF_DIALECT,
    CF_DIALECT, FUNC_DIALECT, ML_PROGRAM_DIALECT, BUILTIN_DIALECT;
extern const Dialect TF_DIALECT, TFL_DIALECT, ONNX_DIALECT, STABLEHLO_DIALECT, CHLO_DIALECT;

#endif
