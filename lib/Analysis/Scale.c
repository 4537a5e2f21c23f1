// One rule for each role and operator. A constant's scale is its largest magnitude, so:
//
//   %a = mul(%x, const 1e6)     scale 1e6: too large for f16
//   %b = relu(%a)               scale 1e6
//   %c = mul(%b, const 1e-6)    scale 1: back in range
//
// These are guesses, not bounds. They only ever keep ops wide, and prove nothing.
#include "Analysis/Scale.h"

bool isOutOfRange(DType narrow, double magnitude) {
  return magnitude * HEADROOM > dtypeMax(narrow) ||
         (magnitude > 0 && magnitude < dtypeMinNormal(narrow));
}

// A layer of ordinary weights brings an ordinary input back to about one.
static double scaleOfLayer(Role role, OperandScales operands, DType narrow) {
  bool isOrdinary = !isOutOfRange(narrow, operands.first) && !isOutOfRange(narrow, operands.second);
  double scale = isOrdinary ? 1 : operands.first * operands.second;
  double bias = role == ROLE_CONVOLUTION ? operands.third : 0;
  return bias * HEADROOM > dtypeMax(narrow) ? fmax(scale, bias) : scale;
}

static double scaleOfFormula(Ranges *ranges, MlirOperation op, OperandScales operands) {
  // An exponent's scale is only its size, so it is not trusted far.
  const double largestExponent = 4;
  double a = operands.first;
  switch (infoOf(ranges->graph, op)->op) {
  case OPERATOR_MULTIPLY: return a * operands.second;
  case OPERATOR_DIVIDE: return a / operands.second;
  case OPERATOR_POW: return pow(a, fmin(operands.second, largestExponent));
  case OPERATOR_SQRT: return sqrt(a);
  case OPERATOR_RSQRT: return 1 / sqrt(a);
  case OPERATOR_RECIPROCAL: return 1 / a;
  case OPERATOR_TANH:
  case OPERATOR_ERF:
  case OPERATOR_SIN: return fmin(a, 1);
  case OPERATOR_EXP:
  case OPERATOR_LOG:
  case OPERATOR_COS:
  case OPERATOR_SIGMOID: return 1;
  case OPERATOR_CLAMP: return fmin(a, extentMagnitude(rangeOf(ranges, resultOf(op)).proved));
  default: return operands.largest;
  }
}

double scaleOfResult(Ranges *ranges, MlirOperation op, OperandScales operands, DType narrow) {
  Role role = roleOf(ranges->graph, op);
  if (roleContracts(role))
    return scaleOfLayer(role, operands, narrow);
  if (roleNormalizes(role))
    return 1;
  if (role == ROLE_REDUCE || role == ROLE_MEAN)
    return operands.largest;
  return scaleOfFormula(ranges, op, operands);
}
