#include "Transforms/Precision/RetypeCast.h"

static bool isEmpty(MlirValue value) {
  Shape shape;
  for (int axis = 0; valueShape(value, &shape) && axis < shape.rank; ++axis)
    if (shape.dims[axis] == 0)
      return true;
  return false;
}

const Dialect *castDialect(Graph *graph, MlirValue value, MlirOperation user,
                           const Dialect *usual) {
  MlirType type = mlirValueGetType(value);
  if (!mlirTypeIsATensor(type))
    return &ARITH_DIALECT;
  const Dialect *candidates[] = {kindOf(graph, user).dialect,
                                 kindOf(graph, definingOp(value)).dialect, usual};
  for (int i = 0; i < 3; ++i) {
    // Relay takes only ranked tensors, and TOSA no empty ones.
    bool fits = candidates[i] == &RELAY_DIALECT ? valueRank(value) >= 0
                                                : candidates[i] != &TOSA_DIALECT || !isEmpty(value);
    if (candidates[i]->buildCast && fits)
      return candidates[i];
  }
  return &ARITH_DIALECT;
}

const Dialect *usualCastDialect(Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->ops) {
    const Dialect *dialect = kindOf(graph, *op).dialect;
    if (dialect->buildCast && dialect != &ARITH_DIALECT)
      return dialect;
  }
  return &ARITH_DIALECT;
}

// Whether the cast wraps or saturates at its result type, which a wider result would not do.
static bool limitsRange(const Dialect *dialect, DType original, DType result, DType wanted) {
  if (dtypeIsFloat(result) || !dtypeHolds(wanted, result))
    return false;
  return dtypeIsFloat(original) ? dialect->castMode == CONVERT_ROUND
                                : !dtypeHolds(result, original);
}

MlirValue rebuildCast(Graph *graph, MlirOperation cast, DType original, DType wanted) {
  Builder b = builderBefore(graph, cast);
  MlirValue source = operandOf(cast, 0);
  MlirValue value = source;
  DType result = valueDType(resultOf(cast));
  if (result == DTYPE_I1 && wanted != DTYPE_I1 && valueDType(value) != DTYPE_I1 &&
      b.dialect->buildNotZero)
    return b.dialect->buildNotZero(&b, value, wanted);
  // Between i64 and a float, only the model's own types are known to hold the values.
  bool crosses = dtypeIsFloat(original) != dtypeIsFloat(result);
  bool detours = crosses && !isLegalCast(b.dialect, valueDType(value), wanted);
  if (detours && valueDType(value) == DTYPE_I64)
    value = buildCast(&b, value, original);
  if (result == DTYPE_I1 || limitsRange(b.dialect, original, result, wanted))
    value = buildCast(&b, value, result);
  value = buildCast(&b, value, wanted);
  if (value.ptr != source.ptr) {
    setAttr(definingOp(value), COMPRESSED_ATTR, getAttr(cast, COMPRESSED_ATTR));
    setAttr(definingOp(value), RANGE_ATTR, getAttr(cast, RANGE_ATTR));
  }
  return value;
}
