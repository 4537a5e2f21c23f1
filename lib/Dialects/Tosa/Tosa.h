// Builders for what only TOSA has.
#ifndef PRECAST_DIALECTS_TOSA_TOSA_H
#define PRECAST_DIALECTS_TOSA_TOSA_H

#include "Dialects/Builder.h"

MlirValue buildTosaShape(Builder *b, const Shape *list);
MlirValue buildZeroPoint(Builder *b, DType dtype);

#endif
