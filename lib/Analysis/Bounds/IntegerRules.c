#include "Analysis/Bounds/IntegerRules.h"

Bound integerRule(Graph *graph, MlirOperation op, int result, const Bound *operands) {
  (void)graph;
  (void)operands;
  DType dtype = valueDType(mlirOperationGetResult(op, result));
  return boundOfType(dtype ? dtype : DTYPE_I64);
}
