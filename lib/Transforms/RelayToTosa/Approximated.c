#include "Transforms/RelayToTosa/Approximated.h"

#include "Analysis/Folds/FoldSafety.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"

static bool isPowerOfTwo(double number) {
  return tensorHoldsPowersOfTwo(&(Tensor){.dtype = DTYPE_F64, .splat = true, .data = &number});
}

static bool holdsPowersOfTwo(Graph *graph, MlirValue value) {
  Tensor tensor;
  if (!isConstant(graph, value) || !readConstant(graph, value, &tensor, NULL))
    return false;
  bool holds = tensorHoldsPowersOfTwo(&tensor);
  tensorRelease(&tensor);
  return holds;
}

static bool isApproximated(Graph *graph, MlirOperation op) {
  if (!dtypeIsFloat(valueDType(resultOf(op))))
    return false;
  if (roleOf(graph, op) == ROLE_MEAN)
    return !isPowerOfTwo(summedLength(graph, op));
  if (isOperator(graph, op, OPERATOR_DIVIDE))
    return !holdsPowersOfTwo(graph, operandOf(op, 1));
  return isOperator(graph, op, OPERATOR_SQRT);
}

bool mustBeExact(Graph *graph, MlirOperation op) {
  return isApproximated(graph, op) && wholeNumbersMatter(graph, resultOf(op));
}

bool mayBreakTie(Graph *graph, MlirOperation op) {
  return isApproximated(graph, op) && tiesMatter(graph, resultOf(op));
}
