// A value's scale: a guess at its size, for where no range is known. An input counts as about one,
// and the scale is what constants have done to that since.
#ifndef PRECAST_ANALYSIS_SCALE_H
#define PRECAST_ANALYSIS_SCALE_H

#include "Analysis/Ranges.h"

// Whether values of this size come near overflow in the type, or are all subnormal.
bool isOutOfRange(DType narrow, double magnitude);

typedef struct OperandScales {
  double first, second, third; // one where there is no such operand
  double largest;              // of all float operands
} OperandScales;

double scaleOfResult(Ranges *ranges, MlirOperation op, OperandScales operands, DType narrow);

#endif
