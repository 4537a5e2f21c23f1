#include "Transforms/RelayToTosa/Exactness.h"

#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"

#include <math.h>

static bool isPowerOfTwo(double value) {
  int exponent;
  return fabs(frexp(value, &exponent)) == 0.5;
}

static bool holdsPowersOfTwo(Graph *graph, MlirValue value) {
  Tensor tensor;
  if (!isConstant(graph, value) || !readConstant(graph, value, &tensor, NULL))
    return false;
  bool holds = true;
  for (int64_t i = 0; holds && i < tensorStoredCount(&tensor); ++i)
    holds = isPowerOfTwo(tensorGetReal(&tensor, i));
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

// Whether the op gives whole numbers for whole numbers.
static bool keepsWholeNumbers(const OpInfo *info) {
  if (info->role == ROLE_ELEMENTWISE)
    return info->op != OPERATOR_DIVIDE && info->op != OPERATOR_SQRT;
  return roleMovesData(info->role) || info->role == ROLE_CAST || info->role == ROLE_BIAS_ADD ||
         info->role == ROLE_REDUCE;
}

// Lists the floats that the value's users make of it. True at a cast to an integer.
static bool visitUsers(Graph *graph, MlirValue value, ValueList *values, Map *isListed) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    const OpInfo *info = infoOf(graph, user);
    if (resultCount(user) == 0 || !keepsWholeNumbers(info))
      continue;
    MlirValue result = resultOf(user);
    DType dtype = valueDType(result);
    if (info->role == ROLE_CAST && !dtypeIsFloat(dtype) && dtype != DTYPE_I1)
      return true;
    if (dtypeIsFloat(dtype) && !mapGet(isListed, result.ptr, false))
      checkMemory(graph, VECTOR_PUSH(values, result) && mapSet(isListed, result.ptr, true));
  }
  return false;
}

bool mustBeExact(Graph *graph, MlirOperation op) {
  // A residual stream would lead each norm's search to the model's end.
  enum { MOST_VALUES = 64 };
  if (!isApproximated(graph, op))
    return false;
  ValueList values = {0};
  Map isListed = {0};
  bool reachesCast = visitUsers(graph, resultOf(op), &values, &isListed);
  for (size_t next = 0; !reachesCast && next < values.count && next < MOST_VALUES; ++next)
    reachesCast = visitUsers(graph, values.items[next], &values, &isListed);
  VECTOR_FREE(&values);
  mapFree(&isListed);
  return reachesCast;
}
